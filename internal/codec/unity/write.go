package unity

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/scene"
)

// A Bundle is models that are written together.
type Bundle struct {
	*unityfs.Layout
	models []*Model
	meshes []*mesh
}

// Arrange fails if two models would have the same keys, or all are too large for a bundle.
func Arrange(models []*Model, name string, platform unityfs.Platform) (*Bundle, error) {
	b := &Bundle{models: models}
	var assets []*unityfs.Asset
	sources := make(map[string]string, len(models))
	for _, model := range models {
		if other, taken := sources[model.key]; taken {
			return nil, fmt.Errorf("%s and %s would both have the key %q; rename one", other, model.source, model.key)
		}
		sources[model.key] = model.source
		for _, m := range model.meshes {
			b.meshes, assets = append(b.meshes, m), append(assets, &m.Asset)
		}
	}
	var err error
	b.Layout, err = unityfs.Arrange(keyOf(name), platform, assets)
	return b, err
}

// WriteMeshes writes the asset bundle itself, and returns its size.
func (b *Bundle) WriteMeshes(ctx context.Context, w io.WriteSeeker, packing unityfs.Packing) (int64, error) {
	fill := func(f *filler, i int, out *unityfs.Mesh) { f.fill(b.meshes[i], out) }
	return unityfs.Write(ctx, w, b.Layout, packing, fill)
}

// WriteSteps writes the list of steps, given where each image is to be found.
// A bundle that is written with others says under which name.
func (b *Bundle) WriteSteps(w io.Writer, series string, uriOf func(*scene.Image) string) error {
	out := bufio.NewWriterSize(w, 256<<10)
	fmt.Fprintf(out, `{"version":%d,`, stepsVersion)
	if series != "" {
		fmt.Fprintf(out, `"series":%s,`, scene.Quote(series))
	}
	fmt.Fprint(out, `"steps":[`)
	for i, model := range b.models {
		head := model.head
		if i == 0 {
			head = head[len(","):]
		}
		_, _ = out.Write(head)
		for i := range model.Images {
			step, err := json.Marshal(textureStep{typeTexture, model.Images[i].Name, uriOf(&model.Images[i])})
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "%s%s", stepSeparator, step)
		}
		_, _ = out.Write(model.steps)
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush() // reports the first failure of any write
}
