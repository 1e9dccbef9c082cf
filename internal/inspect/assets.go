package inspect

import (
	"cmp"
	"strings"

	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// Mesh is what nodes draw.
type Mesh struct {
	Name       string      `json:"name"`
	Placements int         `json:"placements"` // nodes, or their instances
	Primitives []Primitive `json:"primitives"`
}

// Primitive is one draw of a mesh.
type Primitive struct {
	Mode         string      `json:"mode"`
	Material     int         `json:"material"`
	Vertices     int         `json:"vertices"`
	Elements     int         `json:"elements"` // triangles, lines or points
	IndexFormat  string      `json:"indexFormat,omitempty"`
	Layout       []Attribute `json:"layout"`
	VertexStride int         `json:"vertexStride"`
	MorphTargets int         `json:"morphTargets,omitempty"`
	Bytes        int         `json:"bytes"` // decoded
}

// Attribute is a part of a vertex.
type Attribute struct {
	Name   string `json:"name"`
	Format string `json:"format"`
}

// Material is a surface.
type Material struct {
	Name        string     `json:"name"`
	AlphaMode   string     `json:"alphaMode"`
	DoubleSided bool       `json:"doubleSided"`
	BaseColor   [4]float64 `json:"baseColor"`
	Textures    []Slot     `json:"textures,omitempty"`
	Extensions  []string   `json:"extensions,omitempty"`
}

// Slot is a material's use of a texture.
type Slot struct {
	Name     string `json:"name"` // such as "baseColor"
	Texture  int    `json:"texture"`
	TexCoord int    `json:"texCoord"`
}

// Texture is an image with its sampler. Width and Height are known for PNG, JPEG, WebP and Basis.
type Texture struct {
	Name     string `json:"name"`
	Image    int    `json:"image"`
	MimeType string `json:"mimeType,omitempty"`
	Width    int    `json:"width,omitempty"`
	Height   int    `json:"height,omitempty"`
	Bytes    int    `json:"bytes"` // 0 if the image is missing
	// File is set for an image that is another sub-asset, and was not read.
	File string `json:"file,omitempty"`
}

func meshes(s *scene.Scene) []Mesh {
	list := make([]Mesh, len(s.Meshes))
	for i, mesh := range s.Meshes {
		list[i] = Mesh{Name: mesh.Name, Primitives: make([]Primitive, len(mesh.Primitives))}
		for k := range mesh.Primitives {
			list[i].Primitives[k] = primitive(&mesh.Primitives[k])
		}
	}
	for i := range s.Nodes {
		switch node := &s.Nodes[i]; {
		case node.Mesh == scene.None:
		case len(node.Instances) > 0:
			list[node.Mesh].Placements += node.Instances[0].Count
		default:
			list[node.Mesh].Placements++
		}
	}
	return list
}

func primitive(p *scene.Primitive) Primitive {
	listed := Primitive{
		Mode: strings.ToLower(p.Mode.String()), Material: p.Material, Vertices: p.VertexCount(), Elements: p.Elements(),
		Layout: make([]Attribute, len(p.Attributes)), VertexStride: meshdata.Layout(p.Attributes).Stride(),
		MorphTargets: len(p.Targets), Bytes: p.Size(),
	}
	for i, a := range p.Attributes {
		listed.Layout[i] = Attribute{a.Semantic, a.Format.String()}
	}
	if p.Indices != nil {
		listed.IndexFormat = p.Indices.Format.String()
	}
	return listed
}

func materials(s *scene.Scene) []Material {
	list := make([]Material, len(s.Materials))
	for i, m := range s.Materials {
		view := m.View()
		list[i] = Material{
			Name: view.Name, AlphaMode: view.AlphaMode.String(), DoubleSided: view.DoubleSided,
			BaseColor: view.BaseColor, Extensions: view.Extensions,
		}
		for _, slot := range view.Slots {
			name := strings.TrimSuffix(slot.Path[strings.LastIndexByte(slot.Path, '.')+1:], "Texture")
			list[i].Textures = append(list[i].Textures, Slot{name, slot.Texture, slot.TexCoord})
		}
	}
	return list
}

func textures(s *scene.Scene) []Texture {
	list := make([]Texture, len(s.Textures))
	for i := range list {
		t := &list[i]
		t.Name, t.Image = s.Textures[i].Get("name").Str, scene.None
		if images := s.Texture(i).Images; len(images) > 0 {
			t.Image = images[len(images)-1] // the one that a loader prefers
			image := &s.Images[t.Image]
			t.Name, t.MimeType, t.Bytes = cmp.Or(t.Name, image.Name, image.URI), image.MimeType, len(image.Data)
			t.Width, t.Height, _ = texture.Size(image.Data) // other formats go without
		}
	}
	return list
}
