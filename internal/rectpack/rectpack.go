// Package rectpack places rectangles on a page without turning them, by the skyline method
// (Jylänki, "A Thousand Ways to Pack the Bin", 2010).
package rectpack

import (
	"cmp"
	"image"
	"slices"
)

// Fits reports whether [Pack] would succeed, at a fraction of its cost.
func Fits(sizes []image.Point, limit int) bool {
	_, page := place(sizes, tallestFirst(sizes), limit)
	return page.X <= limit && page.Y <= limit
}

// Pack returns a corner for each size, and the smallest page that it finds with no side over a limit.
// Corners and the page's sides are sums of the sizes, so they keep any alignment that all sizes have.
func Pack(sizes []image.Point, limit int) (corners []image.Point, page image.Point, ok bool) {
	order := tallestFirst(sizes)
	// Half the perimeter breaks ties in favour of square pages, whose mips last longest.
	cost := func(p image.Point) int { return p.X*p.Y + 16*(p.X+p.Y) }
	for width := limit; width > 0; {
		tried, size := place(sizes, order, width)
		if size.X > width || size.Y > limit {
			break
		}
		if !ok || cost(size) < cost(page) {
			corners, page, ok = tried, size, true
		}
		width = size.X - max(1, size.X/64)
	}
	return corners, page, ok
}

func tallestFirst(sizes []image.Point) []int {
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(sizes[b].Y-sizes[a].Y, sizes[b].X-sizes[a].X, a-b)
	})
	return order
}

// place puts each rectangle as low as it goes on a page of some width, and returns the size that they cover.
// That is wider than the page only if a rectangle is.
func place(sizes []image.Point, order []int, width int) (corners []image.Point, covered image.Point) {
	corners = make([]image.Point, len(sizes))
	line := skyline{{}}
	for _, i := range order {
		corners[i] = line.lowest(sizes[i].X, width)
		far := corners[i].Add(sizes[i])
		line = line.raised(corners[i].X, far)
		covered = image.Pt(max(covered.X, far.X), max(covered.Y, far.Y))
	}
	return corners, covered
}

// skyline holds the left end of each level stretch of the outline. The last runs on without end.
type skyline []image.Point

func (s skyline) lowest(span, width int) (best image.Point) {
	for i, corner := range s {
		if i > 0 && corner.X+span > width {
			break
		}
		for _, next := range s[i+1:] {
			if next.X >= corner.X+span {
				break
			}
			corner.Y = max(corner.Y, next.Y)
		}
		if i == 0 || corner.Y < best.Y {
			best = corner
		}
	}
	return best
}

// raised returns s at the height of far, from the start of one of its stretches up to far.
func (s skyline) raised(left int, far image.Point) skyline {
	first := slices.IndexFunc(s, func(p image.Point) bool { return p.X == left })
	last := first
	for last+1 < len(s) && s[last+1].X <= far.X {
		last++
	}
	s = slices.Replace(s, first, last+1, image.Pt(left, far.Y), image.Pt(far.X, s[last].Y))
	return slices.CompactFunc(s, func(a, b image.Point) bool { return a.Y == b.Y })
}
