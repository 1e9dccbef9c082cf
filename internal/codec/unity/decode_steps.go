package unity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// isSteps tells our file from others that tools put beside bundles.
func isSteps(text []byte) bool { return bytes.Contains(text, []byte(`"steps"`)) }

// A stepReader follows steps. Each model is a scene of its own until it is complete.
type stepReader struct {
	*decoder
	builder
	files   SideFiles
	byKey   map[string]*storedMesh
	models  []*scene.Scene
	names   []string
	lights  []json.RawMessage
	parts   []unityParts // for each node of the current model
	batch   batch
	undrawn *int // the current model's [UndrawnMaterial], once it has one
}

// unityParts become a node's extras.unity.
type unityParts struct {
	Tag        string          `json:"tag,omitempty"`
	Layer      *int64          `json:"layer,omitempty"`
	Renderer   json.RawMessage `json:"renderer,omitempty"`
	components []string        // too long to send through the encoder
}

func (d *decoder) followSteps(text []byte, files SideFiles) (*scene.Scene, error) {
	// The standard library limits nesting, which gjson relies on.
	if !json.Valid(text) {
		return nil, errors.New("it is not valid JSON")
	}
	document := gjson.ParseBytes(text)
	version, steps := document.Get("version"), document.Get("steps")
	if version.Type != gjson.Number || !steps.IsArray() {
		return nil, errors.New(`it must hold a "version" and a list of "steps"`)
	}
	if version.Num != stepsVersion {
		return nil, fmt.Errorf("it has version %v, and this scenebatch reads version %d", version.Num, stepsVersion)
	}
	r := &stepReader{decoder: d, files: files, byKey: map[string]*storedMesh{}}
	if err := each(d.bundle, r.addKeys)(); err != nil {
		return nil, err
	}
	for i, step := range steps.ForEach {
		if err := r.follow(scene.JSON(step.Raw)); err != nil {
			return nil, fmt.Errorf("step %d: %w", i.Int(), err)
		}
	}
	if err := r.finishModel(); err != nil {
		return nil, err
	}
	return r.joinModels()
}

func (r *stepReader) addKeys(o *unityfs.Object, table *unityfs.AssetBundle) error {
	for _, entry := range table.Container {
		r.byKey[entry.Key] = r.byObject[o.Follow(entry.Value.Asset)]
	}
	return nil
}

func (r *stepReader) follow(text scene.JSON) error {
	kind := text.Get("type").Str
	switch {
	case kind == typeModel:
		return decodeStep(text, r.startModel)
	case r.Scene == nil:
		return errors.New("it comes before any model")
	case kind == typeTexture:
		return decodeStep(text, r.addImage)
	case kind == typeMaterial:
		return decodeStep(text, r.addMaterial)
	case kind == typeObject:
		return decodeStep(text, r.addObject)
	case kind == typeStaticRenderer:
		return decodeStep(text, r.addStaticRenderer)
	case kind == typeMeshRenderer || kind == typeSkinnedRenderer:
		return decodeStep(text, func(step *rendererStep) error { return r.addRenderer(step, text) })
	case kind == typeAnimation && text.Get("fromGltf").Bool():
		return decodeStep(text, r.addClips)
	}
	return r.addComponent(kind, text)
}

func decodeStep[Step any](text scene.JSON, follow func(*Step) error) error {
	var step Step
	if err := json.Unmarshal([]byte(text), &step); err != nil {
		return err
	}
	return follow(&step)
}

func (r *stepReader) startModel(step *modelStep) error {
	err := r.finishModel()
	r.builder, r.parts, r.undrawn = newBuilder(), nil, nil
	r.names = append(r.names, step.Name)
	r.Asset, r.Extras = scene.JSON(step.GLTF.Asset), scene.JSON(step.GLTF.Extras)
	r.Roots[0].Name, r.Roots[0].Extras = step.GLTF.Scene, scene.JSON(step.Extras)
	for _, texture := range step.GLTF.Textures {
		r.Textures = append(r.Textures, scene.JSON(texture))
	}
	for _, sampler := range step.GLTF.Samplers {
		r.Samplers = append(r.Samplers, scene.JSON(sampler))
	}
	return err
}

func (r *stepReader) finishModel() error {
	if r.Scene == nil {
		return nil
	}
	r.finishBatch()
	for node, parts := range r.parts {
		if parts.Tag == "" && parts.Layer == nil && len(parts.Renderer) == 0 && parts.components == nil {
			continue
		}
		text, err := appendJSON(nil, parts)
		if err != nil {
			return err
		}
		extras := &r.Nodes[node].Extras
		for key, value := range scene.JSON(text).Members() {
			*extras = extras.With("unity."+key, scene.JSON(value.Raw))
		}
		if parts.components != nil {
			list := pretty.UglyInPlace([]byte("[" + strings.Join(parts.components, ",") + "]"))
			*extras = extras.With("unity.components", scene.JSON(list))
		}
	}
	r.models = append(r.models, r.Scene)
	return nil
}

