package obj

import (
	"flag"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/scenebatch/scenebatch/internal/vec"
)

var terrainFile = flag.String("terrain", "", "write the benchmark's 200 MB file here, to time whole programs on it")

// terrain returns a height field of side² vertices, written as Blender would.
// reference is the format of a corner, such as "%[1]d//%[1]d".
func terrain(side int, quads bool, reference string) []byte {
	text := append(make([]byte, 0, 220<<20), "o terrain\n"...)
	eachVertex := func(write func(x, z float64)) {
		for i := range side * side {
			write(float64(i%side)/float64(side), float64(i/side)/float64(side))
		}
	}
	eachVertex(func(x, z float64) {
		text = fmt.Appendf(text, "v %f %f %f\n", 200*x-100, math.Sin(90*x)*math.Cos(70*z), 200*z-100)
	})
	if reference != "%d" {
		eachVertex(func(x, z float64) { text = fmt.Appendf(text, "vt %f %f\n", x, z) })
		eachVertex(func(x, z float64) {
			n := vec.Unit(vec.New(-.45*math.Cos(90*x)*math.Cos(70*z), 1, .35*math.Sin(90*x)*math.Sin(70*z)))
			text = fmt.Appendf(text, "vn %f %f %f\n", n.X, n.Y, n.Z)
		})
	}
	text = append(text, "s 1\n"...)
	face := func(corners ...int) {
		text = append(text, 'f')
		for _, corner := range corners {
			text = fmt.Appendf(append(text, ' '), reference, corner)
		}
		text = append(text, '\n')
	}
	for i := 1; i < side*(side-1); i++ {
		switch {
		case i%side == 0:
		case quads:
			face(i, i+side, i+side+1, i+1)
		default:
			face(i, i+side, i+side+1)
			face(i, i+side+1, i+1)
		}
	}
	return text
}

const fullReference = "%[1]d/%[1]d/%[1]d"

func BenchmarkDecode(b *testing.B) {
	run := func(b *testing.B, data []byte) {
		b.SetBytes(int64(len(data)))
		b.ReportAllocs()
		for b.Loop() {
			if _, err := Decode(b.Context(), inMemory(data)); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.Run("triangles", func(b *testing.B) {
		data := terrain(975, false, fullReference)
		if *terrainFile != "" {
			if err := os.WriteFile(*terrainFile, data, 0o644); err != nil {
				b.Fatal(err)
			}
		}
		run(b, data)
	})
	b.Run("quads", func(b *testing.B) { run(b, terrain(1090, true, fullReference)) })
	b.Run("generated normals", func(b *testing.B) { run(b, terrain(1600, false, "%d")) })
}
