package obj

import (
	"errors"
	"fmt"
	"math"
)

// A corner is an element's reference to the pool.
type corner struct{ position, uv, normal uint32 }

// absent is the index of what a corner does not have.
const absent = math.MaxUint32

// A step is a statement that names something, or a run of elements of one mode
// and smoothing group. A run has the keyword of faces, whatever its mode.
type step struct {
	keyword keyword
	name    string // of a run, its smoothing group if it has normals to be generated
	mode    Mode
	corners int
}

// elements are the faces, lines and points of one chunk, as lists of triangles,
// segments and points. Their memory is reused from chunk to chunk.
type elements struct {
	steps    []step
	corners  []corner
	weighted [][3]float32 // for each corner of a smoothed run, its angle-weighted face normal

	text      []byte
	pool      *pool
	seen      counts // what negative indices count back from
	smoothing string
	polygon   []corner
	clipper   clipper
}

func (e *elements) read(c *chunk, p *pool) error {
	e.steps, e.corners, e.weighted = e.steps[:0], e.corners[:0], e.weighted[:0]
	e.pool = p
	e.seen, e.smoothing = c.before, c.firstSmoothing
	if !c.hasElements {
		return nil
	}
	s, err := c.open(&e.text)
	for ; s.more(); s.nextLine() {
		switch keyword := s.keyword(); keyword {
		case positionKeyword:
			e.seen.positions++
		case uvKeyword:
			e.seen.uvs++
		case normalKeyword:
			e.seen.normals++
		case faceKeyword, lineKeyword, pointKeyword:
			if err := e.readElement(&s, keyword); err != nil {
				return s.locate(err)
			}
		case smoothingKeyword:
			e.smoothing = s.smoothingGroup()
		case objectKeyword, groupKeyword, materialKeyword, libraryKeyword, freeFormKeyword:
			e.steps = append(e.steps, step{keyword: keyword, name: s.name()})
		}
	}
	return err
}

// readElement reads a face, a polyline or points. One with too few corners
// becomes what it has enough for.
func (e *elements) readElement(s *scanner, keyword keyword) error {
	first := len(e.corners)
	hasNormals, err := e.readCorners(s)
	if err != nil {
		return err
	}
	run := step{keyword: faceKeyword}
	switch n := len(e.corners) - first; {
	case n == 0:
		return nil
	case n == 1 || keyword == pointKeyword:
		run.mode = Points
	case n == 2 || keyword == lineKeyword:
		run.mode = Lines
		line := e.popCorners(first)
		for i := range n - 1 {
			e.corners = append(e.corners, line[i], line[i+1])
		}
	case n == 4:
		e.corners = splitQuad(e.corners, e.pool.positions)
	case n > 4:
		polygon := e.popCorners(first)
		e.corners, err = e.clipper.appendTriangles(e.corners, polygon, e.pool.positions)
		if err != nil {
			return err
		}
	}
	if !hasNormals && run.mode == Triangles && e.smoothing != "" {
		run.name = e.smoothing
		e.weighted = appendWeightedNormals(e.weighted, e.corners[first:], e.pool.positions)
	}
	if n := len(e.steps); n == 0 || !e.steps[n-1].continuesAs(&run) {
		e.steps = append(e.steps, run)
	}
	e.steps[len(e.steps)-1].corners += len(e.corners) - first
	return nil
}

func (s *step) continuesAs(run *step) bool {
	return s.keyword == run.keyword && s.mode == run.mode && s.name == run.name
}

// popCorners removes and returns the corners from first on.
func (e *elements) popCorners(first int) []corner {
	e.polygon = append(e.polygon[:0], e.corners[first:]...)
	e.corners = e.corners[:first]
	return e.polygon
}

// readCorners appends the statement's arguments, each one of "v", "v/vt",
// "v//vn" and "v/vt/vn", and reports whether all of them have normals.
func (e *elements) readCorners(s *scanner) (hasNormals bool, err error) {
	text, p := s.text, e.pool
	hasNormals = true
	for s.hasArgument() {
		var uv, normal int64
		position, at := integer(text, s.at)
		if text[at] == '/' {
			uv, at = integer(text, at+1)
			if text[at] == '/' {
				normal, at = integer(text, at+1)
			}
		}
		if !isSpace(text[at]) && text[at] != '#' {
			return false, fmt.Errorf("%.40q is not a vertex reference such as 1, 1/2, 1//3 or 1/2/3", s.word())
		}
		s.at = at
		c := corner{
			resolve(position, e.seen.positions, len(p.positions)),
			resolve(uv, e.seen.uvs, len(p.uvs)),
			resolve(normal, e.seen.normals, len(p.normals)),
		}
		if c.position == absent || c.uv == absent && uv != 0 || c.normal == absent && normal != 0 {
			if err := e.explain(c, position, uv, normal); err != nil {
				return false, err
			}
		}
		hasNormals = hasNormals && c.normal != absent
		e.corners = append(e.corners, c)
	}
	return hasNormals, nil
}

// resolve turns an index that counts up from 1, or back from the last one seen,
// into one that counts from 0. It is absent if there is no such item.
func resolve(index int64, seen, total int) uint32 {
	if index < 0 {
		index += int64(seen) + 1
	}
	if uint64(index-1) >= uint64(total) {
		return absent
	}
	return uint32(index - 1)
}

// explain says what is wrong with a corner that did not resolve, if anything:
// exporters that are told to leave out UVs or normals often still refer to them.
func (e *elements) explain(c corner, position, uv, normal int64) error {
	p := e.pool
	switch {
	case position == 0:
		return errors.New("there is no vertex 0: OBJ counts from 1")
	case c.position == absent:
		return outOfRange("vertex", position, e.seen.positions, len(p.positions))
	case c.uv == absent && uv != 0 && len(p.uvs) > 0:
		return outOfRange("texture coordinate", uv, e.seen.uvs, len(p.uvs))
	case c.normal == absent && normal != 0 && len(p.normals) > 0:
		return outOfRange("normal", normal, e.seen.normals, len(p.normals))
	}
	return nil
}

func outOfRange(what string, index int64, seen, total int) error {
	if index < 0 {
		return fmt.Errorf("there is no %s %d: the file has %d up to here", what, index, seen)
	}
	return fmt.Errorf("there is no %s %d: the file has %d", what, index, total)
}
