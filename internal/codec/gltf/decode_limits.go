package gltf

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

// maxJSONObjects bounds the memory that decoding takes: "{}," can become a node of some 250 bytes.
const maxJSONObjects = 1 << 24

// checkObjectCount takes an upper bound, without parsing. A null in a list stands for an object too.
func checkObjectCount(text []byte) error {
	if len(text) > maxJSONObjects && bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("null")) > maxJSONObjects {
		return fmt.Errorf("the JSON holds more than the limit of %d objects; split the level", maxJSONObjects)
	}
	return nil
}

// allowance returns how large the data made from some input bytes may be: a base, plus factor
// for each byte. The factor shrinks for large files, where it could take all memory.
func allowance(base, factor, bytes int64) int64 {
	return base + min(factor*bytes, 4<<30+16*bytes)
}

// impliedAllowance bounds data that has no bytes of its own in the file: that of
// accessors which are sparse or have no buffer view, and what is decompressed.
// 1,024 times is the most that meshopt can achieve.
func (d *decoder) impliedAllowance() int64 { return allowance(16<<20, 1024, d.fetched) }

// checkReuse refuses a file whose references multiply its data. Views and
// accessors may overlap, and each use of the same bytes is work of its own.
func (d *decoder) checkReuse(s *scene.Scene) error {
	var used int64
	use := func(a *scene.Accessor, most int) {
		if a != nil {
			used += int64(min(a.Count, most)) * int64(a.Format.Size())
		}
	}
	for _, view := range d.views {
		used += int64(len(view))
	}
	for _, image := range s.Images {
		used += int64(len(image.Data))
	}
	for _, a := range d.accessors {
		use(a, math.MaxInt)
	}
	for _, g := range s.Geometries() {
		use(g.Indices, math.MaxInt)
		for _, a := range g.Attributes {
			use(a.Accessor, g.Elements()*g.Corners()) // many primitives may each pick a few of the same vertices
		}
		for _, a := range slices.Concat(g.Targets...) {
			use(a.Accessor, math.MaxInt)
		}
	}
	for _, transform := range transformUsages(s) {
		use(transform.Accessor, math.MaxInt)
	}
	if used > allowance(64<<20, 256, d.fetched+d.generated) {
		return errors.New("its views, accessors and meshes use the same data over and over, " +
			"past the limit of 256 times its size")
	}
	return nil
}
