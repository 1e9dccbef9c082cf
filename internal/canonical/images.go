package canonical

import (
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/scene"
)

// ImageHash is equal for images with the same bytes, and for missing ones with the same URI.
func ImageHash(image *scene.Image) Hash {
	if image.Data == nil {
		return xxh3.HashString128Seed(image.URI, 1)
	}
	return xxh3.Hash128(image.Data)
}

// FirstEqualImages returns for each image the first that has its [ImageHash].
func FirstEqualImages(images []scene.Image) []int {
	return FirstEqual(len(images), func(i int) Hash { return ImageHash(&images[i]) })
}

// FirstEqual returns for each of count items the first that has the same key.
func FirstEqual[Key comparable](count int, keyOf func(i int) Key) []int {
	first, seen := make([]int, count), map[Key]int{}
	for i := range first {
		key := keyOf(i)
		if _, found := seen[key]; !found {
			seen[key] = i
		}
		first[i] = seen[key]
	}
	return first
}
