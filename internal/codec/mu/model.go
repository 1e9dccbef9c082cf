// Package mu reads Kerbal Space Program models, versions 0 to 5.
//
// Values stay as the file has them, in Unity's space: left-handed, Y up, v = 0
// at the bottom of an image. Vertex and index arrays are views of the input.
// Outside those, NaN is read as 0 and infinity as the largest float32.
// The JSON names are those under which glTF extras carry the same values.
package mu

// Vectors, and colours as r, g, b, a.
type (
	Vec2  = [2]float32
	Vec3  = [3]float32
	Vec4  = [4]float32
	Color = [4]float32
)

// Model is one file.
type Model struct {
	Version int
	Name    string
	// Objects lists the hierarchy parent first, so the root is at 0.
	Objects   []Object
	Materials []Material
	Textures  []Texture
	// Flaws describes the first of the damage that reading got past.
	Flaws []string
}

// Object is a node of the hierarchy. Names may repeat.
type Object struct {
	Name     string
	Parent   int // -1 for the root
	Position Vec3
	Rotation Vec4 // x, y, z, w
	Scale    Vec3
	Tag      string
	Layer    int32
	// Mesh is that of the mesh filter or the skinned renderer. It is drawn only
	// if there is a Renderer, which in turn may come without a mesh.
	Mesh       *Mesh
	Renderer   *Renderer
	Components []Component
}

// Renderer draws submesh i with material i. Either list may be the longer one.
type Renderer struct {
	CastShadows    bool `json:"castShadows"`
	ReceiveShadows bool `json:"receiveShadows"`
	// Materials index [Model.Materials]; -1 is none.
	Materials []int32 `json:"-"`
	// Skin is nil for a plain mesh renderer.
	*Skin
}

// Skin is what a skinned renderer adds.
type Skin struct {
	// Bones are object names. Bone i goes with the mesh's bind pose i.
	Bones               []string `json:"bones"`
	Center              Vec3     `json:"center"`
	Size                Vec3     `json:"size"`
	Quality             int32    `json:"quality"`
	UpdateWhenOffscreen bool     `json:"updateWhenOffscreen"`
}

// Mesh holds little-endian arrays at any alignment. Absent ones are nil.
type Mesh struct {
	VertexCount int
	Positions   []byte // 3 × float32 a vertex
	Normals     []byte // 3 × float32
	Tangents    []byte // 4 × float32
	UV0, UV1    []byte // 2 × float32
	Colors      []byte // r, g, b, a bytes
	Weights     []byte // 4 × (int32 bone, float32 weight)
	BindPoses   []byte // 16 × float32 a bone, row by row
	// Submeshes hold whole triangles as uint32 indices below VertexCount.
	Submeshes [][]byte
}

// Texture names an image beside the model, often by a stale extension.
type Texture struct {
	Name      string
	NormalMap bool
}
