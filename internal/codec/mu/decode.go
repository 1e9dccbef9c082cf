package mu

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	magic      = "\xff\x2a\x01\x00"
	maxVersion = 5
	// MaxDepth limits how deeply objects nest.
	MaxDepth = 1000
	// A name is repeated wherever it is referred to, so its length has a limit too.
	maxText  = 4096
	maxFlaws = 20
)

// Opcodes of an object's records.
const (
	opChild           = 0
	opEndOfChild      = 1
	opAnimation       = 2
	opOldMesh         = 3
	opOldSphere       = 4
	opOldCapsule      = 5
	opOldBox          = 6
	opMeshFilter      = 7
	opMeshRenderer    = 8
	opSkinnedRenderer = 9
	opMaterials       = 10
	opTextures        = 12
	opLight           = 23
	opTagAndLayer     = 24
	opMeshCollider    = 25
	opSphereCollider  = 26
	opCapsuleCollider = 27
	opBoxCollider     = 28
	opWheelCollider   = 29
	opCamera          = 30
	opParticleEmitter = 31
)

func isOpcode(word int32) bool { return word >= opChild && word <= opParticleEmitter }

// Detect reports whether data starts as a model does.
func Detect(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Decode reads a model, which goes on referring to data. Every index in the
// result is in range, or -1 where its field allows that.
func Decode(data []byte) (*Model, error) {
	if !Detect(data) {
		return nil, errors.New("not a .mu model")
	}
	d := decoder{cursor: cursor{data: data, at: len(magic)}, Model: new(Model)}
	d.Version = int(d.int32())
	if d.Version < 0 || d.Version > maxVersion {
		return nil, fmt.Errorf(".mu version %d is not supported, only 0 to %d", d.Version, maxVersion)
	}
	d.Name = d.string()
	if err := d.hierarchy(); err != nil {
		return nil, err
	}
	d.checkReferences()
	if d.nans > 0 {
		d.flaw("NaN was read as 0 in %d of its numbers", d.nans)
	}
	return d.Model, nil
}

type decoder struct {
	cursor
	*Model
}

func (d *decoder) flaw(format string, args ...any) {
	if len(d.Flaws) < maxFlaws {
		d.Flaws = append(d.Flaws, fmt.Sprintf(format, args...))
	}
}

// hierarchy reads the root object, which ends with the file.
func (d *decoder) hierarchy() error {
	current, depth := d.object(-1), 0
	for d.err == nil && (depth > 0 || d.left() > 0) {
		switch op := d.int32(); {
		case d.err != nil:
		case op == opChild && depth == MaxDepth:
			d.fail("objects nest deeper than the limit of %d", MaxDepth)
		case op == opChild:
			current, depth = d.object(current), depth+1
		case op == opEndOfChild && depth > 0:
			current, depth = d.Objects[current].Parent, depth-1
		default:
			d.record(op, &d.Objects[current])
		}
	}
	if d.err != nil {
		return fmt.Errorf("object %q is damaged %w", d.Objects[current].Name, d.err)
	}
	return nil
}

// object reads what precedes an object's records, and returns its index.
func (d *decoder) object(parent int) int {
	o := Object{Name: d.string(), Parent: parent, Position: d.vec3(), Rotation: d.vec4(), Scale: d.vec3()}
	d.Objects = append(d.Objects, o)
	if d.Version < 3 && d.repeatsScale(o.Scale[0]) {
		d.at += 4
	}
	return len(d.Objects) - 1
}

// repeatsScale reports whether the next word is the second copy of scale x
// that most, but not all, early exporters wrote.
func (d *decoder) repeatsScale(x float32) bool {
	word, ok := d.peek(0)
	if ok && word == opChild && x == 0 {
		// A zero reads as opChild too, but then a name follows and not an opcode.
		next, ok := d.peek(4)
		return !ok || isOpcode(next)
	}
	return ok && !isOpcode(word)
}

func (d *decoder) record(op int32, o *Object) {
	switch op {
	case opTagAndLayer:
		o.Tag, o.Layer = d.string(), d.int32()
	case opMeshFilter:
		// A skinned renderer draws its own mesh, whichever record comes first.
		if mesh := d.mesh(); o.Renderer == nil || o.Renderer.Skin == nil {
			o.Mesh = mesh
		}
	case opMeshRenderer:
		if renderer := d.meshRenderer(); o.Renderer == nil || o.Renderer.Skin == nil {
			o.Renderer = renderer
		}
	case opSkinnedRenderer:
		o.Renderer, o.Mesh = d.skinnedRenderer(), d.mesh()
	case opMaterials:
		d.Materials = list(&d.cursor, "materials", 5, d.material)
	case opTextures:
		d.textures()
	default:
		o.Components = append(o.Components, d.component(op))
	}
}

func (d *decoder) meshRenderer() *Renderer {
	r := &Renderer{CastShadows: true, ReceiveShadows: true}
	if d.Version >= 1 {
		r.CastShadows, r.ReceiveShadows = d.bool(), d.bool()
	}
	r.Materials = list(&d.cursor, "materials", 4, d.int32)
	return r
}

func (d *decoder) skinnedRenderer() *Renderer {
	return &Renderer{
		CastShadows: true, ReceiveShadows: true,
		Materials: list(&d.cursor, "materials", 4, d.int32),
		Skin: &Skin{
			Center: d.vec3(), Size: d.vec3(), Quality: d.int32(), UpdateWhenOffscreen: d.bool(),
			Bones: list(&d.cursor, "bones", 1, d.string),
		},
	}
}

// textures reads the last record of a file. If it is cut short, the rest of
// the model is whole.
func (d *decoder) textures() {
	declared := int(d.int32())
	if d.err != nil {
		return
	}
	d.Textures = nil
	for len(d.Textures) < declared {
		texture := Texture{Name: d.string(), NormalMap: d.int32() == 1}
		if d.err != nil {
			d.err = nil
			d.flaw("the file ends after %d of its %d textures", len(d.Textures), declared)
			return
		}
		d.Textures = append(d.Textures, texture)
	}
}

// checkReferences turns indices that lead nowhere into -1. The lists that they
// refer to come last in a file, and may be missing.
func (d *decoder) checkReferences() {
	check := func(index *int32, count int, owner, name, target string) {
		if *index < -1 || int(*index) >= count {
			d.flaw("%s %q uses %s %d, which the file lacks", owner, name, target, *index)
			*index = -1
		}
	}
	for _, o := range d.Objects {
		if o.Renderer != nil {
			for i := range o.Renderer.Materials {
				check(&o.Renderer.Materials[i], len(d.Materials), "object", o.Name, "material")
			}
		}
		for _, c := range o.Components {
			if emitter, ok := c.(*ParticleEmitter); ok {
				check(&emitter.Material, len(d.Materials), "object", o.Name, "material")
			}
		}
	}
	for _, m := range d.Materials {
		for i := range m.Properties {
			if p := &m.Properties[i]; p.Kind == TextureProperty {
				check(&p.Texture, len(d.Textures), "material", m.Name, "texture")
			}
		}
	}
}
