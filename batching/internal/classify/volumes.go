package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Volume is a box in world space that no batch crosses.
type Volume struct {
	Name     string
	Priority float64
	Matrix   mgl64.Mat4 // maps the cube from -1 to 1 onto it
}

// volumes finds the volume that holds a point.
type volumes struct {
	list   []volume // in the order of the output
	byZone map[int]int
	root   *volumeBranch
}

type volume struct {
	name           string
	priority, size float64
	centre         mgl64.Vec3
	faces          [3]mgl64.Vec3 // a point is inside if its offset along each is within ±1
	bounds         aabb.Box
	rank           int // of two that hold a point, the lower wins
}

// volumeBranch is a node of a tree of boxes. Ranks keep a search short where many volumes nest.
type volumeBranch struct {
	bounds   aabb.Box
	rank     int // the lowest below
	volume   int // of a leaf
	children []*volumeBranch
}

// volumeSlack is how far a volume is taken to reach out, by its size: a floor that lies in a face is inside.
const volumeSlack = 1e-6

func unitCube() aabb.Box { return aabb.Box{Min: mgl64.Vec3{-1, -1, -1}, Max: mgl64.Vec3{1, 1, 1}} }

func newVolume(v Volume) volume {
	m, cube := &v.Matrix, unitCube()
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	det := x.Dot(y.Cross(z))
	return volume{
		name: v.Name, priority: v.Priority, size: math.Abs(det), centre: m.Col(3).Vec3(), bounds: cube.Transformed(m),
		faces: [3]mgl64.Vec3{y.Cross(z).Mul(1 / det), z.Cross(x).Mul(1 / det), x.Cross(y).Mul(1 / det)},
	}
}

func (v *volume) holds(p mgl64.Vec3) bool {
	offset := p.Sub(v.centre)
	return max(math.Abs(offset.Dot(v.faces[0])), math.Abs(offset.Dot(v.faces[1])),
		math.Abs(offset.Dot(v.faces[2]))) <= 1+volumeSlack
}

// findVolumes lists the user's volumes in their order, then the level's zones along a curve.
func (a *analysis) findVolumes() *volumes {
	vs := &volumes{byZone: map[int]int{}}
	for _, v := range a.Volumes {
		vs.list = append(vs.list, newVolume(v))
	}
	var (
		nodes   []int
		zones   []volume
		centres []mgl64.Vec3
	)
	for node, instructions := range a.Marks.Instructions {
		if instructions.Zone == node {
			zone := a.zoneVolume(node)
			nodes, zones, centres = append(nodes, node), append(zones, zone), append(centres, zone.centre)
		}
	}
	for _, i := range hilbert.Through(a.Extent.Bounds).Order(centres) {
		vs.byZone[nodes[i]] = len(vs.list)
		vs.list = append(vs.list, zones[i])
	}
	vs.index()
	return vs
}

// zoneVolume is the box of a zone's mesh, or without one the cube that Blender shows for an empty.
func (a *analysis) zoneVolume(node int) volume {
	box := aabb.Empty()
	for _, p := range a.primitivesOf(node) {
		box.Add(new(p.Bounds()))
	}
	if box.IsEmpty() {
		box = unitCube()
	}
	centred := a.worlds[node].Mul4(mgl64.Translate3D(box.Centre().Elem()))
	instructions := a.Marks.Instructions[node]
	zone := newVolume(Volume{
		Name: cmp.Or(instructions.ZoneName, fmt.Sprint("zone ", node)), Priority: instructions.Priority,
		Matrix: centred.Mul4(mgl64.Scale3D(box.Size().Mul(0.5).Elem())),
	})
	if zone.size == 0 {
		a.Messages = append(a.Messages, diag.Message{
			ID: "zone-flat", Object: refs.Describe(refs.Node, node, a.Source.Nodes[node].Name),
			Text: "this zone is flat, so it holds only its own children", Remedy: "give it a height",
		})
	}
	return zone
}

// reportUnusedVolumes warns of each of the user's volumes that no object belongs to.
func (a *analysis) reportUnusedVolumes() {
	used := make([]bool, len(a.Volumes))
	for _, c := range a.Classes {
		if c.Volume != scene.None && c.Volume < len(used) {
			used[c.Volume] = true
		}
	}
	for i := range used {
		if !used[i] {
			a.Messages = append(a.Messages, diag.Message{
				ID:     "volume-unused",
				Text:   fmt.Sprintf("no object that may merge belongs to the volume %q", a.Volumes[i].Name),
				Remedy: "volumes are in the exported file's coordinates, where Blender's x, y, z are x, z, -y",
			})
		}
	}
}

func (vs *volumes) index() {
	if len(vs.list) == 0 {
		return
	}
	order := make([]int, len(vs.list))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		x, y := &vs.list[a], &vs.list[b]
		return cmp.Or(cmp.Compare(y.priority, x.priority), cmp.Compare(x.size, y.size))
	})
	for rank, i := range order {
		vs.list[i].rank = rank
	}
	vs.root = vs.branch(order)
}

func (vs *volumes) branch(members []int) *volumeBranch {
	if len(members) == 1 {
		v := &vs.list[members[0]]
		margin := v.bounds.Size().Mul(volumeSlack)
		bounds := aabb.Box{Min: v.bounds.Min.Sub(margin), Max: v.bounds.Max.Add(margin)}
		return &volumeBranch{bounds: bounds, rank: v.rank, volume: members[0]}
	}
	centres := aabb.Empty()
	for _, i := range members {
		centres.AddPoint(vs.list[i].centre)
	}
	size := centres.Size()
	axis := max(slices.Index(size[:], centres.Extent()), 0)
	slices.SortFunc(members, func(a, b int) int {
		return cmp.Or(cmp.Compare(vs.list[a].centre[axis], vs.list[b].centre[axis]), vs.list[a].rank-vs.list[b].rank)
	})
	first, second := vs.branch(members[:len(members)/2]), vs.branch(members[len(members)/2:])
	if second.rank < first.rank {
		first, second = second, first
	}
	branch := &volumeBranch{bounds: first.bounds, rank: first.rank, children: []*volumeBranch{first, second}}
	branch.bounds.Add(&second.bounds)
	return branch
}

// holding returns the volume of a point, or failing that the zone that its node lies below.
func (vs *volumes) holding(p mgl64.Vec3, zone int) (index int, name string) {
	if vs.root == nil {
		return scene.None, ""
	}
	index = vs.search(vs.root, p, scene.None)
	if index == scene.None && zone != scene.None {
		index = vs.byZone[zone]
	}
	if index == scene.None {
		return scene.None, ""
	}
	return index, vs.list[index].name
}

func (vs *volumes) search(branch *volumeBranch, p mgl64.Vec3, best int) int {
	if best != scene.None && vs.list[best].rank < branch.rank || !branch.bounds.Contains(&aabb.Box{Min: p, Max: p}) {
		return best
	}
	if branch.children == nil && vs.list[branch.volume].holds(p) {
		return branch.volume
	}
	for _, child := range branch.children {
		best = vs.search(child, p, best)
	}
	return best
}
