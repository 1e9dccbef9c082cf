package assetdir

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// Derived is the files that were made from a sub-asset at some cost: its mip chains or meshlets.
type Derived struct {
	// Key stands for everything that they were made from.
	Key      string
	Files    []File
	Chains   []Chain
	Meshlets []Meshlets
	// Remade says that the work was done in this run, even if it gave the same files.
	Remade bool
}

// SetDerived notes the files that the stage holds for a sub-asset, until its record is made.
func (s *Stage) SetDerived(label string, derived Derived) { s.derived.Store(label, derived) }

// Derived returns what [Stage.SetDerived] noted, or nothing.
func (s *Stage) Derived(label string) Derived {
	stored, _ := s.derived.Load(label)
	derived, _ := stored.(Derived)
	return derived
}

// Reuse gives label the derived files that were published under the same key, if they are still as we wrote them.
func (s *Stage) Reuse(label, key string) (Derived, bool) {
	// One more object in a source changes the labels of all that follow it.
	old := s.oldAssets[label]
	if old.Key != key {
		old = s.oldByKey[key]
	}
	if key == "" || old.Key != key {
		return Derived{}, false
	}
	derived := Derived{Key: key, Chains: slices.Clone(old.Chains), Meshlets: slices.Clone(old.Meshlets)}
	var names []*string
	for i := range derived.Chains {
		names = append(names, &derived.Chains[i].File)
	}
	for i := range derived.Meshlets {
		names = append(names, &derived.Meshlets[i].File)
	}
	for _, name := range names {
		file := s.oldFiles[*name]
		*name = label + strings.TrimPrefix(*name, old.Label)
		if !s.carryAs(file, *name) {
			for _, carried := range derived.Files {
				os.Remove(s.Path(carried.Name))
			}
			return Derived{}, false
		}
		derived.Files = append(derived.Files, File{*name, file.Size, file.Hash})
	}
	return derived, true
}

// PublishedFile returns the file that opens the asset published under a key, if it is still as we wrote it.
func (s *Stage) PublishedFile(key string) ([]byte, bool) {
	return s.readIntact(s.oldFiles[s.oldByKey[key].File])
}

func (s *Stage) readIntact(file File) ([]byte, bool) {
	data, err := s.ReadPublished(file.Name)
	return data, err == nil && Hash(data) == file.Hash
}

// carryAs copies a file that changes its name. With a link, an engine might find
// other content under that name and the same modification time.
func (s *Stage) carryAs(file File, name string) bool {
	if name == file.Name {
		return s.carry(file)
	}
	data, intact := s.readIntact(file)
	if !intact {
		return false
	}
	_, err := s.Write(name, data)
	return err == nil
}

// Published returns the asset that has a label in the published folder, or a zero one.
func (s *Stage) Published(label string) Asset { return s.oldAssets[label] }

// ReadPublished returns the content of a file of the published folder.
func (s *Stage) ReadPublished(name string) ([]byte, error) { return Folder{s.live}.ReadFile(name) }

// Amend seals the stage as the published folder with some of its assets written
// anew. The files of the others are carried over unread.
func (s *Stage) Amend(ctx context.Context, written []Asset) error {
	byLabel := map[string]Asset{}
	for _, asset := range written {
		byLabel[asset.Label] = asset
	}
	assets := slices.Clone(s.old.Assets)
	err := parallel.For(ctx, len(assets), func(i int) (err error) {
		if asset, anew := byLabel[assets[i].Label]; anew {
			assets[i] = asset
			return nil
		}
		for _, file := range assets[i].Files {
			err = cmp.Or(err, s.link(file.Name))
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.Seal(ctx, assets)
}

// Changed reports whether an asset's files differ from those published under its label.
func (s *Stage) Changed(asset Asset) bool {
	old := s.oldAssets[asset.Label]
	return old.File != asset.File || !slices.Equal(old.Files, asset.Files)
}

func (s *Stage) carry(file File) bool {
	return s.intact(file) && s.link(file.Name) == nil
}

// intact reports whether the published folder holds exactly this file.
func (s *Stage) intact(file File) bool {
	path := filepath.Join(s.live, file.Name)
	if s.oldFiles[file.Name] != file {
		return false
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != file.Size {
		return false
	}
	hash, err := HashFile(path)
	return err == nil && hash == file.Hash
}
