package materials

import (
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

// growth counts an image as saved only if nothing uses it any more.
func (pl *planner) growth(groups []*group) (bytes float64) {
	moved := map[int]int{}
	for _, g := range groups {
		bytes += g.bytes
		for _, p := range g.parts {
			for _, image := range p.pagedImages() {
				if g.paged {
					moved[image] += len(p.surfaces)
				}
			}
		}
	}
	for image := range pl.images.list {
		if users := moved[image]; users < pl.imageUsers[image] {
			bytes += pl.shareOf(image, users)
		}
	}
	return bytes
}

// pagedImages returns the distinct images that an atlas would take.
func (l *look) pagedImages() (images []int) {
	for s := range slots {
		if l.inPage(s) && !slices.Contains(images, l.maps[s].image) {
			images = append(images, l.maps[s].image)
		}
	}
	return images
}

// sources returns the distinct images that d's pages are painted from.
func (d *design) sources() (images []int) {
	for _, c := range d.charts {
		for s := range slots {
			if c.inPage(s) {
				images = append(images, c.maps[s].image)
			}
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// texels returns how many some images have together.
func (all *images) texels(images []int) (sum int) {
	for _, image := range images {
		sum += all.list[image].size.X * all.list[image].size.Y
	}
	return sum
}

// shareOf returns the bytes of an image that some of its surfaces stand for. One that stays anyway has none.
func (m *merger) shareOf(image, surfaces int) float64 {
	if m.imageStays[image] {
		return 0
	}
	return gpuBytes(m.images.list[image].size) * float64(surfaces) / float64(m.imageUsers[image])
}

func (m *merger) shareOfImages(p *part) (bytes float64) {
	for _, image := range p.pagedImages() {
		bytes += m.shareOf(image, len(p.surfaces))
	}
	return bytes
}

// countMemory finds what the GPU would hold without this pass, and who uses each image.
func (m *merger) countMemory() {
	m.imageUsers, m.imageStays = make([]int, len(m.images.list)), make([]bool, len(m.images.list))
	for i, first := range m.images.first {
		if i == first {
			m.memory += gpuBytes(m.images.list[i].size)
		}
	}
	for _, s := range m.surfaces {
		for _, image := range s.pagedImages() {
			m.imageUsers[image]++
		}
	}
	stays := make([]bool, len(m.source.Materials))
	for _, use := range m.uses {
		for _, p := range use.primitives {
			m.memory += max(p.copies, 1) * float64(p.Size())
			m.triangles += max(p.copies, 1) * float64(p.Triangles())
			if p.Material != scene.None && (p.surface == nil || len(use.fixed) > 0) {
				stays[p.Material] = true
			}
		}
	}
	for i, material := range m.source.Materials {
		for _, slot := range material.Slots() {
			for _, image := range m.source.Texture(slot.Texture).Images {
				m.imageStays[m.images.first[image]] = m.imageStays[m.images.first[image]] || stays[i]
			}
		}
	}
}
