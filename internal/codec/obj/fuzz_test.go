package obj

import (
	"math"
	"reflect"
	"testing"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// FuzzDecode reads its input as OBJ and as MTL.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		square + "vt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 3//1 4\nl 1 2 3\np -1",
		square + "v .5 .2 1e-1 255 0 0\r\ns 1\nf 1 2 \\\n3 5 4\ns off\nf 1 3 2\ns 2\nf 1 2 5",
		square + "v 2 2 0\nv 3 1 0\nv 2 -1 0\nf 1 7 6 5 3 2 3 4",
		"\uFEFFmtllib a b.mtl c.mtl\no a\ng b\nusemtl c #1\nv 5e6 1,5 1d2\n#MRGB ff102030\nvn -1.#IND nan 0\nsurf 0 1",
		"\xff\xfev\x00 \x001\x00 \x002\x00 \x003\x00\r\x00",
		"newmtl a\nKd xyz 1 .5 0\nd -halo .5\nPr 1\nKa spectral a.rfl\nmap_Kd -o 1 2 -s 3 -clamp on -mm 0 1 a " +
			"b\\c.png\nbump a.png -bm 2 -imfchan l",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		Detect(data)
		materials, _ := DecodeMaterials(data)
		for _, m := range materials {
			for property, v := range m.Values {
				if !isFinite(v[0] + v[1] + v[2]) {
					t.Fatalf("%v is %v", property, v)
				}
			}
		}
		model, err := Decode(t.Context(), inMemory(data))
		inPieces, errInPieces := decode(t.Context(), inMemory(data), 7)
		if !reflect.DeepEqual(model, inPieces) || err != nil && err.Error() != errInPieces.Error() {
			t.Fatalf("whole: %v, %v\nin pieces: %v, %v", model, err, inPieces, errInPieces)
		}
		if err == nil {
			for i := range model.Primitives {
				checkPrimitive(t, &model.Primitives[i])
			}
		}
	})
}

func isFinite(x float64) bool { return !math.IsNaN(x - x) }

// checkPrimitive tests what every primitive promises.
func checkPrimitive(t *testing.T, p *Primitive) {
	t.Helper()
	n := len(p.Positions)
	if len(p.Indices) == 0 || len(p.Indices)%(3-int(p.Mode)) != 0 {
		t.Fatalf("%d indices in mode %d", len(p.Indices), p.Mode)
	}
	if p.Normals != nil && len(p.Normals) != n || p.UVs != nil && len(p.UVs) != n ||
		p.Colors != nil && len(p.Colors) != n {
		t.Fatalf("attributes differ in length: %v", p)
	}
	for _, i := range p.Indices {
		if int(i) >= n {
			t.Fatalf("index %d of %d vertices", i, n)
		}
	}
	for i := range n {
		ok := isFinite(largest(vec.Widen(&p.Positions[i]))) &&
			(p.UVs == nil || isFinite(float64(p.UVs[i][0])+float64(p.UVs[i][1]))) &&
			(p.Colors == nil || largest(vec.Widen(&p.Colors[i]).Sub(vec.New(.5, .5, .5))) <= .5) &&
			(p.Normals == nil || math.Abs(vec.Widen(&p.Normals[i]).LenSqr()-1) < 1e-4)
		if !ok {
			t.Fatalf("vertex %d is out of range: %v", i, p)
		}
	}
}
