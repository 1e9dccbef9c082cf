package simplify

// sparse is an array that takes memory only near the entries that are used. A page lies within one region.
type sparse[T any] []*[pageSize]T

const pageSize = 32

func newSparse[T any](count int) sparse[T] { return make(sparse[T], count/pageSize+1) }

func (s sparse[T]) at(i uint32) *T {
	page := &s[i/pageSize]
	if *page == nil {
		*page = new([pageSize]T)
	}
	return &(*page)[i%pageSize]
}
