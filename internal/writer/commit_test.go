package writer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
)

// outputNames has an output of each form. The one called parts is a series.
var outputNames = []string{"level.glb", "level.gltf", "level.unity3d", "parts.unity3d", "level/"}

// versionOfLevel returns a level whose geometry and image are those of no other version.
func versionOfLevel(version int) *scene.Scene {
	l := sample.NewLevel()
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 1+version, 1))) // a buffer takes anything
	l.Images = []scene.Image{{Data: file.Bytes(), MimeType: "image/png"}}
	l.Textures = []scene.JSON{`{"source":0}`}
	l.Materials = []scene.Material{{JSON: `{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`}}
	l.Place(scene.None, "box", l.AddMesh(sample.Box(float64(1+version), 1, 1), 0), 0, 0, 0)
	return l.Scene
}

// stageVersion stages an output in dir with two companions. A series has 3, 2 or 1 bundles.
func stageVersion(ctx context.Context, dir, name string, version int) (*writer.Output, error) {
	path, level, text := dir+"/"+name, versionOfLevel(version), fmt.Append(nil, version)
	mapPath, depfile := dir+"/map.json", dir+"/deps/level.d"
	output, err := writer.Begin(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	if name == "parts.unity3d" {
		var model *unity.Model
		model, _, err = unity.Compile(level, "box", "box.glb", new(vertexstore.Storage))
		for left := 3 - version%3; left > 0 && err == nil; left-- {
			_, err = output.WriteGroup(ctx, writer.Group{Models: []*unity.Model{model}, Last: left == 1},
				writer.Options{})
		}
	} else {
		err = output.Write(ctx, level, writer.Options{})
	}
	if err != nil {
		output.Discard()
		return nil, err
	}
	return output, errors.Join(output.Add(mapPath, text), output.Add(depfile, text))
}

func writeVersion(ctx context.Context, dir, name string, version int) error {
	output, err := stageVersion(ctx, dir, name, version)
	if output != nil {
		defer output.Discard()
	}
	if err != nil {
		return err
	}
	return output.Commit()
}

// treeOf returns the content of all that is in dir, hidden or not.
func treeOf(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	orFail(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, name)) // a folder has none
		files[name] = string(data)
		return err
	}))
	return files
}

func treeOfVersion(t *testing.T, name string, version int) map[string]string {
	dir := t.TempDir()
	orFail(t, writeVersion(t.Context(), dir, name, version))
	return treeOf(t, dir)
}

func wantTree(t *testing.T, when, dir string, want map[string]string) {
	t.Helper()
	if got := treeOf(t, dir); !maps.Equal(got, want) {
		t.Fatalf("%s: the content differs; got %q, want %q",
			when, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

// refuseRename makes the rename at a position fail so many times, by exchange too. It returns how often it has.
func refuseRename(t *testing.T, position, times int, canExchange bool) (refused *int, restore func()) {
	system := atomicfile.System
	restore = func() { atomicfile.System = system }
	t.Cleanup(restore)
	refused = new(int)
	var seen int
	var busy string
	refusing := func(call func(from, to string) error) func(from, to string) error {
		return func(from, to string) error {
			if seen == position {
				busy = from
			}
			seen++
			if from == busy && *refused < times {
				*refused++
				return &os.LinkError{Op: "rename", Old: from, New: to, Err: syscall.EBUSY}
			}
			return call(from, to)
		}
	}
	atomicfile.System.Rename, atomicfile.System.Exchange = refusing(system.Rename), refusing(system.Exchange)
	atomicfile.System.Sleep = func(time.Duration) {}
	if !canExchange {
		atomicfile.System.Exchange = func(_, _ string) error { return errors.ErrUnsupported }
	}
	return refused, restore
}

func TestAFailedRenameAtAnyPositionChangesNothing(t *testing.T) {
	for _, name := range outputNames {
		want := treeOfVersion(t, name, 1)
		for _, previous := range []int{-1, 0, 2} { // none; and of a series, a longer and a shorter one
			for _, canExchange := range []bool{true, false} {
				for position := 0; ; position++ {
					when := fmt.Sprintf("%s over %d, rename %d, exchange %v", name, previous, position, canExchange)
					dir := t.TempDir()
					if previous >= 0 {
						orFail(t, writeVersion(t.Context(), dir, name, previous))
					}
					before := treeOf(t, dir)
					refused, restore := refuseRename(t, position, 1000, canExchange)
					err := writeVersion(t.Context(), dir, name, 1)
					restore()
					if *refused == 0 {
						orFail(t, err)
						wantTree(t, when, dir, want)
						if position < 3 {
							t.Errorf("%s: three files took fewer renames", when)
						}
						break
					}
					if !errors.Is(err, atomicfile.ErrInUse) || strings.Contains(err.Error(), ".scenebatch") {
						t.Fatalf("%s: got %v", when, err)
					}
					wantTree(t, when, dir, before)

					_, restore = refuseRename(t, position, 5, canExchange)
					orFail(t, writeVersion(t.Context(), dir, name, 1))
					restore()
					wantTree(t, when+", busy for a moment", dir, want)
				}
			}
		}
	}
}

func TestRivalWritersLeaveOneWholeOutput(t *testing.T) {
	for _, name := range outputNames {
		dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
		if os.Symlink(dir, link) != nil {
			link = dir
		}
		spellings := []string{dir, link, dir + "/absent/.."}
		want := map[string]map[string]string{}
		for version := range spellings {
			want[fmt.Sprint(version)] = treeOfVersion(t, name, version)
		}
		for range 20 {
			var writers sync.WaitGroup
			for version, spelling := range spellings {
				writers.Go(func() {
					if err := writeVersion(t.Context(), spelling, name, version); err != nil {
						t.Error(err)
					}
				})
			}
			writers.Wait()
			wantTree(t, name, dir, want[treeOf(t, dir)["map.json"]])
		}
	}
}

func TestOnlyWritersOfTheSameOutputWait(t *testing.T) {
	waits := func(dir, name string) bool {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		return errors.Is(writeVersion(ctx, dir, name, 2), context.DeadlineExceeded)
	}
	long := strings.Repeat("é", 105)
	for _, name := range append(outputNames, long+"a.glb") {
		dir := t.TempDir()
		first, err := stageVersion(t.Context(), dir, name, 0)
		orFail(t, err)
		if !waits(dir, name) || name == "parts.unity3d" && !waits(dir, "parts-2.unity3d") {
			t.Errorf("a second writer of %s did not wait", name)
		}
		orFail(t, first.Commit())
		wantTree(t, name, dir, treeOfVersion(t, name, 0))

		first, err = stageVersion(t.Context(), dir, name, 1)
		orFail(t, err)
		for _, other := range append(outputNames, long+"b.glb") {
			if other != name {
				orFail(t, writeVersion(t.Context(), dir, other, 2))
			}
		}
		first.Discard()
	}
}

func TestASeriesClearsTheLocksOfALongerOneThatWasKilled(t *testing.T) {
	dir := t.TempDir()
	orFail(t, os.WriteFile(filepath.Join(dir, ".parts-9.unity3d.scenebatch.lock"), nil, 0o666))
	orFail(t, writeVersion(t.Context(), dir, "parts.unity3d", 1))
	wantTree(t, "after a kill", dir, treeOfVersion(t, "parts.unity3d", 1))
}

func orFail(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
