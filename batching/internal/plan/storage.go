package plan

import (
	"maps"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/partition"
	"github.com/scenebatch/scenebatch/scene"
)

// storage is roughly what things take, in bytes.
type storage struct {
	node, instance, draw int64
	mesh                 func(*scene.Geometry) int
	// copies returns what some placements of one mesh take in batches.
	copies func([]*classify.Object) float64
}

var (
	plainFile      = inFile((*scene.Geometry).Size)
	compressedFile = inFile(compressedSize)
	// download is a compressed file after a server's gzip.
	download = storage{
		node: 30, instance: 16, draw: 100, copies: gzippedCopies,
		mesh: func(g *scene.Geometry) int { return compressedSize(g) * 3 / 4 },
	}
)

// storage returns what things take in the output.
func (p *Planner) storage() storage {
	if p.Prepare.ForCompression {
		return compressedFile
	}
	return plainFile
}

func inFile(size func(*scene.Geometry) int) storage {
	copies := func(objects []*classify.Object) float64 { return float64(len(objects) * size(objects[0].Geometry)) }
	return storage{node: 150, instance: 36, draw: 400, mesh: size, copies: copies}
}

// compressedSize goes by the usual rate of meshopt's codec: a byte for each component and for each triangle.
func compressedSize(g *scene.Geometry) int {
	components := 0
	for _, a := range g.Attributes {
		components += int(a.Format.Dimension)
	}
	return components*g.VertexCount() + g.Elements()
}

// gzippedCopies counts only what a placement changes, since gzip finds what repeats. The codec stores
// differences between vertices, so a copy that is turned and scaled like an earlier one is mostly a repeat too.
func gzippedCopies(objects []*classify.Object) float64 {
	const (
		window = 32 << 10 // how far gzip looks back
		repeat = 0.2      // what a repeat takes, of what it would as news
	)
	g, components := objects[0].Geometry, 0
	for _, a := range g.Attributes {
		switch a.Semantic {
		case attrib.Position:
			components += 3
		case attrib.Normal, attrib.Tangent:
			components += 2 // they are octahedral
		}
	}
	bytes, news := float64(components*g.VertexCount())*3/4, len(objects)
	if bytes < window/2 {
		news = len(partition.By(objects, orientationOf))
	}
	return bytes * (float64(news) + repeat*float64(len(objects)-news))
}

// orientationOf returns the linear part of o's matrix, without the noise of rounding.
func orientationOf(o *classify.Object) (linear [9]float32) {
	const coarse = 1 << 12 // adding it to a float32 leaves eleven bits behind the point
	for i, value := range o.Matrix.Mat3() {
		linear[i] = float32(value + coarse)
	}
	return linear
}

// CopiedBytes returns what copying every shared mesh that may be copied would add to a plain file.
func (p *Planner) CopiedBytes() (bytes int64) {
	copies := maps.Clone(p.placements)
	for i, reason := range p.start.reasons {
		if reason.Code != "" {
			copies[p.level.Objects[i].Geometry]--
		}
	}
	for _, c := range p.start.classes {
		for _, draw := range c.instanced {
			copies[draw.Pieces[0].Geometry] -= len(draw.Pieces)
		}
	}
	for g, count := range copies {
		if count > 1 {
			bytes += int64(count-1) * int64(g.Size())
		}
	}
	return bytes
}

// uncopiedBytes returns the size of the level's geometry and placements, if no mesh is copied.
func (p *Planner) uncopiedBytes(cs *candidates) (bytes int64) {
	for g := range p.placements {
		bytes += int64(cs.mesh(g))
	}
	for _, c := range p.start.classes {
		bytes += cs.draw
		for _, draw := range c.instanced {
			bytes += cs.draw + cs.instance*int64(len(draw.Pieces))
		}
	}
	for i := range cs.list {
		bytes += cs.overhead(&cs.list[i])
	}
	return bytes + cs.node*int64(len(p.shown(func(i int) bool { return p.start.reasons[i].Code != "" })))
}

// overhead returns what the placements of a candidate take if they are not copied.
func (s *storage) overhead(c *candidate) int64 {
	if c.draw != nil {
		return s.draw + s.instance*int64(len(c.objects))
	}
	return s.node * int64(len(c.objects))
}

// added returns what copying a candidate adds. It takes the place of its share
// of the original, which is no longer stored once all its placements are copied.
func (s *storage) added(c *candidate, placements int) int64 {
	count := float64(len(c.objects))
	original := s.copies(c.objects[:1]) * count / float64(placements)
	return int64(s.copies(c.objects)-original) - s.overhead(c)
}

// bytesOf returns what some batches take.
func (p *Planner) bytesOf(batches []Batch) (bytes float64) {
	sizes := p.storage()
	for _, b := range batches {
		bytes += float64(sizes.draw)
		for _, piece := range b.Pieces {
			if own := float64(sizes.mesh(piece.Geometry)); b.Instanced {
				bytes += float64(sizes.instance) + own/float64(p.placements[piece.Geometry])
			} else {
				bytes += own
			}
		}
	}
	return bytes
}

// bytesOnNodes returns what some objects take if they stay, with their share of their meshes.
func (p *Planner) bytesOnNodes(objects []*classify.Object) (bytes float64) {
	sizes := p.storage()
	for _, o := range objects {
		bytes += float64(sizes.node) + float64(sizes.mesh(o.Geometry))/float64(p.placements[o.Geometry])
	}
	return bytes
}
