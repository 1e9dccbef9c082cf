package raw

import "unsafe"

// Make is make([]T, n) for a slice that is about to be filled. Filling a large
// one costs mostly page faults, so it asks the system for huge pages.
func Make[T any](n int) []T {
	const worthwhile = 4 << 20 // such a slice also starts on a page, as the request needs
	values := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= worthwhile {
		preferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size))
	}
	return values
}
