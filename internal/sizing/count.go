package sizing

import (
	"slices"
	"strconv"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/scene"
)

// content is a kind of bytes that passes and compression shrink alike.
type content int

const (
	document content = iota // JSON, but for that of meshes and accessors
	images
	arrays // of instances, skins and clips
	sharedMeshes
	batches
	contents
)

// tally holds a number for each kind of content.
type tally [contents]float64

// item is a mesh or an array, which can be sampled.
type item struct {
	mesh  *scene.Mesh
	array *scene.Accessor
	bytes float64
}

// overhead is the mean bytes that an output form spends on a thing, besides its name and its numbers.
type overhead struct {
	file, node, parent, meshUse, material, image, channel float64
	mesh, primitive, accessor, subMesh, renderer          float64

	translationKey string
	floatBits      int
}

var (
	gltfOverhead = overhead{
		file: 200, node: 17, parent: 13, meshUse: 10, material: 1, image: 110, channel: 110,
		mesh: 28, primitive: 105, accessor: 148, translationKey: "translation", floatBits: 64,
	}
	unityOverhead = overhead{
		file: 12_000, node: 41, meshUse: 68, material: 400, image: 90, channel: 400,
		mesh: 500, subMesh: 48, renderer: 124, translationKey: "position", floatBits: 32,
	}
)

// counter adds up a scene as it would be written without compression.
type counter struct {
	tally
	items [contents][]item

	overhead
	unity  bool
	stored map[*scene.Accessor]bool
}

// Plain returns about the size that s has in a file without compression.
func Plain(s *scene.Scene, form bundle.Form) int64 {
	return new(Calibration).scale(count(s, form).tally)
}

func count(s *scene.Scene, form bundle.Form) *counter {
	c := &counter{overhead: gltfOverhead, unity: form == bundle.Unity, stored: map[*scene.Accessor]bool{}}
	if c.unity {
		c.overhead = unityOverhead
	} else if s.Frozen != nil {
		for _, a := range s.Frozen.Accessors {
			c.addArray(a.Accessor)
		}
	}
	if form == bundle.Folder {
		c.mesh += 50 // each has a buffer of its own
	}
	c.addNodes(s)
	for i := range s.Meshes {
		c.addMesh(&s.Meshes[i])
	}
	for i, first := range canonical.FirstEqualImages(s.Images) {
		c.tally[document] += c.image + length(s.Images[i].Name)
		if first == i {
			c.tally[images] += float64(len(s.Images[i].Data))
		}
	}
	c.addAnimation(s)
	c.tally[document] += c.file + length(s.Asset) + lengthOf(s.Properties)
	for _, material := range s.Materials {
		c.tally[document] += c.material + length(material.JSON)
	}
	for _, object := range slices.Concat(s.Textures, s.Samplers, s.Cameras) {
		c.tally[document] += length(object) + 1
	}
	return c
}

func (c *counter) addNodes(s *scene.Scene) {
	const sampled = 4096 // nodes whose transforms are spelled out
	share := min(sampled/float64(len(s.Nodes)), 1)
	for i := range s.Nodes {
		node := &s.Nodes[i]
		c.tally[document] += c.node + length(node.Name) + lengthOf(node.Properties)
		// Multiples of the golden ratio fall in step with no pattern in the list.
		if float64(uint32(i)*0x9e3779b9) < share*(1<<32) {
			c.tally[document] += c.transform(&node.Transform) / share
		}
		if len(node.Children) > 0 {
			c.tally[document] += c.parent
		}
		if node.Mesh != scene.None {
			c.tally[document] += c.meshUse
		}
		if node.Mesh != scene.None && c.unity {
			c.tally[document] += length(s.Meshes[node.Mesh].Name)
		}
		for _, a := range node.Instances {
			c.addArray(a.Accessor)
		}
	}
}

func (c *counter) transform(t *scene.Transform) float64 {
	if t.Matrix != nil {
		return c.member("matrix", t.Matrix[:], nil)
	}
	identity := scene.Identity()
	return c.member(c.translationKey, t.Translation[:], identity.Translation[:]) +
		c.member("rotation", t.Rotation[:], identity.Rotation[:]) + c.member("scale", t.Scale[:], identity.Scale[:])
}

// member returns the length of a list of numbers in a JSON object, which leaves out the default.
func (c *counter) member(key string, values, byDefault []float64) float64 {
	if slices.Equal(values, byDefault) {
		return 0
	}
	var digits [32]byte
	size := len(key) + len(`"":[],`) - 1
	for _, value := range values {
		size += len(strconv.AppendFloat(digits[:0], value, 'g', -1, c.floatBits)) + 1
	}
	return float64(size)
}

func (c *counter) addMesh(mesh *scene.Mesh) {
	if c.unity {
		clear(c.stored) // its meshes share nothing
	}
	kind, bytes := sharedMeshes, c.mesh+length(mesh.Name)+lengthOf(mesh.Properties)
	for _, p := range mesh.Primitives {
		if p.Recipe != nil {
			kind = batches
		}
		bytes += c.primitive + c.subMesh + lengthOf(p.Properties)
		for _, a := range slices.Concat(p.Attributes, slices.Concat(p.Targets...)) {
			bytes += c.store(a.Accessor, a.Format.Stride())
		}
		if p.Indices != nil {
			bytes += c.store(p.Indices, p.Indices.Format.Size())
		}
		if c.unity && mesh.Culled == scene.ByRange {
			for _, r := range p.Ranges {
				bytes += c.subMesh
				c.tally[document] += c.renderer + length(r.Name)
			}
		}
	}
	c.tally[kind] += bytes
	c.items[kind] = append(c.items[kind], item{mesh: mesh, bytes: bytes})
}

func (c *counter) addAnimation(s *scene.Scene) {
	for _, skin := range s.Skins {
		if skin.InverseBinds != nil {
			c.addArray(skin.InverseBinds)
		}
	}
	for _, animation := range s.Animations {
		c.tally[document] += c.channel * float64(len(animation.Channels))
		for _, sampler := range animation.Samplers {
			if c.unity { // each value becomes a key of five numbers
				c.tally[document] += float64(36 * sampler.Output.Count * int(sampler.Output.Format.Dimension))
				continue
			}
			c.addArray(sampler.Input)
			c.addArray(sampler.Output)
		}
	}
}

func (c *counter) addArray(a *scene.Accessor) {
	const numberAsText = 12
	if c.unity {
		c.tally[document] += float64(numberAsText * a.Count * int(a.Format.Dimension))
	} else if bytes := c.store(a, a.Format.Size()); bytes > 0 {
		c.tally[arrays] += bytes
		c.items[arrays] = append(c.items[arrays], item{array: a, bytes: bytes})
	}
}

// store returns the bytes that an accessor adds, which is none from its second use on.
func (c *counter) store(a *scene.Accessor, stride int) float64 {
	if c.stored[a] {
		return 0
	}
	c.stored[a] = true
	return c.accessor + float64(a.Count*stride)
}

func length[Text ~string](text Text) float64 { return float64(len(text)) }

func lengthOf(p scene.Properties) float64 {
	return length(p.Extensions) + length(p.Extras) + length(p.Unknown)
}
