package report

import (
	"cmp"

	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// origin is what a draw was made of, where that is known.
type origin struct {
	Objects []object `json:"objects,omitempty"` // of a batch
	Source  *int     `json:"source,omitempty"`  // of any other draw: itself in the first file
}

// object is a draw of the first file, or where that file lacks it a name.
type object struct {
	Source int    `json:"source"`
	Name   string `json:"name,omitempty"`
}

// objectID is a primitive on a node.
type objectID struct{ node, primitive int }

// sources finds objects among the draws of the first file.
type sources struct {
	scene *scene.Scene
	draws map[objectID]int
}

func newSources(first *File) sources {
	draws := make(map[objectID]int, len(first.draws))
	for i := range first.draws {
		draws[objectID{first.draws[i].Node, first.draws[i].Primitive}] = i
	}
	return sources{first.Scene, draws}
}

// find looks an object up by its id. The name only tells whether the first file is the one that the id refers to.
func (s sources) find(node, primitive int, name string) object {
	if i, drawn := s.draws[objectID{node, primitive}]; drawn && s.scene.Nodes[node].Name == name {
		return object{Source: i}
	}
	return object{scene.None, cmp.Or(name, refs.Describe(refs.Node, node, ""))}
}

// trace returns the origin of each of a file's draws.
func (s sources) trace(file *File) []origin {
	instances := map[int][]batchmap.Source{}
	var unmerged map[objectID]objectID
	if file.Map != nil {
		for _, group := range file.Map.Instanced {
			instances[group.Node] = group.Instances
		}
		unmerged = s.unmerged(file)
	}
	origins := make([]origin, len(file.draws))
	for i := range origins {
		d, o := &file.draws[i], &origins[i]
		for _, r := range d.Of(file.Scene).Ranges {
			o.Objects = append(o.Objects, s.find(r.Node, r.Primitive, r.Name))
		}
		for _, instance := range instances[d.Node] {
			o.Objects = append(o.Objects, s.find(instance.Node, instance.Primitive, instance.Name))
		}
		if id, known := unmerged[objectID{d.Node, d.Primitive}]; known {
			if source, drawn := s.draws[id]; drawn {
				o.Source = &source
			}
		}
	}
	return origins
}

// unmerged returns the id in the first file of each object that a file's map leaves out. Batching keeps the order
// of nodes and primitives, so those that remain on both sides pair up. It returns nil if the files do not fit.
func (s sources) unmerged(file *File) map[objectID]objectID {
	merged, batches := map[objectID]bool{}, map[objectID]bool{}
	for _, batch := range file.Map.Batches {
		batches[objectID{batch.Node, batch.Primitive}] = true
		for _, r := range batch.Ranges {
			merged[objectID{r.Node, r.Primitive}] = true
		}
	}
	for _, group := range file.Map.Instanced {
		batches[objectID{group.Node, 0}] = true
		for _, instance := range group.Instances {
			merged[objectID{instance.Node, instance.Primitive}] = true
		}
	}
	before, after := remaining(s.scene, merged), remaining(file.Scene, batches)
	if len(before) != len(after) {
		return nil
	}
	ids := make(map[objectID]objectID, len(after))
	for i, objects := range after {
		if file.Scene.Nodes[objects[0].node].Name != s.scene.Nodes[before[i][0].node].Name {
			return nil
		}
		if len(objects) == len(before[i]) { // they differ where a primitive was split for 16-bit indices
			for k, id := range objects {
				ids[id] = before[i][k]
			}
		}
	}
	return ids
}

// remaining lists the objects of a scene that are not in a set, with those of each node together.
func remaining(s *scene.Scene, without map[objectID]bool) (nodes [][]objectID) {
	for i := range s.Nodes {
		if s.Nodes[i].Mesh == scene.None {
			continue
		}
		var objects []objectID
		for k := range s.Meshes[s.Nodes[i].Mesh].Primitives {
			if !without[objectID{i, k}] {
				objects = append(objects, objectID{i, k})
			}
		}
		if objects != nil {
			nodes = append(nodes, objects)
		}
	}
	return nodes
}
