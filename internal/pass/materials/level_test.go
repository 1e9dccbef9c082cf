package materials

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// level is a row of unit squares along x, each on a node of its own.
type level struct {
	*scene.Scene
	t       *testing.T
	job     pass.Job
	options Options
}

func newLevel(t *testing.T, atlas bool) *level {
	options := Options{Goal: Model, Atlas: atlas, PageSize: 1024, DrawCost: 2000}
	options.Views = func() ([]frame.View, error) { return nil, nil }
	return &level{Scene: scene.New(), t: t, options: options}
}

// texture adds an image whose texels come from a function, and returns the start of a textureInfo.
func (l *level) texture(side int, sampler scene.JSON, texel func(x, y int) color.NRGBA) string {
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		picture.SetNRGBA(i%side, i/side, texel(i%side, i/side))
	}
	data, err := texture.FromNRGBA(picture).PNG()
	if err != nil {
		l.t.Fatal(err)
	}
	n := len(l.Images)
	l.Images, l.Samplers = append(l.Images, scene.Image{MimeType: "image/png", Data: data}), append(l.Samplers, sampler)
	l.Textures = append(l.Textures, scene.JSON(fmt.Sprintf(`{"source":%d,"sampler":%d}`, n, n)))
	return fmt.Sprintf(`{"index":%d`, n)
}

// pattern adds an image unlike any other, and with no symmetry.
func (l *level) pattern(side int, sampler scene.JSON) string {
	n := len(l.Images)
	return l.texture(side, sampler, func(x, y int) color.NRGBA {
		return color.NRGBA{byte(40 + 200*x/side), byte(40 + 200*y/side), byte(250 - 7*n), byte(255 - 200*x/side)}
	})
}

// square adds one in a new material. Its UVs run between two corners, if there are any.
func (l *level) square(material string, corners ...float32) {
	n := len(l.Nodes)
	x := float32(n)
	g := &scene.Geometry{Indices: scene.IndexAccessor([]uint32{0, 1, 2, 0, 2, 3}, 4)}
	set := func(semantic string, dimension int, values ...float32) {
		g.Attributes = g.Attributes.With(semantic, scene.FloatAccessor(values, dimension))
	}
	set(attrib.Position, 3, x, 0, 0, x+1, 0, 0, x+1, 1, 0, x, 1, 0)
	set(attrib.Normal, 3, slices.Repeat([]float32{0, 0, 1}, 4)...)
	for i := range len(corners) / 4 {
		c := corners[4*i:]
		set(attrib.TexCoord(i), 2, c[0], c[1], c[2], c[1], c[2], c[3], c[0], c[3])
	}
	text := scene.JSON("{"+material+"}").With("name", scene.Quote(fmt.Sprint("m", n)))
	l.Materials = append(l.Materials, scene.Material{JSON: text})
	l.Meshes = append(l.Meshes, scene.Mesh{Primitives: []scene.Primitive{{Geometry: g, Material: n}}})
	l.place(n)
}

func (l *level) place(mesh int) *scene.Node {
	node := scene.NewNode(fmt.Sprint("n", len(l.Nodes)))
	node.Mesh = mesh
	l.Roots[0].Nodes = append(l.Roots[0].Nodes, len(l.Nodes))
	l.Nodes = append(l.Nodes, node)
	return &l.Nodes[len(l.Nodes)-1]
}

func pbr(format string, args ...any) string {
	return `"pbrMetallicRoughness":{` + fmt.Sprintf(format, args...) + "}"
}

func colored(r, g, b float64) string { return pbr(`"baseColorFactor":[%v,%v,%v,1]`, r, g, b) }

func mapped(info string) string { return pbr(`"baseColorTexture":%s}`, info) }

// merge runs the pass, and checks that the result is valid, looks the same, and has materials of the given names.
func (l *level) merge(names ...string) (*scene.Scene, pass.Report) {
	l.t.Helper()
	s, report, err := Pass(l.options, &l.job).Run(l.t.Context(), l.Scene)
	if err == nil {
		err = validate.Scene(l.t.Context(), s)
	}
	if err != nil {
		l.t.Fatal(err)
	}
	var got []string
	for _, material := range s.Materials {
		got = append(got, material.Name())
	}
	if !slices.Equal(got, names) {
		l.t.Fatalf("the materials are %q, want %q", got, names)
	}
	before, after := newShader(l.Scene), newShader(s)
	for i := range 100 * len(l.Materials) {
		x, y := float64(i/10)/10+0.0437, float64(i%10)/10+0.0611
		want, got := before.at(x, y), after.at(x, y)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.012 }) {
			l.t.Fatalf("at %.2f, %.2f\n got %.3f\nwant %.3f", x, y, got, want)
		}
	}
	return s, report
}

// shader evaluates materials as glTF defines them.
type shader struct {
	*scene.Scene
	images []texture.Image
	views  []scene.MaterialView
}

