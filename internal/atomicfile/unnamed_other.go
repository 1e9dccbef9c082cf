//go:build !linux

package atomicfile

func (*File) openUnnamed() bool { return false }
