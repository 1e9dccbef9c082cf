package materials

import (
	"encoding/binary"
	"hash/crc32"
	"testing"
)

// enlarge makes an image claim 16,384² texels, in enough bytes to hold them. Decoding it would fail, and warn.
func (l *level) enlarge(image int) {
	const typeAt, widthAt, heightAt, checksumAt = 12, 16, 20, 29
	file := append(l.Images[image].Data, make([]byte, 3<<20)...)
	binary.BigEndian.PutUint32(file[widthAt:], 16384)
	binary.BigEndian.PutUint32(file[heightAt:], 16384)
	binary.BigEndian.PutUint32(file[checksumAt:], crc32.ChecksumIEEE(file[typeAt:checksumAt]))
	l.Images[image].Data = file
}

// wantMaterials runs the pass, which must not warn, and counts the materials that are left.
func (l *level) wantMaterials(want int) {
	l.t.Helper()
	s, report, err := Pass(l.options, &l.job).Run(l.t.Context(), l.Scene)
	if err != nil {
		l.t.Fatal(err)
	}
	if len(s.Materials) != want || len(report.Messages) > 0 {
		l.t.Errorf("got %d materials and %v, want %d and no warning", len(s.Materials), report.Messages, want)
	}
}

func TestImagesTooLargeToDecodeTogetherShareNoAtlas(t *testing.T) {
	l := newLevel(t, true)
	for i := range 3 {
		l.square(mapped(l.pattern(32, "{}")), 0, 0, 0.001, 0.001)
		l.enlarge(i)
	}
	l.wantMaterials(3)
}

func TestCuttingAddsALimitedNumberOfTrianglesAtAnyDrawCost(t *testing.T) {
	for placements, want := range map[int]int{10: 1, 400: 2} {
		l := newLevel(t, true)
		l.options.DrawCost, l.options.PageSize = 1e12, 256
		l.square(mapped(l.pattern(96, "{}")), 0, 0, 200, 200)
		l.square(mapped(l.pattern(32, "{}")), wholeTile...)
		l.pattern(32, "{}")
		l.enlarge(2) // so that memory is no object
		for range placements {
			l.place(0)
		}
		l.wantMaterials(want)
	}
}

func TestPagesThatWouldDoubleTheMemoryAreNotMade(t *testing.T) {
	for materials, want := range map[int]int{2: 1, 40: 40} {
		l := newLevel(t, true)
		l.options.DrawCost, l.options.PageSize = 1e12, 4096
		sheet := l.pattern(256, "{}")
		for i := range materials { // each needs a copy of the sheet, with its factor baked in
			l.square(pbr(`"metallicRoughnessTexture":%s},"roughnessFactor":%v`, sheet, 1-float64(i)/50), wholeTile...)
		}
		l.wantMaterials(want)
	}
}
