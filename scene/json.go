package scene

import (
	"iter"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// JSON is a valid JSON value as it was written, or "" for none. Editing it
// leaves every other byte alone, so large integers and key order survive.
// Paths are keys and array indices joined by dots; [gjson.Escape] quotes a key.
type JSON string

// Get returns the value at path.
func (j JSON) Get(path string) gjson.Result {
	if j == "" {
		return gjson.Result{}
	}
	return gjson.Get(string(j), path)
}

// Members iterates over an object. It yields nothing for any other value.
func (j JSON) Members() iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if j == "" {
			return
		}
		if object := gjson.Parse(string(j)); object.IsObject() {
			object.ForEach(func(key, value gjson.Result) bool { return yield(key.Str, value) })
		}
	}
}

// With returns j with value at path, creating objects on the way as needed.
func (j JSON) With(path string, value JSON) JSON {
	edited, _ := sjson.SetRaw(string(j), path, string(value)) // fails only for an empty or wildcard path
	return JSON(edited)
}

// Without returns j without the value at path, or "" if that leaves an empty object.
func (j JSON) Without(path string) JSON {
	edited, _ := sjson.Delete(string(j), path) // as in With
	for range JSON(edited).Members() {
		return JSON(edited)
	}
	return ""
}

// Quote returns text as a JSON string.
func Quote(text string) JSON { return JSON(gjson.AppendJSONString(nil, text)) }
