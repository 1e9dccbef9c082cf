package unity

import (
	"testing"

	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

func TestJSONThatIsDroppedIsReported(t *testing.T) {
	const (
		undefined = "members that glTF does not define"
		extension = "the extension EXT_ours"
		extras    = "the extras of skins, images, animations and batches"
	)
	type part func(*scene.Scene) *scene.Properties
	for name, c := range map[string]struct {
		of          part
		holdsExtras bool
	}{
		"file":      {func(s *scene.Scene) *scene.Properties { return &s.Properties }, true},
		"scene":     {func(s *scene.Scene) *scene.Properties { return &s.Roots[0].Properties }, true},
		"node":      {func(s *scene.Scene) *scene.Properties { return &s.Nodes[0].Properties }, true},
		"mesh":      {func(s *scene.Scene) *scene.Properties { return &s.Meshes[0].Properties }, true},
		"primitive": {func(s *scene.Scene) *scene.Properties { return &s.Meshes[0].Primitives[0].Properties }, true},
		"skin":      {func(s *scene.Scene) *scene.Properties { return &s.Skins[0].Properties }, false},
		"image":     {func(s *scene.Scene) *scene.Properties { return &s.Images[0].Properties }, false},
		"animation": {func(s *scene.Scene) *scene.Properties { return &s.Animations[0].Properties }, false},
		"channel":   {func(s *scene.Scene) *scene.Properties { return &s.Animations[0].Channels[0].Properties }, false},
		"target":    {func(s *scene.Scene) *scene.Properties { return &s.Animations[0].Channels[0].Target }, false},
		"sampler":   {func(s *scene.Scene) *scene.Properties { return &s.Animations[0].Samplers[0].Properties }, false},
	} {
		s := partScene()
		s.Images = append(s.Images, scene.Image{Name: "paint"})
		*c.of(s) = scene.Properties{Extensions: `{"EXT_ours":{}}`, Extras: `{"a":1}`, Unknown: `{"tmanslation":[4]}`}
		_, messages, err := Compile(s, "model", "model.glb", &vertexstore.Storage{})
		must(t, err)
		var got, want []string
		for _, message := range messages {
			got = append(got, message.ID+": "+message.Text)
		}
		for _, what := range []string{extension, undefined, extras} {
			if what != extras || !c.holdsExtras {
				want = append(want, "unity-not-carried: a Unity bundle cannot carry "+what)
			}
		}
		equal(t, name, got, want)
	}
}
