// Package quantize is the pass that gives a scene's vertex attributes smaller formats: those
// that a user chose, or the smallest that keep a stated precision. It keeps
// every index and every triangle, and lazy geometry stays lazy.
package quantize

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says what to change.
type Options struct {
	// Storage gives the formats that the user chose, which outrank all else.
	Storage vertexstore.Storage
	// Allow, if set, refuses a choice that the output form cannot hold.
	Allow func(semantic string, encoding vertexstore.Encoding) error

	// Auto picks formats for the other attributes.
	Auto bool
	// Precision is how far Auto may move a vertex, in scene units. Zero picks a
	// default, which also keeps close surfaces apart.
	Precision float64
	// Grid, if not zero, is the spacing that positions are rounded to, in place of Precision.
	Grid float64
	// Filters leaves to meshopt's filters what they do better; see [scene.Accessor.Packing].
	Filters bool

	// Patterns marks further nodes, whose transforms and float positions stay.
	Patterns scene.Patterns
	// KeepTransforms changes no node, and so stores no position as an integer.
	KeepTransforms bool
	// Only, if set, selects the meshes to change.
	Only func(mesh int) bool
}

// Result is a changed scene, with what its writer and its reader need to know.
type Result struct {
	Scene *scene.Scene
	// Precision is how far rounding to a grid may move a vertex, or zero.
	Precision float64
	Messages  []diag.Message

	conversions []*conversion
}

// WorstError returns the farthest that a vertex has moved, in scene units. It
// is measured as positions are made, so ask after writing the scene.
func (r *Result) WorstError() (worst float64) {
	for _, c := range r.conversions {
		worst = max(worst, c.worstError())
	}
	return worst
}

// planner decides on a conversion for each attribute.
type planner struct {
	Options
	*Result
	source *scene.Scene
	frozen map[*scene.Accessor]bool
	needs  map[attribute]*needs
	// Equal targets for one accessor give one conversion, so what was shared stays shared.
	planned map[goal]*conversion
}

// attribute is an accessor in one role.
type attribute = scene.Attribute

type goal struct {
	attribute
	target
}

// Apply returns s with its attributes converted. It fails where a chosen format would clamp a value.
func Apply(ctx context.Context, s *scene.Scene, options Options) (*Result, error) {
	p := planner{
		Options: options, source: s, frozen: map[*scene.Accessor]bool{}, planned: map[goal]*conversion{},
		Result: &Result{Scene: s.Clone()},
	}
	p.noteFrozen()
	placements, sizes, err := p.place()
	if err != nil {
		return nil, err
	}
	switch p.Result.Precision = options.Precision; {
	case options.Grid > 0:
		p.Result.Precision = options.Grid * halfDiagonal
	case options.Auto && options.Precision == 0:
		p.Result.Precision = sizes.precision()
	}
	if err := p.findNeeds(ctx, placements); err != nil {
		return nil, err
	}
	grids := p.chooseGrids(placements)
	if options.Auto && options.Precision == 0 && options.Grid == 0 {
		if err := p.keepGaps(ctx, placements, grids); err != nil {
			return nil, err
		}
	}
	converted := map[geometryOnGrid]*scene.Geometry{}
	for m := range s.Meshes {
		if p.selected(m) {
			p.convertMesh(m, grids[m], placements[m].Stretch, converted)
		}
	}
	p.moveNodes(grids)
	return p.Result, parallel.For(ctx, len(p.conversions), func(i int) error {
		p.conversions[i].hold()
		return nil
	})
}

func (p *planner) selected(mesh int) bool { return p.Only == nil || p.Only(mesh) }

// noteFrozen finds the accessors that are written as they are in any case,
// where a smaller copy would only add to the file.
func (p *planner) noteFrozen() {
	if p.source.Frozen == nil || !p.Auto {
		return
	}
	for _, a := range p.source.Frozen.Accessors {
		p.frozen[a.Accessor] = true
	}
	if slices.ContainsFunc(p.source.Geometries(), func(g *scene.Geometry) bool { return p.frozen[g.Attributes.Get(attrib.Position)] }) {
		p.Messages = append(p.Messages, diag.Message{
			ID:   "quantize-pinned",
			Text: fmt.Sprintf("the source's own meshes are not quantized, since the extensions %q may refer to their data", p.source.Frozen.Extensions),
		})
	}
}

type geometryOnGrid struct {
	*scene.Geometry
	grid
}

func (p *planner) convertMesh(m int, on grid, stretch float64, converted map[geometryOnGrid]*scene.Geometry) {
	mesh := &p.Scene.Meshes[m]
	mesh.Primitives = slices.Clone(mesh.Primitives)
	for i := range mesh.Primitives {
		g := mesh.Primitives[i].Geometry
		conversions := make([]*conversion, len(g.Attributes))
		for k, a := range g.Attributes {
			conversions[k] = p.conversion(g, a, on)
			if conversions[k] != nil {
				conversions[k].stretch = max(conversions[k].stretch, stretch)
			}
		}
		if converted[geometryOnGrid{g, on}] == nil {
			converted[geometryOnGrid{g, on}] = convertGeometry(g, conversions)
		}
		mesh.Primitives[i].Geometry = converted[geometryOnGrid{g, on}]
	}
}

// conversion returns nil for an attribute that stays as it is.
func (p *planner) conversion(g *scene.Geometry, a attribute, on grid) *conversion {
	to := p.choose(a, on)
	if to == (target{format: a.Format}) {
		return nil
	}
	c := p.planned[goal{a, to}]
	if c == nil {
		c = newConversion(g, a, to)
		p.planned[goal{a, to}], p.conversions = c, append(p.conversions, c)
		c.result.Packing = to.packing
	}
	return c
}
