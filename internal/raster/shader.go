package raster

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// weights has a number for each corner of a triangle.
type weights vec.F64

func (w weights) mix(values *[3]float64) float64 {
	return w.X*values[0] + w.Y*values[1] + w.Z*values[2]
}

func (w weights) mixVectors(values *[3]vec.F64) vec.F64 {
	return values[0].Scale(w.X).Add(values[1].Scale(w.Y)).Add(values[2].Scale(w.Z))
}

// barycentric is a pixel's place in a triangle, and how that changes from one pixel to the next.
type barycentric struct{ weights, alongX, alongY weights }

// shader finds what materials give. It keeps the last triangle, which most pixels share with their neighbour.
type shader struct {
	scene  *Scene
	lens   *lens
	chains map[*Image]*chain
	texels int // see [MaxTexels]

	object        int32
	material      *Material
	shape         *shape
	attributes    *Attributes
	world, toView affine
	handedness    float64
	toNormals     affine
	flatNormal    vec.F64 // the longest column of toNormals

	color, metalRoughness, emission, normal, occlusion sampler

	triangle uint32
	vertices [3]uint32
	// The corners' weights at a pixel are in the ratio of these planes' values there (Olano and Greer, 1997).
	planes affine
	tints  [3]rgba // the material's colour times the vertices'

	complete  bool // the fields below, which opacity has no need of, are this triangle's too
	face      vec.F64
	flat      bool
	side      float64 // -1 if its back is seen
	normals   [3]vec.F64
	tangents  [3]vec.F64
	upward    float64 // the sign that makes normal × tangent point up the normal map
	bumpiness float32 // the normal map's scale
}

func newShader(s *Scene, l *lens) shader {
	return shader{scene: s, lens: l, chains: map[*Image]*chain{}, object: NoObject}
}

func (s *shader) bindObject(id int32) {
	o := &s.scene.Objects[id]
	s.object = id
	s.shape = o.Mesh.shape()
	s.attributes = o.Mesh.attributes()
	s.world = affineOf(&o.Transform)
	s.toView = s.lens.view.after(&s.world)
	s.handedness = s.world.handedness()
	s.toNormals = s.world.cofactors()
	s.flatNormal = s.toNormals.longestColumn()
	if m := o.Material; m != s.material {
		s.material = m
		s.bindTexture(&s.color, m.ColorMap)
		s.bindTexture(&s.metalRoughness, m.MetalRoughnessMap)
		s.bindTexture(&s.emission, m.EmissionMap)
		s.bindTexture(&s.normal, m.NormalMap)
		s.bindTexture(&s.occlusion, m.OcclusionMap)
	}
}

func (s *shader) bindTexture(to *sampler, t *Texture) {
	to.Texture = t
	if t == nil {
		return
	}
	to.chain = s.chains[t.Image]
	if to.chain == nil {
		to.chain = newChain(t.Image, s)
		s.chains[t.Image] = to.chain
	}
}

// bind readies the shader for a fragment's colour and opacity.
func (s *shader) bind(f fragment) {
	if f.object != s.object {
		s.bindObject(f.object)
	} else if f.triangle == s.triangle {
		return
	}
	s.triangle = f.triangle
	s.vertices = s.shape.triangles[f.triangle]
	s.complete = false
	var corners [3]vec.F64
	c := &s.material.Color
	for i, vertex := range s.vertices {
		p := s.toView.point(vec.Widen(&s.shape.positions[vertex]))
		corners[i] = vec.New(p.X*s.lens.focal, p.Y*s.lens.focal, s.lens.divisor(p.Z))
		s.tints[i] = rgba{c[0], c[1], c[2], c[3]}.times(s.attributes.color(vertex))
	}
	s.planes = (&affine{x: corners[0], y: corners[1], z: corners[2]}).cofactors()
	s.bindUVs(&s.color)
}

func (a *Attributes) color(vertex uint32) rgba {
	if a.Colors == nil {
		return rgba{1, 1, 1, 1}
	}
	c := a.Colors[int(vertex)*a.ColorWidth:]
	if a.ColorWidth == 3 {
		return rgba{c[0], c[1], c[2], 1}
	}
	return rgba{c[0], c[1], c[2], c[3]}
}

