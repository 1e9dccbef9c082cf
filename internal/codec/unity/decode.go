package unity

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/usertext"
	"github.com/scenebatch/scenebatch/scene"
)

// maxMorphBytes limits what blend shapes, which list only the vertices that move, may expand to.
const maxMorphBytes = 1 << 30

// Recognize reports whether data is an asset bundle.
func Recognize(data []byte) bool { return bytes.HasPrefix(data, []byte(unityfs.Signature)) }

// SideFiles reads what lies beside a bundle. Errors wrap [fs.ErrNotExist] for what does not.
type SideFiles struct {
	Steps func() ([]byte, error)
	Image func(uri string) ([]byte, error)
}

type decoder struct {
	bundle   *unityfs.Bundle
	meshes   []storedMesh
	byObject map[*unityfs.Object]*storedMesh
	messages []diag.Message
}

// Decode returns what a bundle holds: the objects of its steps if it has any,
// else its own, with a node for each mesh that none of those draws.
func Decode(ctx context.Context, data []byte, files SideFiles) (*scene.Scene, []diag.Message, error) {
	bundle, err := unityfs.Read(ctx, data)
	if err != nil {
		return nil, nil, err
	}
	d := &decoder{bundle: bundle, byObject: map[*unityfs.Object]*storedMesh{}}
	if err := d.decodeMeshes(ctx); err != nil {
		return nil, nil, err
	}
	var s *scene.Scene
	steps, readErr := files.Steps()
	steps = usertext.Decode(steps)
	switch {
	case readErr != nil && !errors.Is(readErr, fs.ErrNotExist):
		err = readErr
	case isSteps(steps):
		s, err = d.followSteps(steps, files)
		if err != nil {
			err = fmt.Errorf("the %s beside it: %w", StepsSuffix, err)
		}
	default:
		s, err = d.rebuildObjects()
	}
	return s, d.messages, err
}

func (d *decoder) decodeMeshes(ctx context.Context) error {
	objects := objectsOf[unityfs.Mesh](d.bundle)
	d.meshes = make([]storedMesh, len(objects))
	err := parallel.For(ctx, len(objects), func(i int) (err error) {
		d.meshes[i].Mesh, err = unityfs.DecodeMesh(objects[i])
		return err
	})
	if err != nil {
		return err
	}
	var morphBytes int64
	for i, object := range objects {
		m := &d.meshes[i]
		d.byObject[object] = m
		morphBytes += 3 * 12 * int64(m.Vertices.Count) * int64(len(m.Shapes.Channels))
		if morphBytes > maxMorphBytes {
			return fmt.Errorf("its blend shapes would take more than the limit of %d GiB", maxMorphBytes>>30)
		}
	}
	return parallel.For(ctx, len(objects), func(i int) error {
		if err := d.meshes[i].convert(); err != nil {
			return fmt.Errorf("mesh %q: %w", d.meshes[i].Name, err)
		}
		return nil
	})
}

// A builder makes a scene, in which renderers that draw the same share a mesh.
type builder struct {
	*scene.Scene
	made map[drawing]int
}

type drawing struct {
	mesh      *storedMesh
	first     int
	materials string
}

func newBuilder() builder { return builder{scene.New(), map[drawing]int{}} }

// addNode appends a node to the children of parent, which may be None.
func (b *builder) addNode(node scene.Node, parent int) int {
	siblings := &b.Roots[0].Nodes
	if parent != scene.None {
		siblings = &b.Nodes[parent].Children
	}
	*siblings = append(*siblings, len(b.Nodes))
	b.Nodes = append(b.Nodes, node)
	return len(b.Nodes) - 1
}

// addMesh returns the mesh that draws material i on submesh first+i, as far as
// there are both, or None if that is nothing.
func (b *builder) addMesh(m *storedMesh, first int, materials []int) int {
	m.used = true
	key := drawing{m, first, fmt.Sprint(materials)}
	if index, known := b.made[key]; known {
		return index
	}
	mesh := scene.Mesh{Name: m.Name, Properties: scene.Properties{Extras: m.extras}}
	for i := range min(len(materials), len(m.SubMeshes)-first) {
		if g := m.geometry(subMeshes{first + i, 1}); g != nil {
			mesh.Primitives = append(mesh.Primitives, scene.Primitive{Geometry: g, Material: materials[i]})
		}
	}
	index := scene.None
	if mesh.Primitives != nil {
		index = len(b.Meshes)
		b.Meshes = append(b.Meshes, mesh)
	}
	b.made[key] = index
	return index
}

// addWholeMesh is addMesh for every submesh, without materials.
func (b *builder) addWholeMesh(m *storedMesh) int {
	key := drawing{mesh: m}
	if _, known := b.made[key]; !known {
		b.made[key] = b.addMesh(m, 0, slices.Repeat([]int{scene.None}, len(m.SubMeshes)))
	}
	return b.made[key]
}

// addSkin makes joints deform a node's mesh, if there is one for each of its bind poses.
func (b *builder) addSkin(node int, m *storedMesh, joints []int) {
	complete := m.binds != nil && len(joints) == m.binds.Count && !slices.Contains(joints, scene.None)
	if complete && b.Nodes[node].Mesh != scene.None {
		b.Nodes[node].Skin = len(b.Skins)
		b.Skins = append(b.Skins, scene.Skin{Joints: joints, Skeleton: scene.None, InverseBinds: m.binds})
	}
}

const hidden = `{"` + extVisibility + `":{"visible":false}}`
