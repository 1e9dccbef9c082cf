package scene

// Image is an encoded picture.
type Image struct {
	Name     string
	MimeType string
	Data     []byte // nil if the file could not be read
	URI      string // what a writer names in that case
	IsAtlas  bool   // a pass has put unrelated textures side by side in it; files do not store this
	Properties
}
