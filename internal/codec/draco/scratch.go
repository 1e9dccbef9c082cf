package draco

import "github.com/scenebatch/scenebatch/internal/raw"

// scratch lends slices for the length of one decoding. Similar meshes ask for similar
// slices in the same order, so a run of them soon stops allocating.
type scratch struct {
	slices [][]int32
	used   int
}

// take returns n numbers of unspecified value.
func (s *scratch) take(n int) []int32 {
	if s.used == len(s.slices) {
		s.slices = append(s.slices, nil)
	}
	slice := raw.Resize(s.slices[s.used], n)
	s.slices[s.used] = slice
	s.used++
	return slice
}

// filled returns n copies of value.
func (s *scratch) filled(n int, value int32) []int32 {
	slice := s.take(n)
	for i := range slice {
		slice[i] = value
	}
	return slice
}

// identity returns the numbers from 0 to n-1.
func (s *scratch) identity(n int) []int32 {
	slice := s.take(n)
	for i := range slice {
		slice[i] = int32(i)
	}
	return slice
}
