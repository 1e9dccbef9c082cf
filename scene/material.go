package scene

// Material is a glTF material as it was written. [Material.View] reads it into types.
type Material struct{ JSON }

// Material returns material i, or for None the default one.
func (s *Scene) Material(i int) Material {
	if i == None {
		return Material{}
	}
	return s.Materials[i]
}

// Name returns the material's name.
func (m Material) Name() string { return m.Get("name").Str }
