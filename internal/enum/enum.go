// Package enum checks the text of an option that has a few fixed values.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Set stores the one of values that text spells, in any letter case.
func Set[T ~string](option *T, text []byte, values ...T) error {
	i := slices.Index(values, T(strings.ToLower(strings.TrimSpace(string(text)))))
	if i < 0 {
		return fmt.Errorf("%q is not one of %q", text, values)
	}
	*option = values[i]
	return nil
}

// Check fails unless an option that a program set is empty or reads back as itself.
func Check[T ~string, P interface {
	*T
	UnmarshalText([]byte) error
}](name string, option T) error {
	if option == "" {
		return nil
	}
	var parsed T
	if err := P(&parsed).UnmarshalText([]byte(option)); err != nil {
		return fmt.Errorf("--%s: %w", name, err)
	}
	if parsed != option {
		return fmt.Errorf("--%s: write %q as %q", name, option, parsed)
	}
	return nil
}
