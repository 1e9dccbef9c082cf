package process_test

import (
	"maps"
	"os"
	"strings"
	"testing"
)

func (p *project) link(name, target string) {
	p.Helper()
	if err := os.Symlink(p.path(target), p.path(name)); err != nil {
		p.Skip(err)
	}
}

// withDrive returns a project with a house of its own and one on a drive, whose folders nothing watches from outside.
func withDrive(t *testing.T) (p *project, unmount, mount func()) {
	p = newProject(t)
	p.addHouse("house.glb")
	p.addHouse("../mnt/drive/art/hut.glb")
	move := func(from, to string) func() { return func() { check(t, os.Rename(p.path(from), p.path(to))) } }
	return p, move("../mnt/drive", "../mnt/away"), move("../mnt/away", "../mnt/drive")
}

func (p *project) wantOutputs(want map[string]string) {
	p.Helper()
	if !maps.Equal(p.outputs(), want) {
		p.Error("the outputs have changed")
	}
}

func TestOutputsOutliveTheTargetOfALink(t *testing.T) {
	for link, target := range map[string]string{"props": "art", "props.old": "art", "hut.glb": "art/hut.glb"} {
		p, unmount, mount := withDrive(t)
		p.link(link, "../mnt/drive/"+target)
		p.link("notes.txt", "../nowhere.txt")
		p.write("scenebatch.toml", "[[rule]]\npath = 'hut.glb'\nsteps = ['tangents']")
		p.run("")
		before := p.outputs()
		unmount()
		for _, force := range []bool{false, true, false} {
			p.options.Force = force
			report := p.run("!" + link + " =1")
			if !strings.Contains(report.Failed[0].Text, "cannot be reached") || len(report.Messages) > 0 {
				t.Errorf("%s: got %v and %v", link, report.Failed, report.Messages)
			}
			p.wantOutputs(before)
		}
		mount()
		p.run("=2")
		unmount()
		check(t, os.Remove(p.path(link)))
		if report := p.run(""); len(report.Removed) != 1 || len(report.Failed) != 0 {
			t.Errorf("%s: without the link, the run did %s", link, summary(report))
		}
	}
}

func TestOutputsOutliveAnEmptyMountPoint(t *testing.T) {
	p, unmount, _ := withDrive(t)
	p.link("props", "../mnt/drive")
	p.run("")
	before := p.outputs()
	unmount()
	check(t, os.Mkdir(p.path("../mnt/drive"), 0o777))
	p.run("!props =1")
	p.wantOutputs(before)
	p.options.Force = true
	p.run("-props/art/hut.glb =1")
}

func TestALinkThatLeadsNowhereFailsTheFirstRunUnlessExcluded(t *testing.T) {
	p, unmount, _ := withDrive(t)
	p.link("Mod-1.2", "../mnt/drive")
	unmount()
	p.run("house.glb" + wholeHouse + " !Mod-1.2 =0")
	p.write("scenebatch.toml", "exclude = ['Mod-1.2']")
	p.run("=1")
}

func TestOutputsOutliveALinkedRootOrSettings(t *testing.T) {
	for link, cause := range map[string]string{"": "cannot be reached", "scenebatch.toml": "scenebatch.toml"} {
		p, unmount, _ := withDrive(t)
		p.write("../mnt/drive/art/scenebatch.toml", "textures = 'copy'")
		check(t, os.RemoveAll(p.path(link)))
		p.link(link, "../mnt/drive/art/"+link)
		p.run("")
		before := p.outputs()
		unmount()
		p.options.Force = true
		p.refuse(cause)
		p.wantOutputs(before)
	}
}

func TestOutputsKeepATextureWhoseLinkLeadsNowhere(t *testing.T) {
	p, unmount, mount := withDrive(t)
	check(t, os.Remove(p.path("wood.png")))
	p.link("wood.png", "../mnt/drive/art/wood.png")
	p.run("")
	before := p.outputs()
	unmount()
	p.run("!house.glb =0")
	p.run("!house.glb =0")
	p.wantOutputs(before)
	mount()
	p.run("house.glb[] =0")
}

func TestWatchWaitsForADriveToComeBack(t *testing.T) {
	p, unmount, mount := withDrive(t)
	p.link("props", "../mnt/drive/art")
	expect := p.watch()
	expect("props/hut.glb" + wholeHouse)
	before := p.outputs()
	unmount()
	expect("!props =1")
	p.wantOutputs(before)
	p.write("../mnt/away/art/wood.png", string(grey(21)))
	mount()
	expect("props/hut.glb[Image1]")
}
