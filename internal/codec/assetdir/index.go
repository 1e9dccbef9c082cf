package assetdir

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"math/bits"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

// The index is a hash table with linear probing, from labels and names to records
// of the manifest. Its header and its slots are three 32-bit words each.
const (
	indexMagic = 'S' | 'B'<<8 | 'I'<<16 | '1'<<24
	slotBytes  = 12
)

type slot struct {
	hash uint32
	span
}

func keyHash(key string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(key))
	return h.Sum32()
}

// home spreads hashes over the table by their high bits, which are FNV's best.
func home(hash, slots uint32) uint32 {
	high, _ := bits.Mul32(hash*0x9e3779b1, slots)
	return high
}

func encodeIndex(assets []Asset, spans []span, manifestSize int) []byte {
	table := make([]slot, 4*len(assets)+1)
	insert := func(key string, record span) {
		hash := keyHash(key)
		at := int(home(hash, uint32(len(table))))
		for table[at].length != 0 {
			at = (at + 1) % len(table)
		}
		table[at] = slot{hash, record}
	}
	sameName := map[[2]string]int{}
	for i, asset := range assets {
		insert(asset.Label, spans[i])
		// Two are enough to show that a name is ambiguous, and more would slow every search.
		key := [2]string{asset.kind(), asset.Name}
		sameName[key]++
		if asset.Name != "" && sameName[key] <= 2 {
			insert(asset.Name, spans[i])
		}
	}
	index := make([]byte, 0, slotBytes*(1+len(table)))
	index = appendWords(index, indexMagic, uint32(len(table)), uint32(manifestSize))
	for _, s := range table {
		index = appendWords(index, s.hash, s.offset, s.length)
	}
	return index
}

func appendWords(dst []byte, a, b, c uint32) []byte {
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, a), b), c)
}

func readWords(index io.ReaderAt, entry int64) (a, b, c uint32, err error) {
	var words [slotBytes]byte
	_, err = index.ReadAt(words[:], entry*slotBytes)
	le := binary.LittleEndian
	return le.Uint32(words[:]), le.Uint32(words[4:]), le.Uint32(words[8:]), err
}

var errStaleIndex = errors.New("the index does not fit the manifest")

// searchIndex returns the assets that may have key as their label or name.
func searchIndex(index, manifest io.ReaderAt, manifestSize int64, key string) ([]Asset, error) {
	magic, slots, size, err := readWords(index, 0)
	if err != nil || magic != indexMagic || int64(size) != manifestSize {
		return nil, errStaleIndex
	}
	var found []Asset
	want := keyHash(key)
	for probe := range int64(slots) {
		hash, offset, length, err := readWords(index, 1+(int64(home(want, slots))+probe)%int64(slots))
		switch {
		case err != nil || int64(offset)+int64(length) > manifestSize:
			return nil, errStaleIndex
		case length == 0:
			return found, nil
		case hash == want:
			var asset Asset
			record := make([]byte, length)
			_, err := manifest.ReadAt(record, int64(offset))
			if err != nil || json.Unmarshal(record, &asset) != nil || asset.check() != nil {
				return nil, errStaleIndex
			}
			found = append(found, asset)
		}
	}
	return nil, errStaleIndex
}

// noSuchAsset is the error for a key that selects nothing. It counts as [fs.ErrNotExist].
type noSuchAsset string

func (key noSuchAsset) Error() string {
	return fmt.Sprintf("no such sub-asset: nothing has the label or name %q", string(key))
}

func (noSuchAsset) Unwrap() error { return fs.ErrNotExist }

// Select returns the asset that key stands for: a label, else a name, else a type
// and a name as in "mesh:Door". A name must be that of one asset only. Letter case
// and the form of accents count only where something has exactly that spelling.
func Select(assets []Asset, key string) (Asset, error) {
	asset, err := selectBy(assets, key, func(text string) bool { return text == key })
	if !errors.Is(err, fs.ErrNotExist) {
		return asset, err
	}
	folded := usertext.Fold(key)
	return selectBy(assets, key, func(text string) bool { return strings.EqualFold(usertext.Fold(text), folded) })
}

func selectBy(assets []Asset, key string, isKey func(string) bool) (Asset, error) {
	for _, matches := range []func(Asset) bool{
		func(a Asset) bool { return isKey(a.Label) },
		func(a Asset) bool { return a.Name != "" && isKey(a.Name) },
		func(a Asset) bool { return a.Name != "" && isKey(a.kind()+":"+a.Name) },
	} {
		first := slices.IndexFunc(assets, matches)
		if first < 0 {
			continue
		}
		for _, other := range assets[first+1:] {
			if matches(other) && other.Label != assets[first].Label {
				both := []string{assets[first].Label, other.Label}
				slices.Sort(both)
				return Asset{}, fmt.Errorf("%q is the name of both %s: use a label", key, strings.Join(both, " and "))
			}
		}
		return assets[first], nil
	}
	return Asset{}, noSuchAsset(key)
}
