package tangents

import (
	"fmt"
	"math"
	"sync"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// Vertices is a mesh with one tangent for each vertex. The vertices of the input
// keep their numbers, and copies of those that had to be split follow them.
type Vertices struct {
	Tangents []float32 // x, y, z, w for each vertex, the added ones included
	Indices  []uint32  // the input's own slice if no vertex was added
	Sources  []uint32  // for each added vertex, the input vertex that it copies
}

// Extend returns an attribute with width values for each input vertex, followed
// by the values of the added vertices. If there are none it returns attribute
// itself, which it never changes.
func Extend[T any](attribute []T, width int, sources []uint32) []T {
	if len(sources) == 0 {
		return attribute
	}
	extended := append(make([]T, 0, len(attribute)+width*len(sources)), attribute...)
	for _, v := range sources {
		extended = append(extended, attribute[int(v)*width:][:width]...)
	}
	return extended
}

var cornerBuffers = sync.Pool{New: func() any { return new([]float32) }}

// ForVertices gives each vertex of mesh a unit tangent at right angles to its
// normal, by [Generate], [Split] and [Repair].
func ForVertices(mesh Mesh, options Options) (Vertices, error) {
	buffer := cornerBuffers.Get().(*[]float32)
	defer cornerBuffers.Put(buffer)
	corners, err := Generate(*buffer, mesh, options)
	if err != nil {
		return Vertices{}, err
	}
	*buffer = corners
	v := split(raw.Cast[[4]float32](corners), mesh.Indices, len(mesh.Positions)/3)
	return v, Repair(v.Tangents, Extend(mesh.Normals, 3, v.Sources))
}

// Split applies the corner tangents of [Generate] to a mesh of vertexCount
// vertices. It adds a vertex only where the corners at one disagree, as on a
// mirror seam. A vertex that no triangle uses gets (1, 0, 0, 1).
func Split(corners []float32, indices []uint32, vertexCount int) (Vertices, error) {
	count, err := checkTriangles(indices, vertexCount)
	if err != nil {
		return Vertices{}, err
	}
	if len(corners) != 4*count {
		return Vertices{}, fmt.Errorf("tangents: %d tangent values are not 4 for each of %d corners",
			len(corners), count)
	}
	for i := 0; i < len(corners); i += 4 {
		if t := (*[4]float32)(corners[i:]); !finite(t) || t[3] != 1 && t[3] != -1 {
			return Vertices{}, fmt.Errorf("tangents: corner %d has %v, which is no tangent with a sign of ±1", i/4, *t)
		}
	}
	return split(raw.Cast[[4]float32](corners), indices, vertexCount), nil
}

func finite(t *[4]float32) bool { return t[0]*0+t[1]*0+t[2]*0 == 0 }

func split(corners [][4]float32, indices []uint32, vertexCount int) Vertices {
	// A sign of zero marks a vertex that has no tangent yet.
	tangents := make([][4]float32, vertexCount)
	if indices == nil {
		copy(tangents, corners)
	}
	var conflicting []uint32
	for i, v := range indices {
		if held := &tangents[v]; held[3] == 0 {
			*held = corners[i]
		} else if *held != corners[i] {
			conflicting = append(conflicting, uint32(i))
		}
	}
	for v := range tangents {
		if tangents[v][3] == 0 {
			tangents[v] = [4]float32{1, 0, 0, 1}
		}
	}
	result := Vertices{Tangents: raw.Cast[float32](tangents), Indices: indices}
	if len(conflicting) > 0 {
		result.addCopies(corners, conflicting)
	}
	return result
}

// addCopies moves the conflicting corners to new vertices.
func (v *Vertices) addCopies(corners [][4]float32, conflicting []uint32) {
	type variant struct {
		source uint32
		xy, zw uint64
	}
	copies := make(map[variant]uint32, len(conflicting)/2)
	v.Indices = append([]uint32(nil), v.Indices...)
	for _, i := range conflicting {
		t := &corners[i]
		key := variant{v.Indices[i], pair(t[0], t[1]), pair(t[2], t[3])}
		added, ok := copies[key]
		if !ok {
			added = uint32(len(v.Tangents) / 4)
			copies[key] = added
			v.Tangents = append(v.Tangents, t[:]...)
			v.Sources = append(v.Sources, key.source)
		}
		v.Indices[i] = added
	}
}

// Repair makes each tangent (x, y, z, w) a unit vector at right angles to its
// normal (x, y, z), with a sign of ±1, as file formats require. One that is so
// already stays as it is. One that is zero, not finite or along the normal gets
// an arbitrary direction in the normal's plane.
func Repair(tangents, normals []float32) error {
	count := len(tangents) / 4
	if len(tangents) != 4*count || len(normals) != 3*count {
		return fmt.Errorf("tangents: %d tangent and %d normal values are not 4 and 3 for each vertex",
			len(tangents), len(normals))
	}
	parallel.Ranges(count, 4*grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			repair((*[4]float32)(tangents[4*i:]), vec.Widen((*[3]float32)(normals[3*i:])))
		}
	})
	return nil
}

func repair(t *[4]float32, normal vec.F64) {
	const tolerance = 1e-6 // a few roundings of float32
	if t[3] < 0 {
		t[3] = -1
	} else {
		t[3] = 1
	}
	tangent := vec.Widen((*[3]float32)(t[:]))
	along := tangent.Dot(normal)
	if math.Abs(tangent.LenSqr()-1) <= tolerance && along*along <= tolerance*tolerance*normal.LenSqr() {
		return
	}
	normal = vec.Unit(normal)
	for _, candidate := range [...]vec.F64{vec.Unit(tangent), {X: 1}, {Y: 1}} {
		tangent = flatten(candidate, normal)
		if tangent.LenSqr() > tolerance {
			break
		}
	}
	store(t, vec.Unit(tangent), t[3])
}
