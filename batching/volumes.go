package batching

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

// volumes finds the volume that holds a point, through a tree of boxes.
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

type volumeBranch struct {
	bounds   aabb.Box
	rank     int // the lowest below
	volume   int // of a leaf
	children []*volumeBranch
}

func unitCube() aabb.Box { return aabb.Box{Min: mgl64.Vec3{-1, -1, -1}, Max: mgl64.Vec3{1, 1, 1}} }

// newVolume returns the volume onto which m maps the cube from -1 to 1.
func newVolume(name string, priority float64, m mgl64.Mat4) volume {
	x, y, z, cube := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3(), unitCube()
	det := x.Dot(y.Cross(z))
	return volume{
		name: name, priority: priority, size: math.Abs(det), centre: m.Col(3).Vec3(), bounds: cube.Transformed(&m),
		faces: [3]mgl64.Vec3{y.Cross(z).Mul(1 / det), z.Cross(x).Mul(1 / det), x.Cross(y).Mul(1 / det)},
	}
}

func (v *volume) holds(p mgl64.Vec3) bool {
	const slack = 1 + 1e-6 // a floor that lies in a face is inside
	offset := p.Sub(v.centre)
	return math.Abs(offset.Dot(v.faces[0])) <= slack && math.Abs(offset.Dot(v.faces[1])) <= slack && math.Abs(offset.Dot(v.faces[2])) <= slack
}

// findVolumes lists the user's volumes in their order, then the level's zones along a curve.
func (b *batcher) findVolumes() *volumes {
	vs := &volumes{byZone: map[int]int{}}
	for i := range b.Volumes {
		v := &b.Volumes[i]
		vs.list = append(vs.list, newVolume(cmp.Or(v.Name, fmt.Sprint("volume ", i+1)), v.Priority, v.matrix()))
	}
	var (
		nodes   []int
		zones   []volume
		centres []mgl64.Vec3
	)
	for node, instructions := range b.level.Instructions {
		if instructions.Zone == node {
			zone := b.zoneVolume(node)
			nodes, zones, centres = append(nodes, node), append(zones, zone), append(centres, zone.centre)
		}
	}
	for _, i := range hilbert.Through(b.extent.Bounds).Order(centres) {
		vs.byZone[nodes[i]], vs.list = len(vs.list), append(vs.list, zones[i])
	}
	vs.index()
	return vs
}

// zoneVolume is the box of a zone's mesh, or without one the cube that Blender shows for an empty.
func (b *batcher) zoneVolume(node int) volume {
	box := aabb.Empty()
	for _, p := range b.primitivesOf(node) {
		box.Add(new(p.Bounds()))
	}
	if box.IsEmpty() {
		box = unitCube()
	}
	matrix := b.worlds[node].Mul4(mgl64.Translate3D(box.Centre().Elem())).Mul4(mgl64.Scale3D(box.Size().Mul(0.5).Elem()))
	instructions := b.level.Instructions[node]
	zone := newVolume(cmp.Or(instructions.ZoneName, fmt.Sprint("zone ", node)), instructions.Priority, matrix)
	if zone.size == 0 {
		b.plan.Messages = append(b.plan.Messages, diag.Message{
			ID: "zone-flat", Object: refs.Describe(refs.Node, node, b.source.Nodes[node].Name),
			Text: "this zone is flat, so it holds only its own children", Remedy: "give it a height",
		})
	}
	return zone
}

// reportIdleVolumes warns of each of the user's volumes that no object belongs to.
func (b *batcher) reportIdleVolumes() {
	used := make([]bool, len(b.Volumes))
	for _, c := range b.classes {
		if c.Volume != scene.None && c.Volume < len(used) {
			used[c.Volume] = true
		}
	}
	for i := range used {
		if !used[i] {
			b.plan.Messages = append(b.plan.Messages, diag.Message{
				ID: "volume-unused", Text: fmt.Sprintf("no object that may merge belongs to the volume %q", b.volumes.list[i].name),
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
		return cmp.Or(cmp.Compare(vs.list[b].priority, vs.list[a].priority), cmp.Compare(vs.list[a].size, vs.list[b].size))
	})
	for rank, i := range order {
		vs.list[i].rank = rank
	}
	vs.root = vs.branch(order)
}

func (vs *volumes) branch(members []int) *volumeBranch {
	if len(members) == 1 {
		v := &vs.list[members[0]]
		margin := v.bounds.Size().Mul(1e-6)
		return &volumeBranch{bounds: aabb.Box{Min: v.bounds.Min.Sub(margin), Max: v.bounds.Max.Add(margin)}, rank: v.rank, volume: members[0]}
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
