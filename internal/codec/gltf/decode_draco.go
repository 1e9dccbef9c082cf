package gltf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/draco"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

const extDraco = "KHR_draco_mesh_compression"

const (
	// dracoAllowances widens the allowance for data with no bytes behind it: a
	// flat grid unpacks to thousands of times its size.
	dracoAllowances = 4
	// dracoSlack is how many numbers a stream may take for each one that its
	// accessors declare. Decoding needs tables, and exporters often declare the
	// vertices that they gave the encoder, which may split them.
	dracoSlack = 8
)

// dracoStream is a compressed buffer view and the accessors that it fills.
type dracoStream struct {
	data            []byte
	mesh, primitive int // the first to use it
	limits          draco.Limits
	fills           []dracoFill
	plainWeights    bool // a set of skin weights is stored outside the stream
}

type dracoFill struct {
	accessor int
	id       int    // of a Draco attribute, or scene.None for the indices
	semantic string // for messages
}

// dracoPlan finds the streams of a file. Each is decoded once, however many
// primitives share it.
type dracoPlan struct {
	*decoder
	streams   []*dracoStream
	byView    map[int]*dracoStream
	filled    map[dracoSource]int // accessors
	allowance int64
}

// dracoSource is an accessor of the file as one stream fills it.
type dracoSource struct {
	stream       *dracoStream
	accessor, id int
}

// readDraco turns compressed primitives into plain ones, whose accessors hold
// the decoded data.
func (d *decoder) readDraco(ctx context.Context, s *scene.Scene) error {
	plan := dracoPlan{
		decoder: d, byView: map[int]*dracoStream{}, filled: map[dracoSource]int{},
		allowance: dracoAllowances * d.impliedAllowance(),
	}
	for m := range d.Meshes {
		for i := range d.Meshes[m].Primitives {
			if err := plan.add(m, i); err != nil {
				return d.inPrimitive(m, i, err)
			}
		}
	}
	if len(plan.streams) > 0 {
		s.Compression = extDraco
	}
	return parallel.ForWith(ctx, len(plan.streams), func(unpacker *draco.Decoder, i int) error {
		stream := plan.streams[i]
		if err := d.unpack(unpacker, stream); err != nil {
			return d.inPrimitive(stream.mesh, stream.primitive, err)
		}
		return nil
	})
}

func (d *decoder) inPrimitive(mesh, primitive int, err error) error {
	return fmt.Errorf("%s, primitive %d: %w", refs.Describe(refs.Mesh, mesh, d.Meshes[mesh].Name), primitive, err)
}

// add points a primitive, if it is compressed, at accessors that its stream will fill.
func (plan *dracoPlan) add(mesh, primitive int) error {
	p := &plan.Meshes[mesh].Primitives[primitive]
	extension := scene.JSON(p.Extensions).Get(extDraco)
	if !extension.Exists() {
		return nil
	}
	p.Extensions = verbatim(scene.JSON(p.Extensions).Without(extDraco))
	stream, err := plan.stream(jsonIndex(extension.Get("bufferView")), mesh, primitive)
	if err != nil {
		return err
	}
	if err := plan.addIndices(stream, p); err != nil {
		return err
	}
	ids := extension.Get("attributes")
	for _, semantic := range slices.Sorted(maps.Keys(p.Attributes)) {
		id := ids.Get(gjson.Escape(semantic))
		if !id.Exists() {
			stream.plainWeights = stream.plainWeights || attrib.Family(semantic) == "WEIGHTS"
			continue // it is stored as usual
		}
		filled, err := plan.fill(stream, dracoFill{p.Attributes[semantic].int(), jsonIndex(id), semantic})
		if err != nil {
			return fmt.Errorf("%s: %w", semantic, err)
		}
		p.Attributes[semantic] = integer(filled)
	}
	return nil
}

func jsonIndex(value gjson.Result) int {
	if value.Type != gjson.Number {
		return invalid
	}
	return integer(value.Num).int()
}

func (plan *dracoPlan) stream(view, mesh, primitive int) (*dracoStream, error) {
	if plan.byView[view] == nil {
		data, err := plan.view(view)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", extDraco, err)
		}
		plan.byView[view] = &dracoStream{
			data: data, mesh: mesh, primitive: primitive, limits: draco.Limits{Numbers: dracoSlack},
		}
		plan.streams = append(plan.streams, plan.byView[view])
		plan.knownViews[view] = true
	}
	return plan.byView[view], nil
}

// addIndices makes p a triangle list, which is what a stream holds even where
// the primitive speaks of a strip or has no indices.
func (plan *dracoPlan) addIndices(stream *dracoStream, p *primitive) error {
	mode := p.Mode.optional()
	strip := mode == slices.Index(modes[:], gltf.PrimitiveTriangleStrip)
	if !strip && mode != scene.None && mode != slices.Index(modes[:], gltf.PrimitiveTriangles) {
		return fmt.Errorf("%s is for triangles, not for mode %v; export it without compression", extDraco, *p.Mode)
	}
	declared := p.Indices != nil
	if !declared {
		p.Indices = new(integer(len(plan.Accessors)))
		plan.Accessors = append(plan.Accessors, accessor{
			ComponentType: integer(componentTypes[vertexfmt.Uint32]), Type: vectorTypes[1],
		})
	}
	filled, err := plan.fill(stream, dracoFill{accessor: p.Indices.int(), id: scene.None})
	if err != nil {
		return fmt.Errorf("indices: %w", err)
	}
	if declared && !strip {
		stream.limits.Triangles = max(stream.limits.Triangles, plan.Accessors[filled].Count.int()/3)
	}
	p.Mode, *p.Indices = nil, integer(filled)
	return nil
}

