package process_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/process"
)

// watch watches until the test ends. It returns a function that waits for a run with some words in its summary.
func (p *project) watch() (expect func(want string)) {
	ctx, stop := context.WithCancel(p.Context())
	told, ended := make(chan string, 100), make(chan error)
	go func() {
		ended <- process.Watch(ctx, p.assets, p.processed, p.options, func(report *process.Report, err error) {
			if err != nil {
				told <- err.Error()
			} else {
				told <- summary(report)
			}
		})
	}()
	p.Cleanup(func() {
		stop()
		check(p, <-ended)
	})
	return func(want string) {
		p.Helper()
		for timeout := time.After(20 * time.Second); ; {
			select {
			case got := <-told:
				if strings.Contains(got, want) {
					time.Sleep(30 * time.Millisecond) // A run that follows at once would find the next change unaided.
					return
				}
			case <-timeout:
				p.Fatalf("no run did %s", want)
			}
		}
	}
}

func TestWatchKeepsTheTreeCurrent(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	expect := p.watch()
	expect("house.glb" + wholeHouse)
	p.write("wood.png", string(grey(40)))
	expect("house.glb[Image1]")
	p.addHouse("new/deep/hut.glb")
	expect("new/deep/hut.glb" + wholeHouse)
	p.write("scenebatch.toml", "[[rule]")
	expect("scenebatch.toml:1")
	p.write("scenebatch.toml", "[[rule]]\npath = 'hut.glb'\nlabel = 'Image0'\nsteps = ['bc']")
	expect("new/deep/hut.glb[Image0]")
	check(t, os.RemoveAll(p.path("new")))
	expect("-new/deep/hut.glb")
}

func TestWatchFollowsSavesByRenameAndLinks(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("../art/wood.png", string(grey(20)))
	check(t, os.Remove(p.path("wood.png")))
	if err := os.Symlink("../art/wood.png", p.path("wood.png")); err != nil {
		t.Skip(err)
	}
	expect := p.watch()
	expect("house.glb" + wholeHouse)
	p.write("../art/wood.png", string(grey(21)))
	expect("house.glb[Image1]")
	p.write(".tiles.png.swp", string(grey(11)))
	check(t, os.Rename(p.path(".tiles.png.swp"), p.path("tiles.png")))
	expect("house.glb[Image0]")
}

func TestWatchSeesIntoAFolderThatTookAnothersPlace(t *testing.T) {
	p := newProject(t)
	p.addHouse("town/street/house.glb")
	p.addHouse("../newer/street/house.glb")
	p.write("../newer/street/tiles.png", string(grey(11)))
	expect := p.watch()
	expect("house.glb" + wholeHouse)
	check(t, os.Rename(p.path("town"), p.path("../older")))
	check(t, os.Rename(p.path("../newer"), p.path("town")))
	expect("house.glb[Image0]")
	p.write("town/street/wood.png", string(grey(21)))
	expect("house.glb[Image1]")
}
