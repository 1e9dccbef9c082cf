// Package enum checks the text of an option that has a few fixed values.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Error is text that spells none of an option's values.
type Error struct {
	Text   string
	Values []string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%q is not one of %s", e.Text, strings.Join(e.Values, ", "))
}

// Set stores the one of values that text spells, in any letter case.
func Set[T ~string](option *T, text []byte, values ...T) error {
	i := slices.IndexFunc(values, func(value T) bool { return Is(string(text), value) })
	if i < 0 {
		refusal := &Error{Text: string(text)}
		for _, value := range values {
			refusal.Values = append(refusal.Values, string(value))
		}
		return refusal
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

// Is reports whether text spells a value, in any letter case.
func Is[T ~string](text string, value T) bool {
	return T(strings.ToLower(strings.TrimSpace(text))) == value
}
