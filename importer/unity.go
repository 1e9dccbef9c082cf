package importer

import (
	"context"
	"path/filepath"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/scene"
)

func decodeUnity(ctx context.Context, data []byte, files *sideFiles) (*scene.Scene, []diag.Message, error) {
	readSteps := func() ([]byte, error) {
		if files.steps != "" {
			return readFile(files.steps)
		}
		return files.read(filepath.Base(files.paths[0]) + unity.StepsSuffix)
	}
	return unity.Decode(ctx, data, unity.SideFiles{Steps: readSteps, Image: files.readURI})
}
