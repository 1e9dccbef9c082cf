package importer

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// Validate checks a scene that a program has built or edited, as one that is read from a file is checked:
// references lead somewhere, nodes form trees, indices address vertices and positions are finite.
func Validate(ctx context.Context, s *scene.Scene) error { return validate.Scene(ctx, s) }
