package batchmap

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// Encode returns the text of a map file. Nearly all of it is ranges, so those
// are appended directly, and encoding/json writes only what is around them.
func Encode(m *Map) ([]byte, error) {
	const noRanges, bytesPerRange = `"ranges":null`, 160
	outline, count := *m, 0
	outline.Batches = slices.Clone(m.Batches)
	for i := range outline.Batches {
		outline.Batches[i].Ranges = nil
		count += len(m.Batches[i].Ranges)
	}
	rest, err := json.Marshal(outline)
	if err != nil {
		return nil, err
	}
	text := make([]byte, 0, len(rest)+count*bytesPerRange)
	for _, batch := range m.Batches {
		var before []byte
		before, rest, _ = bytes.Cut(rest, []byte(noRanges)) // no name holds it, since its quotes would be escaped
		text = append(append(text, before...), `"ranges":[`...)
		for i := range batch.Ranges {
			text, err = appendRange(text, &batch.Ranges[i])
			if err != nil {
				return nil, err
			}
		}
		text = closeArray(text)
	}
	return append(append(text, rest...), '\n'), nil
}

// appendRange appends r and a comma.
func appendRange(text []byte, r *Range) (_ []byte, err error) {
	text = strconv.AppendInt(append(text, `{"node":`...), int64(r.Node), 10)
	text = strconv.AppendInt(append(text, `,"primitive":`...), int64(r.Primitive), 10)
	text = gjson.AppendJSONString(append(text, `,"name":`...), r.Name)
	text = strconv.AppendInt(append(text, `,"first":`...), int64(r.First), 10)
	text = strconv.AppendInt(append(text, `,"count":`...), int64(r.Count), 10)
	text, err = appendPoint(append(text, `,"min":`...), r.Min)
	if err != nil {
		return nil, err
	}
	text, err = appendPoint(append(text, `,"max":`...), r.Max)
	return append(text, "},"...), err
}

func appendPoint(text []byte, p [3]float32) ([]byte, error) {
	start := len(text)
	text = append(text, '[')
	for _, x := range p {
		if size := math.Abs(float64(x)); x != 0 && !(size > 1e-5 && size < 1e20) {
			rare, err := json.Marshal(p) // it may need an exponent, or be no number
			return append(text[:start], rare...), err
		}
		text = append(strconv.AppendFloat(text, float64(x), 'f', -1, 32), ',')
	}
	return closeArray(text), nil
}

func closeArray(text []byte) []byte { return append(bytes.TrimSuffix(text, []byte(",")), ']') }
