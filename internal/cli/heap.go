package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// ballast is never touched, so it takes no room, but it puts the first garbage
// collection off. Collecting a small heap again and again as it grows is a tenth of a short run.
var ballast []byte

// tuneHeap readies the heap for work on some files or folders.
//
// Faulting in fresh memory a page at a time can take longer than the work done
// in it, and huge pages make that ten times as cheap. Go has no setting for
// them, so a stretch of heap is advised and freed again for later allocations to land in.
func tuneHeap(inputs []string) {
	const (
		ballastSize = 48 << 20
		worthIt     = 256 << 10
		most        = 512 << 20
		growth      = 24 // from a file's bytes to the heap's, where it is all JSON
	)
	var size int64
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && info.IsDir() {
			size += most
		} else if err == nil {
			size += info.Size()
		}
	}
	if size < worthIt {
		return
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	ballast = make([]byte, ballastSize)
	if raw.HugePagesHelp() {
		raw.Make[byte](int(min(16<<20+growth*size, most)))
	}
	runtime.GC()
	runtime.KeepAlive(ballast)
}
