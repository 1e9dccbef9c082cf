package unity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/tidwall/gjson"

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
	Tag        string            `json:"tag,omitempty"`
	Layer      *int64            `json:"layer,omitempty"`
	Renderer   json.RawMessage   `json:"renderer,omitempty"`
	Components []json.RawMessage `json:"components,omitempty"`
}

func (d *decoder) followSteps(text []byte, files SideFiles) (*scene.Scene, error) {
	var document struct {
		Version float64 // JSON makes no difference between 1 and 1.0
		Steps   []json.RawMessage
	}
	// This also limits nesting, which gjson relies on.
	if err := json.Unmarshal(text, &document); errors.As(err, new(*json.SyntaxError)) {
		return nil, errors.New("it is not valid JSON")
	} else if err != nil {
		return nil, errors.New(`it must hold a "version" and a list of "steps"`)
	}
	if document.Version != stepsVersion {
		return nil, fmt.Errorf("it has version %v, and this scenebatch reads version %d",
			document.Version, stepsVersion)
	}
	r := &stepReader{decoder: d, files: files, byKey: map[string]*storedMesh{}}
	if err := each(d.bundle, r.addKeys)(); err != nil {
		return nil, err
	}
	for i, step := range document.Steps {
		if err := r.follow(step); err != nil {
			return nil, fmt.Errorf("step %d: %w", i, err)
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

func (r *stepReader) follow(text json.RawMessage) error {
	kind := gjson.GetBytes(text, "type").Str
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
		return decodeStep(text, func(step *rendererStep) error { return r.addRenderer(step, scene.JSON(text)) })
	case kind == typeAnimation && gjson.GetBytes(text, "fromGltf").Bool():
		return decodeStep(text, r.addClips)
	}
	return decodeStep(text, func(step *component) error { return r.addComponent(step, scene.JSON(text)) })
}

func decodeStep[Step any](text json.RawMessage, follow func(*Step) error) error {
	var step Step
	if err := json.Unmarshal(text, &step); err != nil {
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
		if parts.Tag == "" && parts.Layer == nil && len(parts.Renderer) == 0 && parts.Components == nil {
			continue
		}
		text, err := appendJSON(nil, parts)
		if err != nil {
			return err
		}
		for key, value := range scene.JSON(text).Members() {
			r.Nodes[node].Extras = r.Nodes[node].Extras.With("unity."+key, scene.JSON(value.Raw))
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

func (r *stepReader) addComponent(step *component, text scene.JSON) error {
	node, err := r.object(step.Object)
	switch {
	case err != nil:
		return err
	case step.GLTF != nil && step.Type == typeCamera:
		node.Camera = len(r.Cameras)
		r.Cameras = append(r.Cameras, scene.JSON(step.GLTF))
		return nil
	case step.GLTF != nil && step.Type == typeLight:
		node.Extensions = node.Extensions.With(gltfext.Lights+".light", indexJSON(len(r.lights)))
		r.lights = append(r.lights, step.GLTF)
		return nil
	}
	if key := text.Get("mesh"); key.Exists() {
		m, err := r.mesh(key.Str)
		if err != nil {
			return err
		}
		text = text.With("mesh", indexJSON(r.addWholeMesh(m)))
	}
	parts := &r.parts[step.Object]
	parts.Components = append(parts.Components, json.RawMessage(cmp.Or(text.Without("object"), "{}")))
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
