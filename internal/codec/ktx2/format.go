package ktx2

// Format is a VkFormat.
type Format uint32

const (
	RGBA8     Format = 37
	RGBA8SRGB Format = 43
	BC5       Format = 141
	BC7       Format = 145
	BC7SRGB   Format = 146
)

// String returns Vulkan's name for the format, without "VK_FORMAT_".
func (f Format) String() string {
	l, _ := f.layout()
	return l.name
}

// Values from the Khronos Data Format Specification 1.3, chapter 5.
const (
	modelRGBSDA = 1
	modelBC5    = 132
	modelBC7    = 134
	modelETC1S  = 163
	modelUASTC  = 166

	primariesUnspecified = 0
	primariesBT709       = 1

	transferLinear = 1
	transferSRGB   = 2

	channelUASTCRGBA = 3
	channelUASTCRRRG = 5
	channelAlpha     = 15
	qualifierLinear  = 0x10
)

// A layout describes a block of texels, whose channels share its bits equally.
type layout struct {
	name                  string
	model                 byte
	blockSide, blockBytes int
	channels              []byte
	srgb                  bool
}

func (f Format) layout() (l layout, known bool) {
	switch f {
	case RGBA8:
		return layout{"R8G8B8A8_UNORM", modelRGBSDA, 1, 4, []byte{0, 1, 2, channelAlpha}, false}, true
	case RGBA8SRGB: // The curve does not apply to alpha.
		return layout{"R8G8B8A8_SRGB", modelRGBSDA, 1, 4, []byte{0, 1, 2, channelAlpha | qualifierLinear}, true}, true
	case BC5:
		return layout{"BC5_UNORM_BLOCK", modelBC5, 4, 16, []byte{0, 1}, false}, true
	case BC7:
		return layout{"BC7_UNORM_BLOCK", modelBC7, 4, 16, []byte{0}, false}, true
	case BC7SRGB:
		return layout{"BC7_SRGB_BLOCK", modelBC7, 4, 16, []byte{0}, true}, true
	}
	return layout{}, false
}

// descriptor returns the data format descriptor: its size and one basic block.
func (l layout) descriptor() []byte {
	const khronosBasicBlock, version, straightAlpha = 0, 2, 0
	// What is not sRGB here is not colour at all, and so has no primaries.
	primaries, transfer := byte(primariesUnspecified), byte(transferLinear)
	if l.srgb {
		primaries, transfer = primariesBT709, transferSRGB
	}
	size := 24 + 16*len(l.channels)
	d := appendWords(nil, 4+size, khronosBasicBlock, version|size<<16)
	d = append(d, l.model, primaries, transfer, straightAlpha)
	d = append(d, byte(l.blockSide-1), byte(l.blockSide-1), 0, 0)
	d = appendWords(d, l.planeBytes(), 0)

	bits := 8 * l.blockBytes / len(l.channels)
	for i, channel := range l.channels {
		const position, lower = 0, 0
		upper := 1<<min(bits, 32) - 1
		d = append(d, byte(i*bits), 0, byte(bits-1), channel)
		d = appendWords(d, position, lower, upper)
	}
	return d
}

// planeBytes returns the size of a block in each plane, a byte for each. Only ETC1S keeps alpha in a second plane.
func (l layout) planeBytes() int {
	if l.model == modelETC1S && len(l.channels) == 2 {
		return 8 | 8<<8
	}
	return l.blockBytes
}
