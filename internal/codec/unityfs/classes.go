package unityfs

import "github.com/scenebatch/scenebatch/internal/codec/unityfs/typetree"

// ClassID is the number by which the engine knows a class.
type ClassID int32

const (
	gameObjectID          ClassID = 1
	transformID           ClassID = 4
	materialID            ClassID = 21
	meshRendererID        ClassID = 23
	textureID             ClassID = 28
	meshFilterID          ClassID = 33
	meshID                ClassID = 43
	animationClipID       ClassID = 74
	scriptID              ClassID = 114
	skinnedMeshRendererID ClassID = 137
	assetBundleID         ClassID = 142
	rectTransformID       ClassID = 224
)

// Class is a type that objects decode to.
type Class interface {
	holds(ClassID) bool
}

func (Mesh) holds(id ClassID) bool          { return id == meshID }
func (AssetBundle) holds(id ClassID) bool   { return id == assetBundleID }
func (GameObject) holds(id ClassID) bool    { return id == gameObjectID }
func (Transform) holds(id ClassID) bool     { return id == transformID || id == rectTransformID }
func (MeshFilter) holds(id ClassID) bool    { return id == meshFilterID }
func (Renderer) holds(id ClassID) bool      { return id == meshRendererID || id == skinnedMeshRendererID }
func (Material) holds(id ClassID) bool      { return id == materialID }
func (Texture) holds(id ClassID) bool       { return id == textureID }
func (AnimationClip) holds(id ClassID) bool { return id == animationClipID }

// AssetBundle is a bundle's table of contents.
type AssetBundle struct {
	Name                 string                             `unity:"m_Name,hidden,notinmeta"`
	PreloadTable         []Pointer                          `unity:"m_PreloadTable"`
	Container            []typetree.Pair[string, AssetInfo] `unity:"m_Container"`
	MainAsset            AssetInfo                          `unity:"m_MainAsset"`
	RuntimeCompatibility uint32                             `unity:"m_RuntimeCompatibility"`
	BundleName           string                             `unity:"m_AssetBundleName"`
	Dependencies         []string                           `unity:"m_Dependencies"`
	IsScene              bool                               `unity:"m_IsStreamedSceneAssetBundle,aligned"`
	ExplicitDataLayout   int32                              `unity:"m_ExplicitDataLayout"`
	PathFlags            int32                              `unity:"m_PathFlags"`
	SceneHashes          []typetree.Pair[string, string]    `unity:"m_SceneHashes"`
}

func (AssetBundle) UnityType() typetree.Info { return typetree.Info{Name: "AssetBundle", Version: 3} }

// AssetInfo is what a key leads to: an object, and the part of the preload
// table that lists all it needs.
type AssetInfo struct {
	PreloadIndex int32   `unity:"preloadIndex"`
	PreloadSize  int32   `unity:"preloadSize"`
	Asset        Pointer `unity:"asset"`
}

// The classes below are only read, so they name only the fields of interest.

// Texture is a Texture2D.
type Texture struct{}

// AnimationClip is a clip of either animation system.
type AnimationClip struct{}

// GameObject is the thing that components belong to.
type GameObject struct {
	Name   string `unity:"m_Name"`
	Active bool   `unity:"m_IsActive"`
}

// Transform is an object's place in the hierarchy.
type Transform struct {
	Owner    Pointer    `unity:"m_GameObject"`
	Rotation Quaternion `unity:"m_LocalRotation"`
	Position Vector3    `unity:"m_LocalPosition"`
	Scale    Vector3    `unity:"m_LocalScale"`
	Children []Pointer  `unity:"m_Children"`
	Parent   Pointer    `unity:"m_Father"`
}

// MeshFilter gives an object's MeshRenderer its mesh.
type MeshFilter struct {
	Owner Pointer `unity:"m_GameObject"`
	Mesh  Pointer `unity:"m_Mesh"`
}

// Renderer is a MeshRenderer, or a SkinnedMeshRenderer, which has a mesh and bones of its own.
type Renderer struct {
	Owner     Pointer         `unity:"m_GameObject"`
	Materials []Pointer       `unity:"m_Materials"`
	Batch     StaticBatchInfo `unity:"m_StaticBatchInfo"`
	BatchRoot Pointer         `unity:"m_StaticBatchRoot"`
	Mesh      Pointer         `unity:"m_Mesh"`
	Bones     []Pointer       `unity:"m_Bones"`
}

// StaticBatchInfo is a renderer's part of a combined mesh. Count is 0 if it is not batched.
type StaticBatchInfo struct {
	First uint16 `unity:"firstSubMesh"`
	Count uint16 `unity:"subMeshCount"`
}

// Material is a shader's settings.
type Material struct {
	Name       string `unity:"m_Name"`
	Properties struct {
		Colors []typetree.Pair[string, Color] `unity:"m_Colors"`
	} `unity:"m_SavedProperties"`
}
