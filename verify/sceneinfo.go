package verify

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// sceneInfo is the source or the output, with what is known of each of its nodes.
type sceneInfo struct {
	*scene.Scene
	prefix     string // of its objects in messages
	tree       scene.Tree
	level      *marks.Level
	worlds     []mgl64.Mat4
	scales     []float64 // the largest scale of each node; a zero scale counts as 1, since a clip may undo it
	pathHashes []uint64  // a hash of the names and transforms from the top down, which tells even hidden nodes apart
	scenes     []string  // such as "0, 2", or "" for a node in no scene

	partners []int        // the same node in the other scene, or None
	ids      []int        // the source's index of a paired node, which is its id in both scenes, or None
	anchors  []bool       // paired and marked: what lies below is compared in its space
	frames   []int        // the nearest anchor above, or None
	placed   []mgl64.Mat4 // the transform into that anchor's space

	materials map[int]*material
	textures  map[int]fields
	images    map[int]string
	animated  map[int]string // the channels that animate each material
	objects   []*object

	needlessBlends  []bool // by material, if they may have become opaque
	ignoresTextures bool   // pictures judge them
}

func newSceneInfo(s *scene.Scene, prefix string, rules scene.Patterns) (*sceneInfo, error) {
	tree := s.Tree()
	level, err := marks.Find(s, tree, rules)
	if err != nil {
		return nil, err
	}
	n := len(s.Nodes)
	v := &sceneInfo{
		Scene: s, prefix: prefix, tree: tree, level: level,
		worlds: s.Worlds(tree), scales: make([]float64, n), pathHashes: make([]uint64, n), scenes: make([]string, n),
		partners: slices.Repeat([]int{scene.None}, n), ids: slices.Repeat([]int{scene.None}, n),
		anchors:   make([]bool, n),
		materials: map[int]*material{}, textures: map[int]fields{}, images: map[int]string{},
		animated: animatedMaterials(s),
	}
	for i, root := range s.Roots {
		for _, top := range root.Nodes {
			if v.scenes[top] != "" {
				v.scenes[top] += ", "
			}
			v.scenes[top] += strconv.Itoa(i)
		}
	}
	for _, i := range tree.Order {
		above := 1.0
		if parent := tree.Parents[i]; parent != scene.None {
			v.scenes[i], v.pathHashes[i], above = v.scenes[parent], v.pathHashes[parent], v.scales[parent]
		} else if len(s.Roots) == 0 {
			v.scenes[i] = "0" // a file without scenes shows everything
		}
		local := s.Nodes[i].Mat4()
		v.pathHashes[i] = xxh3.HashSeed(raw.Bytes(local[:]), xxh3.HashStringSeed(s.Nodes[i].Name, v.pathHashes[i]))
		v.scales[i] = maxScaleOf(v.worlds[i])
		if v.scales[i] == 0 {
			v.scales[i] = above * cmp.Or(maxScaleOf(local), 1)
		}
	}
	return v, nil
}

// findFrames places every node within its nearest anchor.
func (v *sceneInfo) findFrames() {
	v.frames, v.placed = make([]int, len(v.Nodes)), make([]mgl64.Mat4, len(v.Nodes))
	for _, i := range v.tree.Order {
		v.frames[i], v.placed[i] = v.tree.Parents[i], v.Nodes[i].Mat4()
		if parent := v.frames[i]; parent != scene.None && !v.anchors[parent] {
			v.frames[i], v.placed[i] = v.frames[parent], v.placed[parent].Mul4(v.placed[i])
		}
	}
}

// above returns the transform from a node's parent into the node's frame.
func (v *sceneInfo) above(node int) mgl64.Mat4 {
	if parent := v.tree.Parents[node]; parent != v.frames[node] {
		return v.placed[parent]
	}
	return mgl64.Ident4()
}

func (v *sceneInfo) id(node int) int {
	if node < 0 || node >= len(v.ids) {
		return scene.None
	}
	return v.ids[node]
}

// marked reports whether a node must keep its own mesh, as one in no scene must too.
func (v *sceneInfo) marked(node int) bool {
	return v.level.Marks[node].Reason != "" || v.scenes[node] == ""
}

func (v *sceneInfo) drawsAnything(node int) bool {
	mesh := v.Nodes[node].Mesh
	return mesh != scene.None &&
		slices.ContainsFunc(v.Meshes[mesh].Primitives, func(p scene.Primitive) bool { return p.Elements() > 0 })
}

// whyKept says why a node must stay, or returns "" if it need not.
func (v *sceneInfo) whyKept(i int) string {
	switch node := &v.Nodes[i]; {
	case v.level.Marks[i].Reason != "":
		return v.level.Marks[i].Detail
	case v.scenes[i] == "":
		return "in no scene, and so there for the game to place"
	case attachment(node) != "":
		return attachment(node)
	case v.level.Driven[i]:
		return "the target of an animation"
	case node.Mesh == scene.None && len(node.Children) == 0:
		return "an empty marker"
	}
	return ""
}

func attachment(node *scene.Node) string {
	switch {
	case node.Camera != scene.None:
		return "a camera"
	case node.Extensions.Get(gltfext.Lights).Exists():
		return "a light"
	}
	return ""
}

func (v *sceneInfo) describe(node int) string {
	if node == scene.None {
		return "the scene itself"
	}
	return v.prefix + refs.Describe(refs.Node, node, v.Nodes[node].Name)
}
