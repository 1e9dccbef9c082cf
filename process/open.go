package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// The parts of a manifest, which docs/asset-folder.md describes.
type (
	// Listing is what a manifest says about a sub-asset.
	Listing = assetdir.Asset
	// Chain describes a KTX2 file of an image.
	Chain = assetdir.Chain
	// MeshletSet describes the meshlets of a primitive.
	MeshletSet = assetdir.Meshlets
)

// ErrNoSuchAsset is the cause when a model has no such label or name.
var ErrNoSuchAsset = assetdir.ErrNoSuchAsset

// Asset is a sub-asset in memory.
type Asset struct {
	// Listing has only a label, a type and a name if the model is not processed.
	Listing
	// Scene holds the sub-asset as the first of its kind, with what it refers to.
	// The images of a processed one are not read: each has its file's name as its URI.
	Scene *scene.Scene
	// Data holds the bytes of each file that the listing names.
	Data map[string][]byte
}

// Open loads the sub-asset at an address such as "processed/scenes/house.gltf#Mesh0".
// After the # stands a label, a name, or a type and a name as in "mesh:Door".
// Before it stands an asset folder, or a model that has not been processed.
func Open(ctx context.Context, address string) (asset *Asset, err error) {
	path, key, ok := SplitAddress(address)
	if !ok {
		return nil, fmt.Errorf("%s: an address needs a # and a label or a name, as in house.gltf#Mesh0", address)
	}
	err = Read(ctx, path, importer.Options{}, func(r *Reader) error {
		asset, err = r.Open(ctx, key)
		return err
	})
	return asset, err
}

// SplitAddress cuts an address at its #. Since paths and names may hold one too,
// it takes the first that follows an existing file, or else the last.
func SplitAddress(address string) (path, key string, ok bool) {
	last := strings.LastIndex(address, "#")
	for at := range last + 1 {
		if address[at] == '#' && (at == last || isModel(address[:at])) {
			return address[:at], address[at+1:], true
		}
	}
	return address, "", false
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
	for expected := true; ; {
		found := false
		err := assetdir.Read(ctx, path, func(f assetdir.Folder) error {
			found = true
			return read(&Reader{path: path, folder: f})
		})
		if found || !errors.Is(err, fs.ErrNotExist) || !expected {
			return err
		}
		// A run may not have come to this source yet. Once none is going, one more look settles it.
		if expected = isRunning(path); expected {
			time.Sleep(pollDelay)
		}
	}
}

// Open loads a sub-asset by label or by name.
func (r *Reader) Open(ctx context.Context, key string) (asset *Asset, err error) {
	if r.source != nil {
		asset, err = r.cut(key)
	} else {
		asset, err = r.load(ctx, key)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path, err)
	}
	return asset, nil
}

func (r *Reader) cut(key string) (*Asset, error) {
	p := newPlan(r.source)
	listings := []Listing{{Label: assetdir.RootLabel, Type: "root"}}
	for _, asset := range p.assets {
		listings = append(listings, Listing{Label: asset.Label, Type: string(typeOf(asset)), Name: asset.Name})
	}
	listing, err := assetdir.Select(listings, key)
	if err != nil || listing.Label == assetdir.RootLabel {
		return &Asset{Listing: listing, Scene: r.source}, err
	}
	return &Asset{Listing: listing, Scene: folder.Extract(r.source, p.byLabel[listing.Label])}, nil
}

func (r *Reader) load(ctx context.Context, key string) (*Asset, error) {
	listing, err := r.folder.Find(key)
	if err != nil {
		return nil, err
	}
	asset := &Asset{Listing: listing, Data: map[string][]byte{}}
	for _, name := range listing.Names() {
		if asset.Data[name], err = r.folder.ReadFile(name); err != nil {
			return nil, err
		}
	}
	main := asset.Data[listing.File]
	if filepath.Ext(listing.File) != ".gltf" {
		image := scene.Image{Name: listing.Name, MimeType: imagetype.OfFile(listing.File), Data: main}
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
		return nil, fmt.Errorf("%s: %w", listing.File, err)
	}
	return asset, validate.Scene(ctx, asset.Scene)
}
