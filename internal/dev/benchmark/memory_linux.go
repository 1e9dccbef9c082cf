package main

import (
	"os"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	usage := state.SysUsage().(*syscall.Rusage)
	return int64(usage.Maxrss) * 1024 //nolint:unconvert // it is 32 bits on some processors
}
