package texture

import "math"

// Stretch resamples m to nearly the same size. Every point keeps its place in UV space.
func Stretch(m Image, usage Usage, width, height int) Image {
	if width == m.Width && height == m.Height {
		return m
	}
	// Colour is not weighed by alpha here, as a sampler does not weigh it, and as alpha may ring below zero.
	usage.Alpha = Opaque
	filtered := resample(newLinearized(m, usage), width, height, usage, cubicFilter)
	for i, t := range filtered.texels {
		filtered.texels[i] = texel{max(t.r, 0), max(t.g, 0), max(t.b, 0), max(t.a, 0)}
	}
	return filtered.quantize(usage)
}

// cubicFilter is the Catmull-Rom spline. A tent would blur the image in bands, wherever
// its texels fall between the old ones.
func cubicFilter(from, to int, wrap Wrap) [][]tap {
	filter := make([][]tap, to)
	for i := range filter {
		// The centre is at first + n/d. Weights are worked out in integers, to be alike on every processor.
		centre, d := int64((2*i+1)*from-to), int64(2*to)
		first := int64(math.Floor(float64(centre) / float64(d)))
		n := centre - first*d
		for j, weight := range [...]int64{
			-n * (d - n) * (d - n), 3*n*n*n - 5*n*n*d + 2*d*d*d, -3*n*n*n + 4*n*n*d + n*d*d, -n * n * (d - n),
		} {
			index := wrap.Index(int(first)+j-1, from)
			filter[i] = append(filter[i], tap{int32(index), float32(weight) / float32(2*d*d*d)})
		}
	}
	return filter
}
