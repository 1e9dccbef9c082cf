package viewset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// maxViews is the most views in one set.
const maxViews = 1 << 16

// Viewing says where views come from. Its zero value samples them inside a level or
// around a model. A field of view, aspect or far plane that is set applies to every view.
type Viewing struct {
	ViewSource string  `toml:"views" path:"read" keywords:"cameras,inside,orbit" help:"take what players see from a JSON 'FILE', from the level's \"cameras\", or sample views \"inside\" it or in an \"orbit\" (default: inside, if it has one)"`
	ViewCount  int     `toml:"view-count" help:"sample 'N' views (default: 512)"`
	Seed       int     `toml:"seed" help:"sample other views with another 'NUMBER'"`
	FOV        float64 `toml:"fov" help:"the vertical field of view, in 'DEGREES' (default: 60)"`
	Aspect     float64 `toml:"aspect" help:"the 'RATIO' of a view's width to its height (default: 1.78)"`
	Far        float64 `toml:"far" help:"views see no further than 'UNITS' (default: half of the samples see the whole level)"`

	PixelError *float64 `toml:"pixel-error" help:"draw the coarsest level of detail that is off by less than 'PIXELS' of 1,080 rows; 0 is full detail (default: 1)"`
}

// Validate reports an option that is out of range.
func (v *Viewing) Validate() error {
	switch {
	case v.ViewCount < 0 || v.ViewCount > maxViews:
		return fmt.Errorf("--view-count must be from 1 to %d, not %d", maxViews, v.ViewCount)
	case !(v.FOV >= 0 && v.FOV < 180):
		return fmt.Errorf("--fov must be between 0 and 180 degrees, not %v", v.FOV)
	case !frame.IsLength(v.Aspect):
		return fmt.Errorf("--aspect must be a ratio such as 1.78, not %v", v.Aspect)
	case !frame.IsLength(v.Far):
		return fmt.Errorf("--far must be a length, not %v", v.Far)
	case v.PixelError != nil && !frame.IsLength(*v.PixelError):
		return fmt.Errorf("--pixel-error must be 0 or more, not %v", *v.PixelError)
	}
	return nil
}

func (v *Viewing) is(keyword string) bool { return strings.EqualFold(v.ViewSource, keyword) }

// Sampled reports whether views are made up rather than given.
func (v *Viewing) Sampled() bool { return v.ViewSource == "" || v.is("inside") || v.is("orbit") }

// ViewsFile returns the file that views are read from, or "".
func (v *Viewing) ViewsFile() string {
	if v.Sampled() || v.is("cameras") {
		return ""
	}
	return v.ViewSource
}

func (v *Viewing) place(s *scene.Scene, extent *frame.Extent) (views []frame.View, err error) {
	switch {
	case v.Sampled():
		extent.Orbit = v.is("orbit") || extent.Orbit && !v.is("inside")
		views = extent.Views(frame.Sampling{
			Count: v.ViewCount, Seed: uint64(v.Seed), Far: v.Far, FOV: v.FOV, Aspect: v.Aspect,
		})
	case v.is("cameras"):
		views = camerasOf(s)
		if len(views) == 0 {
			return nil, errors.New("--views cameras: the level's default scene has no camera; " +
				"export its cameras, or list views in a file")
		}
	default:
		text, err := os.ReadFile(v.ViewSource)
		if err != nil {
			return nil, fmt.Errorf("--views: %w", err)
		}
		views, err = parseViews(text, extent.Up())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.ViewSource, err)
		}
	}
	if len(views) > maxViews {
		return nil, fmt.Errorf("%s: there are %d views, and the limit is %d", v.ViewSource, len(views), maxViews)
	}
	for i := range views {
		view := &views[i]
		view.FOV = cmp.Or(v.FOV, view.FOV, frame.DefaultFOV)
		view.Aspect = cmp.Or(v.Aspect, view.Aspect, frame.DefaultAspect)
		view.Far = cmp.Or(v.Far, view.Far)
	}
	return views, nil
}

// camerasOf returns the cameras of the default scene, at rest.
func camerasOf(s *scene.Scene) (views []frame.View) {
	worlds := s.Worlds(s.Tree())
	for _, i := range s.Shown() {
		if s.Nodes[i].Camera == scene.None {
			continue
		}
		camera, world := s.Cameras[s.Nodes[i].Camera], &worlds[i]
		lens := camera.Get("perspective")
		view := frame.View{
			Name:     cmp.Or(s.Nodes[i].Name, camera.Get("name").Str),
			Position: world.Col(3).Vec3(), Forward: mgl64.Vec3{}.Sub(world.Col(2).Vec3()), Up: world.Col(1).Vec3(),
			FOV: mgl64.RadToDeg(lens.Get("yfov").Num), Aspect: lens.Get("aspectRatio").Num,
		}
		if camera.Get("type").Str == "orthographic" {
			lens = camera.Get("orthographic")
			view.Height = 2 * math.Abs(lens.Get("ymag").Num)
			view.Aspect = math.Abs(lens.Get("xmag").Num / lens.Get("ymag").Num)
		}
		view.Near, view.Far = lens.Get("znear").Num, lens.Get("zfar").Num
		views = append(views, view)
	}
	return views
}

func checkView(v *frame.View) error {
	switch {
	case !frame.IsLength(v.Position.Len()):
		return errors.New("its position is out of range")
	case !(v.Forward.Normalize().Len() > 0.5):
		return errors.New("it looks in no direction")
	case looksAlong(v, v.Up):
		return errors.New("its up direction must differ from the one that it looks in")
	case !(v.FOV > 0 && v.FOV < 180) && v.Height == 0:
		return fmt.Errorf("its field of view must be between 0 and 180 degrees, not %v", v.FOV)
	case !frame.IsLength(v.Aspect) || v.Aspect == 0 || !frame.IsLength(v.Height):
		return errors.New("its aspect and height must be above 0")
	case !frame.IsLength(v.Near) || !frame.IsLength(v.Far) || v.Far != 0 && v.Far <= v.Near:
		return fmt.Errorf("it cannot see from %v (near) to %v (far)", v.Near, v.Far)
	}
	return nil
}

func looksAlong(v *frame.View, direction mgl64.Vec3) bool {
	return !(v.Forward.Normalize().Cross(direction.Normalize()).Len() > 1e-9)
}

// Describe names one of some views in a message: `view 3 "gate"`, or `view 3` without a name.
func Describe(views []frame.View, i int) string {
	if views[i].Name == "" {
		return fmt.Sprint("view ", i)
	}
	return fmt.Sprintf("view %d %q", i, views[i].Name)
}
