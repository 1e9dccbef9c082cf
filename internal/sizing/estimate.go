// Package sizing estimates how large a scene will be in a file, for a planner that tries several.
//
// Plain output is arithmetic over geometry, images and JSON. What later passes and compression make of
// that is a factor for each kind of content, which is calibrated only when the size is near the limit.
package sizing

import (
	"cmp"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/scene"
)

// Model says what becomes of a scene on its way into the file.
type Model struct {
	Form  bundle.Form
	Limit int64
	// Finish takes a scene through the passes that are still to come.
	Finish func(*scene.Scene) (*scene.Scene, error)
	// Compress, if the output is compressed, returns the true size of a small scene.
	Compress func(sample *scene.Scene) (int64, error)
}

// Calibration is what has been learnt of one level's sizes. Start with the zero value.
type Calibration struct {
	basis      tally // of the scene that was calibrated on, or zero
	factors    tally
	correction int64
}

// Estimate returns about the size that s will have. It errs high where s is far below the limit.
func (c *Calibration) Estimate(s *scene.Scene, m *Model) (int64, error) {
	counted := count(s, m.Form)
	if c.isDue(counted.tally, m.Limit) {
		if err := c.calibrate(s, counted, m); err != nil {
			return 0, err
		}
	}
	return c.scale(counted.tally) + c.correction, nil
}

// Correct adds to all later estimates. It ends calibration, which would move what was corrected.
func (c *Calibration) Correct(bytes int64) { c.correction += bytes }

func (c *Calibration) scale(t tally) int64 {
	var size float64
	for kind, bytes := range t {
		size += bytes * cmp.Or(c.factors[kind], 1)
	}
	return int64(math.Ceil(size))
}

// isDue is true near the limit, at first and again for other batches, which compress differently.
func (c *Calibration) isDue(t tally, limit int64) bool {
	share := float64(c.scale(t)) / float64(limit)
	if c.correction != 0 || share < 0.7 {
		return false
	}
	return c.basis == tally{} || share < 1.3 && math.Abs(t[batches]-c.basis[batches]) > 0.3*t[batches]
}

func (c *Calibration) calibrate(s *scene.Scene, counted *counter, m *Model) error {
	c.basis = counted.tally
	finished, err := m.Finish(s)
	if err != nil {
		return err
	}
	if finished != s {
		counted = count(finished, m.Form)
	}
	for kind, bytes := range counted.tally {
		ratio, err := m.compression(content(kind), counted.items[kind])
		if err != nil {
			return err
		}
		if c.basis[kind] > 0 {
			c.factors[kind] = ratio * bytes / c.basis[kind]
		}
	}
	return nil
}

// compression returns the share of their plain size that items of one kind keep.
func (m *Model) compression(kind content, items []item) (float64, error) {
	if m.Compress == nil || len(items) == 0 {
		return 1, nil
	}
	sample := sampleOf(items)
	size, err := m.Compress(sample)
	plain := count(sample, m.Form).tally
	return max(float64(size)-plain[document], 1) / plain[kind], err
}

// sampleOf returns a scene of some items, taken evenly from the smallest to the largest.
func sampleOf(items []item) *scene.Scene {
	const enoughBytes, enoughItems = 4 << 20, 48
	bytes, bySize := 0.0, make([]int, len(items))
	for i, it := range items {
		bytes += it.bytes
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(items[a].bytes, items[b].bytes) })
	var chosen []int
	step := max(min(bytes/enoughBytes, float64(len(items))/enoughItems), 1)
	for at := step / 2; at < float64(len(items)); at += step {
		chosen = append(chosen, bySize[int(at)])
	}
	slices.Sort(chosen) // by size, equal meshes would be neighbours, and compress too well
	sample := scene.New()
	for _, i := range chosen {
		it := items[i]
		if it.array != nil { // a skin is the least that makes a writer store an array
			sample.Skins = append(sample.Skins, scene.Skin{Skeleton: scene.None, InverseBinds: it.array})
			continue
		}
		node := scene.NewNode("")
		node.Mesh = len(sample.Meshes)
		sample.Roots[0].Nodes = append(sample.Roots[0].Nodes, len(sample.Nodes))
		sample.Nodes = append(sample.Nodes, node)
		sample.Meshes = append(sample.Meshes, *it.mesh)
	}
	return sample.EditPrimitives(func(_, _ int, p *scene.Primitive) { p.Material = scene.None })
}
