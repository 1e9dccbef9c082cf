package confine

import (
	"os"
	"path/filepath"
	"testing"
)

// folders returns a resolved temporary folder with some others in it.
func folders(t *testing.T, names ...string) string {
	t.Helper()
	root, err := Resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(root, name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestResolveFollowsALinkAboveAFileThatIsYetToBeMade(t *testing.T) {
	root := folders(t, "models", "elsewhere")
	if err := os.Symlink(filepath.Join(root, "elsewhere"), filepath.Join(root, "models", "link")); err != nil {
		t.Skip(err)
	}
	got, err := Resolve(filepath.Join(root, "models", "link", "new", "a.png"))
	if want := filepath.Join(root, "elsewhere", "new", "a.png"); got != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestRepositoryIsTheNearest(t *testing.T) {
	root := folders(t, "game/.git", "game/art/.svn", "game/art/props", "game/levels")
	for folder, want := range map[string]string{"game": "game", "game/levels": "game", "game/art/props": "game/art"} {
		if got := Repository(filepath.Join(root, folder)); got != filepath.Join(root, want) {
			t.Errorf("%s: got %s, want %s", folder, got, want)
		}
	}
}

func TestWithinAndHidden(t *testing.T) {
	root := filepath.Join(folders(t), ".work", "models") // a dot above the folder hides nothing
	for name, want := range map[string][2]bool{
		".":                {true, false},
		"a/b.png":          {true, false},
		"a/.b/c.png":       {true, true},
		"..b.png":          {true, true},
		"../b.png":         {false, false},
		"../models2/b.png": {false, false},
		"../.b/c.png":      {false, true},
	} {
		path := filepath.Join(root, name)
		got := [2]bool{Within(root, path), Hidden(root, path)}
		if got != want {
			t.Errorf("%s: within and hidden are %v, want %v", name, got, want)
		}
	}
}

// Remote looks only at the text, so none of these is opened.
func TestRemote(t *testing.T) {
	for path, want := range map[string]bool{
		`\\server\share\a.png`: true, "//server/share": true, `/\server`: true, `\??\C:\a.png`: true,
		`C:\a.png`: false, "/a//b.png": false, "a.png": false,
	} {
		if got := Remote(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
