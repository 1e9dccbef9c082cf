package report

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/guide"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/table"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/stats"
)

// data is what the page's scripts show. page/data.js has the same types.
type data struct {
	Culling     frame.Culling `json:"culling"`
	DrawCost    float64       `json:"drawCost"`
	Rows        []table.Row   `json:"rows"`
	Projection  *projection   `json:"projection"`
	Storeys     []storey      `json:"storeys"`
	FirstStorey int           `json:"firstStorey"`
	Views       []view        `json:"views"`
	Files       []fileData    `json:"files"`
	LeftAlone   []leftovers   `json:"leftAlone"` // nil without a plan
	Hints       []string      `json:"hints"`
	Steps       []guide.Step  `json:"steps"`
}

type view struct {
	Name     string     `json:"name"`
	Position mgl64.Vec3 `json:"position"`
	At       [2]float32 `json:"at"`
	Heading  float32    `json:"heading"` // in radians, clockwise from the right
	Width    float32    `json:"width"`   // in radians
	Storey   int        `json:"storey"`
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
	Storey    int        `json:"storey,omitempty"`
	origin
}

func (p *page) data(files []File, run *Batching) *data {
	all := &data{
		Culling: p.Culling, DrawCost: p.DrawCost, Rows: p.Rows,
		Projection: p.projection, Storeys: p.storeys, FirstStorey: p.firstStorey,
	}
	for i, v := range p.Views {
		forward := p.projection.fromWorld.Mul4x1(v.Forward.Vec4(0))
		all.Views = append(all.Views, view{
			Name: viewset.Describe(p.Views, i), Position: v.Position, At: p.projection.pixel(v.Position),
			Heading: float32(math.Atan2(forward[1], forward[0])),
			Width:   float32(2 * math.Atan(v.Aspect*math.Tan(mgl64.DegToRad(v.FOV)/2))),
			Storey:  storeyAt(p.storeys, v.Position[p.projection.axis]),
		})
	}
	for i, name := range p.fileNames() {
		file := fileData{name, p.Files[i].Frames, []string{}, p.draws(&files[i], name)}
		for k, material := range files[i].Scene.Materials {
			file.Materials = append(file.Materials, cmp.Or(material.Name(), refs.Describe(refs.Material, k, "")))
		}
		all.Files = append(all.Files, file)
	}
	if run != nil {
		all.LeftAlone = p.sources.leftAlone(run.LeftAlone)
		all.Hints = run.Hints
		all.Steps = run.Steps
	}
	return all
}

// fileNames leaves out folders, which mean nothing to whoever is sent the page, unless they tell files apart.
func (p *page) fileNames() []string {
	var long, short []string
	for _, file := range p.Files {
		long = append(long, file.Name)
		short = append(short, filepath.Base(file.Name))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(short)))) < len(short) {
		return long
	}
	return short
}

func (p *page) draws(file *File, fileName string) []draw {
	s, views := file.Scene, float64(len(p.Views))
	origins := p.sources.trace(file)
	draws := make([]draw, len(file.draws))
	for i, share := range p.frusta.Shares(file.draws, p.Culling, frame.AllViews) {
		d := &file.draws[i]
		primitive := d.Of(s)
		draws[i] = draw{
			Name: p.sources.name(file, i, origins[i], fileName), Material: primitive.Material,
			Triangles: d.Triangles, Vertices: primitive.VertexCount(), IndexBits: 8 * d.IndexSize(s),
			Calls: significant(float64(share.Draws) / views),
			Cost:  significant(share.Cost(p.DrawCost) / views),
			Box:   p.projection.footprint(&d.Box), origin: origins[i],
			Storey: storeyAt(p.storeys, d.Box.Centre()[p.projection.axis]),
		}
		if !d.Ranged {
			draws[i].Instances = len(d.Parts)
		}
	}
	return draws
}

// significant keeps the three digits that the page shows, since the rest would be much of its size.
func significant(value float64) float32 {
	if !(value > math.SmallestNonzeroFloat32) {
		return 0
	}
	unit := math.Pow10(int(math.Floor(math.Log10(min(value, math.MaxFloat32)))) - 2)
	return float32(min(math.Round(value/unit)*unit, math.MaxFloat32))
}
