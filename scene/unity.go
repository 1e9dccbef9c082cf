package scene

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// unity links the meshes and materials that a node's extras.unity holds: those
// of its renderer, colliders and emitters. It rewrites the JSON in one pass.
func (link linker) unity(extras *JSON) {
	// Most of such JSON is the keys of clips, which a search passes over faster than a parser.
	if text := string(*extras); !strings.Contains(text, `materials"`) && !strings.Contains(text, `material"`) && !strings.Contains(text, `mesh"`) {
		return
	}
	var (
		edited []byte
		copied int
	)
	number := func(kind Kind, old gjson.Result) {
		if old.Type != gjson.Number {
			return
		}
		if linked := link(kind, int(old.Int())); linked != int(old.Int()) {
			edited = strconv.AppendInt(append(edited, (*extras)[copied:old.Index]...), int64(linked), 10)
			copied = old.Index + len(old.Raw)
		}
	}
	for key, part := range extras.Get("unity").ForEach {
		if key.Str == "renderer" && part.Get("materials").IsArray() {
			for _, material := range part.Get("materials").ForEach {
				number(KindMaterial, material)
			}
		} else if key.Str == "components" && part.IsArray() {
			for _, component := range part.ForEach {
				switch component.Get("type").Str {
				case "meshCollider", "meshFilter":
					number(KindMesh, component.Get("mesh"))
				case "particleEmitter":
					number(KindMaterial, component.Get("material"))
				}
			}
		}
	}
	if edited != nil {
		*extras = JSON(append(edited, (*extras)[copied:]...))
	}
}
