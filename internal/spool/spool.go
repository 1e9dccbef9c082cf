// Package spool buffers data until it can be written: the first
// few megabytes in memory, and the rest in a temporary file.
package spool

import (
	"bytes"
	"io"
	"os"
	"sync"
)

const memoryLimit = 8 << 20

// Spool is safe for concurrent use. Close it when its content has been read.
type Spool struct {
	// Near is the folder for the file: the output's, since the system's temporary
	// one often lies in memory. The system's is used if Near cannot be written to.
	Near string

	mu             sync.Mutex
	file           *os.File
	inMemory, size int64
}

// Put stores a copy of data and returns the means to read it, from offset 0.
func (s *Spool) Put(data []byte) (io.ReaderAt, error) {
	file, offset, err := s.reserve(int64(len(data)))
	if file == nil {
		return bytes.NewReader(bytes.Clone(data)), err
	}
	_, err = file.WriteAt(data, offset)
	return io.NewSectionReader(file, offset, int64(len(data))), err
}

// reserve returns no file for bytes that may stay in memory.
func (s *Spool) reserve(size int64) (file *os.File, offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inMemory+size <= memoryLimit {
		s.inMemory += size
		return nil, 0, nil
	}
	if s.file == nil {
		const name = ".scenebatch-spool-*"
		s.file, err = os.CreateTemp(s.Near, name)
		if err != nil {
			s.file, err = os.CreateTemp("", name)
		}
		if err != nil {
			return nil, 0, err
		}
		// Without a name, the file is gone even after a kill. Windows refuses, and leaves it to Close.
		_ = os.Remove(s.file.Name())
	}
	offset = s.size
	s.size += size
	return s.file, offset, nil
}

// Close removes the file, if there is one.
func (s *Spool) Close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}
