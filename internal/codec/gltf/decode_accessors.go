package gltf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

func (d *decoder) readAccessors(*scene.Scene) error {
	allowance := d.impliedAllowance()
	slab := make([]scene.Accessor, len(d.Accessors))
	d.accessors = make([]*scene.Accessor, len(slab))
	for i := range slab {
		d.accessors[i] = &slab[i]
		if err := d.readAccessor(&slab[i], &d.Accessors[i], &allowance); err != nil {
			return fmt.Errorf("accessor %d: %w", i, err)
		}
	}
	return nil
}

func (d *decoder) readAccessor(a *scene.Accessor, source *accessor, allowance *int64) (err error) {
	a.Name, a.Properties = source.Name, source.scene()
	if source.decoded != nil {
		a.Array = *source.decoded
		d.generated += int64(len(source.decoded.Data))
		return nil
	}
	a.Format, a.Columns, err = source.format()
	if err != nil {
		return err
	}
	a.Count = source.Count.int()
	if a.Count == invalid {
		return fmt.Errorf("%v is not a count", source.Count)
	}
	stored := source.BufferView.optional() != scene.None
	if a.Count == 0 { // whatever view it names
		a.Stride = a.Format.Size()
		return nil
	}
	if stored {
		a.Array, err = d.array(source, a.Format, a.Count)
		if err != nil || source.Sparse == nil {
			return err
		}
	}
	size := a.Format.Size()
	*allowance -= int64(a.Count) * int64(size)
	if *allowance < 0 {
		return fmt.Errorf("it claims %d elements, far more than the file has data for", a.Count)
	}
	dense := vertexfmt.Array{Format: a.Format, Count: a.Count, Stride: size, Data: make([]byte, a.Count*size)}
	if stored {
		vertexfmt.Convert(dense, a.Array)
	}
	a.Array, a.Sparse = dense, !stored
	d.generated += int64(len(dense.Data))
	if source.Sparse == nil || source.Sparse.Count == 0 {
		return nil
	}
	return d.substitute(dense, source.Sparse)
}

// format returns the element format, in which the padding of matrix columns counts as components.
func (a *accessor) format() (format vertexfmt.Format, columns int, err error) {
	component := slices.Index(componentTypes[:], a.ComponentType.int())
	if component < 0 || a.ComponentType == 0 {
		return format, 0, fmt.Errorf("%v is not a component type", a.ComponentType)
	}
	format.Component = vertexfmt.Component(component)
	format.Normalized = a.Normalized && format.Component.Size() < 4
	if dimension := slices.Index(vectorTypes[:], a.Type); dimension > 0 {
		format.Dimension = uint8(dimension)
		return format, 0, nil
	}
	if columns := slices.Index(matrixTypes[:], a.Type); columns > 0 {
		size := format.Component.Size()
		format.Dimension = uint8(columns * align4(columns*size) / size)
		return format, columns, nil
	}
	return format, 0, fmt.Errorf("%q is not an accessor type", a.Type)
}

// array returns the elements that lie in a buffer view, without copying them.
func (d *decoder) array(at *accessor, format vertexfmt.Format, count int) (vertexfmt.Array, error) {
	index := at.BufferView.optional()
	view, err := d.view(index)
	if err != nil {
		return vertexfmt.Array{}, err
	}
	size, stride, offset := format.Size(), d.BufferViews[index].ByteStride.int(), at.ByteOffset.int()
	if stride == 0 {
		stride = size
	}
	if stride < size {
		return vertexfmt.Array{}, fmt.Errorf("its elements of %d bytes overlap at the stride %d of buffer view %d",
			size, stride, index)
	}
	length := max(int64(count-1)*int64(stride)+int64(size), 0)
	if offset == invalid || count == invalid || length > int64(len(view)-offset) {
		return vertexfmt.Array{}, fmt.Errorf("its %d elements do not fit the %d bytes of buffer view %d",
			count, len(view), index)
	}
	return vertexfmt.Array{Format: format, Count: count, Stride: stride, Data: view[offset:][:length:length]}, nil
}

func (d *decoder) substitute(dense vertexfmt.Array, changes *sparse) error {
	changes.Indices.Type = vectorTypes[1]
	format, _, err := changes.Indices.format()
	if err != nil || format.Component.IsSigned() {
		return errors.New("its sparse indices are not unsigned integers")
	}
	var places scene.Accessor
	places.Array, err = d.array(&changes.Indices, format, changes.Count.int())
	if err != nil {
		return fmt.Errorf("sparse indices: %w", err)
	}
	values, err := d.array(&changes.Values, dense.Format, changes.Count.int())
	if err != nil {
		return fmt.Errorf("sparse values: %w", err)
	}
	for i, place := range arrays.AppendIndices(nil, places.Array) {
		if int64(place) >= int64(dense.Count) {
			return fmt.Errorf("the sparse index %d is out of range for %d elements", place, dense.Count)
		}
		copy(dense.Element(int(place)), values.Element(i))
	}
	return nil
}

// accessor returns nil for scene.None.
func (d *decoder) accessor(index int) (*scene.Accessor, error) {
	switch {
	case index == scene.None:
		return nil, nil
	case index < 0 || index >= len(d.accessors):
		return nil, fmt.Errorf("its accessor is not among the file's %d", len(d.accessors))
	}
	return d.accessors[index], nil
}

func (d *decoder) attributes(indices map[string]integer) (scene.Attributes, error) {
	attributes := make(scene.Attributes, 0, len(indices))
	for semantic, index := range indices {
		if semantic == "" {
			return nil, errors.New("an attribute has no name")
		} else if index.optional() != scene.None {
			attributes = append(attributes, scene.Attribute{Semantic: attrib.Interned(semantic)})
		}
	}
	slices.SortFunc(attributes, func(a, b scene.Attribute) int {
		return attrib.Compare(a.Semantic, b.Semantic)
	})
	for i := range attributes {
		a := &attributes[i]
		var err error
		a.Accessor, err = d.accessor(indices[a.Semantic].int())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.Semantic, err)
		}
	}
	return attributes, nil
}
