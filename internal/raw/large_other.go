//go:build !linux

package raw

func preferHugePages([]byte) {}

// HugePagesHelp reports whether it pays to [Make] more than is needed.
func HugePagesHelp() bool { return false }
