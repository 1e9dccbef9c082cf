package unity

import (
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// A lightmap is a renderer's place in an atlas, which has either an Index or an Image.
type lightmap struct {
	Index       *int        `json:"index,omitempty"` // in the game's list
	Image       *int        `json:"image,omitempty"` // the number of a texture step
	ScaleOffset *[4]float32 `json:"scaleOffset,omitempty"`
}

// lightmapOf returns nil for a node that has none.
func (c *compiler) lightmapOf(node int) *lightmap {
	source := c.lightmaps[node]
	if source == nil {
		return nil
	}
	if source.TexCoord != 1 {
		c.lose(refs.Node, node, "a lightmap that reads another UV set than the second")
		return nil
	}
	var out lightmap
	if !source.IsExtension {
		out.Index = &source.Index
	} else if image, found := c.imageOf(source.Index); found {
		out.Image = &image
	} else {
		c.lose(refs.Node, node, "a lightmap without a plain image")
		return nil
	}
	if source.Placed() {
		scale, offset := scaleOffset(source.Scale, source.Offset)
		out.ScaleOffset = &[4]float32{scale[0], scale[1], offset[0], offset[1]}
	}
	return &out
}

func (c *compiler) imageOf(texture int) (image int, found bool) {
	if texture < 0 || texture >= len(c.Textures) {
		return scene.None, false
	}
	source := c.Textures[texture].Get("source")
	return int(source.Int()), source.Type == gjson.Number
}
