package assetdir

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// checkReferences reads what was written to dir, so that it does not share a
// mistake with the writer. Each file must belong to one asset and be referred to
// by the manifest or a glTF file, and each reference must resolve.
func checkReferences(ctx context.Context, dir string, assets []Asset) error {
	listed, labels := map[string]File{}, map[string]bool{}
	for _, asset := range assets {
		if err := asset.check(); err != nil {
			return err
		}
		labels[asset.Label] = true
		for _, file := range asset.Files {
			if _, taken := listed[file.Name]; taken {
				return fmt.Errorf("%s belongs to two assets", file.Name)
			}
			listed[file.Name] = file
		}
	}

	var mu sync.Mutex
	referred := map[string]bool{}
	err := parallel.ForWith(ctx, len(assets), func(text *bytes.Buffer, i int) error {
		asset := &assets[i]
		for label := range asset.Needs {
			if !labels[label] {
				return fmt.Errorf("%s needs %s, which is missing", asset.Label, label)
			}
		}
		references, err := asset.references(dir, text)
		mu.Lock()
		defer mu.Unlock()
		for _, r := range references {
			if file, ok := listed[r.URI]; !ok || file.Size < r.ByteLength {
				return fmt.Errorf("%s refers to %q, which is missing or too short", asset.Label, r.URI)
			}
			referred[r.URI] = true
		}
		return err
	})
	if err != nil {
		return err
	}

	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !referred[entry.Name()] {
			return fmt.Errorf("nothing refers to %s", entry.Name())
		}
	}
	if len(entries) != len(listed) || !referred[RootName] {
		return fmt.Errorf("%s or another listed file was not written", RootName)
	}
	return nil
}

type reference struct {
	URI        string
	ByteLength int64
}

// references returns the files that the asset's record and its glTF file name. It reads that into text.
func (a *Asset) references(dir string, text *bytes.Buffer) ([]reference, error) {
	var references []reference
	for _, name := range a.roles() {
		references = append(references, reference{URI: name})
	}
	if filepath.Ext(a.File) != ".gltf" {
		return references, nil
	}
	text.Reset()
	if err := copyFile(text, filepath.Join(dir, a.File)); err != nil {
		return nil, err
	}
	if !gjson.ValidBytes(text.Bytes()) {
		return nil, fmt.Errorf("%s is not valid JSON", a.File)
	}
	for _, list := range gjson.GetManyBytes(text.Bytes(), "buffers", "images") {
		for _, entry := range list.ForEach {
			// The buffer that compressed geometry is decoded into has no file.
			if uri := entry.Get("uri").Str; uri != "" {
				references = append(references, reference{uri, entry.Get("byteLength").Int()})
			}
		}
	}
	return references, nil
}
