package report

import (
	"cmp"
	"math"
	"path/filepath"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/table"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/stats"
)

// page is what the parts of a page have in common.
type page struct {
	*stats.Report
	sources    sources
	frusta     *frame.Frusta
	projection *projection
}

// data is what the page's scripts show. page/data.js has the same types.
type data struct {
	Culling    frame.Culling `json:"culling"`
	DrawCost   float64       `json:"drawCost"`
	Rows       []table.Row   `json:"rows"`
	Projection *projection   `json:"projection"`
	Views      []view        `json:"views"`
	Files      []fileData    `json:"files"`
	LeftAlone  []leftover    `json:"leftAlone"` // nil without a plan
}

type view struct {
	Name     string     `json:"name"`
	Position mgl64.Vec3 `json:"position"`
	At       [2]float32 `json:"at"`
	Heading  float32    `json:"heading"` // in radians, clockwise from the right
	Width    float32    `json:"width"`   // in radians
}

type fileData struct {
	Name      string        `json:"name"`
	Frames    []stats.Frame `json:"frames"`
	Materials []string      `json:"materials"`
	Draws     []draw        `json:"draws"`
}

type draw struct {
	Name      string     `json:"name"`
	Material  int        `json:"material"`
	Triangles int        `json:"triangles"`
	Vertices  int        `json:"vertices"`
	IndexBits int        `json:"indexBits"`
	Instances int        `json:"instances,omitempty"`
	Calls     float32    `json:"calls"` // in the mean view
	Cost      float32    `json:"cost"`  // in the mean view
	Box       [4]float32 `json:"box"`
	origin
}

type leftover struct {
	object
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

func (p *page) data(files []File, plan *batching.Plan) *data {
	all := &data{Culling: p.Culling, DrawCost: p.DrawCost, Rows: p.Rows, Projection: p.projection}
	for i, v := range p.Views {
		forward := p.projection.fromWorld.Mul4x1(v.Forward.Vec4(0))
		all.Views = append(all.Views, view{
			Name: viewset.Describe(p.Views, i), Position: v.Position, At: p.projection.pixel(v.Position),
			Heading: float32(math.Atan2(forward[1], forward[0])),
			Width:   float32(2 * math.Atan(v.Aspect*math.Tan(mgl64.DegToRad(v.FOV)/2))),
		})
	}
	for i := range files {
		file := fileData{p.Files[i].Name, p.Files[i].Frames, []string{}, p.draws(&files[i])}
		for k, material := range files[i].Scene.Materials {
			file.Materials = append(file.Materials, cmp.Or(material.Name(), refs.Describe(refs.Material, k, "")))
		}
		all.Files = append(all.Files, file)
	}
	shortenNames(all.Files)
	if plan != nil {
		all.LeftAlone = []leftover{}
		for _, o := range plan.Objects {
			if o.Reason != "" {
				found := p.sources.find(o.Node, o.Primitive, o.Name)
				all.LeftAlone = append(all.LeftAlone, leftover{found, o.Reason, o.Detail})
			}
		}
	}
	return all
}

// shortenNames leaves out folders, which mean nothing to whoever is sent the page, unless they tell files apart.
func shortenNames(files []fileData) {
	names := map[string]bool{}
	for _, file := range files {
		names[filepath.Base(file.Name)] = true
	}
	if len(names) == len(files) {
		for i := range files {
			files[i].Name = filepath.Base(files[i].Name)
		}
	}
}

func (p *page) draws(file *File) []draw {
	s, views := file.Scene, float64(len(p.Views))
	origins := p.sources.trace(file)
	draws := make([]draw, len(file.draws))
	for i, share := range p.frusta.Shares(file.draws, p.Culling, frame.AllViews) {
		d := &file.draws[i]
		node, primitive := &s.Nodes[d.Node], d.Of(s)
		draws[i] = draw{
			Name: cmp.Or(node.Name, s.Meshes[node.Mesh].Name), Material: primitive.Material,
			Triangles: d.Triangles, Vertices: primitive.VertexCount(), IndexBits: 8 * d.IndexSize(s),
			Calls: float32(float64(share.Draws) / views),
			Cost:  float32(min(share.Cost(p.DrawCost)/views, math.MaxFloat32)),
			Box:   p.projection.footprint(&d.Box), origin: origins[i],
		}
		if draws[i].Name == "" {
			draws[i].Name = refs.Describe(refs.Node, d.Node, "")
		}
		if !d.Ranged {
			draws[i].Instances = len(d.Parts)
		}
	}
	return draws
}
