package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sort"
	"time"

	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/codec/webp"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// encoding is what an encoder made of an image.
type encoding struct{ decibels, kilobytes, seconds float64 }

func (e encoding) String() string { return fmt.Sprintf("%.1f dB, %.0f kB", e.decibels, e.kilobytes) }

// referenceImages have the results of Basis Universal 2.50, as ../shared/formats/textures.md records them: ETC1S at
// quality 128, and UASTC at level 2 with Zstandard. They are from another machine, where cwebp -q 75 ran beside them.
var referenceImages = []struct {
	name         string
	kind         texture.Kind
	cwebpSeconds float64
	etc1s, uastc encoding
}{
	{"Trash_Pile.jpg", texture.Color, 0.08, encoding{38.7, 108, 0.51}, encoding{51.1, 925, 3.23}},
	{"wall_diffuse.jpg", texture.Color, 0.06, encoding{37.9, 66, 0.45}, encoding{49.7, 468, 2.16}},
	{"Porta_loo_diffuse.jpg", texture.Color, 0.07, encoding{37.6, 81, 0.53}, encoding{48.7, 619, 2.53}},
	{"rough-layered-03-n.jpg", texture.Normal, 0.10, encoding{30.2, 137, 0.61}, encoding{38.9, 996, 3.60}},
	{"Ivy_1.png", texture.Color, 0.03, encoding{43.2, 21, 0.18}, encoding{48.9, 86, 0.42}},
}

func (b *bench) imagePath(name string) string {
	return filepath.Join(b.shared, "corpus", "more-levels", "scrapyard", "tex", name)
}

func readImage(path string) texture.Image { return must(texture.Decode(must(os.ReadFile(path)))) }

func (b *bench) basisEncoders(t *table) {
	t.columns(1, "Image", "UASTC", "Reference", "Speed", "ETC1S", "Reference", "Speed")
	for _, image := range referenceImages {
		t.measure(image.name, func(r *row) {
			path := b.imagePath(image.name)
			cwebp := b.timeInTurn([]string{"cwebp", "-q", "75", path, "-o", b.output("a.webp")})[0]
			compare := func(codec ktx2.Codec, reference encoding) {
				file, seconds := b.timeEncoder(path, func(m texture.Image) ([]byte, error) {
					return texture.EncodeBasis(context.Background(), []texture.Image{m}, codec, image.kind)
				})
				decibels := psnr(readImage(path), must(texture.Decode(file)))
				r.add(encoding{decibels, float64(len(file)) / 1000, seconds}.String(), reference.String())
				r.addf("%.1f×", reference.seconds*cwebp.wall.Seconds()/image.cwebpSeconds/seconds)
			}
			r.add(image.name)
			compare(ktx2.UASTC, image.uastc)
			compare(ktx2.ETC1S, image.etc1s)
		})
	}
}

func (b *bench) webpEncoders(t *table) {
	t.columns(1, "Image", "Lossy", "Size, of `cwebp`'s", "Speed", "Lossless", "Size, of `cwebp`'s", "Speed")
	for _, image := range referenceImages {
		t.measure(image.name, func(r *row) {
			// As a PNG, it gives both encoders the same texels.
			m, path := readImage(b.imagePath(image.name)), filepath.Join(b.results(), image.name+".png")
			check(os.WriteFile(path, must(m.PNG()), 0o666))
			r.add(image.name)

			peerFile, peerSeconds := b.cwebp(path, "-q", "75")
			quantizer := b.coarsestQuantizer(m, psnr(m, b.dwebp(peerFile)))
			file, seconds := b.timeEncoder(path, func(m texture.Image) ([]byte, error) {
				return webp.Lossy(context.Background(), m.NRGBA(), quantizer)
			})
			r.add(encoding{psnr(m, b.dwebp(file)), float64(len(file)) / 1000, seconds}.String())
			r.addRatio(float64(len(file)) / float64(len(peerFile)))
			r.addRatio(peerSeconds / seconds)

			peerFile, peerSeconds = b.cwebp(path, "-lossless")
			file, seconds = b.timeEncoder(path, func(m texture.Image) ([]byte, error) {
				return webp.Lossless(m.NRGBA(), 0)
			})
			r.add(byteCount(float64(len(file))))
			r.addRatio(float64(len(file)) / float64(len(peerFile)))
			r.addRatio(peerSeconds / seconds)
		})
	}
	t.addMeans()
}

// coarsestQuantizer returns the last at which lossy WebP reaches a PSNR.
func (b *bench) coarsestQuantizer(m texture.Image, decibels float64) int {
	firstBelow := sort.Search(webp.MaxQuantizer+1, func(quantizer int) bool {
		return psnr(m, b.dwebp(must(webp.Lossy(context.Background(), m.NRGBA(), quantizer)))) < decibels
	})
	if firstBelow == 0 {
		check(fmt.Errorf("no quantizer reaches %.1f dB", decibels))
	}
	return firstBelow - 1
}

// cwebp keeps the colour under zero alpha, as we do.
func (b *bench) cwebp(path string, flags ...string) (file []byte, seconds float64) {
	command := append([]string{"cwebp", "-exact", path, "-o", b.output("a.webp")}, flags...)
	seconds = b.timeInTurn(command)[0].wall.Seconds()
	return must(os.ReadFile(b.output("a.webp"))), seconds
}

func (b *bench) dwebp(file []byte) texture.Image {
	check(os.WriteFile(b.output("b.webp"), file, 0o666))
	run("dwebp", b.output("b.webp"), "-o", b.output("b.png"))
	return readImage(b.output("b.png"))
}

// timeEncoder returns the median time to read, decode and encode an image on one thread.
func (b *bench) timeEncoder(path string, encode func(texture.Image) ([]byte, error)) (file []byte, seconds float64) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var runs []timing
	for range b.pairs + 1 {
		start := time.Now()
		file = must(encode(readImage(path)))
		runs = append(runs, timing{wall: time.Since(start)})
	}
	return file, median(runs).wall.Seconds()
}

// psnr compares red, green and blue.
func psnr(a, b texture.Image) float64 {
	var squares float64
	for i := range a.Pix {
		if i%4 != 3 {
			difference := float64(a.Pix[i]) - float64(b.Pix[i])
			squares += difference * difference
		}
	}
	return 10 * math.Log10(255*255*3*float64(a.Width*a.Height)/squares)
}
