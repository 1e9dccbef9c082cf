#include "textflag.h"

// func transformPointsAVX2(dst, src [][3]float32, m *mgl64.Mat4, l *Lattice)
TEXT ·transformPointsAVX2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	MOVQ m+48(FP), AX
	MOVQ l+56(FP), BX

	VMOVUPD      0(AX), Y0 // the columns
	VMOVUPD      32(AX), Y1
	VMOVUPD      64(AX), Y2
	VMOVUPD      96(AX), Y3
	VBROADCASTSD 0(BX), Y4 // fine
	VBROADCASTSD 8(BX), Y5 // widen
	VMOVUPD      16(BX), Y6 // back

point:
	VCVTPS2PD  (SI), Y7
	VPERMPD    $0x00, Y7, Y8
	VPERMPD    $0x55, Y7, Y9
	VPERMPD    $0xaa, Y7, Y10
	VMULPD     Y0, Y8, Y8
	VMULPD     Y1, Y9, Y9
	VMULPD     Y2, Y10, Y10
	VADDPD     Y9, Y8, Y8
	VADDPD     Y10, Y8, Y8
	VADDPD     Y3, Y8, Y8
	VADDPD     Y4, Y8, Y8
	VADDPD     Y5, Y8, Y8
	VSUBPD     Y6, Y8, Y8
	VCVTPD2PSY Y8, X8
	VMOVUPS    X8, (DI) // the next point overwrites the fourth lane
	ADDQ       $12, SI
	ADDQ       $12, DI
	DECQ       CX
	JNZ        point

	VZEROUPPER
	RET
