package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	"github.com/scenebatch/scenebatch/internal/pass"
)

// source is one model of the tree, and what a run finds out about it.
type source struct {
	name       string // below root, with slashes
	root, path string
	sidecar    string // or ""

	rules   []*rule
	key     string
	current bool // its folder needs no work

	record   *record
	previous *record // of an earlier run with the same key, or nil
	redone   []string
	messages []diag.Message
	err      error
}

// examine finds the rules of s, and whether its folder is current.
func (r *run) examine(s *source) {
	if s.sidecar != "" {
		r.noteInput(s.sidecar)
	}
	s.rules, s.err = r.settings.rulesFor(s)
	if s.err != nil {
		return
	}
	key := []byte(toolVersion() + r.settings.key)
	for _, rule := range s.rules {
		key = append(key, rule.key...)
	}
	s.key = assetdir.Hash(key)

	record := r.state.Sources[s.name]
	if record == nil || record.Key != s.key || len(record.Selected) != len(s.rules) {
		return
	}
	s.previous = record
	appeared := slices.ContainsFunc(record.Misses, func(m miss) bool { return !m.isCurrent(s.root, &r.listings) })
	s.current = !appeared && r.areCurrent(record.Inputs, s.root) && r.areCurrent(record.Outputs, r.folderOf(s.name))
	if !s.current {
		return
	}
	s.record = record
	for _, input := range record.Inputs {
		r.noteInput(within(s.root, input.Path))
	}
	for _, miss := range record.Misses {
		r.noteInput(within(s.root, miss.Path))
	}
}

// areCurrent reports whether all the files still have their content.
func (r *run) areCurrent(stamps []stamp, folder string) bool {
	for i := range stamps {
		same, renewed := stamps[i].isCurrent(folder)
		if !same {
			return false
		}
		if renewed {
			r.mu.Lock()
			r.state.dirty = true
			r.mu.Unlock()
		}
	}
	return true
}

// noteInput has a watch look out for a file, which need not exist.
func (r *run) noteInput(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inputs = append(r.inputs, path)
}

// process makes the folder of s. Readers wait from before the source is read.
func (r *run) process(ctx context.Context, s *source) (*record, error) {
	path := r.folderOf(s.name)
	stage, err := assetdir.Begin(ctx, path)
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	stage.KeepForeign = true

	result := &record{Key: s.key}
	loaded, err := r.read(ctx, s, result)
	if err != nil {
		return nil, withPath(s.path, err)
	}
	m := &model{
		scene: loaded.Scene, source: s, settings: r.settings, memo: memo{folder: memoFolder(r.output, s.name)},
		attached: map[string]folder.Attachments{}, messages: loaded.Messages,
		job: pass.Job{
			Source: loaded.Scene, SourceSize: loaded.Size, Output: path + string(filepath.Separator),
			Compressed: compressesAll(s.rules, r.settings), Folder: stage, Version: toolVersion(),
		},
	}
	written, err := r.write(ctx, m, result)
	if errors.Is(err, errOtherStructure) {
		stage.Close() // what it holds is of no use
		s.previous = nil
		return r.process(ctx, s)
	}
	if err == nil {
		err = stage.Commit()
	}
	if err != nil {
		return nil, withPath(s.path, err)
	}
	s.redone, s.messages = written.Redone, diag.In(s.path, slices.Concat(m.messages, written.Messages))
	stage.Close()
	result.Outputs, err = stampOutputs(ctx, path)
	if s.previous != nil && result.Structure != nil && result.Structure == s.previous.Structure {
		return result, err // only images were redone, so the memo was not asked for what still holds
	}
	return result, errors.Join(err, m.memo.forgetUnused())
}

// read imports s, and notes in result which files that took.
func (r *run) read(ctx context.Context, s *source, result *record) (*importer.Result, error) {
	var (
		mu          sync.Mutex
		unreachable error
	)
	loader, start := importer.Loader{Options: r.settings.Reading, Listings: &r.listings}, time.Now()
	loader.Observe = func(path string, data []byte) {
		r.noteInput(path)
		input := stampInput(s.root, path, data, start)
		mu.Lock()
		defer mu.Unlock()
		result.Inputs = append(result.Inputs, input)
	}
	loader.Missed = func(path string, alike []string) {
		r.noteInput(path)
		mu.Lock()
		defer mu.Unlock()
		result.Misses = append(result.Misses, miss{relative(s.root, path), alike})
		unreachable = cmp.Or(unreachable, modeltree.CheckLinks(path))
	}
	loaded, err := loader.Load(ctx, s.path)
	// A texture on a drive that is not mounted is not missing, and must not go from the output.
	if err := cmp.Or(unreachable, err); err != nil {
		return nil, err
	}
	return loaded, folder.CheckInputs(r.folderOf(s.name), loaded.Files)
}

// write stages only what has to change in the folder, and completes result.
func (r *run) write(ctx context.Context, m *model, result *record) (folder.Written, error) {
	hash, err := m.hashStructure(ctx)
	if err != nil {
		return folder.Written{}, err
	}
	old := m.source.previous
	if old != nil && old.Structure.fits(hash, len(m.scene.Images)) &&
		r.areCurrent(old.Outputs, r.folderOf(m.source.name)) {
		result.Selected, result.Structure = old.Selected, old.Structure
		return m.replaceImages(ctx, old.Structure)
	}
	if err := m.transform(ctx); err != nil {
		return folder.Written{}, err
	}
	result.Selected = m.selected()
	result.Structure = m.structure(hash)
	return folder.Write(ctx, m.job.Folder, m.scene, m.layout())
}

// withPath makes sure that an error starts with the file that it is about.
func withPath(path string, err error) error {
	if strings.HasPrefix(err.Error(), path+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// stampOutputs lets the next run notice a file that was deleted, edited or reverted.
func stampOutputs(ctx context.Context, folder string) (stamps []stamp, err error) {
	err = assetdir.Read(ctx, folder, func(f assetdir.Folder) error {
		files, err := f.Files()
		stamps = make([]stamp, len(files))
		for i, file := range files {
			stamps[i] = stamp{Path: file.Name, Hash: file.Hash}
			stamps[i].Status, _ = statusOf(f.Path(file.Name)) // a zero status has the file looked at again
		}
		return err
	})
	return stamps, err
}

// toolVersion is the module's version or, for a build that has none, a hash of the program.
var toolVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			released := module.Replace == nil && strings.HasPrefix(module.Version, "v") &&
				!strings.HasSuffix(module.Version, "+dirty")
			if module.Path == "github.com/scenebatch/scenebatch" && released {
				return module.Version
			}
		}
	}
	program, _ := os.Executable()
	hash, _ := assetdir.HashFile(program) // with nothing to go by, all builds count as one
	return hash
})
