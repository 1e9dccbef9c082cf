package ksp

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// proxyExtras marks what exists only so that glTF can show a component.
const proxyExtras = `{"unity":{"standIn":true}}`

func (c *converter) addProxies() {
	var lights []light
	paths := newPaths(c.model.Objects)
	for node, o := range c.model.Objects {
		for _, component := range o.Components {
			switch v := component.(type) {
			case *mu.Animation:
				for i := range v.Clips {
					c.addClip(&v.Clips[i], func(path string) (int, bool) { return paths.find(node, path) })
				}
			case *mu.Camera:
				c.addViewpoint(o.Name+"_camera", node).Camera = len(c.Cameras)
				c.Cameras = append(c.Cameras, marshal(newCamera(v)))
			case *mu.Light:
				if l, ok := newLight(v); ok {
					proxy := c.addViewpoint(o.Name+"_light", node)
					proxy.Extensions = proxy.Extensions.With(gltfext.Lights+".light", marshal(new(len(lights))))
					lights = append(lights, l)
				}
			}
		}
	}
	if lights != nil {
		c.Extensions = c.Extensions.With(gltfext.Lights+".lights", marshal(&lights))
	}
}

// addViewpoint adds a child that is turned about: Unity's lights and cameras face +Z, and glTF's -Z.
func (c *converter) addViewpoint(name string, parent int) *scene.Node {
	index := c.addNode(name, parent)
	node := &c.Nodes[index]
	node.Rotation, node.Extras = mgl64.Vec4{0, 1, 0, 0}, proxyExtras
	return node
}

// light is one of KHR_lights_punctual.
type light struct {
	Type      string    `json:"type"`
	Color     []float32 `json:"color"`
	Intensity float64   `json:"intensity"`
	Range     float32   `json:"range,omitempty"`
	Spot      *cone     `json:"spot,omitempty"`
}

type cone struct {
	Outer float64 `json:"outerConeAngle"`
}

func newLight(l *mu.Light) (light, bool) {
	color := linear(l.Color)
	// At Unity's intensity 1 a white surface is white, which takes π lux.
	out := light{Type: "directional", Color: color[:3], Intensity: math.Pi * float64(max(l.Intensity, 0))}
	switch l.Kind {
	case mu.DirectionalLight:
		return out, true
	case mu.PointLight:
		out.Type = "point"
	case mu.SpotLight:
		out.Type, out.Spot = "spot", &cone{radians(l.SpotAngle) / 2}
	default:
		return out, false
	}
	// Unity fades as 1/(1 + 25d²/range²), which tends to this over d².
	out.Range = max(l.Range, 0)
	out.Intensity *= float64(out.Range) * float64(out.Range) / 25
	return out, true
}

// radians converts an opening angle, within the limits that Unity sets.
func radians(degrees float32) float64 { return mgl64.DegToRad(float64(min(max(degrees, 1), 179))) }

type camera struct {
	Type         string             `json:"type"`
	Perspective  map[string]float64 `json:"perspective,omitempty"`
	Orthographic map[string]float64 `json:"orthographic,omitempty"`
}

func newCamera(c *mu.Camera) *camera {
	near := max(float64(c.Near), 0.001)
	lens := map[string]float64{"znear": near, "zfar": max(float64(c.Far), 2*near)}
	if c.Orthographic {
		const unitysDefaultSize = 5 // a file has none
		lens["xmag"], lens["ymag"] = unitysDefaultSize, unitysDefaultSize
		return &camera{Type: "orthographic", Orthographic: lens}
	}
	lens["yfov"] = radians(c.FieldOfView)
	return &camera{Type: "perspective", Perspective: lens}
}