func newShader(s *scene.Scene) *shader {
	sh := &shader{Scene: s}
	for _, image := range s.Images {
		decoded, _ := texture.Decode(image.Data)
		sh.images = append(sh.images, decoded)
	}
	for _, material := range s.Materials {
		sh.views = append(sh.views, material.View())
	}
	return sh
}

// at returns all the inputs of shading at a point.
func (sh *shader) at(x, y float64) []float64 {
	for _, mesh := range sh.Meshes {
		for _, p := range mesh.Primitives {
			positions := p.Positions()
			for triangle := range slices.Chunk(meshdata.List(p.Geometry), 3) {
				var weights [3]float64
				for k := range 3 {
					a, b := positions[3*triangle[(k+1)%3]:], positions[3*triangle[(k+2)%3]:]
					weights[k] = (float64(a[0])-x)*(float64(b[1])-y) - (float64(a[1])-y)*(float64(b[0])-x)
				}
				if slices.Min(weights[:]) < 0 {
					continue
				}
				return sh.shade(&sh.views[p.Material], func(semantic string) [4]float64 {
					return mix(p.Attributes.Get(semantic), triangle, weights)
				})
			}
		}
	}
	return nil
}

func mix(a *scene.Accessor, triangle []uint32, weights [3]float64) [4]float64 {
	value := [4]float64{1, 1, 1, 1}
	if a == nil {
		return value
	}
	floats, dimension := a.Floats(), int(a.Format.Dimension)
	for c := range dimension {
		value[c] = 0
		for k, v := range triangle {
			value[c] += weights[k] / (weights[0] + weights[1] + weights[2]) * float64(floats[int(v)*dimension+c])
		}
	}
	return value
}

func (sh *shader) shade(v *scene.MaterialView, attribute func(string) [4]float64) (inputs []float64) {
	read := func(slot *scene.Slot) [4]float64 {
		if slot == nil {
			return [4]float64{1, 1, 1, 1}
		}
		return sh.sample(slot, attribute(attrib.TexCoord(slot.TexCoord)))
	}
	base, tint, light := read(v.BaseColorMap), attribute(attrib.Color0), read(v.EmissiveMap)
	for c := range 3 {
		emitted := gamma.Decode(light[c]) * v.Emissive[c] * v.EmissiveStrength
		inputs = append(inputs, gamma.Encode(gamma.Decode(base[c])*tint[c]*v.BaseColor[c]), gamma.Encode(emitted))
	}
	alpha, lit, slope := 1.0, 1.0, [2]float64{}
	if v.AlphaMode != gltf.AlphaOpaque {
		alpha = base[3] * tint[3] * v.BaseColor[3]
	}
	if v.OcclusionMap != nil {
		lit += v.OcclusionMap.Strength * (read(v.OcclusionMap)[0] - 1)
	}
	for c := 0; c < 2 && v.NormalMap != nil; c++ {
		n := read(v.NormalMap)
		slope[c] = math.Atan2(v.NormalMap.Strength*(n[c]-0.5), n[2]-0.5)
	}
	surface := read(v.MetallicRoughnessMap)
	return append(inputs, alpha, lit, slope[0], slope[1], v.Roughness*surface[1], v.Metallic*surface[2])
}

// sample filters bilinearly. A palette's cells are wide enough for that too.
func (sh *shader) sample(slot *scene.Slot, uv [4]float64) (value [4]float64) {
	view, transform := sh.Texture(slot.Texture), slot.Transform
	m := sh.images[view.Images[0]]
	if m.Pix == nil {
		return value
	}
	sin, cos := math.Sincos(transform.Rotation)
	u, v := uv[0]*transform.Scale[0], uv[1]*transform.Scale[1]
	x := (cos*u+sin*v+transform.Offset[0])*float64(m.Width) - 0.5
	y := (cos*v-sin*u+transform.Offset[1])*float64(m.Height) - 0.5
	if view.MagFilter == gltf.MagNearest {
		x, y = math.Floor(x+0.5), math.Floor(y+0.5)
	}
	wrap := func(at float64, size int, mode gltf.WrappingMode) int {
		i := int(at) + 1000*size
		switch {
		case mode == gltf.WrapClampToEdge:
			return max(0, min(int(at), size-1))
		case mode == gltf.WrapMirroredRepeat && i/size%2 == 1:
			return size - 1 - i%size
		}
		return i % size
	}
	for corner := range 4 {
		column, row := math.Floor(x)+float64(corner%2), math.Floor(y)+float64(corner/2)
		texel := m.Pix[4*(wrap(row, m.Height, view.WrapT)*m.Width+wrap(column, m.Width, view.WrapS)):]
		for c := range value {
			value[c] += (1 - math.Abs(x-column)) * (1 - math.Abs(y-row)) * float64(texel[c]) / 255
		}
	}
	return value
}
