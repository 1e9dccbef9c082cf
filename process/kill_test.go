package process_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/process"
)

// For a long run: go test ./process -run Killed -kills 200.
var kills = flag.Int("kills", 15, "how many runs TestKilledRunsTearNothingAndAreMended kills")

// TestMain lets the test binary stand in for a run that can be killed.
func TestMain(m *testing.M) {
	if project := os.Getenv("SCENEBATCH_TEST_VICTIM"); project != "" {
		fmt.Println("ready")
		assets, processed := filepath.Join(project, "assets"), filepath.Join(project, "processed")
		_, err := process.Run(context.Background(), assets, processed, process.Options{})
		if err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

// writeGeneration gives the meshes and images of every source one number, and removes a source in turn.
func (p *project) writeGeneration(n int) {
	for i := range 3 {
		folder := fmt.Sprint(i, "/")
		p.add(folder+"house.glb", house(float64(1+n%250)))
		p.write(folder+"tiles.png", string(grey(byte(1+n%250))))
		p.write(folder+"wood.png", string(grey(255)))
	}
	// Of this one only a texture changes, which a run deals with in another way.
	p.add("3/house.glb", house(1))
	p.write("3/tiles.png", string(grey(byte(n%250))))
	p.write("3/wood.png", string(grey(255)))
	check(p, os.Remove(p.path(fmt.Sprint(1+n%2, "/house.glb"))))
}

// readGeneration fails unless the sub-assets of a folder are whole and have the same number.
func readGeneration(ctx context.Context, folder string) error {
	return process.Read(ctx, folder, importer.Options{}, func(r *process.Reader) error {
		var assets [4]*process.Asset
		for i, key := range []string{"Dome", "Image0", "Image1", "Door"} {
			var err error
			assets[i], err = r.Open(ctx, key)
			if err != nil {
				return fmt.Errorf("torn: %v", err) //nolint:errorlint // Only a missing folder is fs.ErrNotExist.
			}
		}
		dome := assets[0].Scene.Meshes[0].Primitives[0].Bounds().Max[1]
		door := 2 * assets[3].Scene.Meshes[0].Primitives[0].Bounds().Max[0]
		if dome != door || !bytes.Equal(assets[1].Data["Image0.png"], grey(byte(dome))) {
			return fmt.Errorf("mixed: a dome of %v, a door of %v, or another's image", dome, door)
		}
		return nil
	})
}

// killRun starts a run and kills it after a delay, and returns whether that was before its end.
func (p *project) killRun(delay time.Duration) (killed bool, took time.Duration) {
	victim := exec.Command(os.Args[0])
	victim.Env = append(os.Environ(), "SCENEBATCH_TEST_VICTIM="+filepath.Dir(p.assets), "GORACE=atexit_sleep_ms=0")
	victim.Stderr = p.Output()
	out, err := victim.StdoutPipe()
	check(p, errors.Join(err, victim.Start()))
	_, err = bufio.NewReader(out).ReadString('\n')
	check(p, err)
	start := time.Now()
	defer time.AfterFunc(delay, func() { _ = victim.Process.Kill() }).Stop()
	killed = victim.Wait() != nil
	if victim.ProcessState.ExitCode() == 2 {
		p.Fatal("the run failed")
	}
	return killed, time.Since(start)
}

func TestKilledRunsTearNothingAndAreMended(t *testing.T) {
	p, random := newProject(t), rand.New(rand.NewPCG(1, 2))
	p.writeGeneration(0)
	_, span := p.killRun(time.Hour)

	ctx, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	defer reader.Wait()
	defer stop()
	reader.Go(func() {
		reads := 0
		for ; ctx.Err() == nil; reads++ {
			err := readGeneration(ctx, filepath.Join(p.processed, fmt.Sprint(reads%3), "house.glb"))
			if removed := reads%3 > 0 && errors.Is(err, fs.ErrNotExist); err != nil && !removed && ctx.Err() == nil {
				t.Error(err)
			}
		}
		t.Logf("%d reads", reads)
	})

	for n, killed := 1, 0; killed < *kills && !t.Failed(); n++ {
		p.writeGeneration(n)
		hit, took := p.killRun(time.Duration(random.Int64N(int64(span))))
		if !hit {
			span = (span + took) / 2
			continue
		}
		// Most kills land on what the kill before has left.
		killed++
		if killed%3 != 0 && killed < *kills {
			continue
		}
		_, span = p.killRun(time.Hour)
		clean := newProject(t)
		clean.assets = p.assets
		clean.run("")
		if got, want := p.outputs(), clean.outputs(); !maps.Equal(got, want) {
			maps.DeleteFunc(got, func(name, content string) bool {
				other, ok := want[name]
				return ok && other == content
			})
			t.Fatalf("after kill %d the mended tree differs from a clean one: %.200q", killed, got)
		}
	}
}
