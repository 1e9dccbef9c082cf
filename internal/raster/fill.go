package raster

import "github.com/scenebatch/scenebatch/internal/vec"

// edge is a function of pixels that is not negative on a triangle's side of one of its edges (Pineda, 1988).
type edge struct{ value, stepX, stepY int64 }

// newEdge starts at pixel x, y. Of two triangles that share an edge, exactly one gets the pixels on it.
func newEdge(from, to *projected, x, y int64) edge {
	dx, dy := to.snapX-from.snapX, to.snapY-from.snapY
	e := edge{dx*(y*subpixels-from.snapY) - dy*(x*subpixels-from.snapX), -dy * subpixels, dx * subpixels}
	if dy > 0 || dy == 0 && dx < 0 {
		e.value--
	}
	return e
}

// narrow returns the steps along the current row, among first to last, that lie inside e.
func (e *edge) narrow(first, last int64) (int64, int64) {
	switch atFirst, atLast := e.value+first*e.stepX, e.value+last*e.stepX; {
	case atFirst >= 0 && atLast >= 0:
		return first, last
	case atFirst < 0 && atLast < 0:
		return 0, -1
	case atFirst < 0:
		return last - atLast/e.stepX, last
	default:
		return first, first - atFirst/e.stepX
	}
}

// fill offers a triangle to each pixel whose centre it covers.
func (v *visibility) fill(triangle uint32, a, b, c *projected) {
	x0 := max((min(a.snapX, b.snapX, c.snapX)+subpixels-1)>>subpixelBits, 0)
	x1 := min(max(a.snapX, b.snapX, c.snapX)>>subpixelBits, int64(v.Width-1))
	y0 := max((min(a.snapY, b.snapY, c.snapY)+subpixels-1)>>subpixelBits, 0)
	y1 := min(max(a.snapY, b.snapY, c.snapY)>>subpixelBits, int64(v.Height-1))
	if x0 > x1 || y0 > y1 {
		return
	}
	area := (b.snapX-a.snapX)*(c.snapY-a.snapY) - (b.snapY-a.snapY)*(c.snapX-a.snapX)
	if area == 0 || area*v.facing < 0 && !v.material.DoubleSided {
		return
	}
	if area < 0 {
		b, c = c, b
	}
	// Depth comes from the corners as they were before snapping, which would move surfaces by more than a decal's gap.
	u := vec.New(b.x-a.x, b.y-a.y, b.nearness-a.nearness)
	normal := u.Cross(vec.New(c.x-a.x, c.y-a.y, c.nearness-a.nearness))
	if normal.Z == 0 {
		return
	}
	slopeX, slopeY := -normal.X/normal.Z, -normal.Y/normal.Z
	nearest := max(a.nearness, b.nearness, c.nearness)

	edges := [3]edge{newEdge(a, b, x0, y0), newEdge(b, c, x0, y0), newEdge(c, a, x0, y0)}
	for y := y0; y <= y1; y++ {
		first, last := int64(0), x1-x0
		for i := range edges {
			if first <= last {
				first, last = edges[i].narrow(first, last)
			}
			edges[i].value += edges[i].stepY
		}
		atRow := a.nearness + slopeY*(float64(y)-a.y) - slopeX*a.x
		row := v.front[int(y)*v.Width:]
		for x := int(x0 + first); x <= int(x0+last); x++ {
			nearness := atRow + slopeX*float64(x)
			if nearness > nearest { // a sliver that only snapping brought here
				nearness = nearest
			}
			if nearness >= row[x].nearness*closeBehind && nearness >= v.farthest {
				v.offer(fragment{nearness, v.object, triangle}, x, int(y))
			}
		}
	}
}

// offer records a fragment that nothing hides by much.
func (v *visibility) offer(f fragment, x, y int) {
	const invisible, solid = 0.5 / 255, 254.5 / 255
	pixel := y*v.Width + x
	if m := v.material; m.Alpha != Opaque {
		switch alpha := v.shader.opacity(f, x, y); {
		case m.Alpha == Mask && alpha < m.Cutoff, m.Alpha == Blend && alpha < invisible:
			return
		case m.Alpha == Blend && alpha < solid:
			v.blended.add(f, pixel)
			return
		}
	}
	front := &v.front[pixel]
	if f.nearness > front.nearness {
		f, *front = *front, f
	}
	if f.nearness > front.nearness*closeBehind {
		v.behind.add(f, pixel)
	}
}
