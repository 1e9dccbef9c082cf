package obj

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/scenebatch/scenebatch/internal/vec"
)

const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

// mustDecode also checks that where the chunks are cut makes no difference.
func mustDecode(t *testing.T, text string) *Model {
	t.Helper()
	model, err := Decode(t.Context(), inMemory([]byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	if len(text) < 1000 {
		for _, size := range []int{1, 20} {
			inPieces, err := decode(t.Context(), inMemory([]byte(text)), size)
			if err != nil || !reflect.DeepEqual(inPieces, model) {
				t.Fatalf("in chunks of %d: %v, %v; whole: %v", size, inPieces, err, model)
			}
		}
	}
	for i := range model.Primitives {
		checkPrimitive(t, &model.Primitives[i])
	}
	return model
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestEverySpellingGivesTheSameModel(t *testing.T) {
	const clean = "mtllib a.mtl\no Tür\nusemtl Material #25\n" + square +
		"vt 0.25 0.5\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1 4/1/1\n"
	want := &Model{Libraries: []string{"a.mtl"}, Primitives: []Primitive{{
		Part:      Part{Object: "Tür", Material: "Material #25"},
		Positions: [][3]float32{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
		Normals:   slices.Repeat([][3]float32{{0, 0, 1}}, 4),
		UVs:       slices.Repeat([][2]float32{{.25, .5}}, 4),
		Indices:   []uint32{0, 1, 2, 0, 2, 3},
	}}}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace("\n", "\r\n"))
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":             clean,
		"CRLF":              replace("\n", "\r\n"),
		"CR":                replace("\n", "\r"),
		"CR CR LF":          replace("\n", "\r\r\n"),
		"byte order mark":   "\uFEFF" + clean,
		"appended files":    replace("v 1 1", "\uFEFFv 1 1", "vt", "\uFEFF# part 2\nvt"),
		"no-break spaces":   replace("v 1 0", "v\u00A01 0", "usemtl ", "\u00A0 \u00A0usemtl\u00A0"),
		"UTF-16LE":          little,
		"UTF-16BE":          big,
		"tabs":              replace("v ", "v\t", "f ", "f\t ", " 0", "\t0", "\n", " \t\n\t"),
		"capitals":          replace("v ", "V ", "f ", "F ", "usemtl", "UseMtl"),
		"no final newline":  strings.TrimSpace(clean),
		"padding":           clean + "\x1a\x00\x00",
		"comments":          replace("\n", " # a note\n# C:\\models\\\n\n"),
		"continuations":     replace(" 2/", " \\\n2/", " 3/", "\\ \r\n 3/", "v 1 1", "v \\\n1 \\\n1"),
		"negative indices":  replace("1/1/1 2/1/1 3/1/1 4/1/1", "-4/-1/-1 -3/1/-1 3/-1/1 -1/-1/-1") + "v 9 9 9\n",
		"faces first":       replace(square, "") + square,
		"weights":           replace("v 1 0 0", "v 1 0 0 0.5", "0.25 0.5", "0.25 0.5 0"),
		"unknown statement": replace("vt", "vp 1 2\nshadow_obj a.obj\nvt"),
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, mustDecode(t, text), want)
			expect(t, Detect([]byte(text)), true)
		})
	}
}

func TestDetectRefusesOtherFiles(t *testing.T) {
	for _, text := range []string{
		"", "# notes\n", `{"asset":{"version":"2.0"}}`, "glTF\x02\x00\x00\x00", "newmtl a\nKd 1 1 1\n",
		"solid a\nvertex 1 2 3\n", "v 1.2\n", "v\x001\x002\x003", strings.Repeat("some prose\n", 20) + square,
	} {
		if Detect([]byte(text)) {
			t.Errorf("%q is taken for OBJ", text)
		}
	}
}

