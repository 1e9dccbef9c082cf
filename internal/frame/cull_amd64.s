#include "textflag.h"

DATA constants<>+0(SB)/4, $0x7fffffff // all but the sign
DATA constants<>+4(SB)/4, $0x3f000000 // 0.5
DATA constants<>+8(SB)/4, $0x3f800000 // 1
GLOBL constants<>(SB), RODATA|NOPTR, $12

// DEPTH sets out to how far the box reaches into one plane of the pack at SI.
#define DEPTH(plane, out) \
	VMOVUPS     (128*plane+96)(SI), out;     \
	VFMADD231PS (128*plane)(SI), Y0, out;    \
	VFMADD231PS (128*plane+32)(SI), Y1, out; \
	VFMADD231PS (128*plane+64)(SI), Y2, out; \
	VANDPS      (128*plane)(SI), Y8, Y14;    \
	VFMADD231PS Y14, Y3, out;                \
	VANDPS      (128*plane+32)(SI), Y8, Y14; \
	VFMADD231PS Y14, Y4, out;                \
	VANDPS      (128*plane+64)(SI), Y8, Y14; \
	VFMADD231PS Y14, Y5, out

#define NARROW(plane) \
	DEPTH(plane, Y13); \
	VMINPS Y13, Y12, Y12

// func cullAVX2(mask []byte, packs []pack, v *volume) (seen float32)
TEXT ·cullAVX2(SB), NOSPLIT, $0-60
	MOVQ mask_base+0(FP), DI
	MOVQ packs_base+24(FP), SI
	MOVQ packs_len+32(FP), CX
	MOVQ v+48(FP), AX

	VBROADCASTSS 0(AX), Y0  // centre
	VBROADCASTSS 4(AX), Y1
	VBROADCASTSS 8(AX), Y2
	VBROADCASTSS 12(AX), Y3 // half
	VBROADCASTSS 16(AX), Y4
	VBROADCASTSS 20(AX), Y5
	VBROADCASTSS 24(AX), Y6 // radius
	VBROADCASTSS 28(AX), Y7 // sharpness
	VBROADCASTSS constants<>+0(SB), Y8
	VBROADCASTSS constants<>+4(SB), Y9
	VBROADCASTSS constants<>+8(SB), Y10
	VXORPS       Y11, Y11, Y11 // seen, by lane
	VXORPS       Y15, Y15, Y15

pack:
	DEPTH(0, Y12)
	NARROW(1)
	NARROW(2)
	NARROW(3)
	NARROW(4)
	NARROW(5)
	VADDPS Y6, Y12, Y12

	TESTQ     DI, DI
	JZ        count
	VCMPPS    $0x1d, Y15, Y12, Y13 // depth >= 0
	VMOVMSKPS Y13, AX
	MOVB      AX, (DI)
	INCQ      DI

count:
	VFMADD213PS Y9, Y7, Y12
	VMAXPS      Y15, Y12, Y12
	VMINPS      Y10, Y12, Y12
	VADDPS      Y12, Y11, Y11
	ADDQ        $768, SI
	DECQ        CX
	JNZ         pack

	VEXTRACTF128 $1, Y11, X12
	VADDPS       X12, X11, X11
	VHADDPS      X11, X11, X11
	VHADDPS      X11, X11, X11
	VZEROUPPER
	MOVSS        X11, seen+56(FP)
	RET
