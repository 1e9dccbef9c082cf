//go:build unix

package process

import "golang.org/x/sys/unix"

func statusOf(path string) (status, error) {
	var s unix.Stat_t
	err := unix.Stat(path, &s)
	return status{s.Size, s.Mtim.Nano(), s.Ctim.Nano()}, err
}
