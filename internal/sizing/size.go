package sizing

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Size is a number of bytes or a multiple of the input's size; with both, the larger. The zero Size is none.
type Size struct {
	Bytes  int64
	Factor float64
}

// UnmarshalText reads "50MB", "1.5 GiB", "3x" or "none".
func (s *Size) UnmarshalText(text []byte) error {
	spelled := strings.ToLower(strings.TrimSpace(string(text)))
	number, relative := strings.CutSuffix(strings.ReplaceAll(spelled, "×", "x"), "x")
	factor, factorErr := strconv.ParseFloat(strings.TrimSpace(number), 64)
	bytes, bytesErr := humanize.ParseBytes(spelled)
	switch {
	case spelled == "none":
		*s = Size{Bytes: math.MaxInt64}
	case relative && factorErr == nil && factor > 0 && factor < 1e6:
		*s = Size{Factor: factor}
	case bytesErr == nil && bytes > 0 && bytes < math.MaxInt64 && !strings.Contains(spelled, ","):
		*s = Size{Bytes: int64(bytes)} // a comma might be a decimal one, so it is refused
	default:
		return fmt.Errorf("%q is not a size such as 50MB, 1.5GiB or 3x", text)
	}
	return nil
}

// Of returns the bytes that s means for an input of some size.
func (s Size) Of(input int64) int64 { return max(s.Bytes, int64(s.Factor*float64(input))) }
