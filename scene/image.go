package scene

// Image is an encoded picture.
type Image struct {
	Name     string
	MimeType string
	Data     []byte // nil if the file could not be read
	URI      string // what a writer names in that case
	Properties
}
