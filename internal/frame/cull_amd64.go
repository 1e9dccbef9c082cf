package frame

import "golang.org/x/sys/cpu"

func cull(mask []byte, packs []pack, v *volume) float32 {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && len(packs) > 0 {
		return cullAVX2(mask, packs, v)
	}
	return cullPortable(mask, packs, v)
}

// cullAVX2 is cullPortable for eight views at once. Planning spends most of its time here.
//
//go:noescape
func cullAVX2(mask []byte, packs []pack, v *volume) (seen float32)
