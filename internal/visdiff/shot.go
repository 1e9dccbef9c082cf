package visdiff

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/render"
)

// Shot is one view of both levels.
type Shot struct {
	View      frame.View // its Name reads well after "in"
	Differing float64    // the percentage of its pixels

	purpose  purpose
	subject  *probe       // of a close-up of a suspect
	rule     *detail.Rule // that picks levels of detail, or nil for the full detail
	height   int          // in pixels
	slack    float32
	rounding float64 // how far surfaces may have moved without a difference, in a player's view
	// shapeOnly says that it shows too few texels to judge their values, and that a wider shot does so.
	shapeOnly bool

	total     tally
	patches   int // of a stand-in's shot; see [Shot.countSwitch]
	objects   map[objectID]*tally
	materials map[int]*materialTally
}

type purpose uint8

const (
	playerView purpose = iota
	ofMaterial
	ofSuspect
	ofChange
	ofSwitch
)

// objectID is an object of the source or the output.
type objectID struct{ level, index int32 }

const (
	viewHeight = 270
	// comparingBias reads textures as a picture of twice the size would, which is nearer to what players see.
	comparingBias = -1
)

func (c *comparison) playerShot(index int, view frame.View) *Shot {
	if view.Name == "" {
		view.Name = fmt.Sprint("view ", index)
	} else {
		view.Name = fmt.Sprintf("view %d %q", index, view.Name)
	}
	shot := &Shot{View: view, height: viewHeight, rule: new(view.Rule())}
	// A view may start right in front of a surface, where the least rounding moves edges by many pixels.
	// Only a movement that is slight for the level's objects counts as such.
	const slight = 1.0 / 128
	shot.rounding = min(c.Movement, slight*c.extent.ObjectSize)
	if c.levels[output].HasLevels() && view.Pixels() > 0 {
		// The error that the view accepts is half a pixel, so that one of a few times as much shows.
		const lowest, highest = 32, detail.DefaultHeight / 2
		shot.height = int(min(max(highest/view.Pixels(), lowest), highest))
	}
	return shot
}

func (s *Shot) aspectRatio() float64 { return min(max(s.View.Aspect, 0.25), 4) }

func (s *Shot) draw(pictures *pair, levels [2]*render.Level, height int, mipBias float64) {
	framing := levels[source] // both get the very same camera
	if s.View.Height > 0 && levels[output].Bounds.Diagonal() > framing.Bounds.Diagonal() {
		framing = levels[output]
	}
	camera := framing.Camera(s.View, int(float64(height)*s.aspectRatio()+0.5), height)
	camera.MipBias = mipBias
	camera.NoImages = pictures.noImages
	pictures.slack = s.slack
	pictures.drift = 0
	if camera.OrthoHeight == 0 {
		pictures.drift = float32(s.rounding * float64(height) / 2 / math.Tan(camera.FOV/2))
	}
	parallel.Ranges(len(levels), 1, func(i, _ int) {
		if s.purpose == ofSwitch && i == source {
			levels[output].Scene.Draw(&pictures.of[i], camera)
		} else if s.rule != nil {
			levels[i].DrawChosen(&pictures.of[i], camera, *s.rule)
		} else {
			levels[i].Scene.Draw(&pictures.of[i], camera)
		}
	})
}

// eachPixel compares the pixels that either picture draws, but for those on the border.
func (pictures *pair) eachPixel(visit func(at int, found aspect, gross bool)) {
	was, is := &pictures.of[source], &pictures.of[output]
	for y := 1; y < was.Height-1; y++ {
		for at := y*was.Width + 1; at < (y+1)*was.Width-1; at++ {
			if was.Pixels[at].Object == raster.NoObject && is.Pixels[at].Object == raster.NoObject {
				continue
			}
			if found, gross := pictures.comparePixel(at); found != excused {
				visit(at, found, gross)
			}
		}
	}
}

