// Package dequantize is the pass that suits a quantized source to an engine that loads only core glTF.
package dequantize

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Pass stores floats wherever core glTF demands them. What was shared stays shared.
func Pass(job *pass.Job) pass.Pass {
	if !job.Engine.CoreOnly {
		return pass.Pass{}
	}
	return pass.Pass{
		Name: "dequantize",
		Run: func(_ context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			return widen(s), pass.Report{Messages: warnOfInstancing(s, job.Engine)}, nil
		},
	}
}

func widen(s *scene.Scene) *scene.Scene {
	floats := map[*scene.Accessor]*scene.Accessor{}
	widenAll := func(attributes scene.Attributes) scene.Attributes {
		attributes = slices.Clone(attributes)
		for i, a := range attributes {
			if !gltf.NeedsQuantization(a.Semantic, a.Format) {
				continue
			}
			if floats[a.Accessor] == nil {
				wide := *a.Accessor
				wide.Array = vertexfmt.FloatArray(a.Floats(), int(a.Format.Dimension))
				floats[a.Accessor] = &wide
			}
			attributes[i].Accessor = floats[a.Accessor]
		}
		return attributes
	}
	widened := map[*scene.Geometry]*scene.Geometry{}
	for _, g := range s.Geometries() {
		held := g.Load(nil)
		wide := &scene.Geometry{Mode: held.Mode, Attributes: widenAll(held.Attributes), Indices: held.Indices}
		for _, target := range held.Targets {
			wide.Targets = append(wide.Targets, widenAll(target))
		}
		widened[g] = wide
	}
	return s.EditPrimitives(func(_, _ int, p *scene.Primitive) { p.Geometry = widened[p.Geometry] })
}

func warnOfInstancing(s *scene.Scene, engine pass.Engine) []diag.Message {
	i := slices.IndexFunc(s.Nodes, func(n scene.Node) bool { return len(n.Instances) > 0 })
	if i < 0 {
		return nil
	}
	return []diag.Message{{
		ID: "target-instancing", Object: refs.Describe(refs.Node, i, s.Nodes[i].Name),
		Text:   fmt.Sprintf("it stays instanced by %s, which %s cannot load", gltfext.Instancing, engine.Name),
		Remedy: "export the level without GPU instances",
	}}
}
