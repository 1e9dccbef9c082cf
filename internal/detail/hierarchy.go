package detail

import (
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// Hierarchy is the nodes that the default scene may draw, with each stand-in in its owner's place.
type Hierarchy struct {
	Nodes  []int        // none is hidden, and those of full detail come first
	Worlds []mgl64.Mat4 // by node

	levelOf []*Level // by node; nil if there are no chains
	chains  []*chain // outer ones first
	levels  int
}

// Level is an owner or one of its stand-ins, with what lies below it. The nil Level is drawn in every view.
type Level struct {
	Hierarchy *Hierarchy
	Index     int // into what [Hierarchy.Choose] returns

	chain  *chain
	coarse bool
}

// IsFullDetail reports whether l is neither a stand-in nor within one.
func (l *Level) IsFullDetail() bool { return l == nil || !l.coarse }

// chain is an owner and its stand-ins.
type chain struct {
	within *Level
	first  int      // the index of the owner's level, which those of the stand-ins follow
	box    aabb.Box // in world space
	stated bool     // the box is the file's
	// One of these says from where on each stand-in is drawn.
	numbered  Owner // with levels from 0 in place of nodes
	coverages []float64
}

// NewHierarchy reads the levels of a valid scene. Chains of nodes that are only named as levels, or of MSFT_lod with
// neither errors nor coverages, do not say when to switch. Of them it holds the finest level.
func NewHierarchy(s *scene.Scene) *Hierarchy {
	tree, shown := s.Tree(), s.Shown()
	b := builder{
		Hierarchy: &Hierarchy{Nodes: make([]int, 0, len(shown)), Worlds: s.Worlds(tree)},
		scene:     s, parents: tree.Parents, omitted: make([]bool, len(s.Nodes)), placed: make([]bool, len(s.Nodes)),
	}
	for _, node := range shown {
		b.placed[node] = true
	}
	b.omitCoarserByName(shown)
	for _, node := range shown {
		b.add(node, b.levelAbove(node))
	}
	for i := 0; i < len(b.pending); i++ { // it grows
		next := b.pending[i]
		b.Worlds[next.node] = s.Nodes[next.node].Mat4()
		if parent := b.parents[next.node]; parent != scene.None {
			b.Worlds[next.node] = b.Worlds[parent].Mul4(b.Worlds[next.node])
		}
		if !b.add(next.node, next.level) {
			continue
		}
		for _, child := range s.Nodes[next.node].Children {
			b.pending = append(b.pending, pendingNode{child, b.LevelOf(next.node)})
		}
	}
	return b.Hierarchy
}

type builder struct {
	*Hierarchy
	scene   *scene.Scene
	parents []int
	omitted []bool
	placed  []bool        // in the scene, or as a stand-in
	pending []pendingNode // stand-ins and what lies below them
}

type pendingNode struct {
	node  int
	level *Level
}

// omitCoarserByName omits "Tree_LOD1" if there is a "Tree_LOD0".
func (b *builder) omitCoarserByName(nodes []int) {
	chainOf := func(name string) string { return strings.ToLower(strings.TrimRight(marks.Stem(name), "0123456789")) }
	finest := map[string]int{}
	var named []int
	for _, node := range nodes {
		name := b.scene.Nodes[node].Name
		if level := marks.LODLevel(name); level >= 0 {
			named = append(named, node)
			if least, ok := finest[chainOf(name)]; !ok || level < least {
				finest[chainOf(name)] = level
			}
		}
	}
	for _, node := range named {
		name := b.scene.Nodes[node].Name
		b.omitted[node] = marks.LODLevel(name) > finest[chainOf(name)]
	}
}

func (b *builder) levelAbove(node int) *Level {
	if b.parents[node] == scene.None {
		return nil
	}
	return b.LevelOf(b.parents[node])
}

// add reports whether the node may be drawn.
func (b *builder) add(node int, within *Level) bool {
	parent := b.parents[node]
	if b.omitted[node] || parent != scene.None && b.omitted[parent] || gltfext.Hidden(&b.scene.Nodes[node]) {
		b.omitted[node] = true
		return false
	}
	b.Nodes = append(b.Nodes, node)
	if b.scene.Nodes[node].Extensions != "" {
		within = b.addChain(node, within)
	}
	if within != nil {
		if b.levelOf == nil {
			b.levelOf = make([]*Level, len(b.scene.Nodes))
		}
		b.levelOf[node] = within
	}
	return true
}

// addChain returns the level of a node: a new one if it has stand-ins.
func (b *builder) addChain(node int, within *Level) *Level {
	ids := b.scene.Nodes[node].Extensions.Get(idsPath).Array()
	if len(ids) == 0 {
		return within
	}
	var standIns []int
	for _, id := range ids {
		if !b.isFree(int(id.Int())) || slices.Contains(standIns, int(id.Int())) && !b.isEmpty(int(id.Int())) {
			return within
		}
		standIns = append(standIns, int(id.Int()))
	}
	c := b.newChain(node, len(standIns))
	if c == nil {
		return within
	}
	c.within = within
	b.chains = append(b.chains, c)
	b.levels += 1 + len(c.numbered.StandIns) + len(c.coverages)
	for k, standIn := range standIns {
		if !b.isEmpty(standIn) {
			b.placed[standIn] = true
			b.parents[standIn] = b.parents[node]
			b.pending = append(b.pending, pendingNode{standIn, &Level{b.Hierarchy, c.first + 1 + k, c, true}})
		}
	}
	return &Level{b.Hierarchy, c.first, c, !within.IsFullDetail()}
}

// isFree reports whether a node can stand in for another. It has only one place.
func (b *builder) isFree(node int) bool {
	return node >= 0 && node < len(b.placed) && !b.placed[node] && b.parents[node] == scene.None
}

func (b *builder) isEmpty(node int) bool {
	return b.scene.Nodes[node].Mesh == scene.None && len(b.scene.Nodes[node].Children) == 0
}

// newChain returns nil if a node does not say when its stand-ins are drawn.
func (b *builder) newChain(node, standIns int) *chain {
	c := &chain{first: b.levels, box: aabb.Empty()}
	if owner, ok := Read(b.scene, node); ok {
		for k, standIn := range owner.StandIns {
			c.numbered.StandIns = append(c.numbered.StandIns, StandIn{k + 1, standIn.Error})
		}
		c.box = owner.Box
		c.stated = !owner.Box.IsEmpty()
		if c.stated && b.parents[node] != scene.None {
			c.box = owner.Box.Transformed(&b.Worlds[b.parents[node]])
		}
		return c
	}
	// There may be one more, below which nothing is drawn.
	coverages := b.scene.Nodes[node].Extras.Get(coveragePath).Array()
	if len(coverages) < standIns {
		return nil
	}
	for _, coverage := range coverages[:min(len(coverages), standIns+1)] {
		c.coverages = append(c.coverages, coverage.Float())
	}
	return c
}

// HasLevels reports whether views may differ in what they draw.
func (h *Hierarchy) HasLevels() bool { return h.levels > 0 }

// LevelOf returns the innermost level that a node is in.
func (h *Hierarchy) LevelOf(node int) *Level {
	if h.levelOf == nil {
		return nil
	}
	return h.levelOf[node]
}

// Enclose notes the world box of something that l draws, for the owners whose box the file omits.
// It must be called for all that is drawn before [Hierarchy.Choose] is.
func (l *Level) Enclose(box *aabb.Box) {
	for ; l != nil && l.Index == l.chain.first; l = l.chain.within {
		if !l.chain.stated {
			l.chain.box.Add(box)
		}
	}
}

// Errors lists the stated errors of all stand-ins that can replace l.
func (l *Level) Errors() (errors []float64) {
	for ; l != nil; l = l.chain.within {
		for _, standIn := range l.chain.numbered.StandIns {
			errors = append(errors, standIn.Error)
		}
	}
	return errors
}

// Choose returns for each level whether a view draws it.
func (h *Hierarchy) Choose(rule Rule) (drawn []bool) {
	drawn = make([]bool, h.levels)
	for _, c := range h.chains {
		if c.within == nil || drawn[c.within.Index] {
			drawn[c.first+c.pick(rule)] = true
		}
	}
	return drawn
}

// pick returns 0 for the owner, and counts the stand-ins from 1.
func (c *chain) pick(rule Rule) (level int) {
	if c.box.IsEmpty() {
		return 0
	}
	tolerance := rule.Tolerance(&c.box)
	level = c.numbered.Pick(tolerance)
	covered := math.Inf(1)
	if tolerance > 0 {
		covered = c.box.Extent() / (tolerance * DefaultHeight) // as [Owner.Write] reckons it
	}
	for k, least := range c.coverages {
		if covered < least {
			level = k + 1
		}
	}
	return level
}

// Erase makes o's node a plain one.
func (o *Owner) Erase(s *scene.Scene) {
	node := &s.Nodes[o.Node]
	node.Extensions = withoutEmptied(node.Extensions, idsPath)
	node.Extras = withoutEmptied(withoutEmptied(withoutEmptied(node.Extras, errorsPath), boxPath), coveragePath)
}

// withoutEmptied removes a member, and each object around it that is then empty.
func withoutEmptied(object scene.JSON, path string) scene.JSON {
	object = object.Without(path)
	if outer, _, nested := strings.Cut(path, "."); nested && len(object.Get(outer).Map()) == 0 {
		object = object.Without(outer)
	}
	return object
}
