package bundle

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
)

func (o *Output) stageGLB(ctx context.Context, s *scene.Scene, path string, options Options) error {
	file, err := gltf.Arrange(ctx, s, gltf.GLB, options.layout)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	size, write, err := file.GLBWriter()
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	staged, err := o.files.Create(path, size)
	if err != nil {
		return err
	}
	o.Staged, o.Size = staged.Name(), size
	return atomicfile.Explain(path, write(ctx, &meter{Writer: staged, total: size, progress: options.Progress}))
}

func measureGLB(ctx context.Context, s *scene.Scene, options Options) (int64, error) {
	file, err := gltf.Arrange(ctx, s, gltf.GLB, options.layout)
	if err != nil {
		return 0, err
	}
	size, _, _ := file.GLBWriter() // too large is a size as well
	return size, nil
}

// stageGLTF names side files by their content, so that writing them never
// changes what the previous output refers to.
func (o *Output) stageGLTF(ctx context.Context, s *scene.Scene, path string, options Options) error {
	file, err := gltf.Arrange(ctx, s, gltf.SideFiles, options.layout)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	document, err := o.files.Create(path, 0)
	if err != nil {
		return err
	}
	o.Staged = document.Name()
	sides := listSideFiles(s, file, path)
	progress := meter{total: sides.size(), progress: options.Progress}
	for i, size := range file.BufferSizes() {
		staged, err := o.files.Create(o.Staged+".bin", size)
		if err != nil {
			return err
		}
		hash := xxh3.New()
		progress.Writer = io.MultiWriter(staged, hash)
		if err := file.WriteBuffer(ctx, i, &progress); err != nil {
			return atomicfile.Explain(path, err)
		}
		sides.buffers[i] = sides.name(hash.Sum64(), ".bin")
		if err := o.files.Publish(staged, sides.buffers[i]); err != nil {
			return err
		}
	}
	for name, data := range sides.imageData {
		staged, err := o.files.WriteFile(o.Staged+".image", data)
		if err != nil {
			return err
		}
		if err := o.files.Publish(staged, name); err != nil {
			return err
		}
	}
	for _, name := range sides.stale(path) {
		o.files.Retire(filepath.Join(filepath.Dir(o.Staged), name))
	}
	text := sides.json()
	o.Size = sides.size() + int64(len(text))
	_, err = document.Write(text)
	return atomicfile.Explain(path, err)
}

func measureGLTF(ctx context.Context, s *scene.Scene, path string, options Options) (int64, error) {
	file, err := gltf.Arrange(ctx, s, gltf.SideFiles, options.layout)
	if err != nil {
		return 0, err
	}
	sides := listSideFiles(s, file, path)
	return sides.size() + int64(len(sides.json())), nil
}

// sideFiles holds the file names of a .gltf's buffers and images.
type sideFiles struct {
	file            *gltf.File
	stem            string
	buffers, images []string
	imageData       map[string][]byte
}

// listSideFiles gives buffers provisional names of the final length.
func listSideFiles(s *scene.Scene, file *gltf.File, path string) *sideFiles {
	sides := &sideFiles{file: file, stem: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), imageData: map[string][]byte{}}
	sides.buffers = slices.Repeat([]string{sides.name(0, ".bin")}, len(file.BufferSizes()))
	sides.images = make([]string, len(s.Images))
	for i, image := range s.Images {
		if image.Data != nil {
			sides.images[i] = sides.name(xxh3.Hash(image.Data), image.FileExtension())
			sides.imageData[sides.images[i]] = image.Data
		}
	}
	return sides
}

func (sides *sideFiles) name(hash uint64, extension string) string {
	return fmt.Sprintf("%s-%016x%s", sides.stem, hash, extension)
}

func (sides *sideFiles) size() (size int64) {
	for _, buffer := range sides.file.BufferSizes() {
		size += buffer
	}
	for _, data := range sides.imageData {
		size += int64(len(data))
	}
	return size
}

func (sides *sideFiles) json() []byte {
	uris := func(names []string) []string {
		escaped := make([]string, len(names))
		for i, name := range names {
			escaped[i] = strings.ReplaceAll(url.PathEscape(name), ":", "%3A")
		}
		return escaped
	}
	return sides.file.JSON(uris(sides.buffers), uris(sides.images))
}

// stale returns the side files that we wrote for the previous output at path and no longer need.
func (sides *sideFiles) stale(path string) []string {
	previous, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	ours := regexp.MustCompile(`^-[0-9a-f]{16}\.[a-z0-9]+$`)
	var names []string
	for _, list := range gjson.GetManyBytes(previous, "buffers.#.uri", "images.#.uri") {
		for _, uri := range list.Array() {
			name, _ := url.PathUnescape(uri.Str)
			suffix, ok := strings.CutPrefix(name, sides.stem)
			if ok && ours.MatchString(suffix) && sides.imageData[name] == nil && !slices.Contains(sides.buffers, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
