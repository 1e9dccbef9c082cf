package quantize_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/pass/quantize"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// The materials of [level].
const (
	plaster = iota
	paper
	twoSided
)

// level is 40 units long, so its default precision is 0.001 and its step 1/1024.
func level() *scene.Scene {
	s := scene.New()
	s.Materials = []scene.Material{{JSON: "{}"}, {JSON: "{}"}, twoSided: {JSON: `{"doubleSided":true}`}}
	draw(s, mesh(s, square(plaster, 40, mgl64.Translate3D(-20, -20, -20))), mgl64.Ident4())
	return s
}

// square faces +Z before it is transformed.
func square(material int, side float64, m mgl64.Mat4) scene.Primitive {
	var xyz []float32
	for _, corner := range []mgl64.Vec3{{0, 0, 0}, {side, 0, 0}, {side, side, 0}, {0, side, 0}} {
		at := mgl64.TransformCoordinate(corner, m)
		xyz = append(xyz, float32(at[0]), float32(at[1]), float32(at[2]))
	}
	return scene.Primitive{Material: material, Geometry: &scene.Geometry{
		Attributes: scene.Attributes{{Semantic: attrib.Position, Accessor: scene.FloatAccessor(xyz, 3)}},
		Indices:    scene.IndexAccessor([]uint32{0, 1, 2, 0, 2, 3}, 4),
	}}
}

func mesh(s *scene.Scene, primitives ...scene.Primitive) int {
	s.Meshes = append(s.Meshes, scene.Mesh{Primitives: primitives})
	return len(s.Meshes) - 1
}

// draw returns a new node.
func draw(s *scene.Scene, mesh int, m mgl64.Mat4) int {
	node := scene.NewNode("")
	node.Mesh, node.Matrix = mesh, &m
	s.Roots[0].Nodes = append(s.Roots[0].Nodes, len(s.Nodes))
	s.Nodes = append(s.Nodes, node)
	return len(s.Nodes) - 1
}

