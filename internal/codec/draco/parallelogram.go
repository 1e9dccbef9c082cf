package draco

// A neighbour is the entries of the face across from a corner. Its far vertex,
// reflected through the middle of the shared edge, predicts the corner's.
type neighbour struct{ left, right, far int32 }

// neighbour returns the face across from c, if it is decoded before entry.
func (o *order) neighbour(c corner, entry int32) (n neighbour, ok bool) {
	far := o.opposite[c]
	if far == none {
		return n, false
	}
	n = neighbour{o.entryAt(next(far)), o.entryAt(previous(far)), o.entryAt(far)}
	return n, max(n.left, n.right, n.far) < entry
}

func (d *Decoder) undoParallelograms(values []int32, width int, o *order) error {
	w, err := d.in.wrap()
	if err != nil {
		return err
	}
	for i, c := range o.cornerOf {
		entry := int32(i)
		n, ok := o.neighbour(c, entry)
		if !ok {
			w.correctFromLast(values, entry, width)
			continue
		}
		left, right, far := tuple(values, n.left, width), tuple(values, n.right, width), tuple(values, n.far, width)
		own := tuple(values, entry, width)
		for k, correction := range own {
			own[k] = w.correct(left[k]+right[k]-far[k], correction)
		}
	}
	return nil
}

const maxNeighbours = 4

// undoMultiParallelograms predicts by the mean of the parallelograms round a
// vertex, without those that the encoder flagged as lying across a crease.
func (d *Decoder) undoMultiParallelograms(values []int32, width int, o *order) error {
	creases, err := d.readCreases(o)
	if err != nil {
		return err
	}
	w, err := d.in.wrap()
	if err != nil {
		return err
	}
	var storage [maxNeighbours]neighbour
	for i, c := range o.cornerOf {
		entry := int32(i)
		found := o.neighbours(storage[:0], c, entry)
		flags := &creases[len(found)]
		if len(*flags) < len(found) {
			return damaged("it has too few crease flags")
		}
		smooth := found[:0]
		for k, n := range found {
			if (*flags)[k] == 0 {
				smooth = append(smooth, n)
			}
		}
		*flags = (*flags)[len(found):]
		if len(smooth) == 0 {
			w.correctFromLast(values, entry, width)
			continue
		}
		own := tuple(values, entry, width)
		for k, correction := range own {
			sum := int32(0)
			for _, n := range smooth {
				sum += values[int(n.left)*width+k] + values[int(n.right)*width+k] - values[int(n.far)*width+k]
			}
			own[k] = w.correct(sum/int32(len(smooth)), correction)
		}
	}
	return nil
}

// readCreases returns the flags of the vertices with each number of neighbours.
func (d *Decoder) readCreases(o *order) (creases [maxNeighbours + 1][]int32, err error) {
	for n := 1; n <= maxNeighbours; n++ {
		count := d.in.count()
		if count > n*o.entries {
			return creases, damaged("it has too many crease flags")
		}
		if count > 0 {
			creases[n], err = d.flags(d.in.flagCode(), count)
			if err != nil {
				return creases, err
			}
		}
	}
	return creases, nil
}

// neighbours appends the first few decoded faces across from the corners of a
// vertex: leftwards from start and then, if the fan is open, rightwards.
func (o *order) neighbours(found []neighbour, start corner, entry int32) []neighbour {
	leftwards := true
	for c := start; c != none && len(found) < maxNeighbours; {
		if n, ok := o.neighbour(c, entry); ok {
			found = append(found, n)
		}
		if !leftwards {
			c = o.swingRight(c)
			continue
		}
		c = o.swingLeft(c)
		if c == none {
			c, leftwards = o.swingRight(start), false
		} else if c == start {
			break
		}
	}
	return found
}
