package stats

import (
	"cmp"
	"math"
	"path/filepath"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// pageData is what the page's scripts show. page/data.js has the same types.
type pageData struct {
	Culling   batching.Culling `json:"culling"`
	DrawCost  float64          `json:"drawCost"`
	Rows      []Row            `json:"rows"`
	Sheet     *sheet           `json:"sheet"`
	Views     []pageView       `json:"views"`
	Files     []pageFile       `json:"files"`
	LeftAlone []pageLeftover   `json:"leftAlone"` // nil without a plan
}

type pageView struct {
	Name     string     `json:"name"`
	Position mgl64.Vec3 `json:"position"`
	At       [2]float32 `json:"at"`
	Heading  float32    `json:"heading"` // in radians, clockwise from the right
	Width    float32    `json:"width"`   // in radians
}

type pageFile struct {
	Name      string     `json:"name"`
	Frames    []Frame    `json:"frames"`
	Materials []string   `json:"materials"`
	Draws     []pageDraw `json:"draws"`
}

type pageDraw struct {
	Name      string       `json:"name"`
	Material  int          `json:"material"`
	Triangles int          `json:"triangles"`
	Vertices  int          `json:"vertices"`
	IndexBits int          `json:"indexBits"`
	Instances int          `json:"instances,omitempty"`
	Calls     float32      `json:"calls"` // in the mean view
	Cost      float32      `json:"cost"`  // in the mean view
	Box       [4]float32   `json:"box"`
	Objects   []pageObject `json:"objects,omitempty"`
}

// pageObject is a draw of the first file, or where that is unknown a name.
type pageObject struct {
	Source int    `json:"source"`
	Name   string `json:"name,omitempty"`
}

type pageLeftover struct {
	pageObject
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

// sourceDraws finds objects among the draws of the first file.
type sourceDraws struct {
	*scene.Scene
	indices map[[2]int]int
}

func (s *sourceDraws) find(node, primitive int, name string) pageObject {
	if i, drawn := s.indices[[2]int{node, primitive}]; drawn && s.Nodes[node].Name == name {
		return pageObject{Source: i}
	}
	return pageObject{scene.None, cmp.Or(name, refs.Describe(refs.Node, node, ""))}
}

func (r *Report) pageData(sheet *sheet, plan *batching.Plan) *pageData {
	data := &pageData{Culling: r.Culling, DrawCost: r.DrawCost, Rows: r.Rows(), Sheet: sheet}
	for i, view := range r.Views {
		step := sheet.fromWorld.Mul4x1(view.Forward.Vec4(0))
		width := 2 * math.Atan(view.Aspect*math.Tan(mgl64.DegToRad(view.FOV)/2))
		data.Views = append(data.Views, pageView{DescribeView(r.Views, i), view.Position, sheet.place(view.Position), float32(math.Atan2(step[1], step[0])), float32(width)})
	}
	source := &sourceDraws{r.Files[0].scene, make(map[[2]int]int, len(r.Files[0].draws))}
	for i, d := range r.Files[0].draws {
		source.indices[[2]int{d.Node, d.Primitive}] = i
	}
	for i := range r.Files {
		data.Files = append(data.Files, r.pageFile(&r.Files[i], sheet, source))
		if i > 0 && plan != nil {
			nameObjects(data.Files[i].Draws, plan, source)
		}
	}
	shortenNames(data.Files)
	if plan != nil {
		data.LeftAlone = []pageLeftover{}
		for _, o := range plan.Objects {
			if o.Reason != "" {
				data.LeftAlone = append(data.LeftAlone, pageLeftover{source.find(o.Node, o.Primitive, o.Name), o.Reason, o.Detail})
			}
		}
	}
	return data
}

// shortenNames leaves out folders, which mean nothing to whoever is sent the page, unless they tell files apart.
func shortenNames(files []pageFile) {
	names := map[string]bool{}
	for _, file := range files {
		names[filepath.Base(file.Name)] = true
	}
	for i := 0; i < len(files) && len(names) == len(files); i++ {
		files[i].Name = filepath.Base(files[i].Name)
	}
}

func (r *Report) pageFile(c *Column, sheet *sheet, source *sourceDraws) pageFile {
	file := pageFile{Name: c.Name, Frames: c.Frames, Materials: make([]string, len(c.scene.Materials)), Draws: make([]pageDraw, len(c.draws))}
	for i, material := range c.scene.Materials {
		file.Materials[i] = cmp.Or(material.Name(), refs.Describe(refs.Material, i, ""))
	}
	views := float64(len(r.Views))
	for i, share := range r.gauge.frusta.Shares(c.draws, r.Culling, frame.AllViews) {
		d := &c.draws[i]
		node, p := &c.scene.Nodes[d.Node], d.Of(c.scene)
		draw := pageDraw{
			Name: cmp.Or(node.Name, c.scene.Meshes[node.Mesh].Name), Material: p.Material, Triangles: d.Triangles, Vertices: p.VertexCount(), IndexBits: 8 * indexSize(p.Geometry),
			Calls: float32(float64(share.Draws) / views), Cost: float32(min(share.Cost(r.DrawCost)/views, math.MaxFloat32)), Box: sheet.footprint(&d.Box),
		}
		if draw.Name == "" {
			draw.Name = refs.Describe(refs.Node, d.Node, "")
		}
		if !d.Ranged {
			draw.Instances = len(d.Parts)
		}
		for _, part := range p.Ranges {
			draw.Objects = append(draw.Objects, source.find(part.Node, part.Primitive, part.Name))
		}
		file.Draws[i] = draw
	}
	return file
}

// nameObjects fills in the objects of batches, if the draws are what the plan would give.
func nameObjects(draws []pageDraw, plan *batching.Plan, source *sourceDraws) {
	byName := make(map[string]*pageDraw, len(draws))
	for i := range draws {
		byName[draws[i].Name] = &draws[i]
	}
	for _, batch := range plan.Batches {
		if draw := byName[batch.Name]; draw != nil && draw.Triangles != batch.Triangles {
			return
		}
	}
	for _, batch := range plan.Batches {
		if draw := byName[batch.Name]; draw != nil && draw.Objects == nil {
			for _, i := range batch.Objects {
				o := &plan.Objects[i]
				draw.Objects = append(draw.Objects, source.find(o.Node, o.Primitive, o.Name))
			}
		}
	}
}
