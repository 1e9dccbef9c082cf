package importer

import (
	"context"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/ksp"
	"github.com/scenebatch/scenebatch/scene"
)

func (o Loader) decodeMu(ctx context.Context, data []byte, files *sideFiles) (*scene.Scene, []diag.Message, error) {
	return ksp.Decode(ctx, data, ksp.Options{Read: files.read, ForUnity: o.ForUnity})
}
