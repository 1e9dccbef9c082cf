package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// MaterialMerge says which materials count as one. The empty value is mergeCopies.
type MaterialMerge string

const (
	mergeNone   MaterialMerge = "none"
	mergeCopies MaterialMerge = "copies"
	mergeEqual  MaterialMerge = "equal"
	mergeColors MaterialMerge = "colors"
	// These two are carried out before batching, which then takes them as mergeEqual.
	mergePalette MaterialMerge = "palette"
	mergeAtlas   MaterialMerge = "atlas"
)

// rules holds those that batching carries out itself, from the strictest to the loosest.
var rules = []MaterialMerge{mergeNone, mergeCopies, mergeEqual, mergeColors}

// UnmarshalText reads a flag or a setting.
func (m *MaterialMerge) UnmarshalText(text []byte) error {
	return enum.Set(m, text, slices.Concat(rules, []MaterialMerge{mergePalette, mergeAtlas})...)
}

func (m MaterialMerge) heedsNames() bool { return m == mergeNone || m == mergeCopies }

// traits is what a material, or a primitive's materials together, ask of merging.
type traits struct {
	blended        string // why it is sorted by depth, if it is
	scaledBy       string // the extension by which the node's scale matters, if any
	uvSets         uint64
	turnsNormalMap bool // so that generated tangents would change the light
}

func (t *traits) reads(set int) bool { return t.uvSets>>min(uint(set), 63)&1 != 0 }

// Material is one of the scene's.
type Material struct {
	scene.MaterialView
	traits
	shader        string
	content       canonical.Hash // without the name and the base colour
	tintable      bool
	colored       bool // Godot turns on its vertex colours because of its name
	blendedByName bool
	addressed     bool // a pointer, a script or an unknown extension may change it alone
}

// Materials knows which of a scene's materials count as one.
type Materials struct {
	list      []Material
	none      Material
	rule      MaterialMerge
	canonical remap // to the material that a batch gets
	untinted  remap // the same, where vertex colours cannot make up a difference
}

// remap holds for each material the canonical one of those that count as the same.
type remap []int

func (r remap) of(material int) int {
	if material == scene.None {
		return scene.None
	}
	return r[material]
}

func newMaterials(s *scene.Scene, rule MaterialMerge, godot bool) *Materials {
	ms := &Materials{list: make([]Material, len(s.Materials)), rule: cmp.Or(rule, mergeCopies)}
	hasher := canonical.NewMaterials(s)
	byNumber := s.Frozen != nil || s.Extensions.Get("KHR_interactivity").Exists()
	parallel.Ranges(len(s.Materials), 64, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			ms.list[i] = describeMaterial(s.Materials[i], godot)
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
	ms.canonical = ms.remapUnder(ms.rule)
	ms.untinted = ms.canonical
	if ms.rule == mergeColors {
		ms.untinted = ms.remapUnder(mergeEqual)
	}
	return ms
}

func describeMaterial(source scene.Material, godot bool) Material {
	m := Material{MaterialView: source.View()}
	m.traits = traits{scaledBy: m.DependsOnScale, turnsNormalMap: m.TurnsNormalMap}
	m.shader, _ = m.ShaderKey()
	m.blendedByName = godot && marks.BlendedByName(m.Name)
	m.colored = godot && marks.ColoredByName(m.Name)
	// Vertex colours multiply the base colour of core glTF, and of no other shading model.
	m.tintable = !slices.ContainsFunc(m.Extensions, func(name string) bool {
		return !canonical.Knows(name) || name == "KHR_materials_pbrSpecularGlossiness"
	})
	for _, slot := range m.Slots {
		m.uvSets |= 1 << min(uint(slot.TexCoord), 63)
	}
	switch {
	case m.Blended:
		m.blended = "blended"
	case m.Transmissive:
		m.blended = "transmissive"
	case m.blendedByName:
		m.blended = "blended by Godot for its material's name"
	}
	return m
}

// animate notes that a pointer drives a property of m, which may switch on what is off at rest.
func (m *Material) animate(property string) {
	m.addressed = true
	switch property {
	case "extensions/KHR_materials_transmission/transmissionFactor":
		m.blended = cmp.Or(m.blended, "transmissive")
	case "extensions/KHR_materials_volume/thicknessFactor":
		m.scaledBy = "KHR_materials_volume"
	}
}

// namedBetter prefers any name to none, and then the shorter: "brick" to "brick.001".
func (m *Material) namedBetter(other *Material) bool {
	return m.Name != "" && (other.Name == "" || len(m.Name) < len(other.Name))
}

// remapUnder maps each material to the best named of those that count as the same.
func (ms *Materials) remapUnder(rule MaterialMerge) remap {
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
		id := identity{content: m.content, blended: m.blended, colored: m.colored}
		for c := range id.color {
			if rule != mergeColors || !m.tintable || c == 3 {
				id.color[c] = float32(m.BaseColor[c])
			}
		}
		if rule == mergeCopies {
			id.stem = marks.Stem(m.Name)
		}
		if rule == mergeNone || m.addressed {
			id.only = i + 1
		}
		if other, found := chosen[id]; !found || m.namedBetter(&ms.list[other]) {
			chosen[id] = i
		}
		identities[i] = id
	}
	table := make(remap, len(ms.list))
	for i, id := range identities {
		table[i] = chosen[id]
	}
	return table
}

