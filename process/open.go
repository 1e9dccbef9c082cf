package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// Asset is a sub-asset in memory.
type Asset struct {
	// Asset is its record in the manifest, with the fields that docs/asset-folder.md describes: Label, Type,
	// Name, File, Needs, Steps, Chains, Meshlets and Attached.
	// A model that is not processed has only the first three.
	assetdir.Asset
	// Scene holds the sub-asset as the first of its kind, with what it refers to.
	// The images of a processed one are not read: each has its file's name as its URI.
	Scene *scene.Scene
	// Data holds the bytes of each file that the record names.
	Data map[string][]byte
}

// Open loads the sub-asset at an address such as "processed/scenes/house.gltf#Mesh0".
// After the # stands a label, a name, or a type and a name as in "mesh:Door".
// Before it stands an asset folder, or a model that has not been processed.
// If either is missing, the error is an [fs.ErrNotExist].
func Open(ctx context.Context, address string) (asset *Asset, err error) {
	path, key, ok := modeltree.SplitAddress(address)
	if !ok {
		return nil, fmt.Errorf("%s: an address needs a # and a label or a name, as in house.gltf#Mesh0", address)
	}
	err = Read(ctx, path, importer.Options{}, func(r *Reader) error {
		asset, err = r.Open(ctx, key)
		return err
	})
	return asset, err
}

// A Reader opens sub-assets of one version of a model.
type Reader struct {
	path   string
	folder assetdir.Folder
	source *scene.Scene // set in place of folder for a model that is not processed
}

// Read calls read for the asset folder or model at path, and returns its error.
// It waits while the folder is being processed. If the folder is replaced during
// the call, read is called again, so that the last call has seen a single version.
func Read(ctx context.Context, path string, options importer.Options, read func(*Reader) error) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		model, err := importer.Load(ctx, path, options)
		if err != nil {
			return err
		}
		return read(&Reader{path: path, source: model.Scene})
	}
	for mayAppear := true; ; {
		found := false
		err := assetdir.Read(ctx, path, func(f assetdir.Folder) error {
			found = true
			return read(&Reader{path: path, folder: f})
		})
		if found || !errors.Is(err, fs.ErrNotExist) || !mayAppear {
			return err
		}
		// A run may not have come to this source yet. Once none is going, one more look settles it.
		mayAppear = isRunning(path)
		if mayAppear {
			time.Sleep(pollDelay)
		}
	}
}

// Open loads a sub-asset by label or by name.
func (r *Reader) Open(ctx context.Context, key string) (asset *Asset, err error) {
	if r.source != nil {
		asset, err = r.extract(key)
	} else {
		asset, err = r.load(ctx, key)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path, err)
	}
	return asset, nil
}

func (r *Reader) extract(key string) (*Asset, error) {
	p := newPlan(r.source)
	records := []assetdir.Asset{{Label: assetdir.RootLabel, Type: "root"}}
	for _, asset := range p.assets {
		records = append(records, assetdir.Asset{Label: asset.Label, Type: typeOf(asset), Name: asset.Name})
	}
	record, err := assetdir.Select(records, key)
	if err != nil || record.Label == assetdir.RootLabel {
		return &Asset{Asset: record, Scene: r.source}, err
	}
	return &Asset{Asset: record, Scene: folder.Extract(r.source, p.byLabel[record.Label])}, nil
}

func (r *Reader) load(ctx context.Context, key string) (*Asset, error) {
	record, err := r.folder.Find(key)
	if err != nil {
		return nil, err
	}
	asset := &Asset{Asset: record, Data: map[string][]byte{}}
	for _, name := range record.Names() {
		asset.Data[name], err = r.folder.ReadFile(name)
		if err != nil {
			return nil, err
		}
	}
	main := asset.Data[record.File]
	if filepath.Ext(record.File) != ".gltf" {
		image := scene.Image{Name: record.Name, MimeType: imagetype.OfFile(record.File), Data: main}
		asset.Scene = &scene.Scene{Default: scene.None, Images: []scene.Image{image}}
		return asset, nil
	}
	asset.Scene, _, err = gltf.Decode(ctx, main, func(name string) ([]byte, error) {
		if data, own := asset.Data[name]; own {
			return data, nil
		} else if typeOfLabel(name) == Image {
			return nil, fs.ErrNotExist
		}
		return r.folder.ReadFile(name)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", record.File, err)
	}
	return asset, validate.Scene(ctx, asset.Scene)
}
