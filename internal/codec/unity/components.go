package unity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

func (c *compiler) addComponents(index int) error {
	node, o := &c.Nodes[index], &c.objects[index]
	if marks.IsProxy(node.Extras) {
		return nil
	}
	if err := c.addRenderer(index); err != nil {
		return err
	}
	var own []string
	for _, component := range o.components {
		kind, err := c.addExtrasComponent(component, o.number)
		if err != nil {
			return fmt.Errorf("%s, extras.unity: %w", refs.Describe(refs.Node, index, node.Name), err)
		}
		own = append(own, kind)
	}
	if light := node.Extensions.Get(gltfext.Lights + ".light"); light.Exists() && !slices.Contains(own, typeLight) {
		c.addLight(o.number, c.light(int(light.Int())))
	}
	if node.Camera != scene.None && !slices.Contains(own, typeCamera) {
		c.addCamera(o.number, c.Cameras[node.Camera])
	}
	return nil
}

// addExtrasComponent writes a component from a node's extras as a step, with its
// object and the key of its mesh added. It returns the component's type.
func (c *compiler) addExtrasComponent(component scene.JSON, object int) (string, error) {
	step := struct {
		Type   string `json:"type"`
		Object int    `json:"object"`
		Mesh   string `json:"mesh,omitempty"`
	}{Type: component.Get("type").Str, Object: object}
	switch step.Type {
	case "", typeModel, typeTexture, typeMaterial, typeObject,
		typeMeshRenderer, typeSkinnedRenderer, typeStaticRenderer:
		return "", fmt.Errorf("%q is no type of component", step.Type)
	case typeAnimation: // It has no mesh, and is long to search.
	default:
		if index := component.Get("mesh"); index.Exists() {
			if index.Type != gjson.Number || index.Int() < 0 || index.Int() >= int64(len(c.Meshes)) {
				return "", fmt.Errorf("there is no mesh %s", index.Raw)
			}
			m, err := c.meshFor(meshUse{int(index.Int()), scene.None})
			if err != nil {
				return "", err
			}
			step.Mesh = m.Key
		}
	}
	c.add(&step)
	c.extend(component, "type", "object", "mesh")
	return step.Type, nil
}

func (c *compiler) addRenderer(index int) error {
	node, o := &c.Nodes[index], &c.objects[index]
	settings := o.renderer
	if node.Mesh == scene.None && settings == "" {
		return nil
	}
	step := rendererStep{Type: typeMeshRenderer, Object: o.number, Materials: []int{}, Lightmap: c.lightmapOf(index)}
	if node.Mesh != scene.None {
		m, err := c.meshFor(meshUse{node.Mesh, c.skinOf(node)})
		if err != nil {
			return err
		}
		if source := &c.Meshes[node.Mesh]; source.Culled != scene.Whole {
			c.addStaticRenderers(o.number, source, m, step.Lightmap)
			return nil
		}
		c.describeRenderer(&step, node, m)
		if step.Type == typeSkinnedRenderer && !settings.Get("size").Exists() {
			step.Reach = c.boundingSphereOf(index, m)
		}
	}
	// A renderer may have more or fewer materials than submeshes, which glTF cannot say.
	if list := settings.Get("materials"); list.IsArray() {
		all := []int{}
		for _, material := range list.Array() {
			all = append(all, indexOf(material))
		}
		if both := min(len(all), len(step.Materials)); slices.Equal(all[:both], step.Materials[:both]) {
			step.Materials = all
		}
	}
	if settings.Get("bones").Exists() {
		step.Type = typeSkinnedRenderer
	}
	c.add(&step)
	c.extend(settings, "type", "object", "mesh", "materials", "joints", "rootBone", "reach", "lightmap")
	return nil
}

// skinOf returns the skin that deforms a node's mesh, or None.
func (c *compiler) skinOf(node *scene.Node) int {
	weighted := func(p scene.Primitive) bool { return p.Attributes.Get(attrib.Weights0) != nil }
	if node.Skin == scene.None || len(c.Skins[node.Skin].Joints) == 0 ||
		!slices.ContainsFunc(c.Meshes[node.Mesh].Primitives, weighted) {
		return scene.None
	}
	return node.Skin
}

