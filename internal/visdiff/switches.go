package visdiff

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/frame"
)

// switchShots draws some of the output's stand-ins from above, at a size where their stated error is half a pixel.
// A player's view is mostly filled by what is near, and so says little of them. They are compared with the output's
// own full detail, which their errors are measured from.
func (c *comparison) switchShots() (shots []*Shot) {
	const most = 32
	level := c.levels[output]
	var replaced []int
	for i := range level.Objects {
		if len(level.Errors(i)) > 0 {
			replaced = append(replaced, i)
		}
	}
	for i := 0; i < most && len(replaced) > 0; i++ {
		object := replaced[i*len(replaced)/most]
		o, errors := &level.Objects[object], level.Errors(object)
		corner, _, _ := o.Triangle(i * o.Mesh.Triangles() / most)
		if stated := errors[i%len(errors)]; stated > 0 {
			shots = append(shots, c.switchShot(corner.Array(), stated))
		}
	}
	return shots
}

func (c *comparison) switchShot(centre mgl64.Vec3, stated float64) *Shot {
	const pixels = 96
	from, up, height := mgl64.Vec3{0.5, 0.4, 0.3}, c.extent.Up(), 2*stated*pixels
	from[up] = 0.77
	view := frame.View{
		Name:     fmt.Sprintf("the stand-ins at (%.5g, %.5g, %.5g)", centre[0], centre[1], centre[2]),
		Position: centre.Add(from.Mul(height)), Forward: from.Mul(-1), Height: height, Aspect: 1,
	}
	view.Up[up] = 1
	return &Shot{View: view, purpose: ofSwitch, height: pixels, rule: &detail.Rule{Base: 1.001 * stated}}
}

// countSwitch counts as patches the pixels that differ clearly together with all eight around them. What is thinner
// than a pixel, such as grass, differs in single ones even where errors are true.
func (s *Shot) countSwitch(pictures *pair) {
	width := pictures.of[source].Width
	differs := make([]bool, len(pictures.of[source].Pixels))
	pictures.eachPixel(func(at int, found aspect, gross bool) {
		differs[at] = gross
		s.total.count(found, gross)
	})
	whole := func(at int) bool { return differs[at-1] && differs[at] && differs[at+1] }
	for at := range differs {
		if differs[at] && whole(at-width) && whole(at) && whole(at+width) {
			s.patches++
		}
	}
	s.Differing = s.total.percent(s.total.differing)
}

// switchFaults judges the shots together, since a stand-in may fill only a few pixels.
func (c *comparison) switchFaults(shots []*Shot) []Fault {
	var total tally
	patches := 0
	for _, shot := range shots {
		total.add(&shot.total)
		patches += shot.patches
	}
	share := total.percent(patches)
	const least, limit = 50, 0.02 // pixels, and a multiple of the tolerance; true errors leave none
	if patches < least || share <= limit*c.Tolerance {
		return nil
	}
	text := fmt.Sprintf("%.2f%% of their pixels differ in whole patches, so their errors are stated too low", share)
	return []Fault{{"the stand-ins", total.commonest().String(), text, drawnByDifference(shots)[0]}}
}
