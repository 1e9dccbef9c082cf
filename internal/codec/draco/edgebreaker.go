package draco

// edgebreaker reads connectivity coded as one letter for each face (Rossignac,
// "Edgebreaker", 1999), and the seams of the attributes on it.
func (d *Decoder) edgebreaker(mesh *Mesh) error {
	s, err := d.readScript()
	if err != nil {
		return err
	}
	w, err := d.weave(&s)
	if err != nil {
		return err
	}
	d.surface.whole = &w.table
	if len(s.seams) == 0 {
		d.pointsFromVertices(mesh, w)
		return nil
	}
	w.rename(d.scratch.identity(w.vertices))
	return d.pointsFromSeams(mesh, w.fans, s.seams)
}

// The letters say how a face joins those before it, in decoding order.
const (
	letterC = iota // fills a notch, closing the fan of a vertex
	letterS        // bridges two open edges, merging two vertices
	letterL        // adds a vertex, and goes on to one side of it
	letterR        // adds a vertex, and goes on to the other
	letterE        // starts an island
)

// The valence coder sorts letters by the valence of the vertex they follow.
const minValence, maxValence = 2, 7

// script is all that a stream says about its connectivity.
type script struct {
	faces, letters int
	vertices       int // before merging

	// Letters come from one of these two.
	plain     bitReader
	byValence *[maxValence - minValence + 1][]int32 // each is read from its end

	handles []handle // the last comes first in decoding
	lids    flagCode // for each component, whether one more face closes it
	seams   []flagCode
}

// A handle reserves an edge of one face for a later S, which then joins two
// parts of the same island. Faces are numbered in decoding order.
type handle struct {
	from, to int32
	right    bool
}

func (d *Decoder) readScript() (s script, err error) {
	const standard, valence = 0, 2
	coder, vertices := d.in.uint8(), d.in.count()
	if coder != standard && coder != valence {
		return s, damaged("unknown edgebreaker coder %d", coder)
	}
	if s.faces, err = d.triangles(); err != nil {
		return s, err
	}
	s.seams = make([]flagCode, d.in.uint8())
	s.letters = d.in.count()
	merges := d.in.count()
	if s.letters > s.faces || s.faces > 2*s.letters || merges > s.letters || vertices > 3*s.faces {
		return s, damaged("its counts of faces and vertices disagree")
	}
	s.vertices = vertices + merges
	if s.handles, err = d.in.handles(s.letters); err != nil {
		return s, err
	}
	if coder == standard {
		s.plain.data = d.in.block()
		if s.letters/8 > len(s.plain.data) {
			return s, damaged("it has fewer letters than faces")
		}
	}
	s.lids = d.in.flagCode()
	for i := range s.seams {
		s.seams[i] = d.in.flagCode()
	}
	if coder == valence {
		return s, d.readValenceLetters(&s)
	}
	return s, d.in.err
}

func (r *reader) handles(letters int) ([]handle, error) {
	count := r.count()
	if count > len(r.data)/2 {
		return nil, damaged("it ends early")
	}
	handles := make([]handle, count)
	from := letters - 1 // the encoder numbered the faces from the other end
	for i := range handles {
		from -= r.count()
		distance := r.count()
		if from < 0 || distance >= letters-from {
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

func (d *Decoder) readValenceLetters(s *script) (err error) {
	s.byValence = new([maxValence - minValence + 1][]int32)
	missing := s.letters
	for i := range s.byValence {
		count := d.in.count()
		if missing -= count; missing < 0 {
			return damaged("it has more letters than faces")
		}
		if s.byValence[i], err = d.symbols(count, 1); err != nil {
			return err
		}
	}
	if missing > 1 { // the first letter is always E, and is left out
		return damaged("it has fewer letters than faces")
	}
	return d.in.err
}

// letter returns the next letter, or none. The valence is that of the vertex
// at which the last face left off, or 0 before the first face.
func (s *script) letter(valence int32) int32 {
	if s.byValence == nil {
		code := int32(s.plain.read(3))
		if code&1 == 0 {
			s.plain.at -= 2 // C takes one bit
			return letterC
		}
		return letterS + code>>1
	}
	if valence == 0 {
		return letterE
	}
	queue := &s.byValence[min(valence, maxValence)-minValence]
	last := len(*queue) - 1
	if last < 0 {
		return none
	}
	letter := (*queue)[last]
	*queue = (*queue)[:last]
	return letter
}