// LooserRules returns the rules that let more materials count as one.
func (ms *Materials) LooserRules() []MaterialMerge {
	if i := slices.Index(rules, ms.rule); i >= 0 {
		return rules[i+1:]
	}
	return nil
}

// KeysUnder returns a function that gives the key that a class would have under a looser rule.
func (ms *Materials) KeysUnder(rule MaterialMerge) func(*Class) Key {
	table := ms.remapUnder(rule)
	return func(c *Class) Key {
		key := c.Key
		if key.Variants == "" {
			key.Material = table.of(key.Material)
		}
		if !rule.heedsNames() {
			key.Stem = ""
		}
		return key
	}
}

// At returns a material, or a blank one for scene.None.
func (ms *Materials) At(i int) *Material {
	if i == scene.None {
		return &ms.none
	}
	return &ms.list[i]
}

func (ms *Materials) traitsOf(p *scene.Primitive) traits {
	all := ms.At(p.Material).traits
	for _, v := range VariantsOf(p) {
		other := ms.At(v.Material)
		all.blended = cmp.Or(all.blended, other.blended)
		all.scaledBy = cmp.Or(all.scaledBy, other.scaledBy)
		all.uvSets |= other.uvSets
		all.turnsNormalMap = all.turnsNormalMap || other.turnsNormalMap
	}
	return all
}

// identify returns the canonical material of p, and those of its variants as text.
func (ms *Materials) identify(p *scene.Primitive) (material int, variants string) {
	var pairs []string
	for _, v := range VariantsOf(p) {
		pairs = append(pairs, fmt.Sprint(v.Number, ":", ms.untinted.of(v.Material)))
	}
	if len(pairs) == 0 {
		return ms.canonical.of(p.Material), ""
	}
	return ms.untinted.of(p.Material), strings.Join(pairs, " ")
}

// Variant is the material that a primitive has under one of KHR_materials_variants.
type Variant struct{ Number, Material int }

// VariantsOf returns the variants that p maps, by number.
func VariantsOf(p *scene.Primitive) (variants []Variant) {
	if p.Extensions == "" {
		return nil
	}
	for _, mapping := range p.Extensions.Get(gltfext.Variants + ".mappings").Array() {
		if material := mapping.Get("material"); material.Type == gjson.Number {
			for _, number := range mapping.Get("variants").Array() {
				variants = append(variants, Variant{int(number.Int()), int(material.Int())})
			}
		}
	}
	slices.SortStableFunc(variants, func(x, y Variant) int { return cmp.Compare(x.Number, y.Number) })
	return variants
}
