// Package diag holds what a library has to say about a file as values. The
// caller decides whether and how to print them.
package diag

import "strings"

// Message is a warning, or as an error a failure. Only Text is always set.
type Message struct {
	ID     string `json:"id"`               // stable, for programs: "image-missing"
	File   string `json:"file,omitempty"`   // as the user named it
	Object string `json:"object,omitempty"` // such as `node 17 "Door"`
	Text   string `json:"text"`
	Remedy string `json:"remedy,omitempty"`
}

// Error renders m as "file: object: text; remedy".
func (m Message) Error() string {
	var line strings.Builder
	for _, place := range []string{m.File, m.Object} {
		if place != "" {
			line.WriteString(place + ": ")
		}
	}
	line.WriteString(m.Text)
	if m.Remedy != "" {
		line.WriteString("; " + m.Remedy)
	}
	return line.String()
}

// In names file in every message that names none, and returns messages.
func In(file string, messages []Message) []Message {
	for i := range messages {
		if messages[i].File == "" {
			messages[i].File = file
		}
	}
	return messages
}
