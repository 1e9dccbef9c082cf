package ksp

import (
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/scene"
)

// paths finds objects as Unity's Transform.Find does: by the first child of each name.
type paths map[step]int

type step struct {
	parent int
	name   string
}

func newPaths(objects []mu.Object) paths {
	p := make(paths, len(objects))
	for i := len(objects) - 1; i > 0; i-- {
		p[step{objects[i].Parent, objects[i].Name}] = i
	}
	return p
}

func (p paths) find(from int, path string) (node int, found bool) {
	if path == "" {
		return from, true
	}
	for name := range strings.SplitSeq(path, "/") {
		from, found = p[step{from, name}]
		if !found {
			break
		}
	}
	return from, found
}

// property is a part of a transform that curves can drive.
type property int

const (
	position property = iota
	rotation
	scale
	eulerAngles
)

var properties = map[string]property{
	"m_LocalPosition": position, "m_LocalRotation": rotation, "m_LocalScale": scale,
	"localEulerAnglesRaw": eulerAngles, "localEulerAnglesBaked": eulerAngles, "localEulerAngles": eulerAngles,
}

var channelPaths = [...]string{position: "translation", rotation: "rotation", scale: "scale", eulerAngles: "rotation"}

type target struct {
	node     int
	property property
}

// addClip adds the part of a clip that moves objects, if there is one.
// Like Unity, it passes over curves whose object is gone.
func (c *converter) addClip(clip *mu.Clip, find func(path string) (node int, found bool)) {
	var targets []target
	tracks := map[target]*track{}
	for i := range clip.Curves {
		curve := &clip.Curves[i]
		name, axisName, _ := strings.Cut(curve.Property, ".")
		property, moves := properties[name]
		axis := strings.Index("xyzw", axisName)
		node, found := find(curve.Path)
		if !moves || !found || len(axisName) != 1 || axis < 0 || len(curve.Keys) == 0 {
			continue
		}
		t := target{node, property}
		if tracks[t] == nil {
			tracks[t] = restingTrack(&c.model.Objects[node], property)
			targets = append(targets, t)
		}
		tracks[t].splines[axis] = newSpline(curve.Spline())
	}
	animation := scene.Animation{Name: clip.Name, Properties: scene.Properties{Extras: proxyExtras}}
	for _, t := range targets {
		if t.property == eulerAngles && tracks[target{t.node, rotation}] != nil {
			continue // the editor keeps angles beside the quaternions that it baked from them
		}
		channel := scene.Channel{Sampler: len(animation.Samplers), Node: t.node, Path: channelPaths[t.property]}
		animation.Channels = append(animation.Channels, channel)
		animation.Samplers = append(animation.Samplers, tracks[t].sampler())
	}
	if animation.Channels != nil {
		c.Animations = append(c.Animations, animation)
	}
}
