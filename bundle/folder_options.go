package bundle

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/scene"
)

// Textures says what an asset folder holds beside each image.
type Textures string

// The choices for textures. The zero value means Mips.
const (
	Copy Textures = "copy" // nothing
	Mips Textures = "mips" // a KTX2 mip chain of 8-bit RGBA
	BC   Textures = "bc"   // a KTX2 mip chain in BC7, or BC5 for a normal map
)

// UnmarshalText accepts copy, mips and bc.
func (t *Textures) UnmarshalText(text []byte) error { return enum.Set(t, text, Copy, Mips, BC) }

// Treatment says how one sub-asset of an asset folder is stored.
type Treatment struct {
	// Vertices is for a mesh.
	Vertices Vertices
	// Meshlets, if set, gives a mesh meshlets for each of its triangle primitives.
	Meshlets *MeshletLimits

	// Textures is for an image.
	Textures Textures
	// MaxSize, unless 0, is the longest side that an image may keep.
	MaxSize int
	// EditImage, if set, changes an image before it is stored and returns files to
	// attach. It is not called while the folder holds the result for the same Version.
	EditImage func(ctx context.Context, image *scene.Image) (Attachments, error)
	// Version must change whenever stored results are to be made again.
	Version string

	// Type, if set, is what the manifest calls the sub-asset, and Steps is what it says was done.
	Type  string
	Steps []string
	// Attached are further files of the sub-asset.
	Attached Attachments
}

// MeshletLimits bound the size of a meshlet. Zero means 64 vertices and 124 triangles.
type MeshletLimits struct{ Vertices, Triangles int }

// Attachments holds files by the ending that follows their owner's label, such as ".navmesh".
type Attachments map[string][]byte
