package assetdir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/internal/atomicfile"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// draft writes a root, and an image with each of the contents as its key and bytes.
func draft(s *Stage, contents ...string) ([]Asset, error) {
	root, err := s.Stream(RootName, 2<<20, func(w io.Writer) error { _, err := io.WriteString(w, "{}"); return err })
	assets := []Asset{{Label: "Root", Type: "root", File: RootName, Files: []File{root}}}
	for i, content := range contents {
		label := fmt.Sprint("Image", i)
		file, writeErr := s.Write(label+".png", []byte(content))
		err = errors.Join(err, writeErr)
		assets = append(assets, Asset{
			Label: label, Type: "image", Name: content, File: file.Name, Files: []File{file},
			Key: content, Chains: []Chain{{File: file.Name}},
		})
	}
	return assets, err
}

func publish(dir string, contents ...string) error {
	s, err := Begin(context.Background(), dir)
	if err != nil {
		return err
	}
	defer s.Close()
	assets, err := draft(s, contents...)
	if err := errors.Join(err, s.Seal(context.Background(), assets)); err != nil {
		return err
	}
	return s.Commit()
}

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
}

// wantFiles compares a folder's entries, but for the root and the manifest, with "name=content" pairs.
func wantFiles(t *testing.T, dir, want string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	var got []string
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains([]string{RootName, ManifestName, indexName}, name) {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			got = append(got, name+"="+string(content))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestReplacingLeavesNoStaleFileAndCarriesSidecars(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "assets", "model")
	check(t, publish(dir, "a", "b", "c"))
	put(t, dir, "Image0.png.meta", "guid")
	put(t, dir, ".DS_Store", "finder")
	before, _ := os.Stat(filepath.Join(dir, "Image0.png"))
	root, _ := os.Stat(filepath.Join(dir, RootName))

	check(t, publish(dir, "a", "B"))
	wantFiles(t, dir, ".DS_Store=finder Image0.png=a Image0.png.meta=guid Image1.png=B")
	wantFiles(t, filepath.Dir(dir), "model=")
	if !isAt(before, filepath.Join(dir, "Image0.png")) || !isAt(root, filepath.Join(dir, RootName)) {
		t.Error("an unchanged file was written again")
	}
}

func TestForeignFilesAreRefusedOrKeptButNeverLost(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, ManifestName, `{"name":"a web app"}`)
	wantError(t, publish(dir, "a"), `holds "manifest.json", which scenebatch did not write`)
	check(t, os.Remove(filepath.Join(dir, ManifestName)))

	check(t, publish(dir, "a"))
	put(t, dir, "notes.txt", "mine")
	put(t, dir, "drafts/one.txt", "mine too")
	wantError(t, publish(dir, "b"), `holds "drafts"`)
	wantFiles(t, dir, "Image0.png=a drafts= notes.txt=mine")

	keeping := func(contents ...string) error {
		s, err := Begin(t.Context(), dir)
		check(t, err)
		defer s.Close()
		s.KeepForeign = true
		if contents == nil {
			return s.Remove()
		}
		assets, err := draft(s, contents...)
		return errors.Join(err, s.Seal(t.Context(), assets), s.Commit())
	}
	check(t, keeping("b"))
	put(t, dir, "Image1.png", "mine")
	wantError(t, keeping("c", "d"), "would replace")
	wantFiles(t, dir, "Image0.png=b Image1.png=mine drafts= notes.txt=mine")
	check(t, keeping())
	wantFiles(t, dir, "Image1.png=mine drafts= notes.txt=mine")
	wantFiles(t, filepath.Join(dir, "drafts"), "one.txt=mine too")
}

func TestReuseNeedsTheSameKeyAndIntactFiles(t *testing.T) {
	dir := t.TempDir()
	check(t, publish(dir, "a", "b", "c"))
	put(t, dir, "Image2.png", "x")
	s, err := Begin(t.Context(), dir)
	check(t, err)
	defer s.Close()
	for label, key := range map[string]string{"Image0": "a", "Image1": "other", "Image2": "c", "Image3": ""} {
		if _, got := s.Reuse(label, key); got != (label == "Image0") {
			t.Errorf("%s reused: %v", label, got)
		}
	}
	wantFiles(t, s.draft, "Image0.png=a")
}

func TestUnsoundFoldersAreNotPublished(t *testing.T) {
	for want, root := range map[string]string{
		`refers to "../Image0.png"`:    `{"images":[{"uri":"../Image0.png"}]}`,
		"missing or too short":         `{"buffers":[{"uri":"Mesh0.bin","byteLength":5}]}`,
		"nothing refers to Mesh0.bin":  `{}`,
		"Root needs Mesh7, which is m": `{"buffers":[{"uri":"Mesh0.bin","byteLength":4}]}`,
	} {
		parent := t.TempDir()
		s, err := Begin(t.Context(), filepath.Join(parent, "new", "model"))
		check(t, err)
		gltf, _ := s.Write(RootName, []byte(root))
		bin, _ := s.Write("Mesh0.bin", []byte("1234"))
		asset := Asset{Label: "Root", File: RootName, Files: []File{gltf, bin}}
		if strings.Contains(want, "Mesh7") {
			asset.Needs = map[string]string{"Mesh7": "mesh"}
		}
		wantError(t, s.Seal(t.Context(), []Asset{asset}), want)
		wantError(t, s.Commit(), "before Seal")
		s.Close()
		wantFiles(t, parent, "")
	}
}

