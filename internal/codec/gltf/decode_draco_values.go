package gltf

import (
	"maps"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/draco"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// restoreConstraints gives a stream's floats back what glTF demands of them and Draco's quantization
// has taken: weights that add up to 1, normals and tangents of unit length, and colours from 0 to 1.
func (stream *dracoStream) restoreConstraints(mesh *draco.Mesh) {
	attributes := map[string]*draco.Attribute{}
	for _, f := range stream.fills {
		if a := mesh.Attribute(uint32(f.id)); f.id != scene.None && a != nil {
			attributes[f.semantic] = a
		}
	}
	var weights [][]float32
	allWeights := !stream.plainWeights
	for _, semantic := range slices.Sorted(maps.Keys(attributes)) {
		a, family := attributes[semantic], attrib.Family(semantic)
		if a.Type != draco.Float32 {
			allWeights = allWeights && family != "WEIGHTS"
			continue
		}
		switch values := raw.As[float32](a.Data); {
		case family == "WEIGHTS" && a.Components == 4:
			weights = append(weights, values)
		case family == attrib.Normal && a.Components == 3, family == attrib.Tangent && a.Components == 4:
			restoreDirections(values, a.Components)
		case family == "COLOR":
			restoreColors(values)
		}
	}
	if allWeights && len(weights) > 0 {
		restoreWeights(weights)
	}
}

func restoreWeights(sets [][]float32) {
	const exactEnough = 1e-7
	for first := 0; first < len(sets[0]); first += 4 {
		sum := 0.0
		for _, set := range sets {
			for _, weight := range set[first : first+4] {
				sum += float64(weight)
			}
		}
		if !(sum > 0) || math.Abs(sum-1) < exactEnough {
			continue
		}
		for _, set := range sets {
			for c := first; c < first+4; c++ {
				set[c] = float32(float64(set[c]) / sum)
			}
		}
	}
}

// restoreDirections takes a fourth component for a tangent's sign.
func restoreDirections(values []float32, dimension int) {
	const exactEnough = 1e-5 // octahedral normals are, and keep their bits
	for v := range slices.Chunk(values, dimension) {
		squared := float64(v[0]*v[0] + v[1]*v[1] + v[2]*v[2])
		if squared > 0 && math.Abs(squared-1) > exactEnough {
			length := float32(math.Sqrt(squared))
			v[0], v[1], v[2] = v[0]/length, v[1]/length, v[2]/length
		}
		if dimension == 4 {
			v[3] = float32(math.Copysign(1, float64(v[3])))
		}
	}
}

// restoreColors leaves alone what is brighter than rounding could have made it, as baked light may be.
func restoreColors(values []float32) {
	const halfStep = 1.0 / 128 // of 6 bits
	for i, value := range values {
		if value > 1 && value < 1+halfStep {
			values[i] = 1
		}
	}
}
