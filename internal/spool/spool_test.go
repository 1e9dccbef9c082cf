package spool

import (
	"bytes"
	"io"
	"os"
	"testing"
)

func TestPiecesComeBackFromMemoryAndFile(t *testing.T) {
	const size = memoryLimit/2 - 1
	s := &Spool{Near: t.TempDir()}
	var readers []io.ReaderAt
	for i := range byte(4) {
		reader, err := s.Put(bytes.Repeat([]byte{i}, size))
		if err != nil {
			t.Fatal(err)
		}
		readers = append(readers, reader)
	}
	if s.size != 2*size {
		t.Errorf("%d bytes went to the file, want %d", s.size, 2*size)
	}
	piece := make([]byte, size)
	for i, reader := range readers {
		if _, err := reader.ReadAt(piece, 0); err != nil || bytes.Count(piece, []byte{byte(i)}) != size {
			t.Errorf("piece %d came back changed (error: %v)", i, err)
		}
	}
	s.Close()
	if left, _ := os.ReadDir(s.Near); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
