package batching

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
)

// Volume is a box in world space that no batch crosses. An object belongs to
// the volume of highest priority that holds its centre, and among those to the smallest.
// Give Center and Size, or else Min and Max.
type Volume struct {
	Name   string    `toml:"name"`
	Center []float64 `toml:"center"`
	Size   []float64 `toml:"size"`
	Min    []float64 `toml:"min"`
	Max    []float64 `toml:"max"`
	// Rotation is about its centre: degrees about X, then Y, then Z, or a quaternion x, y, z, w.
	Rotation []float64 `toml:"rotation"`
	Priority float64   `toml:"priority"`
}

// Set reads the form of the --volume flag: NAME=centre,size[,degrees][,priority].
func (v *Volume) Set(text string) error {
	cut := strings.LastIndexByte(text, '=')
	var numbers []float64
	for field := range strings.SplitSeq(text[cut+1:], ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			numbers = nil
			break
		}
		numbers = append(numbers, number)
	}
	if !slices.Contains([]int{6, 7, 9, 10}, len(numbers)) {
		return errors.New("write a name, the centre and the size, and if you like degrees and a priority: " +
			"hall=0,2,0,10,4,8 or hall=0,2,0,10,4,8,0,45,0,1")
	}
	*v = Volume{Name: text[:max(cut, 0)], Center: numbers[:3], Size: numbers[3:6]}
	if len(numbers) >= 9 {
		v.Rotation = numbers[6:9]
	}
	if len(numbers)%3 == 1 {
		v.Priority = numbers[len(numbers)-1]
	}
	return nil
}

func (v *Volume) validate() error {
	byCentre := len(v.Center) == 3 && len(v.Size) == 3 && v.Min == nil && v.Max == nil
	byCorners := len(v.Min) == 3 && len(v.Max) == 3 && v.Center == nil && v.Size == nil
	if !byCentre && !byCorners {
		return errors.New("give center and size, or min and max, with three numbers each")
	}
	if v.Rotation != nil && len(v.Rotation) != 3 && (len(v.Rotation) != 4 || mgl64.Vec4(v.Rotation).Len() == 0) {
		return errors.New("the rotation must be three angles in degrees, or a quaternion")
	}
	centre, size := v.extent()
	matrix := v.matrix()
	check := centre.Len() + matrix.Det() + v.Priority
	if !(slices.Min(size[:]) > 0) || math.IsNaN(check) || math.IsInf(check, 0) {
		return errors.New("its numbers must be finite, and each side longer than 0")
	}
	return nil
}

func (v *Volume) extent() (centre, size mgl64.Vec3) {
	if v.Center != nil {
		return mgl64.Vec3(v.Center), mgl64.Vec3(v.Size)
	}
	return mgl64.Vec3(v.Min).Add(mgl64.Vec3(v.Max)).Mul(0.5), mgl64.Vec3(v.Max).Sub(mgl64.Vec3(v.Min))
}

// matrix maps the cube from -1 to 1 onto v.
func (v *Volume) matrix() mgl64.Mat4 {
	rotation := mgl64.QuatIdent()
	if r := v.Rotation; len(r) == 3 {
		rotation = mgl64.AnglesToQuat(mgl64.DegToRad(r[2]), mgl64.DegToRad(r[1]), mgl64.DegToRad(r[0]), mgl64.ZYX)
	} else if len(r) == 4 {
		rotation = mgl64.Quat{W: r[3], V: mgl64.Vec3(r)}.Normalize()
	}
	centre, size := v.extent()
	return mgl64.Translate3D(centre.Elem()).Mul4(rotation.Mat4()).Mul4(mgl64.Scale3D(size.Mul(0.5).Elem()))
}
