//go:build !unix && !windows

package atomicfile

import "os"

const noFollow = 0

// hold has no locks here, so we keep our own files and take nobody else's.
func hold(_ string, expected *os.File) (release func(), held bool) { return func() {}, expected != nil }
