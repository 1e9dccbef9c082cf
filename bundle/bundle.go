// Package bundle is the only way out: it serializes a scene in any output form, and changes nothing of it.
// Output is staged beside its destination and replaces the previous one atomically. Lazy geometry is made as it is
// written, so memory does not grow with the output, and the bytes are the same on any number of CPUs.
//
// To quantize vertices or convert textures on the way, call pipeline.Write.
package bundle

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says how a scene is laid out. The zero value gives uncompressed core glTF.
type Options struct {
	// Storage chooses the vertex streams. Formats are those of the scene's accessors.
	Storage vertexstore.Storage
	// Compress writes glTF with EXT_meshopt_compression, which by itself loses nothing.
	Compress bool
	UnityOptions
	// Progress, if set, is told how many bytes of how many have been written.
	Progress func(done, total int64)
}

// UnityOptions applies to the form [Unity]. Its Platform is "windows" (the default), "windows32", "macos", "linux",
// "android", "ios" or "webgl", and its LZ4 compresses the bundle.
type UnityOptions = writer.UnityOptions

// Form is a kind of output.
type Form = writer.Form

// The output forms.
const (
	GLB    = writer.GLB
	GLTF   = writer.GLTF
	Unity  = writer.Unity  // an asset bundle of meshes, with its steps in a .json beside it
	Folder = writer.Folder // an asset folder, with a file for each sub-asset
)

// Write writes s to path in the form that the path's ending names.
func Write(ctx context.Context, s *scene.Scene, path string, options Options) error {
	output, err := writer.Begin(ctx, path, nil)
	if err != nil {
		return err
	}
	defer output.Discard()
	if err := output.Write(ctx, s, writer.Options(options)); err != nil {
		return err
	}
	return output.Commit()
}

// Measure returns the size that [Write] would give, without writing anything. Of an
// asset folder it counts the root scene and the files that this refers to.
func Measure(ctx context.Context, s *scene.Scene, path string, options Options) (int64, error) {
	return writer.Measure(ctx, s, path, writer.Options(options))
}
