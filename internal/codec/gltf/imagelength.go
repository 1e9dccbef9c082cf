package gltf

import (
	"encoding/binary"

	"github.com/scenebatch/scenebatch/internal/imagetype"
)

// imageLength returns where the image ends that data starts with. It returns 0
// if the image is cut off, or in a format that Khronos has not ratified for glTF.
func imageLength(data []byte) int {
	var length uint64
	switch imagetype.Of(data) {
	case "image/png":
		length = pngLength(data)
	case "image/jpeg":
		length = jpegLength(data)
	case "image/webp":
		length = 8 + uint64(binary.LittleEndian.Uint32(data[4:]))
	case "image/ktx2":
		length = ktx2Length(data)
	}
	if length > uint64(len(data)) {
		return 0
	}
	return int(length)
}

func pngLength(data []byte) uint64 {
	const signature, framing = 8, 12 // a chunk has a length, a type and a checksum
	for at := uint64(signature); at+framing <= uint64(len(data)); {
		if string(data[at+4:at+8]) == "IEND" {
			return at + framing
		}
		at += framing + uint64(binary.BigEndian.Uint32(data[at:]))
	}
	return 0
}

// jpegLength skips segments whole, since a thumbnail within one has an end of its own.
func jpegLength(data []byte) uint64 {
	const firstRestart, endOfImage = 0xd0, 0xd9
	for at := 2; at+2 <= len(data); {
		switch marker := data[at+1]; {
		case data[at] != 0xff || marker == 0xff || marker == 0 || marker >= firstRestart && marker < endOfImage:
			at++
		case marker == endOfImage:
			return uint64(at + 2)
		case at+4 > len(data):
			return 0
		default:
			at += 2 + int(binary.BigEndian.Uint16(data[at+2:]))
		}
	}
	return 0
}

// ktx2Length goes by the first entry of the level index, as the largest level is stored last.
func ktx2Length(data []byte) uint64 {
	const levelIndex = 80
	if len(data) < levelIndex+16 {
		return 0
	}
	return binary.LittleEndian.Uint64(data[levelIndex:]) + binary.LittleEndian.Uint64(data[levelIndex+8:])
}
