//go:build !linux

package raw

func preferHugePages([]byte) {}
