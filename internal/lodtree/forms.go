package lodtree

import (
	"math"
	"slices"
)

// Thrift is the most bytes that a copy may add for each draw that it saves. Dearer meshes stay shared.
type Thrift uint8

var thrifts = [...]float64{0, 1e3, 3e3, 9e3, 27e3, 81e3, math.Inf(1)}

// form is one way to store a node at one level.
type form struct {
	cost, bytes   float32 // when it is in view; in the file
	instanceBytes float32 // of those, what another level of the same node may have paid for
	thrift        Thrift
}

// sharing is what some items of one mesh take if they are not copied.
type sharing struct{ draws, bytes, instanceBytes float64 }

func (t *Tree) shared(mesh *Mesh, level, count int) sharing {
	items := float64(count)
	own := float64(mesh.Sizes[level].Bytes) * items / float64(mesh.Placements)
	if mesh.Sharing == Instanced && count > 1 {
		return sharing{1, own + t.DrawBytes + items*t.InstanceBytes, items * t.InstanceBytes}
	}
	return sharing{items, own + items*t.NodeBytes, 0}
}

// leastThrift returns the first at which some items of a mesh are copied.
func (t *Tree) leastThrift(mesh *Mesh, level, count int) (least Thrift) {
	if mesh.Sharing == Never {
		return 0
	}
	shared := t.shared(mesh, level, count)
	for added := float64(count*mesh.Sizes[level].Bytes) - shared.bytes; added > thrifts[least]*shared.draws; {
		least++
	}
	return least
}

// Copies reports whether a tier copies its items of one mesh into a batch.
func (t *Tree) Copies(tier Tier, mesh int32, count int) bool {
	return t.leastThrift(&t.meshes[mesh], tier.Level, count) <= tier.Thrift
}

// findForms takes a zero for each mesh as counts, and leaves it so.
func (t *Tree) findForms(n *node, items []Item, counts []int) {
	if n.low != 0 && !t.fits(&n.box) {
		return
	}
	var present []int32
	for _, i := range n.members {
		mesh := items[i].Mesh
		if counts[mesh] == 0 {
			present = append(present, mesh)
		}
		counts[mesh]++
	}
	all := make([]form, 0, 2*Levels)
	var last []form
	for level := range Levels {
		first := len(all)
		all = t.appendForms(all, level, present, counts)
		n.forms[level] = all[first:]
		// A level that repeats the one before could only start later, for the same bytes.
		if level > 1 && slices.Equal(n.forms[level], last) {
			n.forms[level], all = nil, all[:first]
			continue
		}
		last = n.forms[level]
	}
	for _, mesh := range present {
		counts[mesh] = 0
	}
}

// appendForms appends one for each thrift that copies more than the one before.
func (t *Tree) appendForms(forms []form, level int, present []int32, counts []int) []form {
	var (
		triangles float64
		copied    [len(thrifts)]Size    // from each thrift on
		shared    [len(thrifts)]sharing // before it
	)
	for _, index := range present {
		mesh, count := &t.meshes[index], counts[index]
		size, least := &mesh.Sizes[level], t.leastThrift(mesh, level, count)
		triangles += float64(count * size.Triangles)
		copied[least].Vertices += count * size.Vertices
		copied[least].Bytes += count * size.Bytes
		shared[least].add(t.shared(mesh, level, count))
	}
	var vertices, bytes float64
	for thrift := range Thrift(len(thrifts)) {
		if thrift > 0 && copied[thrift].Vertices == 0 {
			continue
		}
		vertices += float64(copied[thrift].Vertices)
		bytes += float64(copied[thrift].Bytes)
		batches := math.Ceil(vertices / float64(t.MaxVertices))
		sum := sharing{draws: batches, bytes: bytes + batches*t.DrawBytes}
		for _, dearer := range shared[thrift+1:] {
			sum.add(dearer)
		}
		cost := sum.draws*t.DrawCost + triangles
		forms = append(forms, form{float32(cost), float32(sum.bytes), float32(sum.instanceBytes), thrift})
	}
	return forms
}

func (s *sharing) add(other sharing) {
	s.draws += other.draws
	s.bytes += other.bytes
	s.instanceBytes += other.instanceBytes
}
