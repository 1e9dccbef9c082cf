package pass

// ImageCounts says what became of the distinct images that the textures pass saw.
type ImageCounts struct {
	Encoded     int   `json:"encoded"` // anew, at their size
	Reduced     int   `json:"reduced"`
	Kept        int   `json:"kept"`
	BytesBefore int64 `json:"bytesBefore"`
	BytesAfter  int64 `json:"bytesAfter"`
}

// Add counts further images.
func (c *ImageCounts) Add(more ImageCounts) {
	c.Encoded += more.Encoded
	c.Reduced += more.Reduced
	c.Kept += more.Kept
	c.BytesBefore += more.BytesBefore
	c.BytesAfter += more.BytesAfter
}
