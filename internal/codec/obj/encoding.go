package obj

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is a code page by one of its labels in the WHATWG Encoding Standard, such as "gbk". Empty is UTF-8.
type Encoding string

// UnmarshalText accepts a label in any letter case, and stores the standard's name for it.
func (e *Encoding) UnmarshalText(text []byte) error {
	page, err := Encoding(text).lookUp()
	if err != nil {
		return err
	}
	name, err := htmlindex.Name(page)
	*e = Encoding(name)
	return err
}

func (e Encoding) lookUp() (encoding.Encoding, error) {
	page, err := htmlindex.Get(string(e))
	if err != nil || page == encoding.Replacement {
		return nil, fmt.Errorf("%q is not a known encoding, such as windows-1252, gbk, big5, shift_jis or euc-kr", e)
	}
	return page, nil
}

// ToUTF8 converts a whole file, since in some code pages a character can end in
// the byte of a backslash. A byte order mark overrules e.
func (e Encoding) ToUTF8(file []byte) ([]byte, error) {
	if e == "" {
		return file, nil
	}
	page, err := e.lookUp()
	if err != nil {
		return nil, fmt.Errorf("--encoding: %w", err)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(page.NewDecoder()), file)
	return text, err
}
