package unityfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs/typetree"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
)

const (
	engineVersion = "2019.4.18f1"
	jobSize       = 1 << 20 // bytes that a worker fills at a time, small enough to stay in its cache
	objectAlign   = 8
)

var (
	meshClass   = sync.OnceValue(typetree.Declare[Mesh])
	bundleClass = sync.OnceValue(typetree.Declare[AssetBundle])
)

// An Asset is a mesh whose Indices and Vertices.Data are yet to be filled.
type Asset struct {
	Key        string // lower case with forward slashes, and unique
	Mesh       Mesh
	IndexCount int
}

// A Layout is a bundle in which every byte has its place, but whose meshes are yet to be filled.
type Layout struct {
	assets []*Asset
	head   []byte  // the serialized file up to its first mesh
	starts []int64 // of each mesh in that file, followed by its length
	name   string  // of that file
}

// Packing says how a bundle is written.
type Packing struct {
	LZ4      bool
	Progress func(done, total int64) // may be nil
}

// Arrange lays out a bundle. It fails if keys repeat, or the meshes are too large.
func Arrange(name string, platform Platform, assets []*Asset) (*Layout, error) {
	head, starts, err := layOut(name, platform, assets)
	if err != nil {
		return nil, err
	}
	// Two loaded bundles cannot share this name, and many are called "parts".
	return &Layout{assets, head, starts, fmt.Sprintf("CAB-%x", xxh3.Hash128(head).Bytes())}, nil
}

func (l *Layout) archive(w io.WriteSeeker, compress bool) *archiveWriter {
	return &archiveWriter{w: w, fileName: l.name, size: l.starts[len(l.starts)-1], lz4: compress}
}

// Size returns the size of the bundle without compression.
func (l *Layout) Size() int64 {
	archive := l.archive(nil, false)
	return int64(len(archive.header(make([]blockEntry, 1)))) + archive.size
}

// Write writes a bundle and returns its size. Only a few megabytes of it, or a
// few large meshes, are in memory at a time. It seeks only for LZ4.
//
// Workers call fill, each with a Scratch of its own, to complete a copy of the
// mesh of asset i. Its Indices and Vertices.Data have their final length and
// place in the output, and fill must set every byte of their indices and
// streams. It may change other values, such as bounds, but no length.
func Write[Scratch any](
	ctx context.Context, w io.WriteSeeker, l *Layout, packing Packing, fill func(scratch *Scratch, i int, m *Mesh),
) (int64, error) {
	archive, head, starts := l.archive(w, packing.LZ4), l.head, l.starts
	if err := archive.start(); err != nil {
		return 0, err
	}
	type worker struct {
		scratch Scratch
		chunk
	}
	jobs := cutJobs(starts)
	produce := func(w *worker, job int) error {
		if job == 0 {
			w.start, w.data = 0, append(w.data[:0], head...)
			return archive.prepare(&w.chunk)
		}
		first, end := jobs[job-1], jobs[job]
		w.start, w.data = starts[first], raw.Resize(w.data, int(starts[end]-starts[first]))
		for i := first; i < end; i++ {
			l.assets[i].encode(w.data[starts[i]-w.start:starts[i+1]-w.start], func(m *Mesh) { fill(&w.scratch, i, m) })
		}
		return archive.prepare(&w.chunk)
	}
	consume := func(w *worker, _ int) error {
		if packing.Progress != nil {
			packing.Progress(w.start+int64(len(w.data)), archive.size)
		}
		return archive.write(&w.chunk)
	}
	if err := parallel.Ordered(ctx, len(jobs), produce, consume); err != nil {
		return 0, err
	}
	return archive.finish()
}

// cutJobs returns the assets at which jobs start, followed by their count.
func cutJobs(starts []int64) []int {
	jobs := []int{0}
	for i := 1; i < len(starts); i++ {
		if i == len(starts)-1 || starts[i]-starts[jobs[len(jobs)-1]] >= jobSize {
			jobs = append(jobs, i)
		}
	}
	return jobs
}

func (a *Asset) indexBytes() int { return a.IndexCount * a.Mesh.IndexFormat.Size() }

func (a *Asset) size() int {
	return meshClass().Size(&a.Mesh) + alignUp(a.indexBytes(), 4) + alignUp(a.Mesh.Vertices.Size(), 4)
}

