package unity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

// A Model is a scene that is ready to be written: its steps are made and its
// meshes planned. Of the scene it keeps only the geometry and the images.
type Model struct {
	Images []scene.Image

	source, key string
	meshes      []*mesh
	head, steps []byte // those before and after the textures, each after a comma
}

type compiler struct {
	*scene.Scene
	storage   *vertexstore.Storage
	model     *Model
	tree      scene.Tree
	objects   []object // for each node
	meshes    map[meshUse]*mesh
	keys      names
	lights    []gjson.Result
	lightmaps []*marks.Lightmap // for each node
	motions   []motion          // likewise, once they are needed
	losses    map[string]*loss
	messages  []*loss
	err       error // the first from encoding a step
}

// A loss is something that the bundle cannot carry, however many objects have it.
type loss struct {
	what, object string
	others, last int
}

// Compile prepares the default scene of s. Its keys start with name, and
// source stands for it in errors. Vertices keep their formats, in the streams
// that storage asks for. The messages say what is left out.
func Compile(s *scene.Scene, name, source string, storage *vertexstore.Storage) (*Model, []diag.Message, error) {
	c := &compiler{
		Scene: s, storage: storage, tree: s.Tree(), objects: make([]object, len(s.Nodes)),
		model:  &Model{Images: s.Images, source: source, key: keyOf(name)},
		meshes: map[meshUse]*mesh{}, keys: names{}, losses: map[string]*loss{},
	}
	var err error
	if c.lightmaps, err = marks.Lightmaps(s, c.tree); err != nil {
		return nil, nil, err
	}
	c.addModel(name)
	c.model.head, c.model.steps = c.model.steps, nil
	for i := range s.Materials {
		c.addMaterial(i)
	}
	shown := c.addObjects()
	for _, node := range shown {
		if err := c.addComponents(node); err != nil {
			return nil, nil, err
		}
	}
	c.addClips()
	c.reportExtensions(shown)
	return c.model, c.report(), c.err
}

func (c *compiler) addModel(name string) {
	step := modelStep{Type: typeModel, Name: name, GLTF: modelGLTF{Asset: json.RawMessage(c.Asset), Extras: json.RawMessage(c.Extras)}}
	for i, root := range c.Roots {
		if i == max(c.Default, 0) {
			step.GLTF.Scene, step.Extras = root.Name, json.RawMessage(root.Extras)
		} else {
			c.lose(refs.Root, i, "scenes other than the default one")
		}
	}
	for _, texture := range c.Textures {
		step.GLTF.Textures = append(step.GLTF.Textures, json.RawMessage(cmp.Or(texture, "{}")))
	}
	for _, sampler := range c.Samplers {
		step.GLTF.Samplers = append(step.GLTF.Samplers, json.RawMessage(cmp.Or(sampler, "{}")))
	}
	c.add(&step)
}

const stepSeparator = ",\n"

func (c *compiler) add(step any) {
	text, err := json.MarshalWithOption(step, json.DisableHTMLEscape())
	c.err = cmp.Or(c.err, err)
	c.model.steps = append(append(c.model.steps, stepSeparator...), text...)
}

// extend adds the members of a JSON object to the last step, but for those it has.
func (c *compiler) extend(object scene.JSON, has ...string) {
	if c.err != nil {
		return
	}
	steps := c.model.steps[:len(c.model.steps)-len("}")]
	for key, value := range object.Members() {
		if !slices.Contains(has, key) {
			steps = append(append(append(append(steps, ','), scene.Quote(key)...), ':'), value.Raw...)
		}
	}
	c.model.steps = append(steps, '}')
}

func (c *compiler) lose(kind refs.Kind, index int, what string) {
	if known := c.losses[what]; known != nil {
		if known.last != index {
			known.others, known.last = known.others+1, index
		}
		return
	}
	var name string
	switch kind {
	case refs.Root:
		name = c.Roots[index].Name
	case refs.Node:
		name = c.Nodes[index].Name
	case refs.Mesh:
		name = c.Meshes[index].Name
	case refs.Animation:
		name = c.Animations[index].Name
	}
	c.losses[what] = &loss{what: what, object: refs.Describe(kind, index, name), last: index}
	c.messages = append(c.messages, c.losses[what])
}

func (c *compiler) reportExtensions(shown []int) {
	report := func(kind refs.Kind, index int, extensions scene.JSON) {
		for name := range extensions.Members() {
			if name != gltfext.Lights && name != extVisibility && name != marks.ExtLightmap {
				c.lose(kind, index, "the extension "+name)
			}
		}
	}
	if len(c.Roots) > 0 {
		root := max(c.Default, 0)
		report(refs.Root, root, c.Extensions)
		report(refs.Root, root, c.Roots[root].Extensions)
	}
	for _, node := range shown {
		report(refs.Node, node, c.Nodes[node].Extensions)
		for _, a := range c.Nodes[node].Instances {
			if strings.HasPrefix(a.Semantic, "_") {
				c.lose(refs.Node, node, "the instance attribute "+a.Semantic)
			}
		}
	}
	for i, m := range c.Meshes {
		report(refs.Mesh, i, m.Extensions)
		for _, p := range m.Primitives {
			report(refs.Mesh, i, p.Extensions)
			for _, target := range p.Targets {
				if len(target) > 0 && !slices.Contains(semantics[:unityfs.VertexColor], target[len(target)-1].Semantic) {
					c.lose(refs.Mesh, i, "morphing of colours and UVs")
				}
			}
		}
	}
}

func (c *compiler) report() (messages []diag.Message) {
	for _, l := range c.messages {
		message := diag.Message{ID: "unity-not-carried", Object: l.object, Text: "a Unity bundle cannot carry " + l.what}
		if l.others > 0 {
			message.Object += fmt.Sprintf(" and %d more", l.others)
		}
		messages = append(messages, message)
	}
	return messages
}

// Size returns about how many bytes the model adds to a bundle and its steps.
func (m *Model) Size() int64 {
	size := int64(len(m.head) + len(m.steps))
	for _, mesh := range m.meshes {
		size += int64(mesh.Mesh.Vertices.Size() + mesh.IndexCount*mesh.Mesh.IndexFormat.Size())
	}
	return size
}
