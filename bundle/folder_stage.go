package bundle

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/confine"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/scene"
)

// stagedFolder is an asset folder that has not replaced the one at path yet.
type stagedFolder struct {
	*assetdir.Stage
	path    string
	claimed bool // by the caller, who releases it
}

func (f *stagedFolder) close() {
	if !f.claimed {
		f.Close()
	}
}

func stageFolder(ctx context.Context, s *scene.Scene, path string, options Options) (staged *Output, _ error) {
	if err := enum.Check("textures", options.Textures); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(options.Inputs, func(input string) bool { return liesIn(input, path) }); i >= 0 {
		return nil, fmt.Errorf("%s would be replaced, but it holds the input %s; choose another folder", path, filepath.Base(options.Inputs[i]))
	}
	folder := &stagedFolder{path: path, claimed: options.Claim != nil}
	var err error
	if folder.claimed {
		folder.Stage = options.Claim.stage
	} else if folder.Stage, err = assetdir.Begin(ctx, path); err != nil {
		return nil, err
	}
	output := &Output{Staged: folder.Path(assetdir.RootName), files: atomicfile.NewSet(options.Inputs), folder: folder}
	defer func() {
		if staged == nil { // after an error or a panic
			output.Discard()
		}
	}()
	if err = folder.Check(); err == nil {
		err = newFolderWriter(s, folder.Stage, options).fill(ctx, output)
	}
	if err != nil {
		return nil, err
	}
	return output, nil
}

// liesIn reports whether file is directly in folder, which need not exist, by any of their names.
func liesIn(file, folder string) bool {
	file, errA := confine.Resolve(file)
	folder, errB := confine.Resolve(folder)
	if errA != nil || errB != nil {
		return false
	}
	a, _ := os.Stat(filepath.Dir(file)) // nil, and the same as no other, if it is not there
	b, _ := os.Stat(folder)
	return filepath.Dir(file) == folder || os.SameFile(a, b)
}
