package process_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAnEditedImageIsEncodedAgain(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules("steps=['batch','webp']"))
	p.run("")
	p.write("wood.png", string(grey(30)))
	p.run("house.glb[Image1] =0")
	p.wantAsFromScratch("an edit")
	if _, err := os.Stat(filepath.Join(p.processed, "house.glb/Image1.webp")); err != nil {
		t.Error(err)
	}
}
