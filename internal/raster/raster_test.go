package raster

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/internal/vec"
)

var white = Material{Color: [4]float32{1, 1, 1, 1}}

func object(positions []float32, indices []uint32, a Attributes, m Material, transform mgl64.Mat4) Object {
	mesh := NewMesh(func() ([]float32, []uint32) { return positions, indices }, func() *Attributes { return &a })
	return Object{mesh, &m, transform, new(aabb.Of(positions)).Transformed(&transform)}
}

// square spans -1 to 1 in x and y, faces +z, and shows its textures upright.
func square(m Material, transform mgl64.Mat4) Object {
	uvs := Attributes{UVs: [][]float32{{0, 1, 1, 1, 1, 0, 0, 0}}}
	return object([]float32{-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}, []uint32{0, 1, 2, 0, 2, 3}, uvs, m, transform)
}

func at(z float64) mgl64.Mat4 { return mgl64.Translate3D(0, 0, z) }

// facing sees exactly a square at z = 0.
func facing(pixels int) Camera {
	return Camera{
		Position: mgl64.Vec3{0, 0, 1}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0},
		Width: pixels, Height: pixels, FOV: math.Pi / 2, Near: 0.01,
	}
}

func draw(camera Camera, objects ...Object) *Picture {
	picture := new(Picture)
	NewScene(objects).Draw(picture, camera)
	return picture
}

func textureOf(width int, sRGB bool, texels ...byte) *Texture {
	m := texture.Image{Width: width, Height: len(texels) / 4 / width, Pix: texels}
	image := &Image{m.Width, m.Height, sRGB, func(int) []texture.Image { return Mips(m, sRGB) }}
	return &Texture{Image: image, Transform: [2][3]float64{{1, 0, 0}, {0, 1, 0}}}
}

func (p *Picture) reds() (values []uint8) {
	for i := range p.Pixels {
		values = append(values, p.Pixels[i].Channels[Red])
	}
	return values
}

func want[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Half-clear triangles show both a crack and an overlap.
func TestNeighboursCoverEachPixelOnce(t *testing.T) {
	const side = 40
	veil := Material{Color: [4]float32{1, 1, 1, 0.6}, Alpha: Blend}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var positions []float32
		var triangles [][]uint32
		for i := range uint32(side * side) {
			jitter := 0.3 * random.Float32() * float32(seed%2) // without it, edges run through the centres of pixels
			positions = append(positions, float32(i%side)-side/2+jitter, float32(i/side)-side/2-jitter, 0)
			if i%side < side-1 && i/side < side-1 {
				triangles = append(triangles, []uint32{i, i + 1, i + side + 1}, []uint32{i, i + side + 1, i + side})
			}
		}
		random.Shuffle(len(triangles), func(i, j int) { triangles[i], triangles[j] = triangles[j], triangles[i] })
		floor := object(positions, slices.Concat(triangles...), Attributes{}, veil, at(0))
		camera := facing(33)
		camera.Forward[1] = float64(seed/2) / 20 // so that triangles cross the near plane
		for i, p := range draw(camera, floor).Pixels {
			if p.Channels[Coverage] != 153 {
				t.Fatalf("seed %d: pixel %d has a coverage of %d, want 153", seed, i, p.Channels[Coverage])
			}
		}
		centre := draw(facing(1), object(positions, slices.Concat(triangles...), Attributes{}, white, at(0))).Pixels[0]
		if first := positions[3*triangles[centre.Triangle][0]:]; math.Hypot(float64(first[0]), float64(first[1])) > 2 {
			t.Fatalf("seed %d: triangle %d starts at %v, far from the pixel", seed, centre.Triangle, first[:2])
		}
	}
}

func TestWhichObjectIsSeen(t *testing.T) {
	twoSided, cut := white, Material{Color: [4]float32{1, 1, 1, 0.4}, Alpha: Mask, Cutoff: 0.5}
	twoSided.DoubleSided = true
	turned, plan := at(0.5).Mul4(mgl64.HomogRotate3DY(math.Pi)), facing(1)
	plan.OrthoHeight, plan.Near, plan.Far = 2, 0.75, 5
	short := facing(1)
	short.Far = 0.4
	for _, c := range []struct {
		name   string
		camera Camera
		front  Object
		object int32
		depth  float32
	}{
		{"the nearer", facing(1), square(white, at(0.5)), 1, 0.5},
		{"not a back", facing(1), square(white, turned), 0, 1},
		{"a second side", facing(1), square(twoSided, turned), 1, 0.5},
		{"a mirrored front", facing(1), square(white, at(0.5).Mul4(mgl64.Scale3D(-1, 1, 1))), 1, 0.5},
		{"not what a mask cuts", facing(1), square(cut, at(0.5)), 0, 1},
		{"below a plan's cut", plan, square(white, at(0.5)), 0, 1},
		{"nothing past the far plane", short, square(white, at(0.5)), NoObject, 0},
		{"no object that is not finite", facing(1), square(white, at(math.NaN())), 0, 1},
	} {
		p := draw(c.camera, square(white, at(0)), c.front).Pixels[0]
		if p.Object != c.object || p.Depth != c.depth {
			t.Errorf("%s: got object %d at %v, want %d at %v", c.name, p.Object, p.Depth, c.object, c.depth)
		}
	}
}

