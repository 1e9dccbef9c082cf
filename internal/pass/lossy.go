package pass

import "github.com/scenebatch/scenebatch/verify"

// Lossy is the [Pass.Allow] of a pass that changes materials, textures or triangles. It makes verify compare
// pictures, some of them from close to [Report.Changed].
func Lossy(intended *verify.Options, done Report) error {
	intended.Pictures = true
	intended.Changed = done.Changed
	return nil
}
