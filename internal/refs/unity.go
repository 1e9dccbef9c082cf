package refs

import (
	"strings"

	"github.com/scenebatch/scenebatch/scene"
)

// unity links the meshes and materials that a node's extras.unity holds: those
// of its renderer, colliders and emitters. It rewrites the JSON in one pass.
func (link linker) unity(extras *scene.JSON) {
	// Most of such JSON is the keys of clips, which a search passes over faster than a parser.
	has := func(text string) bool { return strings.Contains(string(*extras), text) }
	if !has(`materials"`) && !has(`material"`) && !has(`mesh"`) {
		return
	}
	edit := splice{source: *extras}
	for key, part := range extras.Get("unity").ForEach {
		if key.Str == "renderer" && part.Get("materials").IsArray() {
			for _, material := range part.Get("materials").ForEach {
				edit.link(link, Material, material)
			}
		} else if key.Str == "components" && part.IsArray() {
			for _, component := range part.ForEach {
				switch component.Get("type").Str {
				case "meshCollider", "meshFilter":
					edit.link(link, Mesh, component.Get("mesh"))
				case "particleEmitter":
					edit.link(link, Material, component.Get("material"))
				}
			}
		}
	}
	edit.store(extras)
}
