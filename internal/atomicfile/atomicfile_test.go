package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolderWith changes to a new folder that has the files "name=content".
func inFolderWith(t *testing.T, files string) {
	t.Chdir(t.TempDir())
	for file := range strings.FieldsSeq(files) {
		name, content, _ := strings.Cut(file, "=")
		must(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

func wantFolder(t *testing.T, want string) {
	t.Helper()
	var files []string
	must(t, fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		files = append(files, name+"="+string(content))
		return err
	}))
	if got := strings.Join(files[1:], " "); got != want {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

// stage writes a file, and side files that hold their own names.
func stage(t *testing.T, s *Set, path string, sides ...string) *File {
	t.Helper()
	t.Cleanup(s.Discard)
	file, err := s.WriteFile(path, []byte("new"))
	must(t, err)
	for _, name := range sides {
		must(t, s.AddSide(file, 0, func(w io.Writer) (string, error) {
			_, err := io.WriteString(w, name)
			return name, err
		}))
	}
	return file
}

func TestCommitReplacesAndRetires(t *testing.T) {
	inFolderWith(t, "a=a out=old")
	s := NewSet(nil)
	stage(t, s, "out", "b")
	s.Retire("a")
	must(t, s.Commit())
	s.Discard()
	wantFolder(t, "b=b out=new")
}

func TestDiscardTakesBackOnlyWhatIsNew(t *testing.T) {
	inFolderWith(t, "a=a out=old")
	s, sides := NewSet(nil), []string{"a"}
	for i := range 200 {
		sides = append(sides, fmt.Sprint(i))
	}
	file := stage(t, s, "out", sides...)
	stage(t, s, "new/folder/map")
	s.Retire("a")
	must(t, s.Reveal())
	for name, want := range map[string]string{file.Staged(): "new", "199": "199", "out": "old"} {
		if got, err := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
	s.Discard()
	wantFolder(t, "a=a out=old")
}

func TestNothingShowsWhileItIsWritten(t *testing.T) {
	inFolderWith(t, "out=old")
	if file := stage(t, NewSet(nil), "out", "side"); file.link == nil {
		t.Skip("this system has no unnamed files")
	}
	wantFolder(t, "out=old")
}

func TestLeftoversGoAndLiveFilesStay(t *testing.T) {
	inFolderWith(t, ".out.scenebatch-0.tmp=killed")
	first, second := NewSet(nil), NewSet(nil)
	stage(t, first, "out")
	must(t, first.Reveal())
	stage(t, second, "out")
	must(t, second.Commit())
	wantFolder(t, ".out.scenebatch-0.tmp=new out=new")
	must(t, first.Commit())
	wantFolder(t, "out=new")
}

func TestNamedFilesServeWhereThereAreNoOthers(t *testing.T) {
	inFolderWith(t, ".out.scenebatch-0.tmp=killed out=old")
	file := &File{target: "out"}
	must(t, file.takeName(file.openNamed))
	wantFolder(t, ".out.scenebatch-0.tmp= out=old")
	must(t, file.Close())
	must(t, file.moveTo("out"))
	wantFolder(t, "out=")
}

func TestInputsAreSafeUnderAnyName(t *testing.T) {
	inFolderWith(t, "in=source")
	must(t, os.Link("in", "hard"))
	if err := os.Symlink("in", "soft"); err != nil {
		t.Skip(err)
	}
	s := NewSet([]string{"in"})
	for _, name := range []string{"in", "./in", "hard", "soft", "absent/../in"} {
		if _, err := s.Create(name, 0); err == nil || !strings.Contains(err.Error(), "never overwritten") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	stage(t, s, "out", "in")
	s.Retire("in")
	must(t, s.Commit())
	wantFolder(t, "hard=source in=source out=new soft=source")
}

func TestOutputKeepsItsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	inFolderWith(t, "real=old")
	must(t, os.Chmod("real", 0o640))
	must(t, os.Symlink("real", "link"))
	s := NewSet(nil)
	stage(t, s, "link")
	if _, err := s.Create("real", 0); fmt.Sprint(err) != "cannot write real: two outputs have this name" {
		t.Errorf("got %v", err)
	}
	must(t, s.Commit())
	wantFolder(t, "link=new real=new")
	if info, err := os.Stat("real"); err != nil || info.Mode() != 0o640 {
		t.Errorf("the mode is %v (%v)", info.Mode(), err)
	}
}

func TestASideFileIsReplacedOnlyIfItDiffers(t *testing.T) {
	inFolderWith(t, "a=a b=x out=old")
	before, _ := identify("a")
	s := NewSet(nil)
	stage(t, s, "out", "a", "b")
	must(t, s.Reveal())
	s.Discard()
	wantFolder(t, "a=a b=x out=old")
	stage(t, s, "out", "a", "b")
	must(t, s.Commit())
	wantFolder(t, "a=a b=b out=new")
	if after, _ := os.Stat("a"); !os.SameFile(before, after) {
		t.Error("an unchanged side file was written again")
	}
}

func TestAFileThatCannotBePutBackIsKeptAndNamed(t *testing.T) {
	inFolderWith(t, "out=old")
	system := System
	defer func() { System = system }()
	s := NewSet(nil)
	stage(t, s, "out", "side")
	err := s.CommitWith(func() error {
		System.Rename = func(_, _ string) error { return io.ErrClosedPipe }
		return io.ErrClosedPipe
	})
	_, kept, _ := strings.Cut(fmt.Sprint(err), "could not be put back, and lies at ")
	kept, _, _ = strings.Cut(kept, ": ")
	wantFolder(t, filepath.Base(kept)+"=old out=new side=side")
}

func TestAKilledHolderBlocksNobody(t *testing.T) {
	inFolderWith(t, "")
	killed, next := NewSet(nil), NewSet(nil)
	must(t, killed.TakeTurn(t.Context(), "out"))
	must(t, killed.turns[0].Close())
	wantFolder(t, ".out.scenebatch.lock=")
	must(t, next.TakeTurn(t.Context(), "out"))
	stage(t, next, "out")
	must(t, next.Commit())
	wantFolder(t, "out=new")
}
