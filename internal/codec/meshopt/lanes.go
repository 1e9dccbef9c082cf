package meshopt

// The attribute codec works on bytes, which these helpers take eight at a time
// as the lanes of a word.
const (
	laneOnes = 0x0101010101010101
	laneTops = 0x80 * laneOnes
)

// addLanes returns a+b in each lane, wrapping around.
func addLanes(a, b uint64) uint64 {
	return (a&^laneTops + b&^laneTops) ^ (a^b)&laneTops
}

// subtractLanes returns a-b in each lane, wrapping around.
func subtractLanes(a, b uint64) uint64 {
	return ((a | laneTops) - b&^laneTops) ^ (a^^b)&laneTops
}

// zigzagLanes maps 0, -1, 1, -2… to 0, 1, 2, 3… in each lane.
func zigzagLanes(w uint64) uint64 {
	return (w&^laneTops)<<1 ^ (w>>7&laneOnes)*0xff
}

func unzigzagLanes(w uint64) uint64 {
	return (w>>1)&^laneTops ^ (w&laneOnes)*0xff
}

// lanesAtLeast returns 1 in each lane that is at least limit, itself at most 128.
func lanesAtLeast(w, limit uint64) uint64 {
	return (((w | laneTops) - limit*laneOnes) | w) >> 7 & laneOnes
}

// sumLanes adds the lanes up. Their sum must be below 256.
func sumLanes(w uint64) int {
	return int(w * laneOnes >> 56)
}

// laneBits turns lanes of 0 or 1 into a bit each, the first lane lowest.
func laneBits(w uint64) uint32 {
	return uint32(w * 0x0102040810204080 >> 56)
}

// transpose treats the low halves of four words as the rows of a 4×4 matrix of
// bytes and transposes it, and the high halves likewise.
func transpose(a, b, c, d uint64) (_, _, _, _ uint64) {
	const bytes, pairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	s, t := (a>>8^b)&bytes, (c>>8^d)&bytes
	a, b, c, d = a^s<<8, b^s, c^t<<8, d^t
	s, t = (a>>16^c)&pairs, (b>>16^d)&pairs
	return a ^ s<<16, b ^ t<<16, c ^ s, d ^ t
}
