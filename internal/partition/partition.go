// Package partition collects the things that have equal keys, in an order that does not depend on a map's.
package partition

// By returns the things that have each key, in order of first appearance.
func By[T any, Key comparable](things []T, keyOf func(T) Key) [][]T {
	return collect(len(things), func(i int) (T, Key) { return things[i], keyOf(things[i]) })
}

// Indices is [By] for things that are too large to copy.
func Indices[T any, Key comparable](things []T, keyOf func(*T) Key) [][]int {
	return collect(len(things), func(i int) (int, Key) { return i, keyOf(&things[i]) })
}

func collect[T any, Key comparable](count int, at func(i int) (T, Key)) (groups [][]T) {
	numbers := map[Key]int{}
	for i := range count {
		member, key := at(i)
		number, known := numbers[key]
		if !known {
			number = len(groups)
			numbers[key] = number
			groups = append(groups, nil)
		}
		groups[number] = append(groups[number], member)
	}
	return groups
}
