package draco

// A corner is one of the three of a face. Faces are four corners apart, which
// makes moving about a mesh a matter of shifts.
type corner = int32

const (
	cornersPerFace = 4
	// none stands for a missing corner, vertex or entry.
	none = -1
)

// next and previous step round a face. Both leave none as it is.
func next(c corner) corner     { return c ^ (0b00_10_11_01 >> (uint32(c) % 4 * 2) & 3) }
func previous(c corner) corner { return c ^ (0b00_11_01_10 >> (uint32(c) % 4 * 2) & 3) }

// table is a corner table (Rossignac, Safonova and Szymczak, "3D compression
// made simple", 2001). The corners of each vertex form a single fan, open or
// closed, so every walk round a vertex ends.
type table struct {
	vertex   []int32  // by corner
	opposite []corner // by corner: the one across the edge that it faces, or none
	vertices int      // above every vertex
}

// swingLeft and swingRight step to the next corner of the same vertex, or none.
func (t *table) swingLeft(c corner) corner  { return next(t.opposite[next(c)]) }
func (t *table) swingRight(c corner) corner { return previous(t.opposite[previous(c)]) }

// corners returns the first corner after the last face.
func (t *table) corners() corner { return corner(len(t.vertex)) }

// surface is the connectivity of an edgebreaker mesh. The stream's "points",
// the vertices of the result, are what is left when all seams are cut at once.
type surface struct {
	whole *table // nil in a sequential mesh
	// seamed has the surface as each further attribute sees it: cut open
	// wherever that attribute jumps. Equal cuts share one table.
	seamed      []*table
	pointCorner []corner // one corner of each point
}