func (r *stepReader) addImage(step *textureStep) error {
	data, err := r.files.Image(step.URI)
	if errors.Is(err, fs.ErrNotExist) {
		object := refs.Describe(refs.Image, len(r.Images), step.Name)
		r.messages = append(r.messages, diag.Message{ID: "image-missing", Object: object, Text: err.Error()})
		err = nil
	}
	image := scene.Image{Name: step.Name, MimeType: imagetype.Of(data), Data: data}
	if data == nil {
		image.URI = step.URI
	}
	r.Images = append(r.Images, image)
	return err
}

func (r *stepReader) addMaterial(step *materialStep) error {
	material := cmp.Or(scene.JSON(step.GLTF), scene.JSON("").With("name", scene.Quote(step.Name)))
	if !step.FromGLTF {
		properties := cmp.Or(scene.JSON(step.Properties), "[]")
		own := scene.JSON("").With("shader", scene.Quote(step.Shader)).With("properties", properties)
		material = material.With("extras.unity", own)
	}
	r.Materials = append(r.Materials, scene.Material{JSON: material})
	return nil
}

func (r *stepReader) addObject(step *objectStep) error {
	if step.Parent != scene.None {
		if _, err := r.object(step.Parent); err != nil {
			return err
		}
	}
	node := scene.NewNode(*cmp.Or(step.SourceName, &step.Name))
	node.Transform, node.Extras = step.transform(), scene.JSON(step.Extras)
	if step.Inactive {
		node.Extensions = hidden
	}
	if step.GLTFLightmap != nil {
		node.Extensions = node.Extensions.With(marks.ExtLightmap, scene.JSON(step.GLTFLightmap))
	}
	r.addNode(node, step.Parent)
	r.parts = append(r.parts, unityParts{Tag: step.Tag, Layer: step.Layer})
	return nil
}

func (r *stepReader) object(number int) (*scene.Node, error) {
	if number < 0 || number >= len(r.Nodes) {
		return nil, fmt.Errorf("object %d has not been made yet", number)
	}
	return &r.Nodes[number], nil
}

func (r *stepReader) mesh(key string) (*storedMesh, error) {
	if m := r.byKey[key]; m != nil {
		return m, nil
	}
	return nil, fmt.Errorf("the bundle has no mesh %q; the two files must come from one run", key)
}

func (r *stepReader) addClips(step *animationStep) error {
	for _, clip := range step.Clips {
		animation, err := animationOf(clip)
		if err != nil {
			return err
		}
		if animation.Channels != nil {
			r.Animations = append(r.Animations, animation)
		}
	}
	return nil
}

func (r *stepReader) addComponent(kind string, text scene.JSON) error {
	number, source := indexOf(text.Get("object")), text.Get("gltf").Raw
	node, err := r.object(number)
	switch {
	case err != nil:
		return err
	case source != "" && kind == typeCamera:
		node.Camera = len(r.Cameras)
		r.Cameras = append(r.Cameras, scene.JSON(source))
		return nil
	case source != "" && kind == typeLight:
		node.Extensions = node.Extensions.With(gltfext.Lights+".light", indexJSON(len(r.lights)))
		r.lights = append(r.lights, json.RawMessage(source))
		return nil
	}
	if key := text.Get("mesh"); key.Exists() {
		m, err := r.mesh(key.Str)
		if err != nil {
			return err
		}
		text = text.With("mesh", indexJSON(r.addWholeMesh(m)))
	}
	parts := &r.parts[number]
	parts.components = append(parts.components, string(cmp.Or(text.Without("object"), "{}")))
	return nil
}

// indexJSON is the inverse of indexOf.
func indexJSON(index int) scene.JSON {
	if index == scene.None {
		return "null"
	}
	return scene.JSON(strconv.Itoa(index))
}

// joinModels returns the only model, or else puts each below a node of its name.
func (r *stepReader) joinModels() (*scene.Scene, error) {
	all := newBuilder()
	if len(r.models) == 1 {
		all.Scene = r.models[0]
	} else {
		for i, model := range r.models {
			all.appendModel(model, r.names[i])
		}
	}
	if r.lights == nil {
		return all.Scene, nil
	}
	lights, err := appendJSON(nil, r.lights)
	all.Extensions = all.Extensions.With(gltfext.Lights+".lights", scene.JSON(lights))
	return all.Scene, err
}

func (b *builder) appendModel(model *scene.Scene, name string) {
	refs.Relink(model, func(kind refs.Kind, index int) int {
		if index < 0 || index >= refs.Count(model, kind) {
			return -2 // stays out of range, for validation to find
		}
		return refs.Count(b.Scene, kind) + index
	})
	b.Nodes = append(b.Nodes, model.Nodes...)
	b.Meshes = append(b.Meshes, model.Meshes...)
	b.Skins = append(b.Skins, model.Skins...)
	b.Materials = append(b.Materials, model.Materials...)
	b.Textures = append(b.Textures, model.Textures...)
	b.Samplers = append(b.Samplers, model.Samplers...)
	b.Images = append(b.Images, model.Images...)
	b.Cameras = append(b.Cameras, model.Cameras...)
	b.Animations = append(b.Animations, model.Animations...)
	root := scene.NewNode(name)
	root.Children, root.Extras = model.Roots[0].Nodes, model.Roots[0].Extras
	b.addNode(root, scene.None)
}
