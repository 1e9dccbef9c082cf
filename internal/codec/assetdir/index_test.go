package assetdir

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindByLabelOrName(t *testing.T) {
	dir := t.TempDir()
	check(t, publish(dir, "brick", "twin", "twin", "twin", "Image0", "a:b"))
	expect := func() {
		t.Helper()
		for key, want := range map[string]string{
			"Image0": "Image0", "Image3": "Image3", "brick": "Image0", "a:b": "Image5", "image:Image0": "Image4",
			"twin":       `"twin" is the name of both Image1 and Image2: use a label`,
			"mesh:brick": `no such sub-asset: nothing has the label or name "mesh:brick"`,
		} {
			asset, err := Folder{dir}.Find(key)
			if err != nil {
				asset.Label = err.Error()
			}
			if asset.Label != want {
				t.Errorf("%q: got %s, want %s", key, asset.Label, want)
			}
		}
	}
	expect()

	manifest, err := os.ReadFile(filepath.Join(dir, ManifestName))
	check(t, err)
	put(t, dir, ManifestName, "\ufeff"+strings.ReplaceAll(string(manifest), "\n", "\r\n"))
	expect()
}

type countingReader struct {
	io.ReaderAt
	bytes *int
}

func (c countingReader) ReadAt(p []byte, offset int64) (int, error) {
	*c.bytes += len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

func meshes(count int) (assets []Asset, manifest, index []byte) {
	for i := range count {
		label := fmt.Sprint("Mesh", i)
		name := fmt.Sprint("Cube", i%2*i)
		asset := Asset{Label: label, Type: "mesh", Name: name, File: label, Files: []File{{Name: label}}}
		assets = append(assets, asset)
	}
	manifest, spans, _ := encodeManifest(assets)
	return assets, manifest, encodeIndex(assets, spans, len(manifest))
}

func TestASearchReadsLittleOfALargeManifest(t *testing.T) {
	assets, manifest, index := meshes(10_000)
	for _, asset := range assets {
		for _, key := range []string{asset.Label, asset.Name} {
			read := 0
			counted := func(data []byte) countingReader { return countingReader{bytes.NewReader(data), &read} }
			found, err := searchIndex(counted(index), counted(manifest), int64(len(manifest)), key)
			if err != nil || len(found) == 0 || read > 1024 {
				t.Fatalf("%s: %d found in %d bytes, %v", key, len(found), read, err)
			}
		}
	}
}

func TestManifestsThatCannotBeTrusted(t *testing.T) {
	const start = `{"format":"scenebatch-assets","root":"scene.gltf",`
	for want, text := range map[string]string{
		"upgrade it":               start + `"version":2}`,
		"is damaged":               start + `"version":1,"assets":[`,
		"not a file in the folder": start + `"version":1,"assets":[{"file":"../x","files":[{"name":"../x"}]}]}`,
	} {
		dir := t.TempDir()
		put(t, dir, ManifestName, text)
		wantError(t, publish(dir, "a"), want)
	}
}

func FuzzManifest(f *testing.F) {
	_, manifest, index := meshes(3)
	f.Add(manifest, index, "Mesh1")
	f.Fuzz(func(t *testing.T, manifest, index []byte, key string) {
		found, _ := searchIndex(bytes.NewReader(index), bytes.NewReader(manifest), int64(len(manifest)), key)
		whole, _ := decodeManifest(manifest)
		for _, asset := range append(found, whole.Assets...) {
			if filepath.Dir(filepath.Join("folder", asset.File)) != "folder" {
				t.Fatalf("%q is outside the folder", asset.File)
			}
		}
	})
}
