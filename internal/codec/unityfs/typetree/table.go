package typetree

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// NodeSize is the size of a node in a serialized file's table.
const NodeSize = 32

const (
	maxDepth      = 32
	maxNameLength = 1024
	commonName    = 1 << 31 // marks an offset into commonNames
)

// commonNames are the names that the engine knows by their offset.
const commonNames = "AABB\x00AnimationClip\x00AnimationCurve\x00AnimationState\x00Array\x00Base\x00BitField\x00" +
	"bitset\x00bool\x00char\x00ColorRGBA\x00Component\x00data\x00deque\x00double\x00dynamic_array\x00" +
	"FastPropertyName\x00first\x00float\x00Font\x00GameObject\x00Generic Mono\x00GradientNEW\x00GUID\x00GUIStyle\x00" +
	"int\x00list\x00long long\x00map\x00Matrix4x4f\x00MdFour\x00MonoBehaviour\x00MonoScript\x00m_ByteSize\x00" +
	"m_Curve\x00m_EditorClassIdentifier\x00m_EditorHideFlags\x00m_Enabled\x00m_ExtensionPtr\x00m_GameObject\x00" +
	"m_Index\x00m_IsArray\x00m_IsStatic\x00m_MetaFlag\x00m_Name\x00m_ObjectHideFlags\x00m_PrefabInternal\x00" +
	"m_PrefabParentObject\x00m_Script\x00m_StaticEditorFlags\x00m_Type\x00m_Version\x00Object\x00pair\x00" +
	"PPtr<Component>\x00PPtr<GameObject>\x00PPtr<Material>\x00PPtr<MonoBehaviour>\x00PPtr<MonoScript>\x00" +
	"PPtr<Object>\x00PPtr<Prefab>\x00PPtr<Sprite>\x00PPtr<TextAsset>\x00PPtr<Texture>\x00PPtr<Texture2D>\x00" +
	"PPtr<Transform>\x00Prefab\x00Quaternionf\x00Rectf\x00RectInt\x00RectOffset\x00second\x00set\x00short\x00size\x00" +
	"SInt16\x00SInt32\x00SInt64\x00SInt8\x00staticvector\x00string\x00TextAsset\x00TextMesh\x00Texture\x00" +
	"Texture2D\x00Transform\x00TypelessData\x00UInt16\x00UInt32\x00UInt64\x00UInt8\x00unsigned int\x00" +
	"unsigned long long\x00unsigned short\x00vector\x00Vector2f\x00Vector3f\x00Vector4f\x00" +
	"m_ScriptingClassIdentifier\x00Gradient\x00Type*\x00int2_storage\x00int3_storage\x00BoundsInt\x00" +
	"m_CorrespondingSourceObject\x00m_PrefabInstance\x00m_PrefabAsset\x00FileSize\x00Hash128\x00"

var le = binary.LittleEndian

// Append appends the tree as a serialized file holds it: the number of nodes,
// the size of the names, the table of nodes and the names.
func (n *Node) Append(dst []byte) []byte {
	var table, names []byte
	offsets := map[string]uint32{}
	offsetOf := func(name string) uint32 {
		offset, known := offsets[name]
		if known {
			return offset
		}
		if at := strings.Index("\x00"+commonNames, "\x00"+name+"\x00"); at >= 0 {
			offset = commonName | uint32(at)
		} else {
			offset = uint32(len(names))
			names = append(append(names, name...), 0)
		}
		offsets[name] = offset
		return offset
	}
	n.walk(0, func(n *Node, depth int) {
		index := uint32(len(table) / NodeSize)
		table = append(le.AppendUint16(table, n.Version), uint8(depth), n.typeFlags())
		words := [...]uint32{offsetOf(n.Type), offsetOf(n.Name), uint32(n.Size), index, uint32(n.Flags), 0, 0}
		for _, word := range words {
			table = le.AppendUint32(table, word)
		}
	})
	dst = le.AppendUint32(le.AppendUint32(dst, uint32(len(table)/NodeSize)), uint32(len(names)))
	return append(append(dst, table...), names...)
}

// Parse builds a tree from a serialized file's table of nodes and its names.
func Parse(table, names []byte) (*Node, error) {
	nodes := make([]Node, len(table)/NodeSize)
	if len(nodes) == 0 {
		return nil, errors.New("the type tree is empty")
	}
	ownNames := string(names)
	var ancestors []*Node
	for i := range nodes {
		row := table[i*NodeSize:]
		depth := int(row[2])
		if depth > len(ancestors) || depth > maxDepth || (depth == 0) != (i == 0) {
			return nil, fmt.Errorf("node %d of the type tree has depth %d", i, depth)
		}
		nodes[i] = Node{
			Version: le.Uint16(row),
			IsArray: row[3]&1 != 0,
			Type:    nameAt(le.Uint32(row[4:]), ownNames),
			Name:    nameAt(le.Uint32(row[8:]), ownNames),
			Size:    int32(le.Uint32(row[12:])),
			Flags:   Flags(le.Uint32(row[20:])),
		}
		if depth > 0 {
			parent := ancestors[depth-1]
			parent.Children = append(parent.Children, &nodes[i])
		}
		ancestors = append(ancestors[:depth], &nodes[i])
	}
	return &nodes[0], nil
}

// nameAt returns "" for an offset out of range: later engines have more common
// names, and a field of unknown name can still be skipped.
func nameAt(offset uint32, names string) string {
	if offset&commonName != 0 {
		names, offset = commonNames, offset&^commonName
	}
	names = names[min(int(offset), len(names)):]
	name, _, _ := strings.Cut(names[:min(len(names), maxNameLength)], "\x00")
	return name
}
