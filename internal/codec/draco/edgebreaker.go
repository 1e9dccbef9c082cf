package draco

// edgebreaker reads connectivity coded as one opcode for each face (Rossignac,
// "Edgebreaker", 1999), and the seams of the attributes on it.
func (d *Decoder) edgebreaker(mesh *Mesh) error {
	s, err := d.readConnectivity()
	if err != nil {
		return err
	}
	tb, err := d.buildTable(&s)
	if err != nil {
		return err
	}
	d.surface.whole = &tb.table
	if len(s.seams) == 0 {
		d.pointsFromVertices(mesh, tb)
		return nil
	}
	tb.rename(d.scratch.identity(tb.vertices))
	return d.pointsFromSeams(mesh, tb.fans, s.seams)
}

// The opcodes say how a face joins those before it, in decoding order.
const (
	opC = iota // fills a notch, closing the fan of a vertex
	opS        // bridges two open edges, merging two vertices
	opL        // adds a vertex, and goes on to one side of it
	opR        // adds a vertex, and goes on to the other
	opE        // starts an island
)

// The valence coder sorts opcodes by the valence of the vertex they follow.
const minValence, maxValence = 2, 7

// connectivity is all that a stream says about its connectivity.
type connectivity struct {
	faces, opcodes int
	vertices       int // before merging

	// Opcodes come from one of these two.
	plain     bitReader
	byValence *[maxValence - minValence + 1][]int32 // each is read from its end

	handles    []handle // the last comes first in decoding
	startFaces flagCode // for each component, whether one more face closes it
	seams      []flagCode
}

// A handle, or topology split, reserves an edge of one face for a later S, which then joins two
// parts of the same island. Faces are numbered in decoding order.
type handle struct {
	from, to int32
	right    bool
}

func (d *Decoder) readConnectivity() (s connectivity, err error) {
	const standard, valence = 0, 2
	coder, vertices := d.in.uint8(), d.in.count()
	if coder != standard && coder != valence {
		return s, damaged("unknown edgebreaker coder %d", coder)
	}
	s.faces, err = d.triangles()
	if err != nil {
		return s, err
	}
	s.seams = make([]flagCode, d.in.uint8())
	s.opcodes = d.in.count()
	merges := d.in.count()
	if s.opcodes > s.faces || s.faces > 2*s.opcodes || merges > s.opcodes || vertices > 3*s.faces {
		return s, damaged("its counts of faces and vertices disagree")
	}
	s.vertices = vertices + merges
	s.handles, err = d.in.handles(s.opcodes)
	if err != nil {
		return s, err
	}
	if coder == standard {
		s.plain.data = d.in.block()
		if s.opcodes/8 > len(s.plain.data) {
			return s, damaged("it has fewer opcodes than faces")
		}
	}
	s.startFaces = d.in.flagCode()
	for i := range s.seams {
		s.seams[i] = d.in.flagCode()
	}
	if coder == valence {
		return s, d.readValenceOpcodes(&s)
	}
	return s, d.in.err
}

func (r *reader) handles(opcodes int) ([]handle, error) {
	count := r.count()
	if count > len(r.data)/2 {
		return nil, damaged("it ends early")
	}
	handles := make([]handle, count)
	from := opcodes - 1 // the encoder numbered the faces from the other end
	for i := range handles {
		from -= r.count()
		distance := r.count()
		if from < 0 || distance >= opcodes-from {
			return nil, damaged("a handle joins faces that do not exist")
		}
		handles[i] = handle{from: int32(from), to: int32(from + distance)}
	}
	sides := bitReader{data: r.bytes((count + 7) / 8)}
	for i := range handles {
		handles[i].right = sides.read(1) == 1
	}
	return handles, r.err
}

func (d *Decoder) readValenceOpcodes(s *connectivity) (err error) {
	s.byValence = new([maxValence - minValence + 1][]int32)
	missing := s.opcodes
	for i := range s.byValence {
		count := d.in.count()
		missing -= count
		if missing < 0 {
			return damaged("it has more opcodes than faces")
		}
		s.byValence[i], err = d.symbols(count, 1)
		if err != nil {
			return err
		}
	}
	if missing > 1 { // the first opcode is always E, and is left out
		return damaged("it has fewer opcodes than faces")
	}
	return d.in.err
}

// opcode returns the next opcode, or none. The valence is that of the vertex
// at which the last face left off, or 0 before the first face.
func (s *connectivity) opcode(valence int32) int32 {
	if s.byValence == nil {
		code := int32(s.plain.read(3))
		if code&1 == 0 {
			s.plain.at -= 2 // C takes one bit
			return opC
		}
		return opS + code>>1
	}
	if valence == 0 {
		return opE
	}
	queue := &s.byValence[min(valence, maxValence)-minValence]
	last := len(*queue) - 1
	if last < 0 {
		return none
	}
	opcode := (*queue)[last]
	*queue = (*queue)[:last]
	return opcode
}