func apply(t *testing.T, s *scene.Scene, options quantize.Options) *quantize.Result {
	t.Helper()
	options.Auto = true
	result, err := quantize.Apply(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func attribute(s *scene.Scene, node int, semantic string) *scene.Accessor {
	return s.Meshes[s.Nodes[node].Mesh].Primitives[0].Attributes.Get(semantic)
}

// corners returns the vertices of a node's primitive in the world.
func corners(s *scene.Scene, node, primitive int) (points []mgl64.Vec3) {
	for p := range slices.Chunk(s.Meshes[s.Nodes[node].Mesh].Primitives[primitive].Positions(), 3) {
		point := mgl64.Vec3{float64(p[0]), float64(p[1]), float64(p[2])}
		points = append(points, mgl64.TransformCoordinate(point, s.Nodes[node].Mat4()))
	}
	return points
}

// clearance returns the least height of a poster's corners over the first triangle of a wall.
func clearance(poster, wall []mgl64.Vec3) float64 {
	normal, least := wall[1].Sub(wall[0]).Cross(wall[2].Sub(wall[0])).Normalize(), math.Inf(1)
	for _, corner := range poster {
		least = min(least, corner.Sub(wall[0]).Dot(normal))
	}
	return least
}

func TestPositionsBecomeStepsWithinThePrecision(t *testing.T) {
	s := level()
	node := draw(s, mesh(s, square(paper, 1, mgl64.Translate3D(0.0004, 0.0006, 2))), mgl64.Ident4())
	result := apply(t, s, quantize.Options{})
	stored := attribute(result.Scene, node, attrib.Position)
	got := stored.Floats()[:3]
	if stored.Format.Component != vertexfmt.Int16 || !slices.Equal(got, []float32{0, 1, 2048}) {
		t.Errorf("got %v as %v, want [0 1 2048] as int16", got, stored.Format)
	}
	if worst := result.WorstError(); result.Precision != 0.001 || math.Abs(worst-0.000549) > 1e-6 {
		t.Errorf("got an error of %v at a precision of %v, want 0.000549 at 0.001", worst, result.Precision)
	}
}

func TestCloseSurfacesStayApart(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		anywhere := func() mgl64.Mat4 {
			m := mgl64.Translate3D(10*random.Float64(), 10*random.Float64(), 10*random.Float64())
			if seed%2 == 0 {
				return m.Mul4(mgl64.HomogRotate3DY(math.Pi / 2 * float64(random.IntN(4))))
			}
			axis := mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			return m.Mul4(mgl64.HomogRotate3D(7*random.Float64(), axis.Normalize()))
		}
		gap, side := 0.00002*math.Pow(150, random.Float64()), 0.02+random.Float64()
		at, lift, same := anywhere(), mgl64.Translate3D(2, 0.5, gap), mgl64.Ident4()
		s := level()
		var wall, poster, primitive int
		switch seed / 2 % 3 {
		case 0: // baked, as in batches
			wall = draw(s, mesh(s, square(plaster, 4, at)), same)
			poster = draw(s, mesh(s, square(paper, side, at.Mul4(lift))), same)
		case 1: // within a shared mesh
			inner := anywhere()
			both := mesh(s, square(plaster, 4, inner), square(paper, side, inner.Mul4(lift)))
			draw(s, both, anywhere())
			wall = draw(s, both, at)
			poster, primitive = wall, 1
		case 2: // a shared mesh on another
			inner := anywhere()
			shared := mesh(s, square(paper, side, inner))
			draw(s, shared, same)
			wall = draw(s, mesh(s, square(plaster, 4, at)), same)
			poster = draw(s, shared, at.Mul4(lift).Mul4(inner.Inv()))
		}
		out := apply(t, s, quantize.Options{Filters: random.IntN(2) == 0}).Scene
		if got := clearance(corners(out, poster, primitive), corners(out, wall, 0)); got < 0.4*gap {
			t.Errorf("seed %d: a gap of %.3g has become %.3g", seed, gap, got)
		}
	}
}

func TestOnlySurfacesThatWouldFightAreRefined(t *testing.T) {
	over := mgl64.Translate3D(1, 1, 0.0004)
	flipped := over.Mul4(mgl64.HomogRotate3DY(math.Pi))
	for _, c := range []struct {
		name    string
		poster  scene.Primitive
		options quantize.Options
		want    vertexfmt.Component
	}{
		{name: "poster", poster: square(paper, 1, over), want: vertexfmt.Float32},
		{name: "two-sided and flipped", poster: square(twoSided, 1, flipped), want: vertexfmt.Float32},
		{name: "flipped", poster: square(paper, 1, flipped), want: vertexfmt.Int16},
		{name: "alike", poster: square(plaster, 1, over), want: vertexfmt.Int16},
		{name: "beside", poster: square(paper, 1, mgl64.Translate3D(4, 1, 0.0004)), want: vertexfmt.Int16},
		{name: "far", poster: square(paper, 1, mgl64.Translate3D(1, 1, 0.0024)), want: vertexfmt.Int16},
		{
			name: "chosen precision", poster: square(paper, 1, over),
			options: quantize.Options{Precision: 0.001}, want: vertexfmt.Int16,
		},
	} {
		s := level()
		draw(s, mesh(s, square(plaster, 4, mgl64.Ident4())), mgl64.Ident4())
		poster := draw(s, mesh(s, c.poster), mgl64.Ident4())
		if got := attribute(apply(t, s, c.options).Scene, poster, attrib.Position).Format; got.Component != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got.Component, c.want)
		}
	}
}

func TestRefiningOpensNoCrack(t *testing.T) {
	for _, turn := range []float64{0, 0.7} {
		s, at := level(), mgl64.HomogRotate3D(turn, mgl64.Vec3{0.6, 0.8, 0}).Mul4(mgl64.Translate3D(0, 0, 0.0006))
		place := func(material int, side, x, z float64) int {
			return draw(s, mesh(s, square(material, side, at.Mul4(mgl64.Translate3D(x, 0, z)))), mgl64.Ident4())
		}
		wall, next := place(plaster, 4, 0, 0), place(plaster, 4, 4, 0)
		place(paper, 1, 2, 0.0002)
		out := apply(t, s, quantize.Options{}).Scene
		if attribute(out, wall, attrib.Position).Format.Component != vertexfmt.Float32 {
			t.Errorf("turned by %v, the wall is not refined", turn)
		}
		if a, b := corners(out, wall, 0), corners(out, next, 0); a[1] != b[0] || a[2] != b[3] {
			t.Errorf("turned by %v, the walls %v and %v have parted", turn, a, b)
		}
	}
}

