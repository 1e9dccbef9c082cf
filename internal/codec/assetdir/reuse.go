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

// Reuse gives label the files of a published asset that was made from the same key,
// if they are still as we wrote them. It takes only those whose names end in ending.
func (s *Stage) Reuse(label, key, ending string) (Asset, bool) {
	// One more object in a source changes the labels of all that follow it.
	old := s.oldAssets[label]
	if old.Key != key {
		old = s.oldByKey[key]
	}
	if key == "" || old.Key != key {
		return Asset{}, false
	}
	old.Files = slices.DeleteFunc(slices.Clone(old.Files), func(file File) bool { return !strings.HasSuffix(file.Name, ending) })
	asset := old.relabelled(label)
	for i, file := range old.Files {
		if !s.carryAs(file, asset.Files[i].Name) {
			for _, carried := range asset.Files[:i] {
				os.Remove(s.Path(carried.Name))
			}
			return Asset{}, false
		}
	}
	return asset, true
}

// relabelled returns a copy of a under another label, which its files' names follow.
func (a Asset) relabelled(label string) Asset {
	rename := func(name *string) { *name = label + strings.TrimPrefix(*name, a.Label) }
	a.Files, a.Chains, a.Meshlets, a.Attached = slices.Clone(a.Files), slices.Clone(a.Chains), slices.Clone(a.Meshlets), slices.Clone(a.Attached)
	rename(&a.File)
	for i := range a.Files {
		rename(&a.Files[i].Name)
	}
	for i := range a.Chains {
		rename(&a.Chains[i].File)
	}
	for i := range a.Meshlets {
		rename(&a.Meshlets[i].File)
	}
	for i := range a.Attached {
		rename(&a.Attached[i])
	}
	a.Label = label
	return a
}

// carryAs copies a file that changes its name. With a link, an engine might find
// other content under that name and the same modification time.
func (s *Stage) carryAs(file File, name string) bool {
	if name == file.Name {
		return s.carry(file)
	}
	data, err := s.ReadPublished(file.Name)
	if err != nil || Hash(data) != file.Hash {
		return false
	}
	_, err = s.Write(name, data)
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
