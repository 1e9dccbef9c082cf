package marks

import (
	"errors"
	"math"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/scenebatch/scenebatch/scene"
)

// ExtLightmap is the node extension that places a mesh in a lightmap atlas.
const ExtLightmap = "MX_lightmap"

// Lightmap is a node's place in an atlas: its mesh reads uv × Scale + Offset.
type Lightmap struct {
	Atlas
	Scale, Offset [2]float64
}

// Atlas is all of a lightmap but the placement. Objects of equal atlases can merge.
type Atlas struct {
	Index       int // of a texture for the extension, in the game's own list otherwise
	TexCoord    int
	IsExtension bool
	Rest        scene.JSON // the object without scale and offset, in a canonical form
}

// String tells atlases apart.
func (a Atlas) String() string {
	if a.IsExtension {
		return ExtLightmap + " " + string(a.Rest)
	}
	return string(a.Rest)
}

// Placed reports whether l moves UVs at all.
func (l *Lightmap) Placed() bool { return l.Scale != [2]float64{1, 1} || l.Offset != [2]float64{} }

// Properties returns what a node carries whose UVs address the atlas directly.
func (a Atlas) Properties() scene.Properties {
	whole := a.Rest.With("scale", "[1,1]").With("offset", "[0,0]")
	if a.IsExtension {
		return scene.Properties{Extensions: scene.JSON("").With(ExtLightmap, whole)}
	}
	return scene.Properties{Extras: scene.JSON("").With(namespace+".lightmap", whole)}
}

// extensionLightmap returns nil for a node without a well-formed MX_lightmap.
func extensionLightmap(extensions scene.JSON) *Lightmap {
	value := extensions.Get(ExtLightmap)
	texture := value.Get("lightMapTexture")
	if !texture.Exists() {
		texture = value // early files have no such member
	}
	if !wellFormed(value, texture) {
		return nil
	}
	lightmap := readLightmap(value, texture)
	lightmap.IsExtension = true
	return lightmap
}

func extrasLightmap(value gjson.Result) (*Lightmap, error) {
	if !wellFormed(value, value) {
		return nil, errors.New(`must look like {"index": 0, "scale": [0.5, 0.5], "offset": [0, 0.5]}`)
	}
	return readLightmap(value, value), nil
}

func wellFormed(value, texture gjson.Result) bool {
	isPair := func(pair gjson.Result) bool {
		isFinite := func(n gjson.Result) bool { return n.Type == gjson.Number && math.Abs(n.Num) <= math.MaxFloat32 }
		numbers := pair.Array()
		return !pair.Exists() || len(numbers) == 2 && isFinite(numbers[0]) && isFinite(numbers[1])
	}
	namesTexture := texture.Get("index").Type == gjson.Number && texture.Get("texCoord").Num >= 0
	return namesTexture && isPair(value.Get("scale")) && isPair(value.Get("offset"))
}

func readLightmap(value, texture gjson.Result) *Lightmap {
	rest := scene.JSON(value.Raw).Without("scale").Without("offset")
	lightmap := &Lightmap{Scale: [2]float64{1, 1}, Atlas: Atlas{
		Index: int(texture.Get("index").Int()), TexCoord: 1,
		Rest: scene.JSON(pretty.Ugly(pretty.PrettyOptions([]byte(rest), &pretty.Options{SortKeys: true}))),
	}}
	if set := texture.Get("texCoord"); set.Exists() {
		lightmap.TexCoord = int(set.Int())
	}
	for key, pair := range map[string]*[2]float64{"scale": &lightmap.Scale, "offset": &lightmap.Offset} {
		if numbers := value.Get(key).Array(); len(numbers) == 2 {
			*pair = [2]float64{numbers[0].Num, numbers[1].Num}
		}
	}
	return lightmap
}

// Lightmaps returns each node's place in an atlas, or nil. It fails on a malformed instruction.
func Lightmaps(s *scene.Scene, tree scene.Tree) ([]*Lightmap, error) {
	var level Level
	if err := level.readInstructions(s, tree); err != nil {
		return nil, err
	}
	lightmaps := make([]*Lightmap, len(s.Nodes))
	for _, node := range tree.Order {
		lightmaps[node] = level.Instructions[node].Lightmap
	}
	return lightmaps, nil
}
