package unityfs

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs/typetree"
)

// The versions of serialized files: from Unity 2019.2, 2019.3 and 2020.1.
const (
	oldestVersion  = 20
	writtenVersion = 21
	wideVersion    = 22
)

// A Bundle is the list of a bundle's objects, which are decoded on demand.
type Bundle struct {
	Engine   string // the version of Unity that it was built for
	Platform Platform
	Objects  []*Object

	mu    sync.Mutex
	files map[string]*file // by lower-case name
}

// An Object is a serialized object. Its Data shares the memory of the bundle.
type Object struct {
	ID   int64
	Data []byte

	file *file
	kind *objectKind
}

// A file is a serialized file, or the bytes that meshes stream from.
type file struct {
	region
	bundle    *Bundle
	objects   map[int64]*Object
	externals []string
}

// An objectKind is a file's description of a class. Most are never looked at.
type objectKind struct {
	class        ClassID
	nodes, names []byte

	once  sync.Once
	bound any // a *typetree.Class of the one Class that holds it
	err   error
}

// Read unpacks a bundle and lists its objects.
func Read(ctx context.Context, data []byte) (*Bundle, error) {
	archive, err := readArchive(ctx, data)
	if err != nil {
		return nil, err
	}
	b := &Bundle{Engine: archive.engine, files: map[string]*file{}}
	for _, archived := range archive.files {
		f := &file{region: archived.region, bundle: b}
		b.files[fileKey(archived.name)] = f
		if archived.serialized {
			if err := f.readTables(); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// fileKey reduces a reference such as "archive:/CAB-x/CAB-x.resS" to a key of Bundle.files.
func fileKey(name string) string { return strings.ToLower(path.Base(name)) }

func (f *file) readTables() error {
	c := &cursor{data: f.data, order: be}
	c.bytes(8) // sizes that the tables and the archive imply
	version, dataOffset, bigEndian := c.u32(), c.u32(), c.u8() != 0
	c.bytes(3)
	if version == wideVersion {
		_, _, dataOffset, _ = c.u32(), c.i64(), c.i64(), c.i64()
	}
	c.order = le
	c.text()
	f.bundle.Platform = Platform(c.u32())
	switch hasTrees := c.u8() != 0; {
	case c.cutShort:
		return errCutShort
	case version < oldestVersion || version > wideVersion:
		return fmt.Errorf("the bundle is from Unity %q (serialized version %d); "+
			"only those from 2019.2 on (versions %d to %d) can be read",
			f.bundle.Engine, version, oldestVersion, wideVersion)
	case bigEndian:
		return errors.New("big-endian bundles cannot be read")
	case !hasTrees:
		return errors.New("the bundle has no type trees; build it without DisableWriteTypeTree")
	}
	if err := f.readObjects(c, readKinds(c, version), version, dataOffset); err != nil {
		return err
	}
	for range c.count(12) { // scripts
		c.u32()
		c.align(4)
		c.i64()
	}
	for range c.count(22) {
		c.text()
		c.bytes(20) // GUID and kind
		f.externals = append(f.externals, fileKey(c.text()))
	}
	if c.cutShort {
		return errCutShort
	}
	return nil
}

func readKinds(c *cursor, version int64) []objectKind {
	kinds := make([]objectKind, c.count(31))
	for i := range kinds {
		kind := &kinds[i]
		kind.class = ClassID(c.u32())
		c.bytes(3) // stripped, script index
		if kind.class == scriptID {
			c.bytes(16)
		}
		c.bytes(16) // type hash
		nodeCount, namesSize := c.u32(), c.u32()
		kind.nodes, kind.names = c.bytes(nodeCount*typetree.NodeSize), c.bytes(namesSize)
		if version >= writtenVersion {
			c.bytes(4 * c.u32()) // dependencies
		}
	}
	return kinds
}

func (f *file) readObjects(c *cursor, kinds []objectKind, version, dataOffset int64) error {
	readOffset := c.u32
	if version == wideVersion {
		readOffset = c.i64
	}
	objects := make([]Object, c.count(20))
	f.objects = make(map[int64]*Object, len(objects))
	for i := range objects {
		c.align(4)
		id := c.i64()
		data, ok := f.part(dataOffset+readOffset(), c.u32())
		kind := c.u32()
		if !ok || kind >= int64(len(kinds)) {
			return errCutShort
		}
		objects[i] = Object{ID: id, Data: data, file: f, kind: &kinds[kind]}
		f.objects[id] = &objects[i]
		f.bundle.Objects = append(f.bundle.Objects, &objects[i])
	}
	return nil
}

// Follow returns the object that a pointer in o refers to, or nil if that is
// not in the bundle.
func (o *Object) Follow(p Pointer) *Object {
	f := o.file
	if p.File != 0 {
		if p.File < 0 || int(p.File) > len(f.externals) {
			return nil
		}
		f = f.bundle.files[f.externals[p.File-1]]
	}
	if f == nil || p.ID == 0 {
		return nil
	}
	return f.objects[p.ID]
}

// Is reports whether o is an object that decodes to T.
func Is[T Class](o *Object) bool {
	var class T
	return o != nil && class.holds(o.kind.class)
}

// Decode returns an object as it is stored. For meshes, see [DecodeMesh].
func Decode[T Class](o *Object) (*T, error) {
	var value *T
	class, err := bindKind[T](o)
	if err == nil {
		value, err = class.Decode(o.Data)
	}
	if err != nil {
		return nil, fmt.Errorf("object %d of class %d: %w", o.ID, o.kind.class, err)
	}
	return value, nil
}

func bindKind[T Class](o *Object) (*typetree.Class[T], error) {
	if !Is[T](o) {
		return nil, errors.New("it is not of the class expected")
	}
	kind := o.kind
	kind.once.Do(func() {
		var tree *typetree.Node
		tree, kind.err = typetree.Parse(kind.nodes, kind.names)
		if kind.err == nil {
			kind.bound, kind.err = typetree.Bind[T](tree)
		}
	})
	if kind.err != nil {
		return nil, kind.err
	}
	return kind.bound.(*typetree.Class[T]), nil
}
