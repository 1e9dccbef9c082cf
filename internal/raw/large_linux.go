package raw

import (
	"math"
	"syscall"
)

// preferHugePages is advice, which the kernel is free to refuse.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }

// HugePagesHelp reports whether it pays to [Make] more than is needed: the
// system has huge pages, and sets no limit that untouched memory counts against.
func HugePagesHelp() bool {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur < math.MaxInt64 {
			return false
		}
	}
	return true
}
