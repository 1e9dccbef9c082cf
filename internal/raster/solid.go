package raster

import "slices"

// DrawSolid is [Scene.Draw] without shading, and several times as fast. It sets only the Object, Triangle and Depth
// of the nearest surface that is not seen through. The triangle is numbered as for [Object.Triangle].
func (s *Scene) DrawSolid(picture *Picture, camera Camera) {
	fillTables()
	v := visibilities.Get().(*visibility)
	v.find(s, camera)
	pixels := slices.Grow(picture.Pixels[:0], len(v.front))[:len(v.front)]
	*picture = Picture{Width: camera.Width, Height: camera.Height, Pixels: pixels}
	for i, f := range v.front {
		pixels[i] = Pixel{Object: NoObject}
		if f.nearness > 0 {
			pixels[i] = Pixel{Object: f.object, Triangle: f.triangle, Depth: float32(v.depth(f.nearness))}
		}
	}
	v.shader = shader{} // which would keep images alive
	visibilities.Put(v)
}
