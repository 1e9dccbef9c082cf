package cli

import (
	"math"
	"syscall"
)

// adviseHugePages leaves a stretch of heap for which huge pages have been asked,
// for allocations to land in after the next collection. Go has no setting for them.
// Faulting in memory a page at a time can take longer than the work done in it.
func adviseHugePages(size int) {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur < math.MaxInt64 {
			return // even untouched memory would count
		}
	}
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // the kernel is free to refuse
}
