package report

import (
	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/guide"
)

// Batching is what the summary says of the run that made the second file of the first.
type Batching struct {
	LeftAlone [][]batching.Object // a group for each reason
	Hints     []string
	Steps     []guide.Step
}

// leftovers is the objects that were left alone for one reason.
type leftovers struct {
	Reason  string     `json:"reason"`
	Remedy  string     `json:"remedy"`
	Objects []leftover `json:"objects"`
}

type leftover struct {
	object
	Detail string `json:"detail"`
}

// remedies says for each [batching.Object.Reason] what would let such objects merge.
var remedies = map[string]string{
	"animated":  "Remove the animation's channels for any that never move.",
	"skinned":   "Apply the armature before export if it never bends.",
	"morphed":   "Apply or delete the shape keys before export if they are never used.",
	"joint":     "Take the node out of its skin if nothing moves it.",
	"instanced": "All copies take one draw already, so nothing is needed.",
	"hidden":    "Remove KHR_node_visibility, or the scale of zero, from any that are always shown.",
	"lod":       "Remove MSFT_lod from any that need no levels of detail.",
	"root":      "Move the mesh from the root to a child node.",
	"avatar":    "Export the scenery apart from the VRM avatar.",
	"kept":      "Narrow --keep, or take the instruction off the node.",

	"extras":        "If the game does not need the mesh on that node, pass --merge property:NAME.",
	"extension":     "If the game does not use the extension, pass --merge with the node's name.",
	"target":        "If the extension that refers to the node does not need its mesh, pass --merge with its name.",
	"name":          "If the name means nothing to your engine, pass it to --merge or rename the node.",
	"interactivity": "Select the nodes that the behaviour graph never moves with --only.",

	"no-scene":        "Nothing draws these. Put them into a scene, or delete them.",
	"not-selected":    "Widen --only, or the choice of scenes.",
	"zone":            "These only tell batching where to divide. Nothing is needed.",
	"empty":           "These draw nothing, and can be deleted.",
	"blended":         "Make the material opaque or masked, or pass --merge-blended if these need no sorting.",
	"scale-dependent": "Apply the node's scale before export.",
	"lightmap":        "Give the mesh a UV set that only the lightmap reads.",
	"too-long":        "Cut the mesh into pieces, or raise --max-extent.",
	"shared":          "Merging would cost more than it saves. Try --instancing, or a higher --draw-cost.",
	"size-limit":      "Raise --size-limit, or pass --instancing.",
	"no-gain":         "Nothing is needed. If draws cost more in your engine, raise --draw-cost.",
}

func (s sources) leftAlone(groups [][]batching.Object) []leftovers {
	all := make([]leftovers, len(groups))
	for i, group := range groups {
		all[i] = leftovers{Reason: group[0].Reason, Remedy: remedies[group[0].Reason]}
		for _, o := range group {
			all[i].Objects = append(all[i].Objects, leftover{s.find(o.Node, o.Primitive, o.Name), o.Detail})
		}
	}
	return all
}
