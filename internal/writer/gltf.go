package writer

import (
	"context"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
)

func (o *Output) stageGLB(ctx context.Context, s *scene.Scene, path string, layout layout) error {
	file, err := gltf.Arrange(ctx, s, gltf.GLB, layout.Options)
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
	o.main, o.Size = staged, size
	return atomicfile.Explain(path, write(ctx, &meter{Writer: staged, total: size, progress: layout.progress}))
}

func measureGLB(ctx context.Context, s *scene.Scene, layout layout) (int64, error) {
	file, err := gltf.Arrange(ctx, s, gltf.GLB, layout.Options)
	if err != nil {
		return 0, err
	}
	size, _, _ := file.GLBWriter() // too large is a size as well
	return size, nil
}

func (o *Output) stageGLTF(ctx context.Context, s *scene.Scene, path string, layout layout) error {
	file, err := gltf.Arrange(ctx, s, gltf.SideFiles, layout.Options)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	document, err := o.files.Create(path, 0)
	if err != nil {
		return err
	}
	o.main = document
	sides := listSideFiles(s, file, path)
	progress := meter{total: sides.size(), progress: layout.progress}
	for i, size := range file.BufferSizes() {
		err := o.files.AddSide(document, size, func(w io.Writer) (name string, err error) {
			hash := xxh3.New()
			progress.Writer = io.MultiWriter(w, hash)
			err = file.WriteBuffer(ctx, i, &progress)
			name = sides.name(hash.Sum64(), ".bin")
			sides.bufferURIs[i] = uriOf(name)
			return name, err
		})
		if err != nil {
			return atomicfile.Explain(path, err)
		}
	}
	if err := o.publish(sides.sideFiles, "buffers.#.uri", "images.#.uri"); err != nil {
		return atomicfile.Explain(path, err)
	}
	text := sides.json()
	o.Size = sides.size() + int64(len(text))
	_, err = document.Write(text)
	return atomicfile.Explain(path, err)
}

func measureGLTF(ctx context.Context, s *scene.Scene, path string, layout layout) (int64, error) {
	file, err := gltf.Arrange(ctx, s, gltf.SideFiles, layout.Options)
	if err != nil {
		return 0, err
	}
	sides := listSideFiles(s, file, path)
	return sides.size() + int64(len(sides.json())), nil
}

// gltfFiles is a .gltf with the names of its buffers and images.
type gltfFiles struct {
	*sideFiles
	file                  *gltf.File
	bufferURIs, imageURIs []string
}

// listSideFiles gives buffers provisional names of the final length.
func listSideFiles(s *scene.Scene, file *gltf.File, path string) *gltfFiles {
	sides := &gltfFiles{sideFiles: newSideFiles(path), file: file}
	sides.bufferURIs = slices.Repeat([]string{uriOf(sides.name(0, ".bin"))}, len(file.BufferSizes()))
	for i := range s.Images {
		sides.imageURIs = append(sides.imageURIs, sides.addImage(&s.Images[i]))
	}
	return sides
}

func (sides *gltfFiles) size() int64 {
	size := sides.imageSize()
	for _, buffer := range sides.file.BufferSizes() {
		size += buffer
	}
	return size
}

func (sides *gltfFiles) json() []byte { return sides.file.JSON(sides.bufferURIs, sides.imageURIs) }
