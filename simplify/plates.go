package simplify

// flattening returns the cost of a collapse that lays one side of a plate on the other, or else zero. The two would
// fight for depth, or sink into what the plate lies on, so its whole width shows and not only its thickness.
func (w *worker) flattening(p, target uint32) (cost float32) {
	const (
		widthPerError = 3    // a narrower strip is mostly its own outline
		opposite      = -0.9 // the cosine between the normals of two sides
	)
	x, fan := w.positions[target].Sub(w.positions[p]), w.fans[target]
	w.targetSectors = w.targetSectors[:0]
	for i := range w.kept {
		s := &w.kept[i]
		normal := w.triangles[s.corner.triangle()].normal
		if depth := -normal.Dot(x); depth <= 0 || 16*depth*depth < x.LenSqr() {
			continue // it moves outwards, or along the surface
		}
		if len(w.targetSectors) == 0 {
			w.targetSectors = w.sectorsOf(w.targetSectors, fan[:min(len(fan), maxValence)])
		}
		for k := range w.targetSectors {
			if back := &w.targetSectors[k]; normal.Dot(w.triangles[back.corner.triangle()].normal) < opposite {
				cost = max(cost, min(w.squaredWidth(p, s), w.squaredWidth(target, back)))
			}
		}
	}
	return cost / (widthPerError * widthPerError)
}

// squaredWidth returns that of a sector's triangle, across its longest side.
func (w *worker) squaredWidth(p uint32, s *sector) float32 {
	a, b := w.positions[s.next].Sub(w.positions[p]), w.positions[s.previous].Sub(w.positions[p])
	return float32(a.Cross(b).F64().LenSqr() / float64(max(a.LenSqr(), b.LenSqr(), a.Sub(b).LenSqr())+tiny))
}
