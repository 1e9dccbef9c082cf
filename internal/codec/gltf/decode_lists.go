package gltf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// runLength is how many elements of a long list are decoded at a time.
const runLength = 512

// longList is one of the lists that are most of a big level's JSON. It is decoded in runs, on all cores, which
// also spares the decoder a copy of the whole text and lists that grow step by step.
type longList struct {
	kind   string // as in definedMembers
	text   []byte // without the brackets
	starts []int  // of each run, and then the end
	count  int
}

func view(text []byte) gjson.Result {
	return gjson.Parse(unsafe.String(unsafe.SliceData(text), len(text)))
}

// cutLists returns a document's text with the long lists emptied, and those lists by key. It needs no valid JSON.
func cutLists(text []byte) (rest []byte, lists map[string]longList) {
	lists, copied := map[string]longList{}, 0
	for key, value := range view(text).ForEach {
		if !slices.Contains([]string{"nodes", "meshes", "accessors", "bufferViews"}, key.Str) {
			continue
		}
		list := longList{kind: "/" + key.Str}
		if value.IsArray() {
			list.findRuns(value)
		}
		if list.count > 0 {
			first, end := value.Index+1, value.Index+len(value.Raw)-1
			list.text, list.starts = text[first:end], append(list.starts, end-first)
			rest, copied = append(rest, text[copied:first]...), end
		}
		lists[key.Str] = list
	}
	return append(rest, text[copied:]...), lists
}

func (l *longList) findRuns(array gjson.Result) {
	for _, element := range array.ForEach {
		if l.count == 0 {
			l.starts = []int{0}
		} else if l.count%runLength == 0 {
			l.starts = append(l.starts, element.Index-array.Index-1)
		}
		l.count++
	}
}

// errDamaged stands for any fault in the JSON, until [explain] has found where it is.
var errDamaged = errors.New("the JSON is damaged")

// decodeList decodes each element of a list and has convert make a result of it. It adds their unknown members.
func decodeList[Element, Result any](
	ctx context.Context, l longList, unknown *unknownMembers, convert func(i int, e *Element, r *Result) error,
) ([]Result, error) {
	type scratch struct {
		text     []byte
		elements []Element
	}
	runs := (l.count + runLength - 1) / runLength
	results, found := make([]Result, l.count), make([]unknownMembers, runs)
	err := parallel.ForWith(ctx, runs, func(s *scratch, run int) error {
		text, first := l.text[l.starts[run]:l.starts[run+1]], run*runLength
		if run < runs-1 {
			var separated bool
			text, separated = bytes.CutSuffix(bytes.TrimRight(text, " \t\r\n"), []byte(","))
			if !separated {
				return errDamaged
			}
		}
		s.text = append(append(append(s.text[:0], '['), text...), ']')
		text = s.text
		found[run].scanWithin(view(text), unknownMember{kind: l.kind, index: first})
		if found[run] != nil {
			s.text = nil // they keep it
		}
		clear(s.elements)
		err := json.Unmarshal(found[run].maskLookalikes(text), &s.elements)
		if err != nil || len(s.elements) != min(runLength, l.count-first) {
			return errDamaged
		}
		for k := range s.elements {
			if err := convert(first+k, &s.elements[k], &results[first+k]); err != nil {
				return err
			}
		}
		return nil
	})
	*unknown = append(*unknown, slices.Concat(found...)...)
	return results, err
}

func unconverted[T any](_ int, element, result *T) error {
	*result = *element
	return nil
}

// decodeText fills the document and the nodes.
func (d *decoder) decodeText(ctx context.Context, text []byte) (err error) {
	rest, lists := cutLists(text)
	d.unknownMembers.scan(view(rest), definedMembers[""], unknownMember{})
	if json.Unmarshal(d.unknownMembers.maskLookalikes(rest), d.document) != nil {
		return errDamaged
	}
	var faults [4]error
	d.nodes, faults[0] = decodeList(ctx, lists["nodes"], &d.unknownMembers, readNode)
	d.Meshes, faults[1] = decodeList(ctx, lists["meshes"], &d.unknownMembers, unconverted[mesh])
	d.Accessors, faults[2] = decodeList(ctx, lists["accessors"], &d.unknownMembers, unconverted[accessor])
	d.BufferViews, faults[3] = decodeList(ctx, lists["bufferViews"], &d.unknownMembers, unconverted[bufferView])
	return cmp.Or(faults[:]...)
}
