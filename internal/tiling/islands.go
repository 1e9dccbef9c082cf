package tiling

import (
	"cmp"
	"slices"
)

// Island is a rectangle of a texture.
type Island struct{ Min, Max UV }

// Distance returns how far a point is from i along the axis where that is most. It is negative inside.
func (i *Island) Distance(uv UV) float64 {
	return max(i.Min[0]-uv[0], uv[0]-i.Max[0], i.Min[1]-uv[1], uv[1]-i.Max[1])
}

// Islands returns up to 16 rectangles that hold the triangles of some meshes, as [Fold] shifts them.
// The windows must need no cuts. Islands lie more than a gap apart, and are divided only where that saves much.
func Islands(meshes []*Mesh, gap UV) (islands []Island) {
	var used []bounds
	for _, m := range meshes {
		charts := m.charts()
		for triangle := range slices.Chunk(m.Indices, 3) {
			b, chart := boundsOf(m.UVs, triangle), charts[triangle[0]]
			for axis, w := range m.Windows {
				if w.holds(chart[axis]) {
					b[axis] = chart[axis]
				}
				shift := w.shift(b[axis].min)
				b[axis] = interval{b[axis].min - shift, b[axis].max - shift}
			}
			if len(used) == 0 || used[len(used)-1] != b {
				used = append(used, b)
			}
		}
	}
	const depth = 4
	for _, b := range separate(used, gap, depth) {
		islands = append(islands, Island{UV{b[0].min, b[1].min}, UV{b[0].max, b[1].max}})
	}
	return islands
}

// separate divides some bounds at their widest gap, again and again, and keeps the divisions that pay.
func separate(used []bounds, gap UV, depth int) []bounds {
	whole := used[0]
	for _, b := range used {
		whole = whole.with(b)
	}
	var low, high []bounds
	widest := 1.0 // in gaps
	for axis := 0; axis < 2 && depth > 0; axis++ {
		sorted := slices.SortedFunc(slices.Values(used), func(a, b bounds) int {
			return cmp.Compare(a[axis].min, b[axis].min)
		})
		reach := sorted[0][axis].max
		for i, b := range sorted {
			if width := (b[axis].min - reach) / gap[axis]; width > widest {
				low, high, widest = sorted[:i], sorted[i:], width
			}
			reach = max(reach, b[axis].max)
		}
	}
	if low == nil {
		return []bounds{whole}
	}
	areaOf := func(all ...bounds) (area float64) {
		for _, b := range all {
			area += (b[0].size() + gap[0]) * (b[1].size() + gap[1])
		}
		return area
	}
	// Every island has edges at which the smallest mips bleed.
	const worthwhile = 0.75
	parts := slices.Concat(separate(low, gap, depth-1), separate(high, gap, depth-1))
	if areaOf(parts...) > worthwhile*areaOf(whole) {
		return []bounds{whole}
	}
	return parts
}
