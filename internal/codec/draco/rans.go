package draco

import (
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// Draco's entropy coder is rANS (Duda, "Asymmetric numeral systems", 2013). The
// encoder starts with its state at a floor and writes bytes forwards; decoding
// reads them backwards and undoes each step. So a sound code ends with no bytes
// left and the state at the floor, which exposes nearly any damage to it.

// ransStart splits a code into the encoder's last state and the bytes before it.
func ransStart(code []byte, floor uint32) (state uint32, rest []byte, ok bool) {
	if len(code) == 0 {
		return 0, nil, false
	}
	size := int(code[len(code)-1]>>6) + 1
	if size > len(code) {
		return 0, nil, false
	}
	rest, last := code[:len(code)-size], code[len(code)-size:]
	state = floor + littleEndian(last)&(1<<(8*size-2)-1)
	return state, rest, state < floor<<8
}

// flagCode is a run of coded bits, whose length is known from elsewhere.
type flagCode struct {
	zeroProbability uint8 // out of 256
	code            []byte
}

func (r *reader) flagCode() flagCode {
	return flagCode{r.uint8(), r.block()}
}

// flags decodes count bits, each to 0 or 1.
func (d *Decoder) flags(f flagCode, count int) ([]int32, error) {
	const floor = 4096
	state, rest, ok := ransStart(f.code, floor)
	flags := d.scratch.take(count)
	ones, left := 256-uint32(f.zeroProbability), len(rest)
	for i := range flags {
		share, slot := (state>>8)*ones, state&255
		flag, after := int32(0), state-share-ones
		if slot < ones {
			flag, after = 1, share+slot
		}
		flags[i], state = flag, after
		if state < floor && left > 0 {
			left--
			state = state<<8 | uint32(rest[left])
		}
	}
	if !ok || state != floor || left > 0 {
		return nil, damaged("its coded flags do not add up")
	}
	return flags, nil
}

// symbols decodes count values that form tuples of a given width.
func (d *Decoder) symbols(count, width int) ([]int32, error) {
	const tagged, direct = 0, 1
	values := d.scratch.take(count)
	if count == 0 {
		return values, nil
	}
	switch scheme := d.in.uint8(); scheme {
	case tagged:
		return values, d.taggedSymbols(values, width)
	case direct:
		valueBits := uint32(d.in.uint8())
		return values, d.codedSymbols(values, min(max(3*valueBits/2, 12), 20))
	default:
		return nil, damaged("unknown symbol coding %d", scheme)
	}
}

// taggedSymbols reads values stored as plain bits, with a coded bit length for
// each tuple.
func (d *Decoder) taggedSymbols(values []int32, width int) error {
	lengths := d.scratch.take(len(values) / width)
	if err := d.codedSymbols(lengths, 12); err != nil {
		return err
	}
	fields := bitReader{data: d.in.data}
	for i, length := range lengths {
		if length > 32 {
			return damaged("a value is %d bits long", length)
		}
		tuple := values[i*width:][:width]
		for k := range tuple {
			tuple[k] = int32(fields.read(uint32(length)))
		}
	}
	d.in.bytes(fields.size())
	return d.in.err
}

// codedSymbols reads an alphabet whose frequencies sum to 1<<precision, and
// fills values from the code that follows it.
func (d *Decoder) codedSymbols(values []int32, precision uint32) error {
	if err := d.alphabet.read(&d.in, precision); err != nil {
		return err
	}
	d.alphabet.index(precision, len(values))
	if !d.alphabet.decode(values, d.in.block(), precision) {
		return damaged("its coded values do not add up")
	}
	return nil
}

// alphabet gives each symbol a span of slots as long as its frequency.
type alphabet struct {
	spans []span
	// buckets[slot>>shift] is the span of that slot, or one shortly before it.
	buckets []uint32
	shift   uint32
}

type span struct {
	start, length uint32
	symbol        int32
}

func (a *alphabet) read(in *reader, precision uint32) error {
	const unusedRun = 3
	a.spans = a.spans[:0]
	total := uint32(0)
	for symbol, count := int64(0), int64(in.count()); symbol < count && total <= 1<<precision &&
		in.err == nil; symbol++ {
		head := uint32(in.uint8())
		if head&3 == unusedRun {
			symbol += int64(head >> 2)
		} else if length := head>>2 | in.fixed(int(head&3))<<6; length > 0 {
			a.spans = append(a.spans, span{total, length, int32(symbol)})
			total += length
		}
	}
	if total != 1<<precision {
		return damaged("its symbol frequencies do not add up")
	}
	return in.err
}

// index builds buckets in proportion to the number of lookups to come: one for
// every slot would take a small mesh longer than all the rest of its decoding.
func (a *alphabet) index(precision uint32, lookups int) {
	const cachedBits = 13
	bucketBits := min(uint32(bits.Len(uint(lookups))), precision, cachedBits)
	a.shift = precision - bucketBits
	a.buckets = raw.Resize(a.buckets, 1<<bucketBits)
	bucket := uint32(0)
	for i, s := range a.spans {
		for last := (s.start + s.length - 1) >> a.shift; bucket <= last; bucket++ {
			a.buckets[bucket] = uint32(i)
		}
	}
}

// decode fills values and reports whether code held exactly so many.
func (a *alphabet) decode(values []int32, code []byte, precision uint32) bool {
	floor, mask := uint32(4)<<precision, uint32(1)<<precision-1
	state, rest, ok := ransStart(code, floor)
	spans, buckets, shift, left := a.spans, a.buckets, a.shift, len(rest)
	for i := range values {
		slot := state & mask
		at := buckets[slot>>(shift%32)]
		for slot-spans[at].start >= spans[at].length {
			at++
		}
		s := &spans[at]
		values[i] = s.symbol
		state = (state>>(precision%32))*s.length + slot - s.start
		for state < floor {
			left--
			if left < 0 {
				return false
			}
			state = state<<8 | uint32(rest[left])
		}
	}
	return ok && state == floor && left == 0
}
