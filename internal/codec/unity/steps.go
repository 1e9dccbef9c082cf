// Package unity converts between scenes and what a Unity game loads: a bundle of
// meshes, and beside it a JSON list of steps that rebuilds the objects around
// them. It also reads the bundles of Unity's editor. docs/unity.md describes the steps.
package unity

import "encoding/json"

// StepsSuffix is what the name of the steps' file adds to that of the bundle.
const StepsSuffix = ".json"

const stepsVersion = 1

// The types of step. Any other is a component that a node's extras held.
const (
	typeModel           = "model"
	typeTexture         = "texture"
	typeMaterial        = "material"
	typeObject          = "object"
	typeMeshRenderer    = "meshRenderer"
	typeSkinnedRenderer = "skinnedMeshRenderer"
	typeStaticRenderer  = "staticRenderer"
	typeLight           = "light"
	typeCamera          = "camera"
	typeAnimation       = "animation"
)

// Steps refer to the textures, materials and objects of their model by number,
// counting from 0. Members that start with gltf are for reading back, not for the game.

type modelStep struct {
	Type   string          `json:"type"`
	Name   string          `json:"name"`
	Extras json.RawMessage `json:"extras,omitempty"` // of the scene
	GLTF   modelGLTF       `json:"gltf"`
}

type modelGLTF struct {
	Asset    json.RawMessage   `json:"asset,omitempty"`
	Scene    string            `json:"scene,omitempty"`
	Extras   json.RawMessage   `json:"extras,omitempty"`
	Textures []json.RawMessage `json:"textures,omitempty"`
	Samplers []json.RawMessage `json:"samplers,omitempty"`
}

type textureStep struct {
	Type string `json:"type"`
	Name string `json:"name"`
	URI  string `json:"uri"`
}

type materialStep struct {
	Type       string          `json:"type"`
	Name       string          `json:"name"`
	Shader     string          `json:"shader"`
	Properties json.RawMessage `json:"properties,omitempty"`
	FromGLTF   bool            `json:"fromGltf,omitempty"`
	GLTF       json.RawMessage `json:"gltf,omitempty"`
}

type objectStep struct {
	Type   string `json:"type"`
	Name   string `json:"name"`
	Parent int    `json:"parent"`
	placement
	Tag          string          `json:"tag,omitempty"`
	Layer        *int64          `json:"layer,omitempty"`
	Inactive     bool            `json:"inactive,omitempty"`
	Extras       json.RawMessage `json:"extras,omitempty"`
	SourceName   *string         `json:"sourceName,omitempty"` // if Name had to differ
	GLTFLightmap json.RawMessage `json:"gltfLightmap,omitempty"`
}

// placement leaves out what is the identity.
type placement struct {
	Position *[3]float32 `json:"position,omitempty"`
	Rotation *[4]float32 `json:"rotation,omitempty"`
	Scale    *[3]float32 `json:"scale,omitempty"`
}

type rendererStep struct {
	Type          string            `json:"type"`
	Object        int               `json:"object"`
	Name          string            `json:"name,omitempty"`
	Mesh          string            `json:"mesh,omitempty"`
	Materials     []int             `json:"materials"`
	FirstSubMesh  *int              `json:"firstSubMesh,omitempty"`
	SubMeshCount  int               `json:"subMeshCount,omitempty"`
	Batch         int               `json:"batch,omitempty"` // its number within the mesh
	Joints        []int             `json:"joints,omitempty"`
	RootBone      *int              `json:"rootBone,omitempty"`
	Reach         *boundingSphere   `json:"reach,omitempty"`
	Lightmap      *lightmap         `json:"lightmap,omitempty"`
	ShapeWeights  []float32         `json:"blendShapeWeights,omitempty"`
	Instances     []placement       `json:"instances,omitempty"`
	MeshExtras    json.RawMessage   `json:"meshExtras,omitempty"`
	SubMeshExtras []json.RawMessage `json:"subMeshExtras,omitempty"`
}

// component is what the steps for glTF's lights, cameras and clips start with.
// Their other members are named as in a Kerbal Space Program model.
type component struct {
	Type     string          `json:"type"`
	Object   int             `json:"object"`
	FromGLTF bool            `json:"fromGltf"` // a light or camera then faces -Z
	GLTF     json.RawMessage `json:"gltf,omitempty"`
}

type lightStep struct {
	component
	Kind      int        `json:"kind"`
	Intensity float32    `json:"intensity"`
	Range     float32    `json:"range"`
	Color     [4]float32 `json:"color"`
	SpotAngle float32    `json:"spotAngle"`
}

type cameraStep struct {
	component
	Orthographic bool    `json:"orthographic"`
	Size         float32 `json:"orthographicSize,omitempty"`
	FieldOfView  float32 `json:"fieldOfView,omitempty"`
	Near         float32 `json:"near"`
	Far          float32 `json:"far"`
}

type animationStep struct {
	component
	Clips []clip `json:"clips"`
}

type clip struct {
	Name       string  `json:"name"`
	SourceName *string `json:"sourceName,omitempty"` // if Name had to differ
	Curves     []curve `json:"curves"`
}

type curve struct {
	Path          string    `json:"path"`
	Property      string    `json:"property"`
	Target        int       `json:"target"`
	Object        int       `json:"object"`
	Interpolation string    `json:"interpolation,omitempty"` // glTF's, which the slopes already express
	Keys          []float32 `json:"keys"`
}

// The numbers of one key of a curve.
const (
	keyTime = iota
	keyValue
	keyInSlope
	keyOutSlope
	keyTangentMode
	keySize
)