func (s *shader) bindUVs(to *sampler) {
	if to.Texture != nil {
		to.u, to.v = to.coordinates(s.attributes, &s.vertices)
	}
}

// bindRest adds to bind all that the other channels need.
func (s *shader) bindRest() {
	s.complete = true
	for _, to := range [...]*sampler{&s.metalRoughness, &s.emission, &s.normal, &s.occlusion} {
		s.bindUVs(to)
	}
	a, b, c := s.shape.corners(s.triangle)
	ab, ac := s.world.direction(b.Sub(a)), s.world.direction(c.Sub(a))
	s.face = vec.Unit(ab.Cross(ac)).Scale(s.handedness)
	sight := s.lens.view.z
	if !s.lens.orthographic {
		sight = s.world.point(a).Sub(vector(s.lens.Position))
	}
	s.side = 1
	if s.material.DoubleSided && s.face.Dot(sight) > 0 {
		s.side = -1
	}
	s.flat = s.attributes.Normals == nil
	if !s.flat {
		for i, vertex := range s.vertices {
			s.normals[i] = s.worldNormal(vec.Widen((*[3]float32)(s.attributes.Normals[3*vertex:])))
		}
	}
	if s.normal.Texture != nil {
		s.bindTangents(ab, ac)
	}
}

// worldNormal gives a normal that the transform flattens away that of the plane, so that noise does not pick a side.
func (s *shader) worldNormal(stored vec.F64) vec.F64 {
	const flattened = 1e-15
	normal := s.toNormals.direction(stored)
	if stored != (vec.F64{}) && normal.LenSqr() <= flattened*flattened*s.flatNormal.LenSqr() {
		normal = s.flatNormal
	}
	return vec.Unit(normal).Scale(s.handedness)
}

func (s *shader) bindTangents(ab, ac vec.F64) {
	u, v := &s.normal.u, &s.normal.v
	uvB, uvC := vec.New(u[1]-u[0], v[1]-v[0], 0), vec.New(u[2]-u[0], v[2]-v[0], 0)
	// Where UVs collapse to a line no tangent is right, and each tool and engine picks another. So the map fades out.
	const collapsed = 0.02
	s.bumpiness = s.material.NormalScale * saturate(float32(fullness(uvB, uvC)/fullness(ab, ac)/collapsed))
	if stored := s.attributes.Tangents; stored != nil && !s.flat {
		var signs float64 // where corners disagree, their order must not decide
		for i, vertex := range s.vertices {
			s.tangents[i] = vec.Unit(s.world.direction(vec.Widen((*[3]float32)(stored[4*vertex:]))))
			signs += float64(stored[4*vertex+3])
		}
		s.upward = math.Copysign(1, signs) * s.handedness
		return
	}
	winding := math.Copysign(1, uvB.Cross(uvC).Z)
	tangent := vec.Unit(ab.Scale(uvC.Y).Sub(ac.Scale(uvB.Y))).Scale(winding)
	s.tangents = [3]vec.F64{tangent, tangent, tangent}
	s.upward = -winding * s.handedness // v grows down the image
}

// fullness is 0 for a triangle that is a line, whatever its size and the order of its corners.
func fullness(ab, ac vec.F64) float64 {
	return math.Sqrt(ab.Cross(ac).LenSqr()) / (ab.LenSqr() + ac.LenSqr() + ab.Sub(ac).LenSqr())
}

// ray returns the direction through a pixel, in the space of planes.
func (s *shader) ray(x, y int) vec.F64 {
	return vec.New(float64(x)+0.5-s.lens.centreX, float64(y)+0.5-s.lens.centreY, 1)
}

