//go:build !unix

package process

import "os"

func statusOf(path string) (status, error) {
	info, err := os.Stat(path)
	if err != nil {
		return status{}, err
	}
	return status{info.Size(), info.ModTime().UnixNano()}, nil
}