func TestNumbers(t *testing.T) {
	read := func(word string) float64 {
		var v [1]float64
		if _, err := (&scanner{text: []byte(word + "\n")}).numbers(v[:]); err != nil {
			t.Error(err)
		}
		return v[0]
	}
	for word, want := range map[string]float64{
		"-.5": -.5, "+2.": 2, "1E2": 100, "2.5e-001": .25, "1.5D+02": 150, "-1,5": -1.5, "1.5,": 1.5, "1.5f": 1.5,
		"007": 7, "1#note": 1, "0.1000000000000000055511151231257827": .1, "1e-999": 0,
		"12345678901234567890": 12345678901234567890,
	} {
		expect(t, read(word), want)
	}
	for _, word := range []string{"nan", "-nan(ind)", "-1.#IND00", "1.#QNAN", "1.#INF", "-Infinity", "1e39", "1e999"} {
		expect(t, math.IsNaN(read(word)), true)
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 20_000 {
		word := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(10)-3), "fe"[random.IntN(2)],
			random.IntN(20), 64)
		want, _ := strconv.ParseFloat(word, 64)
		if got := read(word); math.Nextafter(got, want) != want {
			t.Fatalf("%s is read as %v", word, got)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"v 1 2":                      "line 5: a vertex needs 3 coordinates, but this one has 2",
		"v 1 \\\n2 \\\n3\n\nv 1 x 3": `line 9: "x" is not a number`,
		"v 1 nan 3":                  "line 5: a vertex has a coordinate that is infinite or undefined",
		"vn 1":                       "line 5: a normal needs 3 coordinates, but this one has 1",
		"f 0 1 2":                    "line 5: there is no vertex 0: OBJ counts from 1",
		"f 1 2 5":                    "line 5: there is no vertex 5: the file has 4",
		"f 1 2 4294967297":           "line 5: there is no vertex 4294967297: the file has 4",
		"f 1 2 -5\nv 1 1 1":          "line 5: there is no vertex -5: the file has 4 up to here",
		"vt 0 0\nf 1/2 2/1 3/1":      "line 6: there is no texture coordinate 2: the file has 1",
		"vn 0 0 1\nf 1//2 2 3":       "line 6: there is no normal 2: the file has 1",
		"f 1 2 3x":                   `line 5: "3x" is not a vertex reference such as 1, 1/2, 1//3 or 1/2/3`,
		"f 1 2 18446744073709551617": `line 5: "18446744073709551617" is not a vertex reference ` +
			`such as 1, 1/2, 1//3 or 1/2/3`,
	} {
		for _, size := range []int{1, chunkSize} {
			_, err := decode(t.Context(), inMemory([]byte(square+text)), size)
			expect(t, fmt.Sprint(err), want)
		}
	}
}

func TestDecodeStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Decode(ctx, inMemory([]byte(square)))
	expect(t, errors.Is(err, context.Canceled), true)
}

func TestElementsAreSortedIntoParts(t *testing.T) {
	model := mustDecode(t, square+`mtllib my car.mtl "b.MTL"
mtllib b.MTL
f 1 2 3
o car
g front wheel
usemtl unused
usemtl rubber
f 1 2 3
usemtl steel
l 1 2 3
f 3 4
p 4 1
usemtl rubber
f 1 3 4
o road
f 2 3 4
surf 0 1 0 1 1 2 3 4
`)
	var got []string
	for _, p := range model.Primitives {
		got = append(got, fmt.Sprint(p.Part, p.Indices))
	}
	expect(t, got, []string{
		"{   0} [0 1 2]",
		"{car front wheel rubber 0} [0 1 2 0 2 3]",
		"{car front wheel steel 1} [0 1 1 2 2 3]",
		"{car front wheel steel 2} [0 1]",
		"{road  rubber 0} [0 1 2]",
	})
	expect(t, model.Libraries, []string{"my car.mtl", "b.MTL"})
	expect(t, model.FreeForms, 1)
}

func TestVerticesAloneAreAPointCloud(t *testing.T) {
	expect(t, mustDecode(t, "v 1 2 3\nv 4 5 6").Primitives, []Primitive{
		{Part: Part{Mode: Points}, Positions: [][3]float32{{1, 2, 3}, {4, 5, 6}}, Indices: []uint32{0, 1}},
	})
}

