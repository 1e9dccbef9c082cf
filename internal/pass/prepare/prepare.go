// Package prepare is the pass that readies each distinct primitive for drawing, as package meshprep describes.
// Vertex counts are final after it, so batching can rely on them.
package prepare

import (
	"context"
	"errors"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Meshes is the options of the pass.
type Meshes struct {
	Tangents       meshprep.TangentMode    `toml:"tangents" help:"'WHERE' to generate tangents: missing (the material needs them and the mesh has none), all (replacing authored ones too) or none (default: missing)"`
	TangentWeights meshprep.TangentWeights `toml:"tangent-weights" help:"'HOW' triangles count toward a tangent: angle (MikkTSpace, which maps are baked for) or area (angle and area, so thin bevels do not bend large faces) (default: angle)"`
}

// Validate reports an option that has none of its values.
func (m *Meshes) Validate() error {
	return errors.Join(enum.Check("tangents", m.Tangents), enum.Check("tangent-weights", m.TangentWeights))
}

// Options adds to a user's choices what follows from the job.
func Options(chosen Meshes, job *pass.Job) meshprep.Options {
	forUnity := job.Form == bundle.Unity
	if job.LeavesTangents {
		chosen.Tangents = meshprep.NoTangents
	}
	return meshprep.Options{
		Tangents: chosen.Tangents, TangentWeights: chosen.TangentWeights, ForCompression: job.Compressed,
		// glTF shades flat where there are no normals, and Unity does not. What came from Unity stays as it is.
		FlatNormals:  forUnity && !job.FromUnity(),
		NeverDerived: forUnity,
	}
}

// Pass is idle for meshes that a program or Unity has prepared.
func Pass(chosen Meshes, job *pass.Job) pass.Pass {
	if job.Task == pass.Store || job.Untouched {
		return pass.Pass{}
	}
	options := Options(chosen, job)
	return pass.Pass{
		Name: "prepare", Key: pass.KeyOf(options),
		Run: pass.Interruptible(func(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			s, messages, err := meshprep.Scene(ctx, s, options)
			return s, pass.Report{Messages: messages}, err
		}),
		Allow: func(intended *verify.Options, _ pass.Report) error {
			intended.NewTangents = options.Tangents == meshprep.AllTangents
			return nil
		},
	}
}