// count gives each pixel to the source's object there, unless the output has put something in front of that.
func (s *Shot) count(pictures *pair, sourceLevel *render.Level) {
	if s.purpose == ofSwitch {
		s.countSwitch(pictures)
		return
	}
	const sampleEvery = 7 // pixels; means need few
	s.objects = map[objectID]*tally{}
	s.materials = map[int]*materialTally{}
	last := objectID{index: raster.NoObject}
	var object *tally
	var material *materialTally
	pictures.eachPixel(func(at int, found aspect, gross bool) {
		was, is := &pictures.of[source].Pixels[at], &pictures.of[output].Pixels[at]
		id := objectID{source, was.Object}
		if was.Object == raster.NoObject || found == shape && is.Object != raster.NoObject && is.Depth < was.Depth {
			id = objectID{output, is.Object}
		}
		if id != last {
			last = id
			object = entry(s.objects, id)
			if id.level == source {
				material = entry(s.materials, sourceLevel.Sources[id.index].Material)
			}
		}
		object.count(found, gross)
		if id.level == output {
			return
		}
		material.count(found, gross)
		if (at%sampleEvery == 0 || s.purpose == ofMaterial) && pictures.withinSurface(at) {
			material.moments.sample(&was.Channels, &is.Channels)
		}
	})
	for _, t := range s.objects {
		s.total.add(t)
	}
	s.Differing = s.total.percent(s.total.differing)
	s.countOutputObjects(&pictures.of[output])
}

// countOutputObjects gives the output's objects all their pixels: so far they have only those where they are new.
func (s *Shot) countOutputObjects(picture *raster.Picture) {
	for id, t := range s.objects {
		if id.level == output {
			t.pixels = 0
		}
	}
	last := int32(raster.NoObject)
	var object *tally
	for i := range picture.Pixels {
		if index := picture.Pixels[i].Object; index != last {
			last = index
			object = s.objects[objectID{output, index}]
		}
		if object != nil {
			object.pixels++
		}
	}
}

// withinSurface reports whether both pictures show the same surface at a pixel, away from its edges.
func (pictures *pair) withinSurface(at int) bool {
	for i := range pictures.of {
		object := pictures.of[i].Pixels[at].Object
		for _, p := range around(&pictures.of[i], at, 1) {
			if p.Object != object || p.Clearance < 1 {
				return false
			}
		}
	}
	return pictures.sameDepth(&pictures.of[source].Pixels[at], &pictures.of[output].Pixels[at])
}

// Pictures draws a shot for people, at any width. The third shows differing pixels in red and slight ones in orange.
func (s *Shot) Pictures(sourceLevel, outputLevel *render.Level, width int) (before, after, difference *image.NRGBA) {
	var pictures pair
	s.draw(&pictures, [2]*render.Level{sourceLevel, outputLevel}, max(int(float64(width)/s.aspectRatio()+0.5), 1), 0)
	before = overSky(pictures.of[source].Lit(s.View.Up))
	after = overSky(pictures.of[output].Lit(s.View.Up))
	difference = image.NewNRGBA(before.Rect)
	for i := 0; i < len(before.Pix); i += 4 {
		pale := 160 + before.Pix[i+1]/3
		copy(difference.Pix[i:], []byte{pale, pale, pale, 255})
	}
	pictures.eachPixel(func(at int, found aspect, gross bool) {
		if gross {
			copy(difference.Pix[4*at:], []byte{220, 0, 0})
		} else if found != same {
			copy(difference.Pix[4*at:], []byte{255, 140, 0})
		}
	})
	return before, after, difference
}

func overSky(lit *image.NRGBA) *image.NRGBA {
	canvas := image.NewRGBA(lit.Rect)
	draw.Draw(canvas, lit.Rect, image.NewUniform(color.RGBA{0xa8, 0xc4, 0xe0, 0xff}), image.Point{}, draw.Src)
	draw.Draw(canvas, lit.Rect, lit, image.Point{}, draw.Over)
	return (*image.NRGBA)(canvas) // the two are the same where all is opaque
}
