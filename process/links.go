package process

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/modeltree"
)

// outage is a link behind which sources cannot be seen for now. They must not pass for deleted ones.
type outage struct {
	name string
	err  error
}

func (o outage) hides(source string) bool {
	return source == o.name || strings.HasPrefix(source, o.name+"/")
}

// findOutages returns the links that lead nowhere, and those that had sources and
// now lead to an empty folder, which is what a drive leaves where it was mounted.
func (r *run) findOutages() (outages []outage) {
	known := slices.Collect(maps.Keys(r.state.Sources))
	for _, link := range r.tree.links {
		o := outage{link.Name, link.Err}
		switch hadSources := slices.ContainsFunc(known, o.hides); {
		case r.settings.excludes(link.Name):
		case link.Err != nil && (hadSources || modeltree.MayHoldModels(link.Name)):
			outages = append(outages, o)
		case hadSources && !r.Force && link.Info.IsDir() && isEmpty(link.Path):
			o.err = fmt.Errorf("%s is a link to an empty folder; "+
				"mount its drive, or pass --force to remove its outputs", link.Path)
			outages = append(outages, o)
		}
	}
	return outages
}

func isEmpty(folder string) bool {
	dir, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	_, err = dir.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

func (t *tree) isHidden(source string) bool {
	return slices.ContainsFunc(t.outages, func(o outage) bool { return o.hides(source) })
}