func TestTextures(t *testing.T) {
	m := white
	m.ColorMap = textureOf(2, true, 255, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 0, 0, 255)
	want(t, "texel for pixel", draw(facing(2), square(m, at(0))).reds(), 255, 0, 0, 255)
	m.ColorMap.Transform[0][2], m.ColorMap.Transform[1][2] = 0.25, 0.25
	want(t, "a mip in linear light", draw(facing(1), square(m, at(0))).reds(), 188)
	m.ColorMap.NoMips = true
	want(t, "no mips", draw(facing(1), square(m, at(0))).reds(), 255)

	m.ColorMap = textureOf(2, true, 10, 0, 0, 255, 200, 0, 0, 255)
	m.ColorMap.Transform[0][2] = 1
	for wrap, row := range map[texture.Wrap][]uint8{
		texture.Repeat: {10, 200}, texture.Clamp: {200, 200}, texture.Mirror: {200, 10},
	} {
		m.ColorMap.WrapS = wrap
		want(t, wrap.String(), draw(facing(2), square(m, at(0))).reds()[:2], row...)
	}
}

func TestVertexColorsFollowPerspective(t *testing.T) {
	// The line of sight meets this ramp a quarter of the way from its black end.
	positions := []float32{-1, -9, 0, -1, 9, 0, 3, 0, -8}
	colors := Attributes{Colors: []float32{0, 0, 0, 0, 0, 0, 1, 1, 1}, ColorWidth: 3}
	p := draw(facing(1), object(positions, []uint32{0, 2, 1}, colors, white, at(0)))
	want(t, "a quarter in sRGB", p.reds(), 137)
}

func TestNormalMapsPointUpWithAndWithoutTangents(t *testing.T) {
	m := white
	m.NormalMap, m.NormalScale = textureOf(1, false, 128, 218, 218, 255), 1
	for _, mirror := range []float64{1, -1} {
		derived := square(m, mgl64.Scale3D(mirror, 1, 1))
		stored := square(m, derived.Transform)
		stored.Mesh.attributes().Normals = slices.Repeat([]float32{0, 0, 1}, 4)
		stored.Mesh.attributes().Tangents = slices.Repeat([]float32{1, 0, 0, 1}, 4)
		for _, o := range []Object{derived, stored} {
			want(t, "y and z", draw(facing(1), o).Pixels[0].Channels[Normal+1:Normal+3], 218, 218)
		}
	}
}

func TestNormalMapsDoNothingWhereUVsCollapse(t *testing.T) {
	m := white
	m.NormalMap, m.NormalScale = textureOf(1, false, 218, 128, 218, 255), 1
	m.NormalMap.Transform[0] = [3]float64{}
	want(t, "the normal", draw(facing(1), square(m, at(0))).Pixels[0].Channels[Normal:Normal+3], 128, 128, 255)
}

func TestBlendingIgnoresOrder(t *testing.T) {
	red := square(Material{Color: [4]float32{1, 0, 0, 0.5}, Alpha: Blend}, at(0.5))
	green := square(Material{Color: [4]float32{0, 1, 0, 0.5}, Alpha: Blend}, at(0.2))
	green.Box.Max[2] = 0.9 // so that it is drawn first
	for _, objects := range [][]Object{{red, green}, {green, red}} {
		want(t, "colour and coverage", draw(facing(1), objects...).Pixels[0].Channels[:4], 188, 137, 0, 191)
	}
}

func TestClearance(t *testing.T) {
	clearance := func(m Material, gap float64) float32 {
		return draw(facing(1), square(white, at(0)), square(m, at(gap))).Pixels[0].Clearance
	}
	want(t, "in one plane, apart, and alike",
		[]float32{clearance(Material{}, 0), clearance(Material{}, 1e-4), clearance(white, 0)}, 0, 1, 1)
	three := draw(facing(1), square(white, at(0)), square(white, at(0)), square(Material{}, at(0)))
	want(t, "the third of three", []float32{three.Pixels[0].Clearance}, 0)
	pile := append(slices.Repeat([]Object{square(white, at(0))}, 20), square(Material{}, at(0)))
	offWhite := Material{Color: [4]float32{0.9, 1, 1, 1}}
	want(t, "the last of many, and nearly alike",
		[]float32{draw(facing(1), pile...).Pixels[0].Clearance, clearance(offWhite, 0)}, 0.5, 0.5)
}

func TestPierce(t *testing.T) {
	back := mgl64.HomogRotate3DY(math.Pi)
	s := NewScene([]Object{square(white, at(1)), square(white, at(-0.5)), square(white, at(3)), square(white, back)})
	want(t, "inside", s.Pierce(nil, vec.New(0.5, 0.2, 0.0), vec.New(0, 0, 2.0)), Hit{-0.25, 1, 0}, Hit{0.5, 0, 0})
	want(t, "beside", s.Pierce(nil, vec.New(1.5, 0.2, 0.0), vec.New(0, 0, 2.0)))
}

func TestAPictureLoadsNoImagesPastItsLimit(t *testing.T) {
	for count, incomplete := range map[int]bool{3: false, 5: true} {
		var objects []Object
		loads := 0
		for i := range count {
			m := white
			m.ColorMap = textureOf(1, true, 255, 0, 0, 255)
			load := m.ColorMap.Image.Load
			m.ColorMap.NoMips = true
			m.ColorMap.Image = &Image{Width: 16384, Height: 16384, Load: func(finest int) []texture.Image {
				loads++
				return load(finest)
			}}
			objects = append(objects, square(m, mgl64.Translate3D(0.3*float64(i), 0, 0.1*float64(i))))
		}
		if p := draw(facing(32), objects...); p.Incomplete != incomplete || loads != 3 {
			t.Errorf("of %d images it loaded %d, and Incomplete is %v", count, loads, p.Incomplete)
		}
	}
}
