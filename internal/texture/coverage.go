package texture

import "math"

// coverage returns the share of texels whose alpha is at least cutoff.
func coverage(m Image, cutoff uint8) float64 {
	passing := 0
	for i := 3; i < len(m.Pix); i += 4 {
		passing += (int(m.Pix[i]) + 256 - int(cutoff)) >> 8
	}
	return float64(passing) / float64(m.Width*m.Height)
}

// Filtered alpha is ranked more finely than it is stored, to leave few ties.
const alphaRanks = 4096

func alphaRank(t texel) int {
	return min(max(int(float32((t.a-alphaBias)*(alphaRanks-1))+0.5), 0), alphaRanks-1)
}

// restoreCoverage sets the alpha of level so that the given share of its texels
// passes the cutoff, to the nearest texel: those most opaque in filtered. Alpha
// is stretched on either side of the threshold, so that edges stay smooth.
func restoreCoverage(level Image, filtered *plane, share float64, cutoff uint8) {
	if cutoff == 0 {
		return
	}
	var histogram [alphaRanks]int
	for _, t := range filtered.texels {
		histogram[alphaRank(t)]++
	}
	// All texels above the threshold pass, and so many of those exactly at it.
	threshold, wanted := alphaRanks-1, int(math.Round(share*float64(len(filtered.texels))))
	for ; wanted > histogram[threshold]; threshold-- {
		wanted -= histogram[threshold]
	}
	tied := histogram[threshold]

	var stretched [alphaRanks]byte
	for rank := range threshold {
		stretched[rank] = byte(int(cutoff) * rank / threshold)
	}
	for rank := threshold + 1; rank < alphaRanks; rank++ {
		stretched[rank] = 255 - byte(int(255-cutoff)*(alphaRanks-1-rank)/(alphaRanks-1-threshold))
	}
	pass, fail := cutoff, cutoff-1
	switch threshold {
	case 0:
		fail = 0
	case alphaRanks - 1:
		pass = 255
	}

	// A fine regular pattern filters to one value. Passing its texels at even
	// intervals keeps it from turning solid or vanishing.
	accumulated := tied / 2
	for i, t := range filtered.texels {
		rank := alphaRank(t)
		alpha := stretched[rank]
		if rank == threshold {
			alpha = fail
			accumulated += wanted
			if accumulated >= tied {
				alpha = pass
				accumulated -= tied
			}
		}
		level.Pix[4*i+3] = alpha
	}
}

// MapAlpha returns a copy of m with each alpha replaced by what a function makes of it.
func (m Image) MapAlpha(change func(alpha uint8) uint8) Image {
	var changed [256]uint8
	for alpha := range changed {
		changed[alpha] = change(uint8(alpha))
	}
	m = m.Clone()
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = changed[m.Pix[i]]
	}
	return m
}
