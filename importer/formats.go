package importer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/codec/obj"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/ksp"
	"github.com/scenebatch/scenebatch/scene"
)

// decode reads the model's own file in the format that its content shows.
func (f *sideFiles) decode(ctx context.Context) (*scene.Scene, []diag.Message, error) {
	path := f.paths[0]
	if file, size := f.openLargeOBJ(path); file != nil {
		defer file.Close()
		f.size = size
		return decodeOBJ(ctx, io.NewSectionReader(file, 0, size), f)
	}
	data, err := f.readFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, nil, cause.Err
	} else if err != nil {
		return nil, nil, err
	}
	if f.Observe != nil {
		f.Observe(path, data)
	}
	f.size = int64(len(data))
	switch {
	case len(data) == 0:
		return nil, nil, errors.New("the file is empty")
	case gltf.Recognize(data):
		return gltf.DecodeUntrusted(ctx, data, f.readURI, f.isForeign)
	case unity.Recognize(data):
		return unity.Decode(ctx, data, unity.SideFiles{Steps: f.readUnitySteps, Image: f.readURI})
	case mu.Detect(data):
		return ksp.Decode(ctx, data, ksp.Options{Read: f.read, ForUnity: f.ForUnity})
	case !isOBJ(data):
		return nil, nil, errors.New("this is no model in a format that scenebatch reads")
	}
	text, err := f.Encoding.ToUTF8(data)
	if err != nil {
		return nil, nil, err
	}
	return decodeOBJ(ctx, io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))), f)
}

// isOBJ rules out the other formats first, since OBJ has no signature.
func isOBJ(data []byte) bool {
	return !gltf.Recognize(data) && !unity.Recognize(data) && !mu.Detect(data) && obj.Detect(data)
}

func (f *sideFiles) readUnitySteps() ([]byte, error) {
	if f.Steps != "" {
		return f.readFile(f.Steps)
	}
	return f.read(filepath.Base(f.paths[0]) + unity.StepsSuffix)
}
