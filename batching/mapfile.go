package batching

import (
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// Map says where every merged primitive is in the scene that came with p.
// docs/map.md describes its members and its JSON.
func (p *Plan) Map(batched *scene.Scene) *batchmap.Map {
	m := &batchmap.Map{Version: batchmap.Version, Batches: []batchmap.Batch{}}
	for _, batch := range p.Batches {
		if !batch.Instanced {
			m.Batches = append(m.Batches, batchmap.Batch{
				Mesh: batch.Mesh, Primitive: batch.Primitive, Node: batch.Node, Name: batch.Name,
				Volume: p.Classes[batch.Class].VolumeName, Group: p.Classes[batch.Class].Group,
			})
			continue
		}
		node := batchmap.Instances{Node: batch.Node, Name: batch.Name}
		for _, i := range batch.Objects {
			o := &p.Objects[i]
			node.Instances = append(node.Instances, batchmap.Source{Node: o.Node, Primitive: o.Primitive, Name: o.Name})
		}
		m.Instanced = append(m.Instanced, node)
	}
	parallel.Ranges(len(m.Batches), 1, func(i, _ int) {
		batch := &m.Batches[i]
		batch.Ranges = mapRanges(&batched.Meshes[batch.Mesh].Primitives[batch.Primitive])
	})
	return m
}

func mapRanges(p *scene.Primitive) []batchmap.Range {
	ranges := make([]batchmap.Range, len(p.Ranges))
	for i, box := range meshdata.RangeBounds(p) {
		r, corners := p.Ranges[i], box.Corners()
		ranges[i] = batchmap.Range{
			Source: batchmap.Source{Node: r.Node, Primitive: r.Primitive, Name: r.Name},
			First:  r.First, Count: r.Count, Min: [3]float32(corners), Max: [3]float32(corners[3:]),
		}
	}
	return ranges
}
