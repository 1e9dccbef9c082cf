package pipeline_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// picture is a file that was written and read back, with what its default scene shows in world space.
type picture struct {
	*scene.Scene
	t        *testing.T
	path     string
	result   *pipeline.Result
	worlds   []mgl64.Mat4
	draws    int
	elements []element
}

// element is a point, a line or a triangle.
type element struct {
	corners   []mgl64.Vec3
	vertices  []uint32
	node      int
	primitive *scene.Primitive
}

// batchHazard batches one of testdata/hazards with no spatial split.
func batchHazard(t *testing.T, name string, edits ...func(*pipeline.Options)) *picture {
	t.Helper()
	var options pipeline.Options
	options.DrawCost = new(1e9)
	for _, edit := range edits {
		edit(&options)
	}
	return batchFile(t, filepath.Join("../testdata/hazards", name), "out.glb", options)
}

func batchFile(t *testing.T, input, output string, options pipeline.Options) *picture {
	t.Helper()
	output = filepath.Join(t.TempDir(), output)
	result, err := pipeline.Batch(t.Context(), input, output, options)
	if err != nil {
		t.Fatal(err)
	}
	p := look(t, output)
	p.result = result
	return p
}

func look(t *testing.T, path string) *picture {
	t.Helper()
	loaded, err := importer.Load(t.Context(), path, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := &picture{Scene: loaded.Scene, t: t, path: path}
	p.show()
	return p
}

// show works the picture out again, after a test has posed the scene.
func (p *picture) show() {
	tree := p.Tree()
	p.worlds, p.draws, p.elements = p.Worlds(tree), 0, nil
	hidden := map[int]bool{}
	for _, i := range p.Shown() {
		node := &p.Nodes[i]
		hidden[i] = gltfext.Hidden(node) || hidden[tree.Parents[i]]
		if hidden[i] || node.Mesh == scene.None {
			continue
		}
		instances := node.InstanceMatrices()
		if instances == nil {
			instances = []mgl64.Mat4{mgl64.Ident4()}
		}
		for k := range p.Meshes[node.Mesh].Primitives {
			p.draws++
			for _, instance := range instances {
				p.addElements(i, &p.Meshes[node.Mesh].Primitives[k], p.worlds[i].Mul4(instance))
			}
		}
	}
}

func (p *picture) addElements(node int, primitive *scene.Primitive, matrix mgl64.Mat4) {
	positions := primitive.Positions()
	for vertices := range slices.Chunk(primitive.AppendList(nil), primitive.Corners()) {
		e := element{vertices: vertices, node: node, primitive: primitive}
		for _, v := range vertices {
			local := mgl64.Vec3{float64(positions[3*v]), float64(positions[3*v+1]), float64(positions[3*v+2])}
			e.corners = append(e.corners, mgl64.TransformCoordinate(local, matrix))
		}
		p.elements = append(p.elements, e)
	}
}

func (e element) centre() (centre mgl64.Vec3) {
	for _, corner := range e.corners {
		centre = centre.Add(corner.Mul(1 / float64(len(e.corners))))
	}
	return centre
}

// face returns a triangle's normal, twice as long as its area.
func (e element) face() mgl64.Vec3 {
	return e.corners[1].Sub(e.corners[0]).Cross(e.corners[2].Sub(e.corners[0]))
}

// value returns an attribute at a corner as it is stored, or nil.
func (e element) value(semantic string, corner int) (value []float64) {
	if a := e.primitive.Attributes.Get(semantic); a != nil {
		one := a.Slice(int(e.vertices[corner]), int(e.vertices[corner])+1)
		for _, x := range one.Floats() {
			value = append(value, float64(x))
		}
	}
	return value
}

// panel returns the elements whose centres lie between x and x + 1, away from the walls at z = -3.
func (p *picture) panel(x float64) []element {
	p.t.Helper()
	found := slices.DeleteFunc(slices.Clone(p.elements), func(e element) bool {
		return e.centre()[0] < x || e.centre()[0] > x+1 || e.centre()[2] < -2.5
	})
	if len(found) == 0 {
		p.t.Fatalf("nothing is drawn at x %v", x)
	}
	return found
}

func (p *picture) material(x float64) scene.Material {
	return p.Material(p.panel(x)[0].primitive.Material)
}

func (p *picture) node(name string) int {
	p.t.Helper()
	i := slices.IndexFunc(p.Nodes, func(n scene.Node) bool { return n.Name == name })
	if i < 0 {
		p.t.Fatalf("there is no node %q", name)
	}
	return i
}

func (p *picture) wantCounts(draws, elements int) {
	p.t.Helper()
	if p.draws != draws || len(p.elements) != elements {
		p.t.Errorf("%d draws of %d elements, want %d of %d", p.draws, len(p.elements), draws, elements)
	}
}

func (p *picture) wantValue(elements []element, semantic string, want ...float64) {
	p.t.Helper()
	for _, e := range elements {
		for corner := range e.corners {
			if got := e.value(semantic, corner); !near(got, want, 1e-4) {
				p.t.Errorf("%s at %v is %v, want %v", semantic, e.corners[corner], got, want)
			}
		}
	}
}

func (p *picture) wantCorner(tolerance float64, want ...float64) {
	p.t.Helper()
	for _, e := range p.elements {
		if slices.ContainsFunc(e.corners, func(corner mgl64.Vec3) bool { return near(corner[:], want, tolerance) }) {
			return
		}
	}
	p.t.Errorf("no corner at %v", want)
}

func (p *picture) wantNodeAt(name string, want ...float64) {
	p.t.Helper()
	if got := p.worlds[p.node(name)][12:15]; !near(got, want, 1e-6) {
		p.t.Errorf("%s is at %v, want %v", name, got, want)
	}
}

func (p *picture) wantWarning(id string) {
	p.t.Helper()
	for _, message := range p.result.Messages {
		if message.ID == id {
			return
		}
	}
	p.t.Errorf("no warning %q in %v", id, p.result.Messages)
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
}
