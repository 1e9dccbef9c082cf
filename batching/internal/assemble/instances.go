package assemble

import (
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/scene"
)

// placeInstances gives node, which stands at its batch's origin, an instance for each piece.
func placeInstances(node *scene.Node, pieces []classify.Piece) {
	if geometry.Mirrors(pieces[0].Matrix) {
		node.Scale[0] = -1
	}
	toNode := mgl64.Scale3D(node.Scale.Elem()).Mul4(mgl64.Translate3D(node.Translation.Mul(-1).Elem()))
	transforms := make([]scene.Transform, len(pieces))
	for i, p := range pieces {
		transforms[i], _ = graph.Decompose(new(toNode.Mul4(*p.Matrix))) // the planner has tried
	}
	identity := scene.Identity()
	for semantic, field := range map[string]func(*scene.Transform) []float64{
		"TRANSLATION": func(t *scene.Transform) []float64 { return t.Translation[:] },
		"ROTATION":    func(t *scene.Transform) []float64 { return t.Rotation[:] },
		"SCALE":       func(t *scene.Transform) []float64 { return t.Scale[:] },
	} {
		neutral := field(&identity)
		values, needed := make([]float32, 0, len(neutral)*len(pieces)), semantic == "TRANSLATION"
		for i := range transforms {
			for c, value := range field(&transforms[i]) {
				values = append(values, float32(value))
				needed = needed || float32(value) != float32(neutral[c])
			}
		}
		if needed {
			node.Instances = node.Instances.With(semantic, scene.FloatAccessor(values, len(neutral)))
		}
	}
}

// transformOf returns where a piece is in its space: if it can, as its node has it, which is exact and shorter.
func (a *assembler) transformOf(p *classify.Piece) scene.Transform {
	if own := a.source.Nodes[p.Node].Transform; own.Mat4() == *p.Matrix {
		if a.ForCompression {
			shorten(own.Translation[:], own.Rotation[:], own.Scale[:])
		}
		return own
	}
	transform, _ := graph.Decompose(p.Matrix) // the planner has tried
	return transform
}

// shorten gives the numbers that were float32 the fewest decimals that round to the same again. That halves their text.
func shorten(lists ...[]float64) {
	for _, list := range lists {
		for i, x := range list {
			if float64(float32(x)) == x {
				list[i], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', -1, 32), 64)
			}
		}
	}
}
