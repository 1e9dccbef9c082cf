package process

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/pass/decimate"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// memo keeps what the simplifier and a program's own steps made of the meshes and images of one source, since
// they may be slow and the asset folder holds their result only after further passes.
type memo struct {
	folder string
	used   sync.Map // of file names
}

// memoEntry is one file of a memo.
type memoEntry struct {
	Data     []byte // a mesh as a GLB, or an image; nil if it did not change
	MimeType string
	Attached folder.Attachments
	Messages []diag.Message
}

func memoFolder(output, source string) string {
	return filepath.Join(output, stateFolder, "steps", assetdir.Hash([]byte(source)))
}

// recall returns the stored entry for a task whose sub-asset is before. If there is none,
// it calls run for what the steps make of the sub-asset, and stores that.
func (m *memo) recall(task *Task, before []byte, run func() (memoEntry, error)) (memoEntry, error) {
	hash := assetdir.Hash(before)
	key := fmt.Sprintln(task.model.version(), task.Label, task.Name, task.Materials, hash)
	result, err := remember(m, key, func() (memoEntry, error) {
		result, err := run()
		if bytes.Equal(before, result.Data) {
			result.Data = nil
		}
		result.Attached, result.Messages = task.attached, task.messages
		return result, err
	})
	task.attached, task.messages = result.Attached, result.Messages
	return result, err
}

// simplified is a [decimate.Memo].
func (m *memo) simplified(key string, simplify func() ([]decimate.Remainder, error)) ([]decimate.Remainder, error) {
	return remember(m, toolVersion()+key, simplify)
}

// remember returns the value that m has under a key. If there is none, it calls run for one, and stores that.
func remember[T any](m *memo, key string, run func() (T, error)) (T, error) {
	name := assetdir.Hash([]byte(key))
	m.used.Store(name, true)
	path := filepath.Join(m.folder, name)
	stored, _ := os.ReadFile(path) // a missing file decodes to nil
	if result := decodeChecked[T](stored); result != nil {
		return *result, nil
	}
	result, err := run()
	if err != nil {
		return result, err
	}
	stored, err = encodeChecked(&result)
	if err := cmp.Or(err, os.MkdirAll(m.folder, 0o777)); err != nil {
		return result, err
	}
	return result, os.WriteFile(path, stored, 0o666)
}

// runOnMesh reads the mesh from the same bytes whether its result is known or new, so that the output is the same.
func (m *memo) runOnMesh(ctx context.Context, task *Task, steps []*Step) error {
	original := *task.Mesh
	before, err := encodeMesh(ctx, &original)
	if err != nil {
		return err
	}
	result, err := m.recall(task, before, func() (memoEntry, error) {
		task.Mesh = editable(original)
		if err := task.run(ctx, steps...); err != nil {
			return memoEntry{}, err
		}
		if err := checkMesh(ctx, task.Mesh); err != nil {
			return memoEntry{}, fmt.Errorf("a step left %s unsound: %w", task.Label, err)
		}
		after, err := encodeMesh(ctx, task.Mesh)
		return memoEntry{Data: after}, err
	})
	task.Mesh = &original
	if err != nil || result.Data == nil {
		return err
	}
	alone, _, err := gltf.Decode(ctx, result.Data, nil)
	if err == nil {
		task.Mesh = &alone.Meshes[0]
	}
	return err
}

func (m *memo) runOnImage(ctx context.Context, task *Task, steps []*Step) error {
	image := task.Image
	result, err := m.recall(task, image.Data, func() (memoEntry, error) {
		task.Image = new(*image)
		err := task.run(ctx, steps...)
		return memoEntry{Data: task.Image.Data, MimeType: task.Image.MimeType}, err
	})
	task.Image = image
	if result.Data != nil {
		image.Data, image.MimeType = result.Data, cmp.Or(imagetype.Of(result.Data), result.MimeType)
	}
	return err
}

func sceneOf(mesh *scene.Mesh) *scene.Scene {
	return &scene.Scene{Default: scene.None, Meshes: []scene.Mesh{*mesh}}
}

// checkMesh validates all of a mesh but its references.
func checkMesh(ctx context.Context, mesh *scene.Mesh) error {
	alone := sceneOf(mesh)
	alone.Materials, alone.Textures = []scene.Material{{JSON: "{}"}}, []scene.JSON{"{}"}
	refs.Relink(alone, func(refs.Kind, int) int { return 0 })
	return validate.Scene(ctx, alone)
}

func encodeMesh(ctx context.Context, mesh *scene.Mesh) ([]byte, error) {
	file, err := gltf.Arrange(ctx, sceneOf(mesh), gltf.GLB, gltf.Options{})
	if err != nil {
		return nil, err
	}
	size, write, err := file.GLBWriter()
	if err != nil {
		return nil, err
	}
	glb := bytes.NewBuffer(make([]byte, 0, size))
	err = write(ctx, glb)
	return glb.Bytes(), err
}

// forgetUnused deletes the entries that this run has not asked for.
func (m *memo) forgetUnused() error {
	entries, err := os.ReadDir(m.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if _, used := m.used.Load(entry.Name()); !used {
			err = errors.Join(err, os.Remove(filepath.Join(m.folder, entry.Name())))
		}
	}
	return err
}