func TestMarkedMeshMeetsItsNeighbours(t *testing.T) {
	for _, filters := range []bool{false, true} {
		s := level()
		wall := draw(s, mesh(s, square(plaster, 1.0003, mgl64.Ident4())), mgl64.Ident4())
		door := draw(s, mesh(s, square(paper, 1, mgl64.Ident4())), mgl64.Translate3D(1.0003, 0, 0))
		s.Nodes[door].Extras = `{"locked":true}`
		out := apply(t, s, quantize.Options{Filters: filters}).Scene
		if a, b := corners(out, wall, 0)[1], corners(out, door, 0)[0]; a.Sub(b).Len() > 1e-7 {
			t.Errorf("with filters %v, the wall ends at %v and the door starts at %v", filters, a, b)
		}
		if out.Nodes[door].Mat4() != s.Nodes[door].Mat4() {
			t.Errorf("with filters %v, the door's node has changed", filters)
		}
	}
}

// blank returns a black image. One of no width cannot be read.
func blank(t *testing.T, width, height int) scene.Image {
	var file bytes.Buffer
	if width > 0 {
		if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
			t.Fatal(err)
		}
	}
	return scene.Image{Data: file.Bytes()}
}

// storedUV returns what a loader reads for the UV of a face under a texture.
func storedUV(t *testing.T, uv [2]float32, m scene.Image, sampler, transform scene.JSON, filters bool) [2]float64 {
	s := level()
	s.Images, s.Samplers = []scene.Image{m}, []scene.JSON{sampler}
	s.Textures = []scene.JSON{`{"source":0,"sampler":0}`}
	s.Materials[paper].JSON = `{"emissiveTexture":{"index":0,"extensions":{"KHR_texture_transform":` + transform + `}}}`
	face := square(paper, 1, mgl64.Ident4())
	face.Attributes = face.Attributes.With(attrib.TexCoord0, scene.FloatAccessor(slices.Repeat(uv[:], 4), 2))
	node := draw(s, mesh(s, face), mgl64.Ident4())
	result := apply(t, s, quantize.Options{Filters: filters})
	a := attribute(result.Scene, node, attrib.TexCoord0)
	stored := [2]float64{float64(a.Floats()[0]), float64(a.Floats()[1])}
	if packing := a.Packing; packing.Filter != "" {
		step := math.Ldexp(1, packing.Precision)
		stored = [2]float64{math.RoundToEven(stored[0]/step) * step, math.RoundToEven(stored[1]/step) * step}
	}
	return stored
}

const nearest = `{"magFilter":9728}`

func TestNearestFilteringReadsTheSameTexel(t *testing.T) {
	// This transform takes (u, v) to (0.13 + 3v, 0.4 - 2u).
	const turned = `{"rotation":1.5707963267948966,"scale":[2,3],"offset":[0.13,0.4]}`
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		width := []int{6, 16, 100, 3000}[seed%4]
		edge := float64(1+random.IntN(width-1)) / float64(width)
		x := edge + math.Copysign(math.Pow(10, -4-2.5*random.Float64()), random.NormFloat64())
		uv, transform := [2]float32{float32(x), 0.5}, scene.JSON("{}")
		column := func(uv [2]float64) float64 { return math.Floor(uv[0] * float64(width)) }
		if seed/4%2 == 0 {
			uv, transform = [2]float32{0.5, float32((x - 0.13) / 3)}, turned
			column = func(uv [2]float64) float64 { return math.Floor((0.13 + 3*uv[1]) * float64(width)) }
		}
		for _, filters := range []bool{false, true} {
			want := column([2]float64{float64(uv[0]), float64(uv[1])})
			if got := column(storedUV(t, uv, blank(t, width, 1), nearest, transform, filters)); got != want {
				t.Errorf("seed %d, filters %v: got texel %v, want %v", seed, filters, got, want)
			}
		}
	}
}

