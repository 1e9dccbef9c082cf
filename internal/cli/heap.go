package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no room, but it puts the first garbage
// collection off. Collecting a small heap again and again as it grows is a tenth of a short run.
var ballast []byte

// tuneHeap readies the heap for work on some files or folders.
func tuneHeap(inputs []string) {
	const (
		ballastSize = 48 << 20
		worthIt     = 256 << 10
		large       = 256 << 20
		growth      = 24 // from a file's bytes to the heap's, where it is all JSON
		// A virtual machine hands idle huge pages back to its host, so past the few
		// that were freed lately they cost more than small ones.
		mostHuge = 112 << 20
	)
	var size int64
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && info.IsDir() {
			size += mostHuge
		} else if err == nil {
			size += info.Size()
		}
	}
	if size < worthIt {
		return
	}
	percent := debug.SetGCPercent(-1)
	if size > large && os.Getenv("GOGC") == "" {
		percent = 25 // a quarter of such a heap is room enough for garbage
	}
	defer debug.SetGCPercent(percent)
	ballast = make([]byte, ballastSize)
	adviseHugePages(int(min(16<<20+growth*size, mostHuge)))
	runtime.GC()
	runtime.KeepAlive(ballast)
}
