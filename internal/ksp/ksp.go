// Package ksp turns a Kerbal Space Program model into a scene.
//
// Object i becomes node i, mirrored in X to change handedness. Whatever Unity
// has and glTF lacks goes under "unity" in extras, still in Unity's space, from
// where a bundle's steps are written. docs/ksp.md describes the result.
package ksp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says what a conversion may read and what it may leave out.
type Options struct {
	// Read returns a file beside the model, or an error that wraps fs.ErrNotExist.
	Read func(name string) ([]byte, error)
	// ForUnity leaves out what only a glTF viewer needs: images, and the proxies,
	// which are the glTF lights, cameras and clips that show Unity's components.
	ForUnity bool
}

// Decode reads a .mu file. The scene does not refer to data.
func Decode(ctx context.Context, data []byte, options Options) (*scene.Scene, []diag.Message, error) {
	model, err := mu.Decode(data)
	if err != nil {
		return nil, nil, err
	}
	c := &converter{Options: options, model: model, Scene: scene.New(), textured: map[int]bool{}}
	for _, flaw := range model.Flaws {
		c.messages = append(c.messages, diag.Message{ID: "mu-flawed", Text: flaw, Remedy: "the rest was read"})
	}
	if err := c.addMaterials(ctx); err != nil {
		return nil, nil, err
	}
	c.addHierarchy()
	for i := range model.Objects {
		c.addContent(i)
	}
	if !c.ForUnity {
		c.addProxies()
	}
	return c.Scene, c.messages, nil
}

type converter struct {
	*scene.Scene
	Options
	model    *mu.Model
	messages []diag.Message
	text     bytes.Buffer // the extras of the current node
	// materials gives the scene's index for each of the model's.
	materials  []int
	textured   map[int]bool // by the scene's index
	firstNamed map[string]int
	undrawn    *int // the scene's [unity.UndrawnMaterial], once it has one
}

func (c *converter) warn(id string, node int, format string, args ...any) {
	object := refs.Describe(refs.Node, node, c.Nodes[node].Name)
	c.messages = append(c.messages, diag.Message{ID: id, Object: object, Text: fmt.Sprintf(format, args...)})
}

func (c *converter) addHierarchy() {
	c.Roots[0] = scene.Root{Name: c.model.Name, Nodes: []int{0}}
	c.Nodes = make([]scene.Node, 0, len(c.model.Objects))
	for _, o := range c.model.Objects {
		node := c.addNode(o.Name, o.Parent)
		c.Nodes[node].Transform = transform(&o)
	}
}

func (c *converter) addNode(name string, parent int) int {
	node := len(c.Nodes)
	c.Nodes = append(c.Nodes, scene.NewNode(name))
	if parent != scene.None {
		c.Nodes[parent].Children = append(c.Nodes[parent].Children, node)
	}
	return node
}

// transform normalizes a rotation that glTF would refuse.
func transform(o *mu.Object) scene.Transform {
	t := unity.Transform(o.Position, o.Rotation, o.Scale)
	q, length := t.Rotation, t.Rotation.Len()
	if !isUnit(float32(length*length)) || slices.Max(q[:]) > 1 || slices.Min(q[:]) < -1 {
		t.Rotation = mgl64.Vec4{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
	}
	return t
}

// marshal is for values that cannot fail: those of a model are finite.
func marshal[T any](value *T) scene.JSON {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return scene.JSON(text)
}
