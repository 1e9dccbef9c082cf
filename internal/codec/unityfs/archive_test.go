package unityfs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Where a stored bundle of ours has its parts.
const (
	versionAt  = 8
	engineAt   = 18
	fileSizeAt = 30
	headerEnd  = 50
	listStart  = 64
)

// asVersion6 repacks a bundle. The length of the engine's name decides that of any padding.
func asVersion6(data []byte, engine string, padded, listLast bool) []byte {
	listEnd := listStart + int(be.Uint32(data[fileSizeAt+8:]))
	list, blocks := data[listStart:listEnd], data[listEnd:]
	out := appendText(slices.Clone(data[:engineAt]), engine)
	sizeAt := len(out)
	out = append(out, data[fileSizeAt:headerEnd]...)
	be.PutUint32(out[versionAt:], 6)
	contents := slices.Concat(list, blocks)
	if listLast {
		out[len(out)-1] |= listAtEnd
		contents = slices.Concat(blocks, list)
	}
	if padded {
		out = appendPadding(out, 16)
	}
	out = append(out, contents...)
	be.PutUint64(out[sizeAt:], uint64(len(out)))
	return out
}

func TestVersion6IsReadWithAndWithoutPadding(t *testing.T) {
	for variant := range 8 {
		lz4, padded, listLast := variant&1 != 0, variant&2 != 0, variant&4 != 0
		data := written(t, sampleContents(lz4, 3))
		for extra := range 16 {
			engine := "2019.4.15f1" + strings.Repeat("c", extra)
			bundle, err := Read(t.Context(), asVersion6(data, engine, padded, listLast))
			if err != nil || len(bundle.Objects) != 2 {
				t.Fatalf("%s, LZ4 %t, padded %t, list last %t: %v", engine, lz4, padded, listLast, err)
			}
		}
	}
}

func TestAnArchiveWithoutObjectsIsRefused(t *testing.T) {
	const fileCountAt = listStart + 16 + 4 + 10
	for _, at := range []int{fileCountAt, fileCountAt + 4 + 16} { // the count, and the first file's flags
		data := written(t, sampleContents(false, 3))
		be.PutUint32(data[at:], 0)
		_, err := Read(t.Context(), data)
		equal(t, "error", fmt.Sprint(err), "the bundle holds no file of objects, so it is damaged or encrypted")
	}
}
