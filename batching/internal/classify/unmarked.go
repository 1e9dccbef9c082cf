package classify

import "github.com/scenebatch/scenebatch/scene"

// WhyBlended says why an object has to be sorted by depth as one of its own, or returns "".
func (l *Level) WhyBlended(object int) string {
	if l.analysis.Blending != LeaveBlended {
		return ""
	}
	return l.Materials.traitsOf(l.Objects[object].Source).blended
}

// Liftable reports whether o is kept from merging by nothing but blending and marks that can be lifted.
func (l *Level) Liftable(o *Object) bool {
	if mark := l.Marks.Marks[o.Node]; mark.Reason != "" && mark.Subject == "" {
		return false
	}
	code := l.analysis.reasonBesidesMarks(o).Code
	return code == "" || code == Blended
}

// UnmarkedKeys returns a function that gives the key that an object would have if no node were marked.
func (l *Level) UnmarkedKeys() func(*Object) Key {
	a, byPrimitive := l.analysis, map[*scene.Primitive]Key{}
	return func(o *Object) Key {
		key, known := byPrimitive[o.Source]
		if !known {
			key.Material, key.Variants = a.Materials.identify(o.Source)
			key.Attributes = a.requiredAttributes(o)
			byPrimitive[o.Source] = key
		}
		a.locate(&key, o, a.volumes)
		key.Space = scene.None
		return key
	}
}

// SortedByDepth reports whether engines sort what is drawn in m, as it is or with an alpha mode of OPAQUE.
func (m *Material) SortedByDepth(madeOpaque bool) bool {
	return m.blended != "" && (!madeOpaque || m.Transmissive || m.blendedByName)
}
