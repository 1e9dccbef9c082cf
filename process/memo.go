package process

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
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
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// memo keeps what a program's own steps made of the meshes and images of one source, since
// they may be slow and the asset folder holds their result only after further passes.
type memo struct {
	folder string
	used   sync.Map // of file names
}

// outcome is one file of a memo.
type outcome struct {
	Data     []byte // a mesh as a GLB, or an image; nil if it did not change
	MimeType string
	Attached folder.Attachments
	Messages []diag.Message
}

func memoFolder(output, source string) string {
	return filepath.Join(output, stateFolder, "steps", assetdir.Hash([]byte(source)))
}

// recall returns the outcome for a task with some content. Only if that is not known does it call run,
// which returns the content that the steps have left.
func (m *memo) recall(task *Task, version string, before []byte, run func() (outcome, error)) (outcome, error) {
	name := assetdir.Hash(fmt.Append(nil, version, task.Label, task.Name, task.Materials, assetdir.Hash(before)))
	m.used.Store(name, true)
	result, known := m.read(name)
	if known {
		task.attached, task.messages = result.Attached, result.Messages
		return result, nil
	}
	result, err := run()
	if err != nil {
		return result, err
	}
	if bytes.Equal(before, result.Data) {
		result.Data = nil
	}
	result.Attached, result.Messages = task.attached, task.messages
	return result, m.write(name, result)
}

// runOnMesh reads the mesh from the same bytes whether its outcome is known or new, so that the output is the same.
func (m *memo) runOnMesh(ctx context.Context, task *Task, version string, steps []*Step) error {
	original := *task.Mesh
	before, err := encodeMesh(ctx, &original)
	if err != nil {
		return err
	}
	result, err := m.recall(task, version, before, func() (outcome, error) {
		task.Mesh = editable(original)
		if err := task.run(ctx, steps...); err != nil {
			return outcome{}, err
		}
		if err := checkMesh(ctx, task.Mesh); err != nil {
			return outcome{}, fmt.Errorf("a step left %s unsound: %w", task.Label, err)
		}
		after, err := encodeMesh(ctx, task.Mesh)
		return outcome{Data: after}, err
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

func (m *memo) runOnImage(ctx context.Context, task *Task, version string, steps []*Step) error {
	image := task.Image
	result, err := m.recall(task, version, image.Data, func() (outcome, error) {
		task.Image = new(*image)
		err := task.run(ctx, steps...)
		return outcome{Data: task.Image.Data, MimeType: task.Image.MimeType}, err
	})
	if result.Data != nil {
		image.Data, image.MimeType = result.Data, cmp.Or(imagetype.Of(result.Data), result.MimeType)
	}
	return err
}

// checkMesh validates all of a mesh but its references.
func checkMesh(ctx context.Context, mesh *scene.Mesh) error {
	alone := &scene.Scene{Default: scene.None, Meshes: []scene.Mesh{*mesh}, Materials: []scene.Material{{JSON: "{}"}}, Textures: []scene.JSON{"{}"}}
	refs.Relink(alone, func(refs.Kind, int) int { return 0 })
	return validate.Scene(ctx, alone)
}

func encodeMesh(ctx context.Context, mesh *scene.Mesh) ([]byte, error) {
	file, err := gltf.Arrange(ctx, &scene.Scene{Default: scene.None, Meshes: []scene.Mesh{*mesh}}, gltf.GLB, gltf.Options{})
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

// read takes a file for unknown unless it ends in its own hash, as one cut short by a kill does not.
func (m *memo) read(name string) (result outcome, known bool) {
	data, _ := os.ReadFile(filepath.Join(m.folder, name))
	body := data[:max(0, len(data)-len(name))]
	known = string(data[len(body):]) == assetdir.Hash(body) && gob.NewDecoder(bytes.NewReader(body)).Decode(&result) == nil
	return result, known
}

func (m *memo) write(name string, result outcome) error {
	var body bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&body).Encode(result), os.MkdirAll(m.folder, 0o777)); err != nil {
		return err
	}
	body.WriteString(assetdir.Hash(body.Bytes()))
	return os.WriteFile(filepath.Join(m.folder, name), body.Bytes(), 0o666)
}

// forgetUnused deletes the outcomes that this run has not asked for.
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