func TestUVsAreAsCoarseAsTheirTextureAllows(t *testing.T) {
	uv := [2]float32{0.3001, 0.5}
	for _, c := range []struct {
		name    string
		side    int
		sampler scene.JSON
		want    float64
	}{
		{"large", 512, "{}", 615.0 / 2048},
		{"linear palette", 200, "{}", 4917.0 / 16384},
		{"within a texel", 8, nearest, 615.0 / 2048},
		{"size not known", 0, nearest, float64(uv[0])},
	} {
		if got := storedUV(t, uv, blank(t, c.side, c.side), c.sampler, "{}", true)[0]; got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
	atlas := blank(t, 512, 512)
	atlas.IsAtlas = true
	if got := storedUV(t, uv, atlas, "{}", "{}", true)[0]; got != 1229.0/4096 {
		t.Errorf("atlas: got %v", got)
	}
}

// lazy makes the attributes of stored geometry on demand, as a batch does.
type lazy struct {
	stored *scene.Geometry
}

func (l lazy) Bounds() aabb.Box { return l.stored.Bounds() }

func (l lazy) Fill(dst vertexfmt.Array, semantic string) { meshdata.Read(l.stored, dst, semantic) }

func (l lazy) FillIndices(dst vertexfmt.Array) { vertexfmt.Convert(dst, l.stored.Indices.Array) }

func TestRefinedLazyGeometryKnowsItsBounds(t *testing.T) {
	refined := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		near := func(steps float64) float64 { return (steps + 3*random.Float64()) / 1024 }
		// The wall is between two specks, which may or may not share its step.
		wall := mgl64.Translate3D(1, 1, near(5)).Mul4(mgl64.HomogRotate3DY(float64(seed%2) * 0.0003))
		g := square(plaster, 4, wall).Geometry
		xyz := append(slices.Clone(g.Positions()), 0.5, 0.5, float32(near(3)), 6, 6, float32(near(7)))
		g.Attributes = g.Attributes.With(attrib.Position, scene.FloatAccessor(xyz, 3))
		batch := *g
		batch.Recipe = lazy{stored: g}
		s := level()
		draw(s, mesh(s, scene.Primitive{Geometry: &batch, Material: plaster}), mgl64.Ident4())
		draw(s, mesh(s, square(paper, 1, wall.Mul4(mgl64.Translate3D(1, 1, 0.0002)))), mgl64.Ident4())
		out := apply(t, s, quantize.Options{}).Scene.Meshes[1].Primitives[0]
		if got, want := out.Bounds(), aabb.Of(out.Positions()); got != want {
			t.Fatalf("seed %d: the bounds are %v, want %v", seed, got, want)
		}
		if out.Attributes.Get(attrib.Position).Format.Component == vertexfmt.Float32 {
			refined++
		}
	}
	if refined < 100 {
		t.Errorf("only %d walls were refined", refined)
	}
}

func TestShallowCrossingsStayInPlace(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		at := mgl64.Translate3D(10*random.Float64(), 10*random.Float64(), 10*random.Float64())
		if seed%2 == 0 {
			at = at.Mul4(mgl64.HomogRotate3D(7*random.Float64(), mgl64.Vec3{0.6, 0.8, 0}))
		}
		// The ramp is 4 long, and comes out of the floor somewhere along it.
		slope, crossing := 0.0002*math.Pow(15, random.Float64()), 4*random.Float64()
		tilt := mgl64.Translate3D(4, 1, -slope*crossing).Mul4(mgl64.HomogRotate3DY(-slope))
		s := level()
		floor := draw(s, mesh(s, square(plaster, 12, at)), mgl64.Ident4())
		ramp := draw(s, mesh(s, square(paper, 4, at.Mul4(tilt))), mgl64.Ident4())
		out := apply(t, s, quantize.Options{}).Scene
		plane, ends := corners(out, floor, 0), corners(out, ramp, 0)
		start, end := clearance(ends[:1], plane), clearance(ends[1:2], plane)
		if got := 4 * start / (start - end); !(math.Abs(got-crossing) < 0.13) {
			t.Errorf("seed %d: at a slope of %.2g, the crossing went from %.3f to %.3f", seed, slope, crossing, got)
		}
	}
}