func (s *shader) locate(at *barycentric, x, y int) {
	p := &s.planes
	values := p.direction(s.ray(x, y))
	scale := 1 / (values.X + values.Y + values.Z)
	w := values.Scale(scale)
	if w.X < 0 || w.Y < 0 || w.Z < 0 { // snapping brought a pixel in, and attributes must not run on beyond the edge
		w = w.Max(vec.F64{})
		w = w.Scale(1 / (w.X + w.Y + w.Z))
	}
	at.weights = weights(w)
	at.alongX = weights(vec.New(p.x.X, p.y.X, p.z.X).Sub(w.Scale(p.x.X + p.y.X + p.z.X)).Scale(scale))
	at.alongY = weights(vec.New(p.x.Y, p.y.Y, p.z.Y).Sub(w.Scale(p.x.Y + p.y.Y + p.z.Y)).Scale(scale))
}

// read returns white where there is no texture.
func (s *shader) read(from *sampler, at *barycentric) rgba {
	if from.Texture == nil {
		return rgba{1, 1, 1, 1}
	}
	return from.sample(at, float32(s.lens.MipBias))
}

func (s *shader) baseColor(at *barycentric) rgba {
	w := at.weights
	tint := rgba{}.plus(s.tints[0], float32(w.X)).plus(s.tints[1], float32(w.Y)).plus(s.tints[2], float32(w.Z))
	return tint.times(s.read(&s.color, at))
}

func (s *shader) opacity(f fragment, x, y int) float32 {
	var at barycentric
	s.bind(f)
	s.locate(&at, x, y)
	return s.baseColor(&at).a
}

// shade sets all of a surface, whose coverage is 1, and returns its opacity.
func (s *shader) shade(to *surface, f fragment, x, y int) float32 {
	s.bind(f)
	if !s.complete {
		s.bindRest()
	}
	var at barycentric
	s.locate(&at, x, y)
	m, color := s.material, s.baseColor(&at)
	*to = surface{Red: color.r, Green: color.g, Blue: color.b, Coverage: 1}
	if m.Unlit {
		to[Unlit] = 1
		return color.a
	}
	packed, emission := s.read(&s.metalRoughness, &at), s.read(&s.emission, &at)
	to[Metal] = m.Metal * packed.b
	to[Roughness] = m.Roughness * packed.g
	to[Occlusion] = m.OcclusionStrength * (1 - s.read(&s.occlusion, &at).r)
	to[Emission] = m.Emission[0] * emission.r
	to[Emission+1] = m.Emission[1] * emission.g
	to[Emission+2] = m.Emission[2] * emission.b
	normal := s.face
	if !s.flat {
		normal = vec.Unit(at.weights.mixVectors(&s.normals))
	}
	if s.normal.Texture != nil {
		mapped := s.mappedNormal(normal, &at)
		to.setVector(Bump, mapped.Sub(normal).Scale(s.side))
		normal = mapped
	}
	to.setVector(Normal, normal.Scale(s.side))
	return color.a
}

func (s *shader) mappedNormal(normal vec.F64, at *barycentric) vec.F64 {
	texel, scale := s.read(&s.normal, at), s.bumpiness
	tangent := at.weights.mixVectors(&s.tangents)
	tangent = vec.Unit(tangent.Sub(normal.Scale(normal.Dot(tangent))))
	right := tangent.Scale(float64((2*texel.r - 1) * scale))
	up := normal.Cross(tangent).Scale(float64((2*texel.g-1)*scale) * s.upward)
	return vec.Unit(normal.Scale(float64(2*texel.b - 1)).Add(right).Add(up))
}

// clearance is [Pixel.Clearance] between the fragment that was shaded last and another at its pixel.
func (s *shader) clearance(shaded, other fragment, x, y int) float32 {
	// A depth buffer of 24 bits tells this share of the depth apart at about 170 times the near plane's distance.
	const resolution = 1e-5
	l := s.lens
	sight := l.view.z
	if ray := s.ray(x, y); !l.orthographic {
		sight = l.view.transposed(vec.New(ray.X/l.focal, ray.Y/l.focal, 1))
	}
	depth := l.depth(shaded.nearness)
	gap := math.Abs((l.depth(other.nearness) - depth) * s.face.Dot(sight))
	return float32(min(gap/(l.Rounding+resolution*math.Abs(depth)), 1))
}