// encode writes the object and the padding after it to dst.
func (a *Asset) encode(dst []byte, fill func(*Mesh)) {
	class, m := meshClass(), a.Mesh
	class.Place(dst, &m, &m.Indices, a.indexBytes())
	class.Place(dst, &m, &m.Vertices.Data, m.Vertices.Size())
	m.Vertices.clearGaps()
	fill(&m)
	clear(dst[class.Encode(dst, &m):])
}

// layOut returns the serialized file up to its first mesh, and where in the
// file each mesh starts, followed by its length.
func layOut(name string, platform Platform, assets []*Asset) (head []byte, starts []int64, err error) {
	table, err := tableOfContents(name, assets)
	if err != nil {
		return nil, nil, err
	}
	const headerSize, leastDataOffset = 20, 4096
	head = appendText(make([]byte, headerSize), engineVersion)
	head = append(le.AppendUint32(head, uint32(platform)), 1) // has type trees
	head = append(head, typeEntries()...)
	head = appendPadding(le.AppendUint32(head, uint32(1+len(assets))), 4)

	var end int64
	addObject := func(id int64, size, kind int) int64 {
		start := alignUp(end, objectAlign)
		end = start + int64(size)
		head = le.AppendUint64(head, uint64(id))
		head = le.AppendUint32(le.AppendUint32(le.AppendUint32(head, uint32(start)), uint32(size)), uint32(kind))
		return start
	}
	addObject(tableID, bundleClass().Size(table), 0)
	for i := range assets {
		size := assets[i].size()
		if size > math.MaxInt32 {
			return nil, nil, fmt.Errorf("mesh %q is larger than the 2 GiB that Unity allows", assets[i].Key)
		}
		starts = append(starts, addObject(firstMeshID+int64(i), size, 1))
	}
	starts = append(starts, end)
	head = append(head, make([]byte, 3*4+1)...) // no scripts, externals, reference types or user text

	dataOffset := max(alignUp(len(head), 16), leastDataOffset)
	for i := range starts {
		starts[i] += int64(dataOffset)
	}
	end += int64(dataOffset)
	if end > maxUnpacked {
		return nil, nil, errors.New("the meshes exceed the 4 GiB that a Unity 2019 bundle can hold; " +
			"split them over several bundles")
	}
	for i, word := range [...]int64{int64(len(head) - headerSize), end, writtenVersion, int64(dataOffset)} {
		be.PutUint32(head[4*i:], uint32(word))
	}
	head = append(head, make([]byte, int(starts[0])-len(head))...)
	bundleClass().Encode(head[dataOffset:], table)
	return head, starts, nil
}

// The ids of the objects that are written.
const (
	tableID = 1 + iota
	firstMeshID
)

func tableOfContents(name string, assets []*Asset) (*AssetBundle, error) {
	type entry = typetree.Pair[string, AssetInfo]
	const editorPathFlags = 7
	table := &AssetBundle{
		Name: name, BundleName: name, RuntimeCompatibility: 1, PathFlags: editorPathFlags,
		PreloadTable: make([]Pointer, len(assets)),
		Container:    make([]entry, len(assets)),
	}
	for i := range assets {
		mesh := Pointer{ID: firstMeshID + int64(i)}
		table.PreloadTable[i] = mesh
		info := AssetInfo{PreloadIndex: int32(i), PreloadSize: 1, Asset: mesh}
		table.Container[i] = entry{Key: assets[i].Key, Value: info}
	}
	slices.SortFunc(table.Container, func(a, b entry) int { return strings.Compare(a.Key, b.Key) })
	for i := 1; i < len(assets); i++ {
		if key := table.Container[i].Key; key == table.Container[i-1].Key {
			return nil, fmt.Errorf("two meshes have the key %q", key)
		}
	}
	return table, nil
}

// typeEntries returns the list of types that every written file starts with.
var typeEntries = sync.OnceValue(func() []byte {
	list := le.AppendUint32(nil, 2)
	list = appendTypeEntry(list, assetBundleID, bundleClass().Tree)
	return appendTypeEntry(list, meshID, meshClass().Tree)
})

func appendTypeEntry(dst []byte, class ClassID, tree *typetree.Node) []byte {
	hash := tree.Hash()
	dst = append(le.AppendUint32(dst, uint32(class)), 0, 0xff, 0xff) // not stripped, no script
	return le.AppendUint32(tree.Append(append(dst, hash[:]...)), 0)  // no dependencies
}
