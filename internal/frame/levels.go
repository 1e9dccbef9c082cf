package frame

import (
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/detail"
)

// Rule returns how v picks among levels of detail.
func (v *View) Rule() detail.Rule {
	share := v.Pixels() / detail.DefaultHeight
	if v.Height > 0 {
		return detail.Orthographic(v.Height, share)
	}
	return detail.Perspective(v.Position, v.FOV, share)
}

// Pixels returns the error that v accepts in a level of detail.
func (v *View) Pixels() float64 {
	if v.PixelError == nil {
		return 1
	}
	return *v.PixelError
}

// FullDetail returns draws without those of stand-ins, which come last.
func FullDetail(draws []Draw) []Draw {
	count, _ := slices.BinarySearchFunc(draws, 0, func(d Draw, _ int) int {
		if d.level.IsFullDetail() {
			return -1
		}
		return 1
	})
	return draws[:count]
}

// choices remembers which views draw each level of a scene.
type choices struct {
	rules []detail.Rule // of each view
	mutex sync.Mutex
	masks map[*detail.Hierarchy][][]byte
}

func (f *Frusta) masksOf(h *detail.Hierarchy) [][]byte {
	c := &f.choices
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if masks, ok := c.masks[h]; ok {
		return masks
	}
	var masks [][]byte
	for view, rule := range c.rules {
		for level, drawn := range h.Choose(rule) {
			if view == 0 {
				masks = append(masks, f.newMask())
			}
			if drawn {
				masks[level][view/lanes] |= 1 << (view % lanes)
			}
		}
	}
	if c.masks == nil {
		c.masks = map[*detail.Hierarchy][][]byte{}
	}
	c.masks[h] = masks
	return masks
}

// keepChoosing removes from a mask the views that do not draw a level.
func (c *culler) keepChoosing(mask []byte, level *detail.Level) {
	if level == nil {
		return
	}
	if c.hierarchy != level.Hierarchy {
		c.hierarchy = level.Hierarchy
		c.levelMasks = c.masksOf(level.Hierarchy)
	}
	for k, views := range c.levelMasks[level.Index] {
		mask[k] &= views
	}
}
