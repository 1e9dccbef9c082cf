// Package usertext evens out the ways in which people save text and spell names.
package usertext

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Decode returns a copy of a text file without its byte order mark, and as UTF-8 if the mark says UTF-16.
func Decode(file []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file) // replaces bad bytes and never fails
	return text
}

// Fold returns a name or path in lower case, with composed accents and forward slashes.
func Fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFC.String(name)), `\`, "/")
}