// fill returns the accessor that will hold a part of a stream. That is the one
// in the file, unless it has data of its own or another stream fills it.
func (plan *dracoPlan) fill(stream *dracoStream, f dracoFill) (int, error) {
	source := dracoSource{stream, f.accessor, f.id}
	if filled, ok := plan.filled[source]; ok {
		return filled, nil
	}
	if f.accessor < 0 || f.accessor >= len(plan.Accessors) {
		return 0, fmt.Errorf("its accessor is not among the file's %d", len(plan.Accessors))
	}
	a := plan.Accessors[f.accessor]
	format, _, err := a.format()
	if err != nil {
		return 0, err
	}
	count := int64(a.Count.int())
	plan.allowance -= count * int64(format.Size())
	if count == invalid || plan.allowance < 0 {
		return 0, fmt.Errorf("its accessor claims %v elements, which the file cannot hold", a.Count)
	}
	numbers := dracoSlack * count * int64(format.Dimension)
	stream.limits.Numbers = int(min(int64(stream.limits.Numbers)+numbers, math.MaxInt32))

	if a.BufferView != nil || a.Sparse != nil || a.decoded != nil {
		f.accessor = len(plan.Accessors)
		a.BufferView, a.Sparse = nil, nil
		plan.Accessors = append(plan.Accessors, a)
	}
	plan.Accessors[f.accessor].decoded = &vertexfmt.Array{Format: format}
	plan.filled[source] = f.accessor
	stream.fills = append(stream.fills, f)
	return f.accessor, nil
}

// unpack fills the accessors of a stream. As in engines, the counts are the
// stream's, whatever the accessors declare.
func (d *decoder) unpack(unpacker *draco.Decoder, stream *dracoStream) error {
	mesh, err := unpacker.Decode(stream.data, stream.limits)
	if err != nil {
		return err
	}
	stream.restoreConstraints(&mesh)
	for _, f := range stream.fills {
		array := d.Accessors[f.accessor].decoded
		if f.id == scene.None {
			*array = scene.IndexAccessor(mesh.Indices, mesh.Vertices).Array
			continue
		}
		attribute := mesh.Attribute(uint32(f.id))
		if attribute == nil || int64(attribute.ID) != int64(f.id) {
			return fmt.Errorf("%s: its attribute is not in the Draco stream", f.semantic)
		}
		*array, err = dracoArray(attribute, mesh.Vertices, array.Format)
		if err != nil {
			return fmt.Errorf("%s: %w", f.semantic, err)
		}
	}
	return nil
}

// dracoArray returns an attribute in the format of its accessor, which some
// exporters did not give to the encoder.
func dracoArray(a *draco.Attribute, count int, format vertexfmt.Format) (vertexfmt.Array, error) {
	if a.Components != int(format.Dimension) {
		return vertexfmt.Array{}, fmt.Errorf("it has %d components in the Draco stream, and %d in its accessor",
			a.Components, format.Dimension)
	}
	array, err := storedArray(a, count)
	if err == nil && array.Format.Component != format.Component {
		// Between integer types the numbers stay; to or from floats, the stream's flag scales them.
		scaled := a.Normalized && (array.Format.Component.IsFloat() || format.Component.IsFloat())
		array.Format.Normalized = scaled && array.Format.Component.Size() < 4
		converted := vertexfmt.NewArray(format, count)
		converted.Format.Normalized = scaled && format.Component.Size() < 4
		vertexfmt.Convert(converted, array)
		array = converted
	}
	array.Format = format
	return array, err
}

func storedArray(a *draco.Attribute, count int) (vertexfmt.Array, error) {
	if a.Type == draco.Int32 { // which glTF lacks
		floats := make([]float32, count*a.Components)
		for i, value := range raw.As[int32](a.Data) {
			floats[i] = float32(value)
		}
		return vertexfmt.FloatArray(floats, a.Components), nil
	}
	component := slices.Index(dracoTypes[:], a.Type)
	if component < 0 {
		return vertexfmt.Array{}, errors.New("its type in the Draco stream is not one of glTF's")
	}
	format := vertexfmt.Format{Component: vertexfmt.Component(component), Dimension: uint8(a.Components)}
	return vertexfmt.Array{Format: format, Count: count, Stride: format.Size(), Data: a.Data}, nil
}

// dracoTypes holds Draco's type for each component, and 0 for those it lacks.
var dracoTypes = [...]draco.Type{
	vertexfmt.Int8: draco.Int8, vertexfmt.Uint8: draco.Uint8, vertexfmt.Int16: draco.Int16,
	vertexfmt.Uint16: draco.Uint16,
	vertexfmt.Uint32: draco.Uint32, vertexfmt.Float32: draco.Float32,
}
