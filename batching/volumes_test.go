package batching

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

func volumesOf(t testing.TB, texts ...string) []Volume {
	t.Helper()
	volumes := make([]Volume, len(texts))
	for i, text := range texts {
		if err := volumes[i].Set(text); err != nil {
			t.Fatal(err)
		}
	}
	return volumes
}

// homes lists the batches in order, each as its volume and its objects. Under
// range culling, an object that is alone gets a batch too.
func homes(t *testing.T, s *scene.Scene, volumes ...Volume) (string, *Plan) {
	t.Helper()
	plan := planned(t, s, Options{Culling: "range", Volumes: volumes})
	var list []string
	for i, names := range plan.contents() {
		slices.Sort(names)
		list = append(list, plan.Classes[plan.Batches[i].Class].VolumeName+":"+strings.Join(names, ""))
	}
	return strings.Join(list, " "), plan
}

func TestVolumes(t *testing.T) {
	l, place := crates()
	place(scene.None, "a", 0, 0, 0)
	place(scene.None, "b", 4, 0, -4)
	place(scene.None, "c", 4, 0, 4)
	place(scene.None, "d", 30, 0, 0)
	const hall, nook = "hall=0,0,0,20,4,20", "nook=4,0,4,2,2,2"
	for _, test := range []struct {
		volumes []Volume
		want    string
	}{
		{volumesOf(t, hall, nook), "hall:ab nook:c :d"},
		{volumesOf(t, nook, hall), "nook:c hall:ab :d"},
		{volumesOf(t, nook, hall+",1"), "hall:abc :d"},
		{volumesOf(t, nook+",-1", hall), "hall:abc :d"},
		{volumesOf(t, "first=0,0,0,2,2,2", "twin=0,0,0,2,2,2"), "first:a :bcd"},
		{volumesOf(t, "lane=0,0,0,14,2,2,0,45,0"), "lane:ab :cd"},
		{volumesOf(t, "lane=0,0,0,14,2,2,0,-45,0"), "lane:ac :bd"},
		{volumesOf(t, "lane=0,0,0,2,14,2,90,45,0"), "lane:ac :bd"}, // about X first
		{[]Volume{{
			Center: []float64{0, 0, 0}, Size: []float64{14, 2, 2}, Rotation: []float64{0, 0.3827, 0, 0.9239},
		}}, "volume 1:ab :cd"},
		{[]Volume{{Name: "face", Min: []float64{4, 0, -4}, Max: []float64{30, 1, 4}}}, "face:bcd :a"},
	} {
		if got, _ := homes(t, l.Scene, test.volumes...); got != test.want {
			t.Errorf("%+v: got %q, want %q", test.volumes, got, test.want)
		}
	}
	_, plan := homes(t, l.Scene, volumesOf(t, hall, "attic=0,9,0,2,2,2")...)
	if len(plan.Messages) != 1 || !strings.Contains(plan.Messages[0].Text, `"attic"`) {
		t.Errorf("an unused volume gave %v", plan.Messages)
	}
}

func TestZones(t *testing.T) {
	l, place := crates()
	zone := func(name string, extras scene.JSON, x float64, scale mgl64.Vec3) int {
		node := l.Place(scene.None, name, scene.None, x, 0, 0)
		l.Nodes[node].Extras, l.Nodes[node].Scale = extras, scale
		return node
	}
	zone("Far", `{"scenebatch.zone":1}`, 100, mgl64.Vec3{5, 5, 5})
	lane := zone("Empty", `{"scenebatch":{"zone":"lane"}}`, 0, mgl64.Vec3{-7, 1, 1})
	l.Nodes[lane].Rotation = mgl64.Vec4{0, 0.38268343, 0, 0.92387953}
	place(zone("Group", `{"scenebatch.zone":true}`, 50, mgl64.Vec3{1, 1, 1}), "e", 20, 0, 0)
	shape := place(scene.None, "Shape", 25, -4.5, 0)
	l.Nodes[shape].Extras, l.Nodes[shape].Scale = `{"scenebatch.zone":1}`, mgl64.Vec3{10, 10, 10}
	for name, at := range map[string]mgl64.Vec3{"a": {4, 0, -4}, "b": {4, 0, 4}, "c": {29, 4, 0}, "d": {96, 0, 0}} {
		place(scene.None, name, at[0], at[1], at[2])
	}
	got, plan := homes(t, l.Scene)
	if want := "lane:a Shape:c Group:e Far:d :b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if reason := plan.Objects[1].Reason; reason != "zone" {
		t.Errorf("the zone's own mesh stays for %q", reason)
	}
	got, _ = homes(t, l.Scene, volumesOf(t, "mine=96,0,0,50,50,50,1")...)
	if got != "mine:d lane:a Shape:c Group:e :b" {
		t.Errorf("with a volume of the user's: %q", got)
	}
}

func TestBadVolumes(t *testing.T) {
	for _, text := range []string{
		"hall", "hall=1,2,3", "hall=0,0,0,1,1,x", "hall=0,0,0,1,0,1", "hall=nan,0,0,1,1,1", "hall=0,0,0,1,1,1,inf",
	} {
		var v Volume
		if v.Set(text) == nil && v.validate() == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	v := Volume{Min: []float64{0, 0, 0}, Max: []float64{1, 1, 1}, Rotation: make([]float64, 4)}
	if v.validate() == nil {
		t.Error("a quaternion of zero was accepted")
	}
}

func FuzzVolume(f *testing.F) {
	f.Add("a=b=0,2,0,10,4,8,0,45,0,1")
	f.Fuzz(func(t *testing.T, text string) {
		var v Volume
		if v.Set(text) == nil && v.validate() == nil && !strings.HasPrefix(text, v.Name) {
			t.Errorf("%q is named %q", text, v.Name)
		}
	})
}
