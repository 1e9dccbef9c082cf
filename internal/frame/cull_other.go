//go:build !amd64

package frame

func cull(mask []byte, packs []pack, v *volume) float32 { return cullPortable(mask, packs, v) }
