package geometry

// DropDegenerate removes, in place, the triangles of a list that have two corners in one place.
// Without positions, only a repeated index counts.
// Slivers whose corners merely lie on a line stay: they close the cracks at T-junctions.
func DropDegenerate(indices []uint32, positions []float32) []uint32 {
	meet := func(a, b uint32) bool {
		return a == b || positions != nil && [3]float32(positions[3*a:]) == [3]float32(positions[3*b:])
	}
	kept := indices[:0]
	for i := 0; i+2 < len(indices); i += 3 {
		if a, b, c := indices[i], indices[i+1], indices[i+2]; !meet(a, b) && !meet(b, c) && !meet(c, a) {
			kept = append(kept, a, b, c)
		}
	}
	return kept
}

// DropDuplicates removes, in place, each triangle that a later one repeats with equal vertices and
// the same winding. The last stays because it is the one that is seen among coplanar triangles.
// vertices is what [Scratch.FirstEqual] returns.
func DropDuplicates(indices, vertices []uint32) []uint32 {
	seen := make(map[[3]uint32]struct{}, len(indices)/3)
	start := len(indices)
	for i := len(indices) - 3; i >= 0; i -= 3 {
		a, b, c := vertices[indices[i]], vertices[indices[i+1]], vertices[indices[i+2]]
		for a > b || a > c {
			a, b, c = b, c, a
		}
		distinct := len(seen)
		seen[[3]uint32{a, b, c}] = struct{}{}
		if len(seen) > distinct {
			start -= 3
			copy(indices[start:start+3], indices[i:])
		}
	}
	return indices[start:]
}
