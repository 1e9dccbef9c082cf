package mu_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	. "github.com/scenebatch/scenebatch/internal/dev/mutest"
)

func decode(t *testing.T, data []byte) *mu.Model {
	t.Helper()
	model, err := mu.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestEveryRecord(t *testing.T) {
	model := decode(t, Part())
	var parents []int
	var components []mu.Component
	for _, o := range model.Objects {
		parents = append(parents, o.Parent)
		components = append(components, o.Components...)
	}
	equal(t, "parents", parents, []int{-1, 0, 0, 2, 0, 0, 0, 0})
	equal(t, "flaws", model.Flaws, nil)

	triangle := &mu.Mesh{
		VertexCount: 3,
		Positions:   Bytes(Floats{0, 0, 0, 1, 0, 0, 0, 2, 0}),
		UV0:         Bytes(Floats{0, 0, 1, 0, 0, 0.75}),
		Normals:     Bytes(Floats{0, 0, 1, 0, 0, 1, 0, 0, 1}),
		Submeshes:   [][]byte{Bytes(0, 1, 2)},
	}
	center := mu.Vec3{1, 2, 3}
	equal(t, "components", components, []mu.Component{
		&mu.Animation{DefaultClip: "deploy", PlayAutomatically: true, Clips: []mu.Clip{{
			Name: "deploy", WrapMode: 2, Curves: []mu.Curve{{
				Path: "arm", Property: "m_LocalPosition.x", PreWrapMode: 8, PostWrapMode: 8,
				Keys: []float32{0, 1, 0, 2, 0, 1, 3, 2, 0, 0},
			}}}}},
		&mu.MeshCollider{Convex: true, Mesh: triangle},
		&mu.SphereCollider{IsTrigger: true, Radius: 0.5, Center: center},
		&mu.CapsuleCollider{Radius: 0.5, Height: 2, Direction: 1, Center: center},
		&mu.BoxCollider{IsTrigger: true, Size: mu.Vec3{4, 5, 6}, Center: center},
		&mu.WheelCollider{
			Mass: 1, Radius: 2, SuspensionDistance: 3, Center: mu.Vec3{4, 5, 6},
			Spring: 7, Damper: 8, TargetPosition: 9,
			ForwardFriction: mu.Friction{
				ExtremumSlip: 10, ExtremumValue: 11, AsymptoteSlip: 12, AsymptoteValue: 13, Stiffness: 14,
			},
			SidewaysFriction: mu.Friction{
				ExtremumSlip: 15, ExtremumValue: 16, AsymptoteSlip: 17, AsymptoteValue: 18, Stiffness: 19,
			},
		},
		&mu.Light{
			Kind: mu.SpotLight, Intensity: 2, Range: 10, Color: mu.Color{1, 0.5, 0, 1}, CullingMask: 255, SpotAngle: 60,
		},
		&mu.Camera{
			ClearFlags: 2, BackgroundColor: mu.Color{0, 0, 1, 1}, CullingMask: 7,
			FieldOfView: 90, Near: 0.25, Far: 100, Depth: -1,
		},
		&mu.ParticleEmitter{Emit: true, TilesX: 4, TilesY: 2, Cycles: 3},
	})

	hull, sleeve := model.Objects[1], model.Objects[4]
	equal(t, "tag", hull.Tag, "Ladder")
	equal(t, "layer", hull.Layer, 21)
	equal(t, "position", hull.Position, mu.Vec3{1, 0, 0})
	equal(t, "skin", sleeve.Renderer.Skin, &mu.Skin{
		Bones: []string{"arm", "hand"}, Center: mu.Vec3{0, 1, 0}, Size: mu.Vec3{1, 2, 1},
		Quality: 4, UpdateWhenOffscreen: true,
	})
	sizes := []int{len(hull.Mesh.Tangents), len(sleeve.Mesh.Weights), len(sleeve.Mesh.BindPoses)}
	equal(t, "bytes of tangents, weights and poses", sizes, []int{48, 96, 128})
	properties := []mu.Property{
		{Name: "_MainTex", Kind: mu.TextureProperty, Scale: mu.Vec2{1, 1}},
		{Name: "_BumpMap", Kind: mu.TextureProperty, Texture: 1, Scale: mu.Vec2{1, 1}},
		{Name: "_Color", Kind: mu.ColorProperty, Value: mu.Vec4{1, 0.5, 0, 1}},
		{Name: "_Wind", Kind: mu.VectorProperty, Value: mu.Vec4{1, 2, 3, 4}},
		{Name: "_Opacity", Kind: mu.RangeProperty, Value: mu.Vec4{0.5}},
	}
	paint := mu.Material{Name: "paint", Shader: "KSP/Bumped", Properties: properties}
	equal(t, "materials", model.Materials, []mu.Material{paint})
	equal(t, "textures", model.Textures, []mu.Texture{{Name: "paint.mbm"}, {Name: "paint_NRM.png", NormalMap: true}})
}

func TestVersion0(t *testing.T) {
	model := decode(t, File(0, 1.0,
		8, 1, 0,
		23, 2, 1.0, 5.0, Floats{1, 1, 1, 1}, 1,
		3, true, Bytes(13, 0, 0, 22),
		4, 0.5, Floats{1, 2, 3},
		5, 0.5, 2, Floats{1, 2, 3},
		5, 0.5, 3.0, 2, Floats{1, 2, 3},
		6, Floats{4, 5, 6}, Floats{1, 2, 3},
		10, 1, "glass", 11, Texture(-1), 0.25, Floats{1, 0, 0, 1}, 0.5))
	root, center := model.Objects[0], mu.Vec3{1, 2, 3}
	equal(t, "renderer", root.Renderer, &mu.Renderer{CastShadows: true, ReceiveShadows: true, Materials: []int32{0}})
	equal(t, "components", root.Components, []mu.Component{
		&mu.Light{
			Kind: mu.PointLight, Intensity: 1, Range: 5, Color: mu.Color{1, 1, 1, 1}, CullingMask: 1, SpotAngle: 30,
		},
		&mu.MeshCollider{Convex: true, Mesh: &mu.Mesh{}},
		&mu.SphereCollider{Radius: 0.5, Center: center},
		&mu.CapsuleCollider{Radius: 0.5, Height: 1, Direction: 2, Center: center},
		&mu.CapsuleCollider{Radius: 0.5, Height: 3, Direction: 2, Center: center},
		&mu.BoxCollider{Size: mu.Vec3{4, 5, 6}, Center: center},
	})
	properties := []mu.Property{
		{Name: "_MainTex", Kind: mu.TextureProperty, Texture: -1, Scale: mu.Vec2{1, 1}},
		{Name: "_Gloss", Kind: mu.FloatProperty, Value: mu.Vec4{0.25}},
		{Name: "_SpecColor", Kind: mu.ColorProperty, Value: mu.Vec4{1, 0, 0, 1}},
		{Name: "_Shininess", Kind: mu.FloatProperty, Value: mu.Vec4{0.5}},
	}
	glass := mu.Material{Name: "glass", Shader: "KSP/Alpha/Translucent Specular", Properties: properties}
	equal(t, "materials", model.Materials, []mu.Material{glass})
}

func TestRepeatedScale(t *testing.T) {
	flat := Floats{0, 0, 0, 0, 0, 0, 1, 0, 1, 1}
	for name, data := range map[string][]byte{
		"repeated":       File(2, 1.0, Child("a", Identity(), 1.0, Child("b", Identity(), 1.0))),
		"not repeated":   File(2, Child("a", Identity(), Child("b", Identity()))),
		"zero repeated":  File(2, 1.0, Child("a", flat, 0.0, Child("b", flat, 0.0))),
		"zero and child": File(2, Child("a", flat, Child("b", flat))),
	} {
		var names []string
		for _, o := range decode(t, data).Objects {
			names = append(names, o.Name)
		}
		equal(t, name, names, []string{"root", "a", "b"})
	}
}

func TestLongAndAccentedName(t *testing.T) {
	name := strings.Repeat("é", 100)
	equal(t, "name", decode(t, File(3, Child(name, Identity()))).Objects[1].Name, name)
}

func TestFlaws(t *testing.T) {
	model := decode(t, File(3,
		Animation("idle", Bytes("", "m_PlayAutomatically", 8, 8, 1, 0.0, 1.0, math.NaN(), math.Inf(1), 0)),
		Drawn(Triangle(), 0, 7),
		10, 1, "paint", 3, Texture(0), Texture(1),
		12, 2, "paint.png", 0))
	equal(t, "flaws", model.Flaws, []string{
		`the curve of "m_PlayAutomatically" does not say what it animates`,
		`the file ends after 1 of its 2 textures`,
		`object "root" uses material 7, which the file lacks`,
		`material "paint" uses texture 1, which the file lacks`,
		`NaN was read as 0 in 1 of its numbers`,
	})
	root := model.Objects[0]
	curve := root.Components[0].(*mu.Animation).Clips[0].Curves[0]
	equal(t, "keys", curve.Spline(), []mu.Key{{Value: 1, OutSlope: math.MaxFloat32}})
	equal(t, "materials", root.Renderer.Materials, []int32{0, -1})
}

func TestDamage(t *testing.T) {
	for want, data := range map[string][]byte{
		"not a .mu model":                  []byte("glTF"),
		"version 6 is not supported":       File(6),
		`"a" is damaged at byte 109: unkn`: File(3, Child("a", Identity(), 11)),
		"unknown record 1":                 File(3, 1),
		"the file ends too soon":           File(3, 0, "open", Identity()),
		"2147483647 vertices do not fit":   File(3, 7, 13, 1<<31-1, 1),
		"-1 clips do not fit":              File(3, 2, -1),
		"unknown block 99":                 File(3, 7, Triangle(99)),
		"uses vertex 3 of 3":               File(3, 7, Triangle(19, 3, 0, 1, 3)),
		"2 indices are not whole":          File(3, 7, Triangle(19, 2, 0, 1)),
		"has no positions":                 File(3, 7, 13, 1, 0, 17, Floats{0, 0, 1}, 22),
		"over the limit of 4096":           File(3, Child(strings.Repeat("n", 4097), Identity())),
		"unknown shader 17":                File(3, 10, 1, "m", 17, Texture(0)),
		"unknown kind 5":                   File(4, 10, 1, "m", "s", 1, "p", 5, 0),
		"deeper than the limit of 1000":    File(3, bytes.Repeat(Bytes(0, "n", Identity()), mu.MaxDepth+1)),
	} {
		if _, err := mu.Decode(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Part())
	f.Add(File(0, 1.0, 8, 1, 0, 5, 0.5, 2, Floats{1, 2, 3},
		10, 1, "m", 4, Texture(0), Texture(-1), make(Floats, 5), 12, 1, "t", 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := mu.Decode(data)
		if err != nil {
			return
		}
		for i, o := range model.Objects {
			if o.Parent >= i {
				t.Fatalf("object %d has parent %d", i, o.Parent)
			}
			if m := o.Mesh; m != nil && len(m.Positions) != 12*m.VertexCount {
				t.Fatalf("%d bytes for %d positions", len(m.Positions), m.VertexCount)
			}
			if o.Renderer != nil {
				for _, material := range o.Renderer.Materials {
					if material < -1 || int(material) >= len(model.Materials) {
						t.Fatalf("material %d of %d", material, len(model.Materials))
					}
				}
			}
		}
	})
}
