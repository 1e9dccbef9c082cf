package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/obj"
)

// mtlDefinition is a material and the folder of its library, relative to the model.
type mtlDefinition struct {
	obj.Material
	folder string
}

// isNoMaterial knows how Blender and Maya spell "none".
func isNoMaterial(name string) bool { return name == "" || name == "(null)" }

// readLibraries reads those that the model names, and then looks for any materials that they lack.
func (o *objImport) readLibraries(model *obj.Model) error {
	var missing []error
	var fallbacks []string
	for _, name := range model.Libraries {
		if err := o.readLibrary(name); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, err)
			fallbacks = append(fallbacks, path.Base(withSlashes(name)))
		} else if err != nil {
			return err
		}
	}
	// Renaming or moving a model and its library leaves the old name in mtllib.
	own := filepath.Base(o.files.paths[0])
	fallbacks = append(fallbacks, strings.TrimSuffix(own, filepath.Ext(own))+".mtl", own+".mtl")
	lacking := o.countUndefined(model)
	for _, name := range fallbacks {
		if lacking == 0 {
			break
		}
		if err := o.readLibrary(name); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if left := o.countUndefined(model); left < lacking {
			lacking = left
			text := fmt.Sprintf("materials are taken from %q, since no library that it names defines them", name)
			o.warn("mtl-renamed", "", text, "correct the model's mtllib line")
		}
		if lacking == 0 {
			return nil
		}
	}
	for _, err := range missing {
		o.warn("mtl-missing", "", err.Error(), "put the material library beside the model")
	}
	return nil
}

// readLibrary lets the first definition of a name count, as the format says.
func (o *objImport) readLibrary(name string) error {
	data, err := o.files.read(name)
	if err != nil {
		return err
	}
	text, err := o.files.Encoding.ToUTF8(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	materials, err := obj.DecodeMaterials(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, m := range materials {
		if _, known := o.definitions[m.Name]; !known {
			o.definitions[m.Name] = mtlDefinition{m, path.Dir(withSlashes(name))}
		}
	}
	return nil
}

// countUndefined returns how many primitives name a material that no library has defined yet.
func (o *objImport) countUndefined(model *obj.Model) (count int) {
	for i := range model.Primitives {
		name := model.Primitives[i].Material
		if _, defined := o.definitions[name]; !defined && !isNoMaterial(name) {
			count++
		}
	}
	return count
}
