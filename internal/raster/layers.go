package raster

// maxLayers is the most fragments that a pixel keeps in one [layerBuffer].
const maxLayers = 8

// layerBuffer holds the nearest fragments of each pixel. Pixels without any take little memory.
type layerBuffer struct {
	places []int32 // for each pixel, 1 more than its place in lists, or 0
	lists  [][maxLayers]fragment
}

func (b *layerBuffer) reset(pixels int) {
	b.places = cleared(b.places, pixels)
	b.lists = b.lists[:0]
}

func (b *layerBuffer) add(f fragment, pixel int) {
	if b.places[pixel] == 0 {
		b.lists = append(b.lists, [maxLayers]fragment{})
		b.places[pixel] = int32(len(b.lists))
	}
	list := &b.lists[b.places[pixel]-1]
	for i := 0; i < len(list) && f.nearness > 0; i++ {
		if f.nearness > list[i].nearness {
			f, list[i] = list[i], f
		}
	}
}

// nearerThan returns those of a pixel's fragments that exceed a nearness, the nearest first.
func (b *layerBuffer) nearerThan(nearness float64, pixel int) []fragment {
	if b.places[pixel] == 0 {
		return nil
	}
	list, count := &b.lists[b.places[pixel]-1], 0
	for count < len(list) && list[count].nearness > nearness {
		count++
	}
	return list[:count]
}
