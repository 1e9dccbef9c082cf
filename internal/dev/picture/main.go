// Command picture draws the README's picture: a level before and after optimize, as it looks and with each draw
// in a colour of its own. Run it from the repository's folder.
//
//	go run ./internal/dev/picture
package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/render"
	"github.com/scenebatch/scenebatch/pipeline"
)

const (
	source  = "testdata/hamlet.glb"
	picture = "docs/before-after.jpg"

	width, height = 480, 230 // of each of the four views
	captionHeight = 34
	supersampling = 3
)

var view = frame.View{
	Position: mgl64.Vec3{72, 42, 116}, Forward: mgl64.Vec3{-39, -48.5, -76}, Up: mgl64.Vec3{0, 1, 0},
	FOV: 32, Aspect: float64(width) / height, Near: 1,
}

func main() {
	log.SetFlags(0)
	if err := writePicture(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func writePicture(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "out.glb")
	result, err := pipeline.Optimize(ctx, source, output, pipeline.Options{})
	if err != nil {
		return err
	}
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 18, DPI: 72})
	if err != nil {
		return err
	}

	sheet := image.NewRGBA(image.Rect(0, 0, 2*width, 2*(captionHeight+height)))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for column, side := range []struct {
		title, file string
		draws       int
	}{{"Before", source, result.Summary.Before.Draws}, {"After", output, result.Summary.After.Draws}} {
		look, draws, err := drawLevel(ctx, side.file)
		if err != nil {
			return err
		}
		place(sheet, column, 0, look, face, side.title)
		place(sheet, column, 1, draws, face, fmt.Sprintf("%d draws, each in its own colour", side.draws))
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, sheet, &jpeg.Options{Quality: 88}); err != nil {
		return err
	}
	return os.WriteFile(picture, encoded.Bytes(), 0o666)
}

// drawLevel returns the view of a file as it looks, and with a colour for each draw.
func drawLevel(ctx context.Context, file string) (look, draws image.Image, err error) {
	loaded, err := importer.Load(ctx, file, importer.Options{})
	if err != nil {
		return nil, nil, err
	}
	level, err := render.New(ctx, loaded.Scene, render.NewImages(), nil)
	if err != nil {
		return nil, nil, err
	}
	seen := level.Draw(view, supersampling*width, supersampling*height)
	look = seen.Lit(view.Up)

	numbers := map[[2]int]int{}
	for i := range seen.Pixels {
		pixel := &seen.Pixels[i]
		if pixel.Object == raster.NoObject {
			continue
		}
		from := level.Sources[pixel.Object]
		call := [2]int{from.Node, from.Primitive}
		if _, ok := numbers[call]; !ok {
			numbers[call] = len(numbers)
		}
		copy(pixel.Channels[raster.Red:], distinctColor(numbers[call]))
	}
	return look, seen.Lit(view.Up), nil
}

// distinctColor turns the hue by the golden angle for each number, so that near numbers differ most.
func distinctColor(number int) []uint8 {
	const goldenAngle, saturation = 2.39996, 70
	sin, cos := math.Sincos(goldenAngle * float64(number))
	r, g, b := color.YCbCrToRGB(160, uint8(128+saturation*cos), uint8(128+saturation*sin))
	return []uint8{r, g, b}
}

// place puts a view into its cell of the sheet, below a caption.
func place(sheet *image.RGBA, column, row int, view image.Image, face font.Face, caption string) {
	left, top := column*width, row*(captionHeight+height)+captionHeight
	draw.CatmullRom.Scale(sheet, image.Rect(left, top, left+width, top+height), view, view.Bounds(), draw.Over, nil)
	pen := font.Drawer{Dst: sheet, Src: image.Black, Face: face, Dot: fixed.P(left+width/2, top-8)}
	pen.Dot.X -= pen.MeasureString(caption) / 2
	pen.DrawString(caption)
}
