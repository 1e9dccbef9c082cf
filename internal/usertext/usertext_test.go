package usertext

import "testing"

func TestDecode(t *testing.T) {
	for _, file := range []string{"é{", "\xef\xbb\xbfé{", "\xff\xfe\xe9\x00{\x00", "\xfe\xff\x00\xe9\x00{"} {
		if got := string(Decode([]byte(file))); got != "é{" {
			t.Errorf("%q gives %q", file, got)
		}
	}
}

func TestFold(t *testing.T) {
	if got := Fold("Props\\CAFE\u0301.glb"); got != "props/caf\u00e9.glb" {
		t.Errorf("got %q", got)
	}
}
