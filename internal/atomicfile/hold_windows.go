package atomicfile

import (
	"os"

	"golang.org/x/sys/windows"
)

const noFollow = 0

// hold keeps the file at name open, in a way that lets it be renamed and removed. Without
// an expected file it shares no reading, and so reports false if another has it open.
func hold(name string, expected *os.File) (release func(), held bool) {
	share := uint32(windows.FILE_SHARE_DELETE)
	if expected != nil {
		share |= windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE
	}
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return func() {}, false
	}
	handle, err := windows.CreateFile(wide, windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return func() {}, expected != nil
	}
	file := os.NewFile(uintptr(handle), name)
	return func() { file.Close() }, true
}
