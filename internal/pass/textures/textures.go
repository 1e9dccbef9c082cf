// Package textures is the pass that reduces images, encodes each as its use allows, and gives those of an asset
// folder mip chains.
package textures

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// revision must rise whenever the same image would get another chain or encoding, since
// a folder's files are kept for as long as their key holds.
const revision = 4

// A Memo keeps the images that a run has made, for when a size limit has the pass run again. The zero value is ready.
type Memo struct{ byKey sync.Map }

// Pass works once on each distinct image.
func Pass(options Images, job *pass.Job, memo *Memo) pass.Pass {
	if job.Form == bundle.Folder {
		options.Textures = cmp.Or(options.Textures, Mips)
	}
	if !slices.Contains(options.Textures.Forms(), string(job.Form)) {
		options.Textures = ""
	}
	c := &converter{Images: options, job: job, memo: memo, codec: codecs[options.Textures]}
	lossy := c.codec != nil || c.MaxTextureSize > 0 || c.TexelDensity > 0
	if job.Form != bundle.Folder && !lossy {
		return pass.Pass{}
	}
	p := pass.Pass{
		Name: "textures", Scope: pass.Images, Run: c.run,
		Key: pass.KeyOf(fmt.Sprint(options, job.Steps)),
		// Density depends on the meshes. If an image comes out in another type or size, process notices by itself.
		ReadsTexels: c.TexelDensity > 0,
	}
	if lossy {
		p.Allow = pass.Lossy
	}
	return p
}

type converter struct {
	Images
	job   *pass.Job
	memo  *Memo
	codec codec // nil if images keep their encoding
}

func (c *converter) run(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
	images, err := c.distinctImages(ctx, s)
	if err == nil {
		err = c.convertAll(ctx, images)
	}
	if err != nil {
		return nil, pass.Report{}, err
	}
	report := pass.Report{}
	s = s.Clone()
	replacer := NewReplacer(s)
	for _, image := range images {
		report.Messages = append(report.Messages, image.messages...)
		report.Images.Add(image.outcome(&s.Images[image.indices[0]]))
		for _, index := range image.indices {
			replacer.Replace(index, &image.Image)
			if c.job.Folder != nil {
				c.job.Folder.SetDerived(folder.Label(refs.Image, index), image.derived)
			}
		}
	}
	return s, report, nil
}

// convertAll starts with the largest images, so that no core is left with one of them at the end.
func (c *converter) convertAll(ctx context.Context, images []*distinctImage) error {
	images = slices.Clone(images)
	slices.SortStableFunc(images, func(a, b *distinctImage) int { return len(b.Data) - len(a.Data) })
	var bytes int64
	for _, image := range images {
		bytes += int64(len(image.Data))
	}
	advance := parallel.Progress(bytes, c.job.Progress)
	return parallel.For(ctx, len(images), func(i int) error {
		defer advance(int64(len(images[i].Data)))
		if err := c.convert(ctx, images[i]); err != nil {
			return fmt.Errorf("%s: %w", images[i].describe(), err)
		}
		return nil
	})
}

// distinctImages leaves out an image that was not found.
func (c *converter) distinctImages(ctx context.Context, s *scene.Scene) ([]*distinctImage, error) {
	areas := make([]float64, len(s.Images))
	if c.TexelDensity > 0 && len(s.Images) > 0 {
		var err error
		areas, err = coveredAreas(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	var images []*distinctImage
	byHash := map[string]*distinctImage{}
	for i, demands := range imageDemands(s) {
		if s.Images[i].Data == nil || !c.job.Selects(i) {
			continue
		}
		hash := assetdir.Hash(s.Images[i].Data)
		image := byHash[hash]
		if image == nil {
			image = &distinctImage{Image: s.Images[i], hash: hash}
			byHash[hash] = image
			images = append(images, image)
		}
		image.indices = append(image.indices, i)
		image.area = max(image.area, areas[i])
		image.add(demands)
	}
	return images, nil
}
