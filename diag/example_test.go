package diag_test

import (
	"fmt"

	"github.com/scenebatch/scenebatch/diag"
)

func ExampleIn() {
	messages := []diag.Message{
		{ID: "image-missing", Object: "image 2", Text: "it was not found", Remedy: "copy it along"},
	}
	fmt.Println(diag.In("level.gltf", messages)[0])
	// Output: level.gltf: image 2: it was not found; copy it along
}
