package obj

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// A keyword is the kind of an OBJ statement.
type keyword uint8

const (
	unknownKeyword keyword = iota
	commentKeyword         // or a blank line
	positionKeyword
	uvKeyword
	normalKeyword
	paintKeyword // ZBrush's vertex colours, which it writes as comments
	faceKeyword
	lineKeyword
	pointKeyword
	objectKeyword
	groupKeyword
	smoothingKeyword
	materialKeyword
	libraryKeyword
	freeFormKeyword
)

// keyword reads the start of a statement.
func (s *scanner) keyword() keyword {
	// Four statements, spelled in the usual way, make up nearly all of a file.
	if head := s.text[s.at:]; len(head) >= 3 {
		switch {
		case head[0] == 'f' && head[1] == ' ':
			s.at += 2
			return faceKeyword
		case head[0] == 'v' && head[1] == ' ':
			s.at += 2
			return positionKeyword
		case string(head[:3]) == "vt ":
			s.at += 3
			return uvKeyword
		case string(head[:3]) == "vn ":
			s.at += 3
			return normalKeyword
		}
	}
	switch s.statement() {
	case "":
		if paint := "#MRGB "; bytes.HasPrefix(s.text[s.at:], []byte(paint)) {
			s.at += len(paint)
			return paintKeyword
		}
		return commentKeyword
	case "v":
		return positionKeyword
	case "vt":
		return uvKeyword
	case "vn":
		return normalKeyword
	case "f", "fo":
		return faceKeyword
	case "l":
		return lineKeyword
	case "p":
		return pointKeyword
	case "o":
		return objectKeyword
	case "g":
		return groupKeyword
	case "s":
		return smoothingKeyword
	case "usemtl":
		return materialKeyword
	case "mtllib":
		return libraryKeyword
	case "curv", "surf":
		return freeFormKeyword
	}
	return unknownKeyword
}

// smoothingGroup reads the argument of "s" as a name, which is empty for none.
func (s *scanner) smoothingGroup() string {
	name := strings.TrimLeft(strings.ToLower(string(s.word())), "0")
	if name == "off" || name == "null" {
		return ""
	}
	return name
}

// counts says how much a stretch of the file holds.
type counts struct {
	lines, positions, uvs, normals, painted int
}

func (c counts) plus(d counts) counts {
	return counts{
		c.lines + d.lines, c.positions + d.positions, c.uvs + d.uvs, c.normals + d.normals, c.painted + d.painted,
	}
}

// A chunk is a run of whole statements, with what it takes to read them alone.
type chunk struct {
	source                   *io.SectionReader
	hash                     *uint64 // of its text, once that has been read
	before, within           counts
	hasVertices, hasElements bool
	firstSmoothing           string  // the group in force at its start
	lastSmoothing            *string // the one at its end, if it sets any
}

// maxVertices leaves 32-bit indices room for generated normals and for [absent].
const maxVertices = math.MaxInt32

var errTooLarge = errors.New("more than 2,147,483,647 vertices: split the model")

// countStatements counts the statements of each chunk, and returns what they hold together.
func countStatements(ctx context.Context, chunks []chunk) (total counts, err error) {
	err = parallel.ForWith(ctx, len(chunks), func(buffer *[]byte, i int) error {
		s, err := chunks[i].open(buffer)
		chunks[i].countStatements(s)
		return err
	})
	smoothing := ""
	for i := range chunks {
		c := &chunks[i]
		c.before, c.firstSmoothing = total, smoothing
		total = total.plus(c.within)
		if c.lastSmoothing != nil {
			smoothing = *c.lastSmoothing
		}
	}
	if max(total.positions, total.uvs, total.normals) > maxVertices {
		return total, errTooLarge
	}
	return total, err
}

func (c *chunk) countStatements(s scanner) {
	var n counts
	hasElements := false
	for ; s.more(); s.nextLine() {
		switch s.keyword() {
		case unknownKeyword, commentKeyword:
		case positionKeyword:
			n.positions++
		case uvKeyword:
			n.uvs++
		case normalKeyword:
			n.normals++
		case paintKeyword:
			n.painted += len(s.word()) / paintDigits
		case smoothingKeyword:
			c.lastSmoothing = new(s.smoothingGroup())
		default:
			hasElements = true
		}
	}
	c.hasVertices, c.hasElements = n != counts{}, hasElements
	n.lines = s.line
	c.within = n
}
