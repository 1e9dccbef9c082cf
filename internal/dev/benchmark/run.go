package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// timeout is how long a timed program may run. One that takes a fifth of it is timed once.
const timeout = time.Minute

// timing is one run of a program.
type timing struct {
	wall    time.Duration
	peak    int64 // resident bytes
	stopped bool  // at the timeout
}

// run returns a program's standard output, and ends the benchmark if it fails.
func run(command ...string) []byte {
	out, _ := timed(context.Background(), command)
	return out
}

func timed(ctx context.Context, command []string) ([]byte, timing) {
	var out, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		log.Fatalf("%s: %v\n%s%s", strings.Join(command, " "), err, &out, &stderr)
	}
	return out.Bytes(), timing{time.Since(start), peakMemory(cmd.ProcessState), ctx.Err() != nil}
}

// timeInTurn runs the commands in turn, once to warm the cache and then for the
// record, and returns the medians. Each starts without its previous output.
func (b *bench) timeInTurn(commands ...[]string) []timing {
	runs := make([][]timing, len(commands))
	for round := range b.pairs + 1 {
		for i, command := range commands {
			if round > 0 && runs[i][0].wall > timeout/5 {
				continue
			}
			b.clearOutputs()
			ctx, cancel := context.WithTimeout(context.Background(), timeout)
			_, t := timed(ctx, command)
			cancel()
			runs[i] = append(runs[i], t)
		}
	}
	medians := make([]timing, len(commands))
	for i, all := range runs {
		counted := all[min(1, len(all)-1):]
		slices.SortFunc(counted, func(x, y timing) int { return cmp.Compare(x.wall, y.wall) })
		medians[i] = counted[len(counted)/2]
		medians[i].peak = slices.MaxFunc(counted, func(x, y timing) int { return cmp.Compare(x.peak, y.peak) }).peak
	}
	return medians
}

func (b *bench) output(name string) string { return filepath.Join(b.work, "out") + "/" + name }

func (b *bench) clearOutputs() {
	check(os.RemoveAll(b.output("")))
	check(os.Mkdir(b.output(""), 0o777))
}

func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