func TestFacesWithAndWithoutAttributesShareAPrimitive(t *testing.T) {
	expect(t, mustDecode(t, square+"vt .5 1\nvn 1 0 0\nvn 0 0 0\nf 1/1/1 2/1/1 3/1/2\nf 1 4 3").Primitives,
		[]Primitive{{
			Positions: [][3]float32{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 0, 0}, {0, 1, 0}, {1, 1, 0}},
			Normals:   [][3]float32{{1, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, 0, -1}, {0, 0, -1}},
			UVs:       [][2]float32{{.5, 1}, {.5, 1}, {.5, 1}, {}, {}, {}},
			Indices:   []uint32{0, 1, 2, 3, 4, 5},
		}})
}

func TestReferencesToAttributesThatTheFileLacksAreIgnored(t *testing.T) {
	expect(t, mustDecode(t, square+"f 1/1/1 2/0/2 3//"), mustDecode(t, square+"f 1 2 3"))
}

func TestVertexColours(t *testing.T) {
	for _, text := range []string{
		"v 0 0 0 1 0.2 0\nv 1 0 0",
		"v 0 0 0 1.001 0.2 -0.001 1\nv 1 0 0 1 1 1 1",
		"v 0 0 0 255 51 0\nv 1 0 0",
		"v 0 0 0\nv 1 0 0\n#MRGB 00ff3300\n#MRGB ffffffff",
	} {
		expect(t, mustDecode(t, text).Primitives[0].Colors, [][3]float32{{1, .2, 0}, {1, 1, 1}})
	}
}

func TestFarModelsKeepTheirShape(t *testing.T) {
	far := mustDecode(t, "v 500000.001 5400000 10\nv 500001.5 5400000.002 10")
	expect(t, far.Origin, [3]float64{500000, 5400000, 10})
	for i, want := range []vec.F64{{X: .001}, {X: 1.5, Y: .002}} {
		if got := vec.Widen(&far.Primitives[0].Positions[i]); largest(got.Sub(want)) > 1e-8 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	expect(t, mustDecode(t, "v 0 0 0\nv 5000000 0 0").Origin, [3]float64{})
	expect(t, mustDecode(t, "v 900 0 0\nv 901 0 0").Origin, [3]float64{})
}

func TestSmoothingGroups(t *testing.T) {
	// Three faces of a cube meet at vertex 1. They face -z, -y and -x, and
	// only the first is cut through that vertex.
	const cube = square + "v 0 0 1\nv 1 0 1\nv 0 1 1\n%s\nf 1 4 3 2\n%s\nf 2 6 5 1\n%s\nf 5 7 4 1\n"
	for groups, want := range map[[3]string][]string{
		{"", "s off", "s 0"}:        nil,
		{"s 1", "", "s 01"}:         {"[-0.577 -0.577 -0.577]"},
		{"s on", "usemtl a", ""}:    {"[-0.577 -0.577 -0.577]", "[-0.577 -0.577 -0.577]"},
		{"s 1", "s 2", "s 1"}:       {"[-0.707 0.000 -0.707]", "[0.000 -1.000 0.000]"},
		{"s 2147483648", "s 0", ""}: {"[0.000 0.000 -1.000]", "[0.000 -1.000 0.000]", "[-1.000 0.000 0.000]"},
	} {
		var got []string
		for _, p := range mustDecode(t, fmt.Sprintf(cube, groups[0], groups[1], groups[2])).Primitives {
			for i, normal := range p.Normals {
				if p.Positions[i] == [3]float32{} {
					got = append(got, strings.ReplaceAll(fmt.Sprintf("%.3f", normal), "-0.000", "0.000"))
				}
			}
		}
		expect(t, got, want)
	}
}

func TestAngleAgreesWithAtan2(t *testing.T) {
	for want := .001; want < math.Pi; want += .001 {
		if got := angle(math.Sincos(want)); math.Abs(got-want) > 1e-4 {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// Quadratic time would keep this test from ending.
func TestManyGroupsOnOneVertex(t *testing.T) {
	const n = 100_000
	text := []byte(square)
	for i := range n {
		text = fmt.Appendf(text, "g %d\ns %[1]d\nf 1 2 3\n", i)
	}
	expect(t, len(mustDecode(t, string(text)).Primitives), n)
}
