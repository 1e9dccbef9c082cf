package writer

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/scene"
)

// sideFiles names the files that a JSON document refers to by their content, so
// that writing them never changes what the previous document refers to.
type sideFiles struct {
	document, stem string
	named          map[string]bool
	images         map[string][]byte
}

func newSideFiles(document string) *sideFiles {
	stem := strings.TrimSuffix(filepath.Base(document), filepath.Ext(document))
	return &sideFiles{document, stem, map[string]bool{}, map[string][]byte{}}
}

func (sides *sideFiles) name(hash uint64, extension string) string {
	name := fmt.Sprintf("%s-%016x%s", sides.stem, hash, extension)
	sides.named[name] = true
	return name
}

// addImage returns the URI of an image's file.
func (sides *sideFiles) addImage(image *scene.Image) string {
	if image.Data == nil {
		return image.URI
	}
	name := sides.name(xxh3.Hash(image.Data), imagetype.Extension(image.MimeType))
	sides.images[name] = image.Data
	return uriOf(name)
}

func uriOf(name string) string { return strings.ReplaceAll(url.PathEscape(name), ":", "%3A") }

func (sides *sideFiles) imageSize() (size int64) {
	for _, data := range sides.images {
		size += int64(len(data))
	}
	return size
}

// publish writes the images, and retires the side files that are no longer
// needed among those that the previous document lists at uriPaths.
func (o *Output) publish(sides *sideFiles, uriPaths ...string) error {
	for name, data := range sides.images {
		err := o.files.AddSide(o.main, 0, func(w io.Writer) (string, error) {
			_, err := w.Write(data)
			return name, err
		})
		if err != nil {
			return err
		}
	}
	o.retireUnnamed(sides, uriPaths...)
	return nil
}

// retireUnnamed retires the side files that the previous document names and sides does not.
func (o *Output) retireUnnamed(sides *sideFiles, uriPaths ...string) {
	previous, _ := os.ReadFile(filepath.Clean(sides.document)) // often there is none
	ours := regexp.MustCompile(`^-[0-9a-f]{16}\.[a-z0-9]+$`)
	for _, list := range gjson.GetManyBytes(previous, uriPaths...) {
		for _, uri := range list.Array() {
			name, _ := url.PathUnescape(uri.Str)
			if suffix, ok := strings.CutPrefix(name, sides.stem); ok && ours.MatchString(suffix) && !sides.named[name] {
				o.files.Retire(filepath.Join(o.main.Folder(), name))
			}
		}
	}
}
