package batching

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// look is what a material, or a primitive's materials together, ask of merging.
type look struct {
	blended    string // why it is sorted by depth, if it is
	scaleBound string // the extension by which the node's scale matters, if any
	uvSets     uint64
	tangentSet int
	turned     bool // its normal map, so that generated tangents would change the light
}

func (l *look) reads(set int) bool { return l.uvSets>>min(uint(set), 63)&1 != 0 }

// material is one of the scene's.
type material struct {
	look
	name      string
	shader    string // the features that make an engine compile another program
	color     [4]float64
	content   canonical.Hash // without the name and the base colour
	tintable  bool
	addressed bool // a pointer, a script or an unknown extension may change it alone
}

// materials knows which of a scene's materials count as one.
type materials struct {
	list       []material
	rule       MaterialMerge
	standIns   []int // for each material, the one that a batch of it gets
	untinted   []int // the same, where vertex colours cannot make up a difference
	noMaterial material
}

func identifyMaterials(s *scene.Scene, rule MaterialMerge) *materials {
	ms := &materials{list: make([]material, len(s.Materials)), rule: cmp.Or(rule, MergeCopies)}
	hasher := canonical.NewMaterials(s)
	byNumber := s.Frozen != nil || s.Extensions.Get("KHR_interactivity").Exists()
	parallel.Ranges(len(s.Materials), 64, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			ms.list[i] = describeMaterial(s.Materials[i])
			ms.list[i].content = hasher.Hash(s.Materials[i])
			ms.list[i].addressed = byNumber
		}
	})
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if kind, i, property, ok := refs.Target(&channel); ok && kind == refs.Material {
				ms.list[i].animate(property)
			}
		}
	}
	ms.standIns = ms.standInsUnder(ms.rule)
	if ms.untinted = ms.standIns; ms.rule == MergeColors {
		ms.untinted = ms.standInsUnder(MergeEqual)
	}
	return ms
}

func describeMaterial(source scene.Material) material {
	view := source.View()
	m := material{name: view.Name, color: view.BaseColor, tintable: true}
	m.tangentSet, m.turned, m.scaleBound = view.TangentSet, view.TurnsNormalMap, view.DependsOnScale
	m.shader, _ = view.ShaderKey()
	for _, name := range view.Extensions {
		// Vertex colours multiply the base colour of core glTF, and of no other shading model.
		m.tintable = m.tintable && canonical.Knows(name) && name != "KHR_materials_pbrSpecularGlossiness"
	}
	for _, slot := range view.Slots {
		m.uvSets |= 1 << min(uint(slot.TexCoord), 63)
	}
	switch {
	case view.Blended:
		m.blended = "blended"
	case view.Transmissive:
		m.blended = "transmissive"
	case marks.BlendedByName(m.name):
		m.blended = "blended by Godot for its material's name"
	}
	return m
}

// animate notes that a pointer drives a property of m, which may switch on what is off at rest.
func (m *material) animate(property string) {
	m.addressed = true
	switch property {
	case "extensions/KHR_materials_transmission/transmissionFactor":
		m.blended = cmp.Or(m.blended, "transmissive")
	case "extensions/KHR_materials_volume/thicknessFactor":
		m.scaleBound = "KHR_materials_volume"
	}
}

// namedBetter prefers any name to none, and then the shorter: "brick" to "brick.001".
func (m *material) namedBetter(other *material) bool {
	return m.name != "" && (other.name == "" || len(m.name) < len(other.name))
}

// standInsUnder maps each material to the best named of those that count as the same.
func (ms *materials) standInsUnder(rule MaterialMerge) []int {
	type identity struct {
		content canonical.Hash
		color   [4]float32
		stem    string
		blended string // a name can decide this,
		colored bool   // and this
		only    int
	}
	identities, chosen := make([]identity, len(ms.list)), map[identity]int{}
	for i := range ms.list {
		m := &ms.list[i]
		id := identity{content: m.content, blended: m.blended, colored: marks.ColoredByName(m.name)}
		for c := range id.color {
			if rule != MergeColors || !m.tintable || c == 3 {
				id.color[c] = float32(m.color[c])
			}
		}
		if rule == MergeCopies {
			id.stem = marks.Stem(m.name)
		}
		if rule == MergeNone || m.addressed {
			id.only = i + 1
		}
		if other, found := chosen[id]; !found || m.namedBetter(&ms.list[other]) {
			chosen[id] = i
		}
		identities[i] = id
	}
	standIns := make([]int, len(ms.list))
	for i, id := range identities {
		standIns[i] = chosen[id]
	}
	return standIns
}

func (ms *materials) at(i int) *material {
	if i == scene.None {
		return &ms.noMaterial
	}
	return &ms.list[i]
}

func standIn(standIns []int, i int) int {
	if i == scene.None {
		return scene.None
	}
	return standIns[i]
}

// plainFor returns the material that stands for p's without help from vertex colours.
func (ms *materials) plainFor(p *scene.Primitive) int { return standIn(ms.untinted, p.Material) }

func (ms *materials) lookOf(p *scene.Primitive) look {
	combined := ms.at(p.Material).look
	for _, v := range variantsOf(p) {
		other := ms.at(v.material)
		combined.blended, combined.scaleBound = cmp.Or(combined.blended, other.blended), cmp.Or(combined.scaleBound, other.scaleBound)
		combined.uvSets, combined.turned = combined.uvSets|other.uvSets, combined.turned || other.turned
	}
	return combined
}

// identify returns the material that stands for p's, and those of its variants as text.
func (ms *materials) identify(p *scene.Primitive) (material int, variants string) {
	var pairs []string
	for _, v := range variantsOf(p) {
		pairs = append(pairs, fmt.Sprint(v.number, ":", standIn(ms.untinted, v.material)))
	}
	if len(pairs) == 0 {
		return standIn(ms.standIns, p.Material), ""
	}
	return ms.plainFor(p), strings.Join(pairs, " ")
}

// variant is the material that a primitive has under one of KHR_materials_variants.
type variant struct{ number, material int }

// variantsOf returns the variants that p maps, by number.
func variantsOf(p *scene.Primitive) (variants []variant) {
	if p.Extensions == "" {
		return nil
	}
	for _, mapping := range p.Extensions.Get(gltfext.Variants + ".mappings").Array() {
		if material := mapping.Get("material"); material.Type == gjson.Number {
			for _, number := range mapping.Get("variants").Array() {
				variants = append(variants, variant{int(number.Int()), int(material.Int())})
			}
		}
	}
	slices.SortStableFunc(variants, func(x, y variant) int { return cmp.Compare(x.number, y.number) })
	return variants
}
