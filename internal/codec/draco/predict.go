package draco

// The prediction schemes. Numbers 2 and 3 were retired before version 2.2.
const (
	unpredicted        = -2
	difference         = 0
	parallelogram      = 1
	multiParallelogram = 4
	texCoords          = 5
	geometricNormal    = 6
)

// The ways in which a correction applies to a prediction.
const (
	wrapped      = 1
	onOctahedron = 3
)

// integers reads a tuple for each entry of an order. The stream holds
// corrections to what the earlier entries predict, which become the values in
// place.
func (d *Decoder) integers(o *order, width int) ([]int32, error) {
	scheme, transform := int8(d.in.uint8()), uint8(0)
	if scheme != unpredicted {
		transform = d.in.uint8()
	}
	values, err := d.corrections(o.entries*width, width)
	if err != nil {
		return nil, err
	}
	onSurface := o.table != nil
	onPositions := onSurface && width == 2 && d.positions.values != nil
	switch {
	case scheme == unpredicted:
		for i, value := range values {
			values[i] = signed(value)
		}
	case transform == wrapped && scheme == difference:
		err = d.undoDifferences(values, width)
	case transform == wrapped && scheme == parallelogram && onSurface:
		err = d.undoParallelograms(values, width, o)
	case transform == wrapped && scheme == multiParallelogram && onSurface:
		err = d.undoMultiParallelograms(values, width, o)
	case transform == wrapped && scheme == texCoords && onPositions:
		err = d.undoTexCoords(values, o)
	case transform == onOctahedron && scheme == difference && width == 2:
		err = d.undoNormalDifferences(values)
	case transform == onOctahedron && scheme == geometricNormal && onPositions:
		err = d.undoGeometricNormals(values, o)
	default:
		err = damaged("prediction scheme %d with transform %d does not suit its attribute", scheme, transform)
	}
	return values, err
}

func (d *Decoder) corrections(count, width int) ([]int32, error) {
	if coded := d.in.uint8() != 0; coded {
		return d.symbols(count, width)
	}
	size := int(d.in.uint8())
	if size < 1 || size > 4 {
		return nil, damaged("an attribute has integers of %d bytes", size)
	}
	data := d.in.bytes(count * size)
	values := d.scratch.take(len(data) / size)
	for i := range values {
		values[i] = int32(littleEndian(data[i*size:][:size]))
	}
	return values, d.in.err
}

// signed undoes the folding of 0, -1, 1, -2, ... into 0, 1, 2, 3, ...
func signed(folded int32) int32 {
	return int32(uint32(folded)>>1) ^ -(folded & 1)
}

// wrap is the range of an attribute's integers. A correction may leave it at
// one end to come in at the other.
type wrap struct{ low, high int32 }

func (r *reader) wrap() (wrap, error) {
	w := wrap{r.int32(), r.int32()}
	if w.low > w.high {
		return w, damaged("an attribute has an empty range")
	}
	return w, r.err
}

func (w wrap) correct(predicted, correction int32) int32 {
	value := min(max(predicted, w.low), w.high) + signed(correction)
	if value > w.high {
		return value - (w.high - w.low + 1)
	}
	if value < w.low {
		return value + (w.high - w.low + 1)
	}
	return value
}

// correctFromLast predicts an entry by the one before it, and the first by zero.
func (w wrap) correctFromLast(values []int32, entry int32, width int) {
	for i := int(entry) * width; i < int(entry+1)*width; i++ {
		last := int32(0)
		if entry > 0 {
			last = values[i-width]
		}
		values[i] = w.correct(last, values[i])
	}
}

func (d *Decoder) undoDifferences(values []int32, width int) error {
	w, err := d.in.wrap()
	if err != nil {
		return err
	}
	for entry := range int32(len(values) / width) {
		w.correctFromLast(values, entry, width)
	}
	return nil
}
