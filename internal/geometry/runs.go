package geometry

import "github.com/scenebatch/scenebatch/internal/parallel"

// A Run is consecutive triangles, and the span of the vertices that they use.
type Run struct {
	Indices []uint32
	Lowest  uint32
	Span    int
}

// SeparateRuns cuts a large mesh into runs that can be ordered side by side. It
// returns nil unless they share so few vertices that at most 3% more are shaded.
func SeparateRuns(indices []uint32, vertices int) []Run {
	// A wide grid needs longer runs, since each shares a row with the next.
	for length := 3 << 17; length <= len(indices)/2; length *= 4 {
		if runs := runsOf(length, indices, vertices); runs != nil {
			return runs
		}
	}
	return nil
}

func runsOf(length int, indices []uint32, vertices int) []Run {
	runs := make([]Run, (len(indices)+length-1)/length)
	parallel.Ranges(len(indices), length, func(lo, hi int) {
		lowest, highest := indices[lo], indices[lo]
		for t := indices[lo:hi]; len(t) >= 3; t = t[3:] {
			lowest, highest = min(lowest, min(t[0], t[1], t[2])), max(highest, max(t[0], t[1], t[2]))
		}
		runs[lo/length] = Run{indices[lo:hi], lowest, int(highest-lowest) + 1}
	})
	spans := 0
	for _, run := range runs {
		spans += run.Span
	}
	if spans > vertices+vertices/32 {
		return nil
	}
	return runs
}
