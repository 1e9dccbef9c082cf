package folder

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/scenebatch/scenebatch/internal/confine"
)

// CheckInputs refuses to replace a folder that holds one of the inputs.
func CheckInputs(dir string, inputs []string) error {
	for _, input := range inputs {
		if Holds(dir, input) {
			return fmt.Errorf("%s would be replaced, but it holds the input %s; choose another folder",
				dir, filepath.Base(input))
		}
	}
	return nil
}

// Holds reports whether file is directly in dir, which need not exist, by any of their names.
func Holds(dir, file string) bool {
	file, errA := confine.Resolve(file)
	dir, errB := confine.Resolve(dir)
	if errA != nil || errB != nil {
		return false
	}
	a, _ := os.Stat(filepath.Dir(file)) // nil, and the same as no other, if it is not there
	b, _ := os.Stat(dir)
	return filepath.Dir(file) == dir || os.SameFile(a, b)
}
