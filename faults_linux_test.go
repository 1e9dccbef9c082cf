package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
)

// site is a folder with a level in src, and in out what a smaller level gave.
type site struct {
	t        *testing.T
	dir      string
	args     []string
	previous map[string]uint64
}

// forEachForm runs test for every form of output. The level takes some 20 MB in each.
func forEachForm(t *testing.T, test func(s *site)) {
	const batch = "batch src/level.glb --draw-cost 1e9 --map out/map.json --depfile out/level.d -o "
	for name, command := range map[string]string{
		"glb": batch + "out/level.glb", "gltf": batch + "out/level.gltf",
		"unity": batch + "out/level.unity3d", "folder": batch + "out/level/",
		"series": "import src --depfile out/level.d -o out/parts.unity3d",
	} {
		t.Run(name, func(t *testing.T) {
			s := &site{t: t, dir: t.TempDir(), args: strings.Fields(command)}
			s.writeLevel(3)
			s.succeed()
			s.previous = s.outputs()
			s.writeLevel(1200)
			test(s)
		})
	}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func sampleLevel(balls int) *scene.Scene {
	level := sample.NewLevel()
	mesh := level.AddMesh(sample.Ball(1, 14), level.AddMaterial("stone", 1, 1, 1, 1))
	for i := range balls {
		level.Place(scene.None, "ball", mesh, float64(i%30), 0, float64(i/30))
	}
	return level.Scene
}

func (s *site) writeLevel(balls int) {
	s.must(bundle.Write(s.t.Context(), sampleLevel(balls), filepath.Join(s.dir, "src/level.glb"), bundle.Options{}))
}

// command runs this test's own program, which is scenebatch when it is called that.
func (s *site) command() *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "/proc/self/exe", s.args...)
	cmd.Args[0], cmd.Dir, cmd.Env = "scenebatch", s.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (s *site) succeed() {
	s.t.Helper()
	if output, err := s.command().CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, output)
	}
}

// outputs returns a hash of everything in out.
func (s *site) outputs() map[string]uint64 {
	hashes := map[string]uint64{}
	out := os.DirFS(filepath.Join(s.dir, "out"))
	s.must(fs.WalkDir(out, ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(out, name) // a folder has none
		hashes[name] = xxh3.Hash(data)
		return err
	}))
	return hashes
}

func (s *site) wantFailure(err error, output, cause string) {
	s.t.Helper()
	if fmt.Sprint(err) != "exit status 1" || !strings.Contains(output, cause) {
		s.t.Errorf("got %v and %q, want %q", err, output, cause)
	}
	if now := s.outputs(); !maps.Equal(now, s.previous) {
		s.t.Errorf("the output is %v, and was %v", now, s.previous)
	}
}

// signalWhileWriting sends a signal as soon as the program has a file open in out, other than a lock.
func (s *site) signalWhileWriting(signal syscall.Signal) (string, error) {
	var output strings.Builder
	cmd := s.command()
	cmd.Stderr = &output
	s.must(cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	inOut := func(descriptor string) bool {
		target, _ := os.Readlink(descriptor)
		return strings.Contains(target, "/out/") && !strings.HasSuffix(target, "lock")
	}
	for len(done) == 0 {
		if open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", cmd.Process.Pid)); slices.ContainsFunc(open, inOut) {
			_ = cmd.Process.Signal(signal) // it may have ended
			break
		}
	}
	err := <-done
	return output.String(), err
}

// interrupt tries again where the program replaced its output before the signal came.
func (s *site) interrupt(signal syscall.Signal) (string, error) {
	for range 20 {
		output, err := s.signalWhileWriting(signal)
		if err != nil && (signal != syscall.SIGKILL || s.holdsPrevious()) {
			return output, err
		}
		s.writeLevel(3)
		s.succeed()
		s.writeLevel(1200)
	}
	s.t.Fatal("no signal left the previous output in place")
	return "", nil
}

func (s *site) holdsPrevious() bool {
	now := s.outputs()
	maps.DeleteFunc(now, func(name string, _ uint64) bool { return strings.HasPrefix(name, ".") && name != "." })
	return maps.Equal(now, s.previous)
}

