package marks

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// bookkeeping holds the keys that tools write into extras unasked. A key that a game
// might choose as well, such as "id", "type" or "layer", does not belong here.
var bookkeeping = []string{
	// three.js, and its FBX loader
	"name", "pivot", "originalName", "transformData",
	// Blender
	"targetNames", "_RNA_UI", "cycles_visibility", "cycles_curves", "glTF2ExportSettings",
	// Maya and 3ds Max, through FBX2glTF, Blender's FBX importer or Babylon.js's exporters
	"currentUVSet", "lockInfluenceWeights", "filmboxTypeID", "MaxHandle",
	// FBX's own attributes of a node, which assimp passes on
	"IsNull", "InheritType", "DefaultAttributeIndex", "RotationActive", "RotationOrder", "ScalingMax", "ScalingMin",
	"PreRotation", "PostRotation", "RotationPivot", "ScalingPivot", "RotationOffset", "ScalingOffset",
}

// bookkeepingPrefixes are of Blender's glTF add-on, and of the mental ray settings on each object from 3ds Max.
var bookkeepingPrefixes = []string{"gltf2_", "mr displacement "}

// wrappers are the paths of objects in which FBX2glTF puts bookkeeping and the user's properties alike.
var wrappers = []string{"fromFBX", "fromFBX.userProperties"}

// isBookkeeping reports whether a member of extras, or of a wrapper, says nothing to a game.
func isBookkeeping(key string, value gjson.Result) bool {
	switch key {
	case "UserProperties", "UDP3DSMAX": // 3ds Max's box for free text, which is exported even if it is blank
		if value.Get("type").Str == "eFbxString" {
			value = value.Get("value")
		}
		return value.Type == gjson.String && strings.TrimSpace(value.Str) == ""
	case "cycles": // the settings of Blender's renderer, unless it counts something
		return value.IsObject()
	}
	startsKey := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return slices.Contains(bookkeeping, key) || slices.ContainsFunc(bookkeepingPrefixes, startsKey)
}

func isEmpty(value gjson.Result) bool {
	return value.Type == gjson.Null || value.Raw == `""` || value.IsArray() && len(value.Array()) == 0
}
