package aabb_test

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

func Example() {
	box := aabb.Of([]float32{1, 2, 3, -1, 0, 4, 0, 1, 3.5})
	mirror := mgl64.Translate3D(10, 0, 0).Mul4(mgl64.Scale3D(1, -2, 1))
	fmt.Println(box, box.Transformed(&mirror))
	// Output: {[-1 0 3] [1 2 4]} {[9 -4 3] [11 0 4]}
}