func TestFullDiskLeavesThePreviousOutput(t *testing.T) {
	forEachForm(t, func(s *site) {
		for _, blocks := range []string{"0", "2000"} {
			args := append([]string{"-c", `ulimit -f $0 && exec scenebatch "$@"`, blocks}, s.args...)
			cmd := exec.CommandContext(s.t.Context(), "sh", args...)
			cmd.Dir, cmd.Env = s.dir, s.command().Env
			output, err := cmd.CombinedOutput()
			s.wantFailure(err, string(output), "file too large")
		}
	})
}

func TestReadOnlyFolderLeavesThePreviousOutput(t *testing.T) {
	forEachForm(t, func(s *site) {
		cmd, out := s.command(), filepath.Join(s.dir, "out")
		if os.Geteuid() == 0 { // who may write anywhere
			const nobody = 65534
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			s.must(os.Chmod(filepath.Dir(s.dir), 0o755))
		}
		s.must(os.Chmod(out, 0o555))
		output, err := cmd.CombinedOutput()
		s.must(os.Chmod(out, 0o755))
		s.wantFailure(err, string(output), "permission denied")
		if !strings.Contains(string(output), "out/") {
			s.t.Errorf("%q does not name the output", output)
		}
	})
}

func TestCtrlCLeavesThePreviousOutput(t *testing.T) {
	forEachForm(t, func(s *site) {
		output, err := s.interrupt(syscall.SIGINT)
		s.wantFailure(err, output, "interrupted")
	})
}

func TestKillLeavesThePreviousOutputAndTheNextRunNoLitter(t *testing.T) {
	forEachForm(t, func(s *site) {
		if _, err := s.interrupt(syscall.SIGKILL); fmt.Sprint(err) != "signal: killed" {
			s.t.Errorf("it ended with %v", err)
		}
		s.writeLevel(3)
		s.succeed()
		if now := s.outputs(); !maps.Equal(now, s.previous) {
			s.t.Errorf("the output is %v, want %v", now, s.previous)
		}
	})
}

func TestCtrlCEndsAWaitForAnotherRun(t *testing.T) {
	forEachForm(t, func(s *site) {
		s.writeLevel(4)
		path := s.dir + "/" + s.args[len(s.args)-1]
		other, err := writer.Begin(s.t.Context(), path, nil)
		s.must(err)
		defer other.Discard()
		s.must(other.Write(s.t.Context(), sampleLevel(1), writer.Options{}))
		s.previous = s.outputs()

		beside, _ := filepath.Glob(s.dir + "/out/.*.lock") // the patterns are sound
		inside, _ := filepath.Glob(s.dir + "/out/.*/lock")
		events, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
		s.must(err)
		opens := os.NewFile(uintptr(events), "inotify")
		defer opens.Close()
		_, err = syscall.InotifyAddWatch(events, append(beside, inside...)[0], syscall.IN_OPEN)
		s.must(errors.Join(err, opens.SetDeadline(time.Now().Add(time.Minute))))

		var output strings.Builder
		cmd := s.command()
		cmd.Stderr = &output
		s.must(cmd.Start())
		_, err = opens.Read(make([]byte, 1024)) // it has tried the lock
		s.must(errors.Join(err, cmd.Process.Signal(syscall.SIGINT)))
		err = cmd.Wait()
		s.wantFailure(err, output.String(), "interrupted")
	})
}

func TestRivalRunsLeaveTheFilesOfOne(t *testing.T) {
	forEachForm(t, func(s *site) {
		rival := &site{t: s.t, dir: s.t.TempDir(), args: s.args}
		s.must(os.Symlink(filepath.Join(s.dir, "out"), filepath.Join(rival.dir, "out")))
		s.writeLevel(3)
		rival.writeLevel(4)
		rival.succeed()
		rivals := s.outputs()
		for range 5 {
			first, second := s.command(), rival.command()
			s.must(errors.Join(first.Start(), second.Start()))
			s.must(errors.Join(first.Wait(), second.Wait()))
			if now := s.outputs(); !maps.Equal(now, s.previous) && !maps.Equal(now, rivals) {
				s.t.Fatalf("the output is %v, want %v or %v", now, s.previous, rivals)
			}
		}
	})
}
