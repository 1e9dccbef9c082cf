package batching

import (
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// MapVersion is the version of the map format.
const MapVersion = 1

// Map says where every merged primitive went. docs/map.md describes its JSON.
type Map struct {
	Version   int            `json:"version"`
	Batches   []MapBatch     `json:"batches"`
	Instanced []MapInstances `json:"instanced,omitempty"`
}

// MapBatch is one batch. Mesh, Primitive and Node index the output.
type MapBatch struct {
	Mesh      int        `json:"mesh"`
	Primitive int        `json:"primitive"`
	Node      int        `json:"node"`
	Name      string     `json:"name"`
	Volume    string     `json:"volume,omitempty"`
	Group     string     `json:"group,omitempty"`
	Ranges    []MapRange `json:"ranges"` // the place of each is its id under Options.IDs
}

// MapSource is a primitive on a node of the source.
type MapSource struct {
	Node      int    `json:"node"`
	Primitive int    `json:"primitive"`
	Name      string `json:"name"`
}

// MapRange is a run of a batch's indices, with its bounds in the batch node's space.
type MapRange struct {
	MapSource
	First int        `json:"first"`
	Count int        `json:"count"`
	Min   [3]float32 `json:"min"`
	Max   [3]float32 `json:"max"`
}

// MapInstances is one instanced node of the output.
type MapInstances struct {
	Node      int         `json:"node"`
	Name      string      `json:"name"`
	Instances []MapSource `json:"instances"`
}

// Map returns the map of the scene that was made by p.
func (p *Plan) Map(batched *scene.Scene) *Map {
	m := &Map{Version: MapVersion, Batches: []MapBatch{}}
	var primitives []*scene.Primitive
	for _, batch := range p.Batches {
		if !batch.Instanced {
			m.Batches = append(m.Batches, MapBatch{
				Mesh: batch.Mesh, Primitive: batch.Primitive, Node: batch.Node, Name: batch.Name,
				Volume: p.Classes[batch.Class].VolumeName, Group: p.Classes[batch.Class].Group,
			})
			primitives = append(primitives, &batched.Meshes[batch.Mesh].Primitives[batch.Primitive])
			continue
		}
		group := MapInstances{Node: batch.Node, Name: batch.Name}
		for _, i := range batch.Objects {
			group.Instances = append(group.Instances, MapSource{p.Objects[i].Node, p.Objects[i].Primitive, p.Objects[i].Name})
		}
		m.Instanced = append(m.Instanced, group)
	}
	parallel.Ranges(len(primitives), 1, func(i, _ int) {
		m.Batches[i].Ranges = make([]MapRange, len(primitives[i].Ranges))
		for k, box := range primitives[i].RangeBounds() {
			r := primitives[i].Ranges[k]
			mapped := MapRange{MapSource: MapSource{r.Node, r.Primitive, r.Name}, First: r.First, Count: r.Count}
			for axis := range 3 {
				mapped.Min[axis], mapped.Max[axis] = float32(box.Min[axis]), float32(box.Max[axis])
			}
			m.Batches[i].Ranges[k] = mapped
		}
	})
	return m
}
