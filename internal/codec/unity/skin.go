package unity

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// influences are the bones of each vertex as Unity wants them: at most four,
// with weights that descend and sum to 1.
type influences struct {
	weights [][4]float32
	bones   [][4]uint32
}

func newInfluences(vertices int) *influences {
	return &influences{make([][4]float32, vertices), make([][4]uint32, vertices)}
}

func isWeight(value float32) bool { return value > 0 && value <= math.MaxFloat32 }

// bind gives a mesh its bones.
func (c *compiler) bind(m *mesh, use meshUse) error {
	skin := &c.Skins[use.skin]
	m.influences = newInfluences(int(m.Mesh.Vertices.Count))
	for _, p := range m.parts {
		dropped, err := m.influences.add(p, len(skin.Joints))
		if err != nil {
			return err
		}
		if dropped {
			c.lose(refs.Mesh, use.mesh, "the bones of a vertex beyond its four strongest")
		}
	}
	m.influences.normalize()

	poses := slices.Repeat([]unityfs.Matrix{unityfs.Matrix(mgl32.Ident4())}, len(skin.Joints))
	if skin.InverseBinds != nil {
		inverses := skin.InverseBinds.Floats()
		for i := range poses {
			poses[i] = mirrorMatrix([16]float32(inverses[16*i:]))
		}
	}
	out := &m.Mesh
	out.Usage, out.BindPoses, out.BoneBounds = unityfs.UsageSkinned, poses, make([]unityfs.MinMaxAABB, len(poses))
	for _, joint := range skin.Joints {
		out.BoneNameHashes = append(out.BoneNameHashes, c.objects[joint].pathHash)
	}
	out.RootBoneNameHash = c.objects[c.rootBone(skin)].pathHash
	return nil
}

// rootBone returns the skin's skeleton, or else its joint that comes first in the hierarchy.
func (c *compiler) rootBone(skin *scene.Skin) int {
	if skin.Skeleton != scene.None && c.objects[skin.Skeleton].written {
		return skin.Skeleton
	}
	return slices.MinFunc(skin.Joints, func(a, b int) int { return c.objects[a].number - c.objects[b].number })
}

// childHash returns Unity's hash of a bone's path, given that of its parent's.
func childHash(parent uint32, name string) uint32 {
	return crc32.Update(parent, crc32.IEEETable, []byte(name))
}

func (in *influences) add(p part, boneCount int) (dropped bool, err error) {
	for set := 0; ; set++ {
		bones := p.Attributes.Floats("JOINTS_" + strconv.Itoa(set))
		weights := p.Attributes.Floats("WEIGHTS_" + strconv.Itoa(set))
		if bones == nil || weights == nil {
			return dropped, nil
		}
		for i, weight := range weights {
			if !isWeight(weight) {
				continue
			}
			if !(bones[i] >= 0 && bones[i] < float32(boneCount)) {
				return false, fmt.Errorf("vertex %d follows joint %v, but its skin has %d", i/4, bones[i], boneCount)
			}
			dropped = in.insert(p.first+i/4, uint32(bones[i]), weight) || dropped
		}
	}
}

// insert reports whether the vertex had no room for all its bones.
func (in *influences) insert(vertex int, bone uint32, weight float32) bool {
	weights, bones := &in.weights[vertex], &in.bones[vertex]
	for slot := range weights {
		if weight > weights[slot] {
			weight, weights[slot], bone, bones[slot] = weights[slot], weight, bones[slot], bone
		}
	}
	return weight > 0
}

func (in *influences) normalize() {
	for i := range in.weights {
		w := &in.weights[i]
		switch sum := w[0] + w[1] + w[2] + w[3]; {
		case sum == 0:
			w[0] = 1
		case math.Abs(float64(sum-1)) > 1e-6:
			*w = [4]float32{w[0] / sum, w[1] / sum, w[2] / sum, w[3] / sum}
		}
	}
}

// fill writes the two channels, and the box of each bone around the vertices that it moves.
func (in *influences) fill(out *unityfs.Mesh, positions []float32) {
	store := func(channel unityfs.Channel, data []byte) {
		dst := arrayOf(&out.Vertices, channel)
		src := dst
		src.Stride, src.Data = dst.Format.Size(), data
		vertexfmt.Convert(dst, src)
	}
	store(unityfs.BoneWeights, raw.Bytes(in.weights))
	store(unityfs.BoneIndices, raw.Bytes(in.bones))

	inf := float32(math.Inf(1))
	for bone := range out.BoneBounds {
		out.BoneBounds[bone] = unityfs.MinMaxAABB{
			Min: unityfs.Vector3{inf, inf, inf}, Max: unityfs.Vector3{-inf, -inf, -inf},
		}
	}
	for vertex, bones := range in.bones {
		p := mirrorVector(unityfs.Vector3(positions[3*vertex:]))
		for slot, bone := range bones {
			if in.weights[vertex][slot] == 0 {
				break
			}
			box := &out.BoneBounds[bone]
			for axis := range 3 {
				row := out.BindPoses[bone][4*axis:][:4]
				x := float32(row[0]*p[0]) + float32(row[1]*p[1]) + float32(row[2]*p[2]) + row[3]
				box.Min[axis], box.Max[axis] = min(box.Min[axis], x), max(box.Max[axis], x)
			}
		}
	}
}
