package webp

import "math/bits"

const (
	maxMatchLength   = 4096
	windowBits       = 20
	maxMatchDistance = 1<<windowBits - len(neighbourhood)
)

// A match is a run of texels that is copied from earlier ones. Those between matches are literals.
type match struct{ start, length, distanceCode int32 }

// A matcher finds matches greedily, through chains of the places where the same three texels start.
type matcher struct {
	raster
	heads, links []int32 // places plus one
	hashShift    int
	nearCodes    []uint8 // by distance, or 0
	literalCosts [4][256]int32
}

func newMatcher(r raster) *matcher {
	sizeBits := bits.Len(uint(len(r.texels)))
	hashBits := min(sizeBits, 17)
	m := &matcher{
		raster: r, heads: make([]int32, 1<<hashBits), links: make([]int32, 1<<min(sizeBits, windowBits)),
		hashShift: 32 - hashBits, nearCodes: make([]uint8, 8*r.width+9),
	}
	for i, offset := range neighbourhood {
		if distance := int(offset[0]) + int(offset[1])*r.width; distance > 0 && m.nearCodes[distance] == 0 {
			m.nearCodes[distance] = uint8(i + 1)
		}
	}
	var counts channelCounts
	total := uint32(1)
	for i := 2; i < len(r.texels); i += 1 + len(r.texels)>>17*2 {
		if texel := r.texels[i]; texel != r.texels[i-1] || texel != r.texels[i-2] { // long runs will be matches
			counts.add(texel)
			total++
		}
	}
	for channel := range counts {
		for value, count := range counts[channel] {
			m.literalCosts[channel][value] = log2(total) - log2(count+1)
		}
	}
	return m
}

func (m *matcher) distanceCode(distance int) int32 {
	if distance < len(m.nearCodes) && m.nearCodes[distance] != 0 {
		return int32(m.nearCodes[distance])
	}
	return int32(distance + len(neighbourhood))
}

// insert returns the last place with the same hash, or -1.
func (m *matcher) insert(at int) int {
	if at+3 > len(m.texels) {
		return -1
	}
	t := m.texels[at : at+3]
	head := &m.heads[(t[0]*0x9e3779b1+bits.RotateLeft32(t[1]*0x85ebca6b, 11)+t[2]*0xc2b2ae35)*0x27d4eb2f>>m.hashShift]
	previous := *head
	m.links[at&(len(m.links)-1)], *head = previous, int32(at+1)
	return int(previous) - 1
}

// best returns the match at a place that saves most, or one of no length.
func (m *matcher) best(at int) match {
	const chainLength, longEnough = 12, 256
	ahead := m.texels[at:min(at+maxMatchLength, len(m.texels))]
	best := match{start: int32(at)}
	var bestSaving, literals int32 // literals is what the first texels would cost without a match
	counted := 0
	try := func(from int) {
		behind := m.texels[from:][:len(ahead)]
		if int(best.length) == len(ahead) || behind[best.length] != ahead[best.length] {
			return
		}
		length := 0
		for length < len(ahead) && behind[length] == ahead[length] {
			length++
		}
		if length <= counted {
			return
		}
		for _, texel := range ahead[counted:length] {
			literals += m.literalCost(texel)
		}
		counted = length
		code := m.distanceCode(at - from)
		if saving := literals - matchCost(int32(length), code); saving > bestSaving {
			bestSaving = saving
			best.length, best.distanceCode = int32(length), code
		}
	}
	if at >= 1 {
		try(at - 1)
	}
	if at >= m.width {
		try(at - m.width)
	}
	from := m.insert(at)
	for range chainLength {
		if from < 0 || at-from > maxMatchDistance || best.length >= longEnough {
			break
		}
		try(from)
		from = int(m.links[from&(len(m.links)-1)]) - 1
	}
	return best
}

func (m *matcher) literalCost(texel argb) int32 {
	c := &m.literalCosts
	return max(c[0][uint8(texel)]+c[1][uint8(texel>>8)]+c[2][uint8(texel>>16)]+c[3][texel>>24], oneBit)
}

func matchCost(length, distanceCode int32) int32 {
	return int32(6+bits.Len32(uint32(length))+bits.Len32(uint32(distanceCode))) * oneBit
}

func findMatches(r raster) (matches []match) {
	const indexed = 32 // texels at the end of a match, which later ones may start from
	m := newMatcher(r)
	for at := 0; at < len(r.texels); {
		found := m.best(at)
		end := at + max(int(found.length), 1)
		if found.length > 0 {
			matches = append(matches, found)
		}
		for at = max(at+1, end-indexed); at < end; at++ {
			m.insert(at)
		}
	}
	return matches
}
