package unity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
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
	losses    losses
	err       error // the first from encoding a step
}

// Compile prepares the default scene of s. Its keys start with name, and
// source stands for it in errors. Vertices keep their formats, in the streams
// that storage asks for. The messages say what is left out.
func Compile(s *scene.Scene, name, source string, storage *vertexstore.Storage) (*Model, []diag.Message, error) {
	tree := s.Tree()
	lightmaps, err := marks.Lightmaps(s, tree)
	if err != nil {
		return nil, nil, err
	}
	c := &compiler{
		Scene: s, storage: storage, tree: tree, objects: make([]object, len(s.Nodes)), lightmaps: lightmaps,
		model:  &Model{Images: s.Images, source: source, key: keyOf(name)},
		meshes: map[meshUse]*mesh{}, keys: names{}, losses: losses{byWhat: map[string]*loss{}},
	}
	c.addModel(name)
	c.model.head, c.model.steps = c.model.steps, nil
	for i := range s.Materials {
		c.addMaterial(i)
	}
	for _, node := range c.addObjects() {
		if err := c.addComponents(node); err != nil {
			return nil, nil, err
		}
	}
	c.addClips()
	c.findLostJSON()
	return c.model, c.losses.messages(), c.err
}

func (c *compiler) addModel(name string) {
	step := modelStep{Type: typeModel, Name: name}
	step.GLTF.Asset, step.GLTF.Extras = json.RawMessage(c.Asset), json.RawMessage(c.Extras)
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
	steps, err := appendJSON(append(c.model.steps, stepSeparator...), step)
	c.model.steps, c.err = steps, cmp.Or(c.err, err)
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

// Size returns about how many bytes the model adds to a bundle and its steps.
func (m *Model) Size() int64 {
	size := int64(len(m.head) + len(m.steps))
	for _, mesh := range m.meshes {
		size += int64(mesh.Mesh.Vertices.Size() + mesh.IndexCount*mesh.Mesh.IndexFormat.Size())
	}
	return size
}

// appendJSON leaves <, > and & as they are, which [json.Marshal] would escape even within extras.
func appendJSON(dst []byte, value any) ([]byte, error) {
	text := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
