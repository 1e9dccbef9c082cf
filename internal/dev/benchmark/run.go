package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	peerLimit    = 20 * time.Second // where a timed peer is stopped
	repeatLimit  = 9 * time.Second  // a program that takes longer is timed once
	failureLimit = 4 * time.Minute  // any program has failed by then
)

// timing is one run of a program.
type timing struct {
	wall    time.Duration
	peak    int64 // resident bytes
	stopped bool  // at the limit
}

func (t timing) String() string {
	if t.stopped {
		return fmt.Sprintf("over %.0f s", peerLimit.Seconds())
	}
	return duration(t.wall)
}

// run returns a program's standard output.
func run(command ...string) []byte {
	out, _ := runToEnd(command)
	return out
}

func runToEnd(command []string) ([]byte, timing) {
	out, t := runWithin(failureLimit, command)
	if t.stopped {
		check(fmt.Errorf("%s: stopped after %s", strings.Join(command, " "), failureLimit))
	}
	return out, t
}

func runWithin(limit time.Duration, command []string) ([]byte, timing) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var out, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &stderr
	cmd.WaitDelay = 10 * time.Second // the children of a stopped program may keep its pipes open
	start := time.Now()
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		check(fmt.Errorf("%s: %w\n%s%s", strings.Join(command, " "), err, &out, &stderr))
	}
	return out.Bytes(), timing{time.Since(start), peakMemory(cmd.ProcessState), ctx.Err() != nil}
}

// timeInTurn runs the commands in turn, once to warm the cache and then for the record, and returns the medians.
// Each starts without outputs. A command that was timed before keeps that time.
func (b *bench) timeInTurn(commands ...[]string) (medians []timing) {
	runs := make([][]timing, len(commands))
	for range b.pairs + 1 {
		for i, command := range commands {
			if _, known := b.timings[fmt.Sprint(command)]; known || isSlow(runs[i]) {
				continue
			}
			b.clearOutputs()
			runs[i] = append(runs[i], b.timeOnce(command))
		}
	}
	for i, command := range commands {
		if len(runs[i]) > 0 {
			b.timings[fmt.Sprint(command)] = median(runs[i])
		}
		medians = append(medians, b.timings[fmt.Sprint(command)])
	}
	return medians
}

// timeOnce lets a command of ours finish, since only then is its memory known.
func (b *bench) timeOnce(command []string) (t timing) {
	if command[0] == b.scenebatch() {
		_, t = runToEnd(command)
	} else {
		_, t = runWithin(peerLimit, command)
	}
	return t
}

func isSlow(runs []timing) bool { return len(runs) > 0 && runs[0].wall > repeatLimit }

// median leaves out the first of several runs, and takes the highest peak of the others.
func median(runs []timing) timing {
	counted := runs[min(1, len(runs)-1):]
	slices.SortFunc(counted, func(x, y timing) int { return cmp.Compare(x.wall, y.wall) })
	middle := counted[len(counted)/2]
	middle.peak = slices.MaxFunc(counted, func(x, y timing) int { return cmp.Compare(x.peak, y.peak) }).peak
	return middle
}

// output returns a path for a program to write to while no other runs.
func (b *bench) output(name string) string { return filepath.Join(b.work, "out") + "/" + name }

func (b *bench) clearOutputs() {
	check(os.RemoveAll(b.output("")))
	check(os.Mkdir(b.output(""), 0o777))
}

// sizeOf returns the bytes of a file, or of all the files in a folder.
func sizeOf(path string) (total float64) {
	check(filepath.Walk(path, func(_ string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += float64(info.Size())
		}
		return err
	}))
	return total
}
