package unityfs

import "github.com/scenebatch/scenebatch/internal/codec/unityfs/typetree"

// Mesh is the engine's class of that name, as of Unity 2019.4.
type Mesh struct {
	Name              string                   `unity:"m_Name,hidden,notinmeta"`
	SubMeshes         []SubMesh                `unity:"m_SubMeshes,hidden"`
	Shapes            BlendShapeData           `unity:"m_Shapes,hidden"`
	BindPoses         []Matrix                 `unity:"m_BindPose,hidden"`
	BoneNameHashes    []uint32                 `unity:"m_BoneNameHashes,hidden"`
	RootBoneNameHash  uint32                   `unity:"m_RootBoneNameHash,hidden"`
	BoneBounds        []MinMaxAABB             `unity:"m_BonesAABB,hidden"` // each in its bone's space
	ExtraWeights      VariableBoneCountWeights `unity:"m_VariableBoneCountWeights,hidden"`
	Compression       uint8                    `unity:"m_MeshCompression,hidden"`
	Readable          bool                     `unity:"m_IsReadable,hidden"`
	KeepVertices      bool                     `unity:"m_KeepVertices,hidden"`
	KeepIndices       bool                     `unity:"m_KeepIndices,hidden,aligned"`
	IndexFormat       IndexFormat              `unity:"m_IndexFormat,hidden"`
	Indices           []byte                   `unity:"m_IndexBuffer,hidden"`
	Vertices          VertexData               `unity:"m_VertexData,hidden,aligned"`
	Compressed        CompressedMesh           `unity:"m_CompressedMesh,hidden"`
	Bounds            AABB                     `unity:"m_LocalAABB,hidden"`
	Usage             int32                    `unity:"m_MeshUsageFlags,hidden"`
	ConvexCollision   []byte                   `unity:"m_BakedConvexCollisionMesh,hidden"`
	TriangleCollision []byte                   `unity:"m_BakedTriangleCollisionMesh,hidden"`
	UV0Metric         float32                  `unity:"m_MeshMetrics[0]"`
	UV1Metric         float32                  `unity:"m_MeshMetrics[1],aligned"`
	Stream            StreamingInfo            `unity:"m_StreamData"`
}

// UsageSkinned is the [Mesh.Usage] of a mesh with bones.
const UsageSkinned = 1

// IndexFormat is the width of a mesh's indices.
type IndexFormat int32

const (
	Index16 IndexFormat = iota
	Index32
)

// Size returns the bytes in one index.
func (f IndexFormat) Size() int { return 2 << f }

// Topology says what a submesh's indices form.
type Topology int32

const (
	Triangles Topology = 0
	Quads     Topology = 2
	Lines     Topology = 3
	LineStrip Topology = 4
	Points    Topology = 5
)

// A SubMesh is a range of indices that is drawn with one material.
type SubMesh struct {
	FirstByte   uint32   `unity:"firstByte"`
	IndexCount  uint32   `unity:"indexCount"`
	Topology    Topology `unity:"topology"`
	BaseVertex  uint32   `unity:"baseVertex"` // added to each index
	FirstVertex uint32   `unity:"firstVertex"`
	VertexCount uint32   `unity:"vertexCount"`
	Bounds      AABB     `unity:"localAABB"`
}

// VertexData holds the vertex streams, one after another.
type VertexData struct {
	Count    uint32        `unity:"m_VertexCount"`
	Channels []ChannelInfo `unity:"m_Channels"` // indexed by Channel
	Data     []byte        `unity:"m_DataSize,typeless"`
}

// ChannelInfo places a channel in a stream. It is zero for an absent channel.
type ChannelInfo struct {
	Stream    uint8  `unity:"stream"`
	Offset    uint8  `unity:"offset"`
	Format    Format `unity:"format"`
	Dimension uint8  `unity:"dimension"` // see Components
}

// BlendShapeData holds morph targets. A channel blends through its frames,
// which are Shapes, and each of those moves a run of Vertices.
type BlendShapeData struct {
	Vertices    []BlendShapeVertex      `unity:"vertices"`
	Shapes      []MeshBlendShape        `unity:"shapes"`
	Channels    []MeshBlendShapeChannel `unity:"channels"`
	FullWeights []float32               `unity:"fullWeights"` // for each shape, in percent
}

// BlendShapeVertex is the displacement of one vertex.
type BlendShapeVertex struct {
	Position Vector3 `unity:"vertex"`
	Normal   Vector3 `unity:"normal"`
	Tangent  Vector3 `unity:"tangent"`
	Index    uint32  `unity:"index"`
}

// MeshBlendShape is one frame of a morph target.
type MeshBlendShape struct {
	First       uint32 `unity:"firstVertex"`
	Count       uint32 `unity:"vertexCount"`
	HasNormals  bool   `unity:"hasNormals"`
	HasTangents bool   `unity:"hasTangents,aligned"`
}

// MeshBlendShapeChannel is a morph target.
type MeshBlendShapeChannel struct {
	Name       string `unity:"name"`
	NameHash   uint32 `unity:"nameHash"`
	FirstFrame int32  `unity:"frameIndex"`
	FrameCount int32  `unity:"frameCount"`
}

// VariableBoneCountWeights holds the weights of a mesh with more than four bones to a vertex.
type VariableBoneCountWeights struct {
	Data []uint32 `unity:"m_Data"`
}

// StreamingInfo locates vertex data that lies in another file of the archive.
type StreamingInfo struct {
	Offset uint32 `unity:"offset"`
	Size   uint32 `unity:"size"`
	Path   string `unity:"path"`
}

// CompressedMesh holds the geometry of a mesh that the editor has quantized.
type CompressedMesh struct {
	Positions    PackedFloats   `unity:"m_Vertices"`
	UVs          PackedFloats   `unity:"m_UV"`
	Normals      PackedFloats   `unity:"m_Normals"`
	Tangents     PackedFloats   `unity:"m_Tangents"`
	Weights      PackedIntegers `unity:"m_Weights"`
	NormalSigns  PackedIntegers `unity:"m_NormalSigns"`
	TangentSigns PackedIntegers `unity:"m_TangentSigns"`
	Colors       PackedFloats   `unity:"m_FloatColors"`
	BoneIndices  PackedIntegers `unity:"m_BoneIndices"`
	Indices      PackedIntegers `unity:"m_Triangles"`
	UVInfo       uint32         `unity:"m_UVInfo"`
}

// PackedIntegers are numbers of Bits bits each, lowest bit first.
type PackedIntegers struct {
	Count uint32 `unity:"m_NumItems"`
	Data  []byte `unity:"m_Data"`
	Bits  uint8  `unity:"m_BitSize,aligned"`
}

// PackedFloats are packed integers that divide a range evenly.
type PackedFloats struct {
	Count uint32  `unity:"m_NumItems"`
	Range float32 `unity:"m_Range"`
	Start float32 `unity:"m_Start"`
	Data  []byte  `unity:"m_Data"`
	Bits  uint8   `unity:"m_BitSize,aligned"`
}

func (Mesh) UnityType() typetree.Info           { return typetree.Info{Name: "Mesh", Version: 10} }
func (SubMesh) UnityType() typetree.Info        { return typetree.Info{Name: "SubMesh", Version: 2} }
func (VertexData) UnityType() typetree.Info     { return typetree.Info{Name: "VertexData", Version: 3} }
func (PackedIntegers) UnityType() typetree.Info { return typetree.Info{Name: "PackedBitVector"} }
func (PackedFloats) UnityType() typetree.Info   { return typetree.Info{Name: "PackedBitVector"} }
