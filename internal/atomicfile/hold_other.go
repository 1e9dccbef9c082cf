//go:build !unix

package atomicfile

import "os"

// hold needs no lock on Windows, which refuses to remove a file that is open.
func hold(string, *os.File) (release func(), held bool) { return func() {}, true }
