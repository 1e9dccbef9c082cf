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

	// IgnoreGaps spares the search for close surfaces.
	IgnoreGaps bool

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
	source    *scene.Scene
	materials []scene.MaterialView
	frozen    map[*scene.Accessor]bool
	needs     map[attribute]*needs
	// Equal targets for one accessor give one conversion, so what was shared stays shared.
	planned map[goal]*conversion
}

// attribute is an accessor in one role.
type attribute = scene.Attribute

type goal struct {
	attribute
	target
}

func newPlanner(s *scene.Scene, options Options) *planner {
	p := &planner{
		Options: options, Result: &Result{Precision: options.Precision}, source: s,
		frozen: map[*scene.Accessor]bool{}, planned: map[goal]*conversion{},
	}
	for i := scene.None; i < len(s.Materials); i++ {
		p.materials = append(p.materials, s.Material(i).View())
	}
	return p
}

// Apply returns s with its attributes converted. It fails where a chosen format would clamp a value.
func Apply(ctx context.Context, s *scene.Scene, options Options) (*Result, error) {
	p := newPlanner(s, options)
	p.noteFrozen()
	placements, sizes, err := p.place()
	if err != nil {
		return nil, err
	}
	byDefault := options.Auto && options.Precision == 0 && options.Grid == 0
	if byDefault {
		p.Result.Precision = sizes.precision()
	} else if options.Grid > 0 {
		p.Result.Precision = options.Grid * halfDiagonal
	}
	if err := p.findNeeds(ctx, placements); err != nil {
		return nil, err
	}
	grids := p.chooseGrids(placements)
	if byDefault && !options.IgnoreGaps {
		if err := p.keepGaps(ctx, placements, grids); err != nil {
			return nil, err
		}
	}
	converted := map[geometryOnGrid]*scene.Geometry{}
	p.Scene = s.Clone().EditPrimitives(func(m, _ int, primitive *scene.Primitive) {
		if !p.selected(m) {
			return
		}
		key := geometryOnGrid{primitive.Geometry, grids[m]}
		conversions := p.conversionsOf(key, placements[m].Stretch)
		if converted[key] == nil {
			converted[key] = convertGeometry(key.Geometry, conversions)
		}
		primitive.Geometry = converted[key]
	})
	p.moveNodes(grids)
	return p.Result, parallel.For(ctx, len(p.conversions), func(i int) error {
		p.conversions[i].fillNow()
		return nil
	})
}

// material takes [scene.None] too.
func (p *planner) material(i int) *scene.MaterialView { return &p.materials[i-scene.None] }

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
	isFrozen := func(g *scene.Geometry) bool { return p.frozen[g.Attributes.Get(attrib.Position)] }
	if slices.ContainsFunc(p.source.Geometries(), isFrozen) {
		const text = "the source's own meshes are not quantized, since the extensions %q may refer to their data"
		p.warn("quantize-pinned", text, p.source.Frozen.Extensions)
	}
}

func (p *planner) warn(id, format string, args ...any) {
	p.Messages = append(p.Messages, diag.Message{ID: id, Text: fmt.Sprintf(format, args...)})
}

type geometryOnGrid struct {
	*scene.Geometry
	grid
}

// conversionsOf returns one for each attribute, or nil where it stays as it is.
func (p *planner) conversionsOf(g geometryOnGrid, stretch float64) []*conversion {
	conversions := make([]*conversion, len(g.Attributes))
	for i, a := range g.Attributes {
		to := p.choose(a, g.grid)
		if to == (target{format: a.Format}) {
			continue
		}
		c := p.planned[goal{a, to}]
		if c == nil {
			c = newConversion(g.Geometry, a, to)
			p.planned[goal{a, to}] = c
			p.conversions = append(p.conversions, c)
		}
		c.stretch = max(c.stretch, stretch)
		conversions[i] = c
	}
	return conversions
}
