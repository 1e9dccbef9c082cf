package process

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
)

// memo keeps what a program's own steps made of the meshes of one source, since
// they may be slow and the asset folder holds their result only after rounding.
type memo struct {
	folder string
	used   sync.Map // of file names
}

// outcome is one file of a memo.
type outcome struct {
	Mesh     []byte // a GLB, or nil for a mesh that did not change
	Attached bundle.Attachments
	Messages []diag.Message
}

func memoFolder(output, source string) string {
	return filepath.Join(output, stateFolder, "steps", assetdir.Hash([]byte(source)))
}

// run gives the task's mesh the outcome of steps, which run only if it is not known.
// Known or new, it is read from the same bytes, so that the output is the same.
func (m *memo) run(ctx context.Context, task *Task, version string, steps []*Step) error {
	before, err := encodeMesh(ctx, task.Mesh)
	if err != nil {
		return err
	}
	name := assetdir.Hash(fmt.Append(nil, version, task.Label, task.Materials, assetdir.Hash(before)))
	m.used.Store(name, true)
	original := *task.Mesh
	result, known := m.read(name)
	if !known {
		if result, err = task.outcome(ctx, steps, before); err == nil {
			err = m.write(name, result)
		}
		if err != nil {
			return err
		}
	}
	task.Mesh, task.attached, task.messages = &original, result.Attached, result.Messages
	if result.Mesh == nil {
		return nil
	}
	alone, _, err := gltf.Decode(ctx, result.Mesh, nil)
	if err == nil {
		task.Mesh = &alone.Meshes[0]
	}
	return err
}

func (t *Task) outcome(ctx context.Context, steps []*Step, before []byte) (outcome, error) {
	t.Mesh = editable(*t.Mesh)
	if err := t.run(ctx, steps...); err != nil {
		return outcome{}, err
	}
	if err := checkMesh(ctx, t.Mesh); err != nil {
		return outcome{}, fmt.Errorf("a step left %s unsound: %w", t.Label, err)
	}
	after, err := encodeMesh(ctx, t.Mesh)
	if bytes.Equal(before, after) {
		after = nil
	}
	return outcome{after, t.attached, t.messages}, err
}

// checkMesh validates all of a mesh but its references.
func checkMesh(ctx context.Context, mesh *scene.Mesh) error {
	alone := &scene.Scene{Default: scene.None, Meshes: []scene.Mesh{*mesh}, Materials: []scene.Material{{JSON: "{}"}}, Textures: []scene.JSON{"{}"}}
	alone.Relink(func(scene.Kind, int) int { return 0 })
	return alone.Validate(ctx)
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
