package importer

import (
	"context"
	"path/filepath"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
)

// inAssetFolder reports whether path is an asset folder or its manifest, which
// stand for its root scene, or another of its glTF files.
func inAssetFolder(path string) (folder, name string, ok bool) {
	folder, name = filepath.Dir(path), filepath.Base(path)
	switch {
	case assetdir.Is(path):
		return path, assetdir.RootName, true
	case name == assetdir.ManifestName:
		return folder, assetdir.RootName, assetdir.Is(folder)
	}
	return folder, name, filepath.Ext(name) == ".gltf" && assetdir.Is(folder)
}

// loadFromAssetFolder reads all files from one version of a folder that may be replaced at any time.
func (l Loader) loadFromAssetFolder(ctx context.Context, folder, name string) (result *Result, err error) {
	err = assetdir.Read(ctx, folder, func(f assetdir.Folder) error {
		if err := f.CheckVersion(); err != nil {
			return err
		}
		result, err = l.loadFile(ctx, filepath.Join(folder, name))
		if err == nil {
			result.Files = append(result.Files, filepath.Join(folder, assetdir.ManifestName))
		}
		return err
	})
	return result, err
}
