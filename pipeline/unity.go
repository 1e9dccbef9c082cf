package pipeline

import (
	"cmp"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/scene"
)

// suitUnity fills in what follows from writing a Unity bundle of source.
func (o *Options) suitUnity(source *scene.Scene) {
	o.Culling, o.Pack = cmp.Or(o.Culling, batching.CullRange), true
	// glTF shades flat where there are no normals, and Unity does not. What came from Unity stays as it is.
	o.FlatNormals = !fromUnity(source)
	o.NeverDerived = true
}