func TestALinkToTheFolderStaysALink(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if os.Symlink(target, link) != nil {
		t.Skip("no symbolic links")
	}
	check(t, publish(link, "a"))
	wantFiles(t, target, "Image0.png=a")
}

func TestEveryInterruptedSwapIsMended(t *testing.T) {
	const old, replaced = "Image0.png=old late.meta=late", "Image0.png=new late.meta=late"
	steps := []struct {
		do   func(places) error
		want string
	}{
		{func(places) error { return nil }, old},
		{func(p places) error { return os.Rename(p.draft, p.spare) }, old},
		{func(p places) error { return os.Rename(p.live, p.retired) }, old},
		{func(p places) error { return os.Rename(p.spare, p.live) }, replaced},
		{func(p places) error { return os.Rename(p.retired, p.spare) }, replaced}, // as after an exchange
		{func(p places) error { return os.Remove(filepath.Join(p.spare, RootName)) }, replaced},
	}
	for last := range steps {
		dir := filepath.Join(t.TempDir(), "model")
		check(t, publish(dir, "old"))
		s, err := Begin(t.Context(), dir)
		check(t, err)
		assets, err := draft(s, "new")
		check(t, errors.Join(err, s.Seal(t.Context(), assets)))
		put(t, dir, "late.meta", "late")
		for _, step := range steps[:last+1] {
			check(t, step.do(s.places))
		}
		check(t, s.lock.Close()) // as death does

		s, err = Begin(t.Context(), dir)
		check(t, err)
		s.Close()
		wantFiles(t, dir, steps[last].want)
		wantFiles(t, filepath.Dir(dir), "model=")
	}
}

func TestReadersWaitForAWriter(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	s, err := Begin(t.Context(), dir)
	check(t, err)
	find := func(f Folder) error { _, err := f.Find("Image0"); return err }

	impatient, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	result := make(chan error)
	go func() { result <- Read(t.Context(), dir, find) }()
	if err := Read(impatient, dir, find); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a timeout", err)
	}
	assets, err := draft(s, "a")
	check(t, errors.Join(err, s.Seal(t.Context(), assets), s.Commit()))
	s.Close()
	check(t, <-result)
}

func TestAReadThatStraddlesASwapIsRepeated(t *testing.T) {
	dir := t.TempDir()
	check(t, publish(dir, "old", "old"))
	var seen []string
	check(t, Read(t.Context(), dir, func(f Folder) error {
		first, _ := os.ReadFile(f.Path("Image0.png"))
		if seen == nil {
			check(t, publish(dir, "new", "new"))
		}
		second, err := os.ReadFile(f.Path("Image1.png"))
		seen = append(seen, string(first)+" "+string(second))
		return err
	}))
	if want := []string{"old new", "new new"}; !slices.Equal(seen, want) {
		t.Errorf("saw %q, want %q", seen, want)
	}
}

func TestRivalWritersNeverMixTheirFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	var wg sync.WaitGroup
	for writer := range 4 {
		wg.Go(func() {
			for round := range 15 {
				var seen map[string]bool
				err := publish(dir, slices.Repeat([]string{fmt.Sprint(writer, round)}, 2+writer)...)
				err = errors.Join(err, Read(t.Context(), dir, func(f Folder) error {
					seen = map[string]bool{}
					names, err := filepath.Glob(f.Path("*.png"))
					for _, name := range names {
						content, _ := os.ReadFile(name)
						seen[string(content)] = true
					}
					return err
				}))
				if err != nil || len(seen) != 1 {
					t.Errorf("%v; versions seen: %v", err, slices.Collect(maps.Keys(seen)))
				}
			}
		})
	}
	wg.Wait()
	wantFiles(t, filepath.Dir(dir), "model=")
}

func TestASwapIsTakenBackIfTheUsersFilesCannotFollow(t *testing.T) {
	system := atomicfile.System
	defer func() { atomicfile.System = system }()
	atomicfile.System.Sleep = func(time.Duration) {}
	atomicfile.System.Rename = func(from, to string) error {
		if filepath.Base(from) == "open" {
			return os.ErrPermission
		}
		return os.Rename(from, to)
	}
	noExchange := func(_, _ string) error { return errors.ErrUnsupported }
	for _, exchange := range []func(_, _ string) error{system.Exchange, noExchange} {
		atomicfile.System.Exchange = exchange
		dir := filepath.Join(t.TempDir(), "model")
		check(t, publish(dir, "old"))
		for _, name := range []string{"a.txt", "closed/b.txt", "open/c.txt"} {
			put(t, dir, name, "mine")
		}
		s, err := Begin(t.Context(), dir)
		check(t, err)
		s.KeepForeign = true
		assets, err := draft(s, "new")
		check(t, errors.Join(err, s.Seal(t.Context(), assets)))
		wantError(t, s.Commit(), "in use")
		s.Close()
		wantFiles(t, dir, "Image0.png=old a.txt=mine closed= open=")
		wantFiles(t, filepath.Join(dir, "closed"), "b.txt=mine")
		wantFiles(t, filepath.Dir(dir), "model=")
	}
}
