package raw

import "syscall"

// preferHugePages is advice, which the kernel is free to refuse.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