func (c *compiler) describeRenderer(step *rendererStep, node *scene.Node, m *mesh) {
	source := &c.Meshes[node.Mesh]
	step.Mesh, step.MeshExtras = m.Key, json.RawMessage(source.Extras)
	hasExtras := slices.ContainsFunc(source.Primitives, func(p scene.Primitive) bool { return p.Extras != "" })
	for _, p := range source.Primitives {
		step.Materials = append(step.Materials, p.Material)
		if hasExtras {
			step.SubMeshExtras = append(step.SubMeshExtras, json.RawMessage(cmp.Or(p.Extras, "null")))
		}
	}
	if m.influences != nil {
		skin := &c.Skins[node.Skin]
		step.Type, step.RootBone = typeSkinnedRenderer, &c.objects[c.rootBone(skin)].number
		for _, joint := range skin.Joints {
			step.Joints = append(step.Joints, c.objects[joint].number)
		}
	}
	if shapes := len(m.Mesh.Shapes.Channels); shapes > 0 {
		step.Type, step.ShapeWeights = typeSkinnedRenderer, make([]float32, shapes)
		weights := node.Weights
		if len(weights) == 0 {
			weights = source.Weights
		}
		for i, weight := range weights[:min(shapes, len(weights))] {
			step.ShapeWeights[i] = narrow(weight * fullShapeWeight)
		}
	}
	for _, matrix := range node.InstanceMatrices() {
		instance, _ := placementOf(scene.Transform{Matrix: &matrix}) // made without shear
		step.Instances = append(step.Instances, instance)
	}
}

// addStaticRenderers gives each submesh of a combined mesh an object of its own.
func (c *compiler) addStaticRenderers(root int, source *scene.Mesh, m *mesh, atlas *lightmap) {
	first := 0
	step := rendererStep{
		Type: typeStaticRenderer, Object: root, Mesh: m.Key, Materials: []int{0},
		FirstSubMesh: &first, SubMeshCount: 1, Lightmap: atlas,
	}
	for i, p := range source.Primitives {
		step.Name, step.Materials[0], step.Batch = "", p.Material, i
		for r := range max(1, len(m.draws[i].ranges)) {
			if r < len(p.Ranges) {
				step.Name = p.Ranges[r].Name // A whole batch goes by its first object.
			}
			c.add(&step)
			first++
		}
	}
}

func (c *compiler) light(index int) scene.JSON {
	if c.lights == nil {
		c.lights = c.Extensions.Get(gltfext.Lights + ".lights").Array()
	}
	if index < 0 || index >= len(c.lights) {
		return "{}"
	}
	return scene.JSON(c.lights[index].Raw)
}

// addLight keeps glTF's intensity, since Unity's unit depends on the render pipeline.
func (c *compiler) addLight(object int, light scene.JSON) {
	const spot, directional, point, unitysRange = 0, 1, 2, 10
	var color []float64
	for _, value := range light.Get("color").Array() {
		color = append(color, value.Num)
	}
	step := lightStep{
		component: component{typeLight, object, true, json.RawMessage(light)},
		Kind:      point,
		Intensity: narrow(number(light, "intensity", 1)),
		Range:     narrow(number(light, "range", unitysRange)),
		Color:     gammaColor(color),
		SpotAngle: narrow(mgl64.RadToDeg(2 * number(light, "spot.outerConeAngle", math.Pi/4))),
	}
	switch light.Get("type").Str {
	case "spot":
		step.Kind = spot
	case "directional":
		step.Kind = directional
	}
	c.add(&step)
}

func (c *compiler) addCamera(object int, camera scene.JSON) {
	const unitysFarPlane = 1000
	lens := scene.JSON(cmp.Or(camera.Get("perspective").Raw, camera.Get("orthographic").Raw))
	c.add(&cameraStep{
		component:    component{typeCamera, object, true, json.RawMessage(camera)},
		Orthographic: camera.Get("type").Str == "orthographic",
		Size:         narrow(lens.Get("ymag").Num),
		FieldOfView:  narrow(mgl64.RadToDeg(lens.Get("yfov").Num)),
		Near:         narrow(lens.Get("znear").Num),
		Far:          narrow(number(lens, "zfar", unitysFarPlane)),
	})
}

func number(object scene.JSON, path string, otherwise float64) float64 {
	if value := object.Get(path); value.Type == gjson.Number {
		return value.Num
	}
	return otherwise
}

// indexOf reads null as None.
func indexOf(value gjson.Result) int {
	if value.Type != gjson.Number {
		return scene.None
	}
	return int(value.Int())
}
