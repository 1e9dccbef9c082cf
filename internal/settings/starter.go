package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteStarter writes a commented scenebatch.toml for the command process into a folder, and returns its path.
func WriteStarter(folder string) (string, error) {
	if existing := Find(folder); existing != "" {
		return "", fmt.Errorf("%s exists already, and was left as it is", existing)
	}
	path := filepath.Join(folder, Name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(starter)
	return path, errors.Join(err, file.Close())
}

const starter = `# Settings for "scenebatch process". Take the # from a line to use it.
version = 1

# Every option of the command line can stand here, above the first rule.
#textures = "mips"
#exclude = ["drafts", "*_old.glb"]

# A rule selects sub-assets by label, name or type, in the sources that match its
# path, and lists their steps. The most specific rule wins: label, then name, then
# type. A file such as house.gltf.scenebatch.toml holds rules for one source.
#
#   scene  batch, bake
#   mesh   tangents, quantize, compress, meshlets
#   image  mips, bc, copy, limit, webp, core, ktx2, etc1s, uastc

#[[rule]]
#type = "image"
#steps = ["limit", "bc"]
#max-size = 2048

#[[rule]]
#path = "levels/**"
#type = "scene"
#steps = ["batch"]

#[[rule]]
#path = "scenes/house.gltf"
#label = "Mesh0"
#steps = ["tangents", "meshlets"]
`
