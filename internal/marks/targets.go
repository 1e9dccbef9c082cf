package marks

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// The words by which a key in an unknown extension says what its numbers refer to.
var (
	nodeWords = []string{"node", "nodes", "target", "targets", "bone", "bones", "joint", "joints"}
	meshWords = []string{"mesh", "meshes"}
)

// markTargets marks the nodes that unknown extensions name in one of the usual
// ways, themselves or by their mesh. A wrong guess costs a draw, and a missed one an object.
func (f finder) markTargets() {
	t := targets{finder: f, meshes: make([][]Mark, len(f.s.Meshes))}
	gltfext.VisitGraph(f.s, t.scan)
	for i := range f.s.Nodes {
		if mesh := f.s.Nodes[i].Mesh; mesh != scene.None {
			for _, mark := range t.meshes[mesh] {
				f.mark(i, mark)
			}
		}
	}
}

// targets marks nodes as it finds them, and remembers the meshes.
type targets struct {
	finder
	meshes [][]Mark
}

func (t targets) scan(extensions scene.JSON) {
	for name, value := range extensions.Members() {
		if !gltfext.Understood(name) {
			t.follow("", value, Mark{Target, fmt.Sprintf("referred to by %q", name), name})
		}
	}
}

// follow marks what a value refers to. The elements of a list, and a member "index", go by the key above them.
func (t targets) follow(key string, value gjson.Result, mark Mark) {
	says := func(word string) bool { return hasWord(key, word) }
	switch {
	case value.Type == gjson.JSON:
		if kind := value.Get("__mhc_link_type"); kind.Exists() {
			key = kind.Str
		}
		value.ForEach(func(name, member gjson.Result) bool {
			if name.Type == gjson.String && name.Str != "index" {
				t.follow(name.Str, member, mark)
			} else {
				t.follow(key, member, mark)
			}
			return true
		})
	case strings.HasPrefix(value.Str, "/nodes/"):
		t.mark(pointerIndex(value.Str, "/nodes/%d"), mark)
	case strings.HasPrefix(value.Str, "/meshes/"):
		t.markMesh(pointerIndex(value.Str, "/meshes/%d"), mark)
	case value.Type == gjson.Number && value.Num == math.Trunc(value.Num):
		if slices.ContainsFunc(nodeWords, says) {
			t.mark(int(value.Int()), mark)
		}
		if slices.ContainsFunc(meshWords, says) {
			t.markMesh(int(value.Int()), mark)
		}
	}
}

func (t targets) markMesh(mesh int, mark Mark) {
	if mesh >= 0 && mesh < len(t.meshes) {
		t.meshes[mesh] = distinct(append(t.meshes[mesh], mark))
	}
}

func pointerIndex(pointer, format string) (index int) {
	if _, err := fmt.Sscanf(pointer, format, &index); err != nil {
		return scene.None
	}
	return index
}
