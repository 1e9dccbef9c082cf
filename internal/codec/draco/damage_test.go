package draco

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// checkSound fails unless a mesh is all that [Mesh] promises.
func checkSound(t *testing.T, mesh Mesh) {
	t.Helper()
	if len(mesh.Indices)%3 != 0 || len(mesh.Indices) > 0 && int(slices.Max(mesh.Indices)) >= mesh.Vertices {
		t.Fatalf("%d indices do not make triangles of %d vertices", len(mesh.Indices), mesh.Vertices)
	}
	for _, a := range mesh.Attributes {
		if want := mesh.Vertices * a.Components * a.Type.Size(); len(a.Data) != want {
			t.Fatalf("attribute %d has %d bytes, want %d", a.ID, len(a.Data), want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.stream)
	}
	for seed := range uint64(20) {
		f.Add(randomSurface(seed))
	}
	var used Decoder
	f.Fuzz(func(t *testing.T, stream []byte) {
		limits := Limits{Numbers: 1 << 17}
		mesh, err := new(Decoder).Decode(stream, limits)
		checkSound(t, mesh)
		again, errAgain := used.Decode(stream, limits)
		if (err == nil) != (errAgain == nil) || describe(mesh) != describe(again) {
			t.Fatalf("a new decoder gave %s, %v; a used one %s, %v", describe(mesh), err, describe(again), errAgain)
		}
	})
}

func TestEveryTruncationIsDamage(t *testing.T) {
	var d Decoder
	for _, name := range []string{
		"parts-0.drc", "parts-10.drc", "integers-7.drc", "floats.drc", "metadata.drc", "valence-bare.drc",
	} {
		stream := readFile(t, name)
		for size := range stream {
			if _, err := d.Decode(stream[:size], Limits{}); !errors.Is(err, ErrDamaged) {
				t.Fatalf("%s cut to %d bytes: %v, want damage", name, size, err)
			}
		}
	}
}

func TestChangedBytesGiveErrorOrSoundMesh(t *testing.T) {
	var d Decoder
	random := rand.New(rand.NewPCG(1, 0))
	for _, s := range samples(t) {
		for range 200 {
			stream := slices.Clone(s.stream)
			stream[random.IntN(len(stream))] ^= 1 << random.IntN(8)
			mesh, _ := d.Decode(stream, Limits{})
			checkSound(t, mesh)
		}
	}
}

func TestRefusals(t *testing.T) {
	const sequential, edgebreaker = "DRACO\x02\x02\x01\x00\x00\x00", "DRACO\x02\x02\x01\x01\x00\x00"
	const billion = "\x80\x94\xeb\xdc\x03"
	torus := string(readFile(t, "torus-bare.drc"))
	for _, test := range []struct {
		stream string
		limits Limits
		kind   error
		text   string
	}{
		{"glTF\x02\x00\x00\x00", Limits{}, ErrDamaged, "does not begin with DRACO"},
		{"DRACO\x02\x01\x01\x01\x00\x00", Limits{}, errors.ErrUnsupported, "version 2.1"},
		{"DRACO\x02\x03\x00\x01\x00\x00", Limits{}, errors.ErrUnsupported, "not a triangle mesh"},
		{sequential + "\x01\x03\x01\x00\x01\x03\x00", Limits{}, ErrDamaged, "index 3 is beyond its 3 vertices"},
		{sequential + billion + "\x03\x00", Limits{}, ErrTooLarge, "unpacks to more than"},
		{sequential + "\x00" + billion + "\x01", Limits{}, ErrTooLarge, "unpacks to more than"},
		{sequential + "\x00\x00\x01\x01" + billion, Limits{}, ErrDamaged, "ends early"},
		{edgebreaker + "\x02\x03" + billion + "\x00" + billion, Limits{}, ErrTooLarge, "unpacks to more than"},
		{
			edgebreaker + "\x00" + billion + "\x01\x00\x01\x00", Limits{}, ErrDamaged,
			"counts of faces and vertices disagree",
		},
		{edgebreaker + "\x00\x03\x01\x00\x01\x00" + billion, Limits{}, ErrDamaged, "ends early"},
		{
			"DRACO\x02\x02\x01\x00\x00\x80\x00" + strings.Repeat("\x00"+billion+"\x00", 1000), Limits{}, ErrDamaged,
			"ends early",
		},
		{torus, Limits{Triangles: 161}, ErrTooLarge, "162 triangles, not the 161 expected"},
		{torus, Limits{Numbers: 700}, ErrTooLarge, "more than 700 numbers"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := new(Decoder).Decode([]byte(test.stream), test.limits)
		runtime.ReadMemStats(&after)
		if !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.text) {
			t.Errorf("%.30q: %v, want %v: %s", test.stream, err, test.kind, test.text)
		}
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 1<<20 {
			t.Errorf("%.30q: allocated %d bytes", test.stream, spent)
		}
	}
}

// Random opcodes spell surfaces that no encoder writes: edges that loop, and
// faces that meet twice. Changed bytes seldom get as far.
func TestRandomSurfacesGiveErrorOrSoundMesh(t *testing.T) {
	var d Decoder
	decoded := 0
	for seed := range uint64(20000) {
		mesh, err := d.Decode(randomSurface(seed), Limits{})
		checkSound(t, mesh)
		if err == nil {
			decoded++
		}
	}
	if decoded < 2000 {
		t.Errorf("only %d surfaces were decoded, so the rest of the decoder was hardly tried", decoded)
	}
}

// randomSurface returns a stream of up to 20 random opcodes, with handles and
// seams, and positions and normals that suit any number of vertices.
func randomSurface(seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	opcodes := 1 + random.IntN(20)
	var code uint64
	var width, vertices, edges, islands int
	var handles []byte
	for face := range opcodes {
		opcode := random.IntN(5)
		if face == 0 {
			opcode = opE
		}
		if opcode == opS && islands == 1 {
			if handles != nil {
				opcode = opL
			} else {
				from := random.IntN(face)
				handles = []byte{1, byte(opcodes - 1 - from), byte(face - from), byte(random.IntN(2))}
				islands++
			}
		}
		code |= [...]uint64{0, 1, 3, 5, 7}[opcode] << width
		width += [...]int{1, 3, 3, 3, 3}[opcode]
		vertices += [...]int{0, 0, 1, 1, 3}[opcode]
		edges += [...]int{2, 2, 1, 1, 0}[opcode]
		islands += [...]int{0, -1, 0, 0, 1}[opcode]
	}
	if handles == nil {
		handles = []byte{0}
	}
	seamSets := byte(random.IntN(2))
	stream := append([]byte("DRACO\x02\x02\x01\x01\x00\x00\x00"), byte(vertices), byte(opcodes), seamSets,
		byte(opcodes), 0)
	stream = binary.LittleEndian.AppendUint64(append(append(stream, handles...), 8), code)
	stream = appendFlags(stream, islands, func() bool { return false })
	if seamSets > 0 {
		stream = appendFlags(stream, edges, func() bool { return random.IntN(3) == 0 })
	}
	const allTwos = "\x01\x01\x01\x03\x07\x01\x40\x01\x00" // an alphabet of one symbol
	stream = append(stream, 2, 0xff, 0, byte(random.IntN(2)), 0, seamSets, 0)
	return append(stream, "\x01\x00\x05\x03\x00\x00\x01"+"\x01\x01\x09\x03\x00\x01\x03"+
		"\x01\x01"+allTwos+"\x00\x00\x00\x00\x09\x00\x00\x00"+
		"\x06\x03"+allTwos+"\xff\x00\x00\x00\x7f\x00\x00\x00"+"\x00\x01\x00"+"\x08"...)
}

// appendFlags codes flags that are as likely to be set as not.
func appendFlags(stream []byte, count int, flag func() bool) []byte {
	var code []byte
	state := uint32(4096)
	for range count {
		if state >= 4096*128 {
			code, state = append(code, byte(state)), state>>8
		}
		state = state/128*256 + state%128
		if !flag() {
			state += 128
		}
	}
	code = binary.LittleEndian.AppendUint32(code, state-4096|2<<22)
	return append(append(stream, 128, byte(len(code)-1)), code[:len(code)-1]...)
}
