// Command release builds the archives of a release, and their checksums, into dist/.
// Run it from the repository's folder. One commit gives the same bytes every time.
//
//	go run ./internal/dev/release [SYSTEM/PROCESSOR...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

const (
	folder    = "dist"
	buildTags = "-tags=urfave_cli_no_docs"
)

// shipped is the manual, what it tells a user to copy, and the files that its examples read.
var shipped = []string{
	"README.md", "CHANGELOG.md", "LICENSE", "docs/*",
	"runtime/*.js", "examples/blender/*.py", "examples/loaders/*.js", "examples/unity/*.cs",
	"examples/three/index.html", "examples/three/main.js", "examples/three/package.json",
	"testdata/*.glb", "testdata/models/*", "testdata/GameData/*/*/*",
	"testdata/hazards/*.gl*", "testdata/hazards/broken/truncated.glb", "testdata/faults/blend-but-opaque.gltf",
}

func main() {
	log.SetFlags(0)
	targets := os.Args[1:]
	if len(targets) == 0 {
		targets = []string{
			"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64",
		}
	}
	if err := release(targets); err != nil {
		log.Fatal(err)
	}
}

func release(targets []string) error {
	version, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
	if err != nil {
		return fmt.Errorf("git describe: %w", err)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, processor, _ := strings.Cut(target, "/")
		name := fmt.Sprintf("scenebatch_%s_%s_%s", bytes.TrimSpace(version), system, processor)
		files, err := contents(name, system, processor)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		archive, extension, err := pack(files, system)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name+extension), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name+extension)
		log.Println(filepath.Join(folder, name+extension))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

// contents returns the program for one target and its manual, below a folder.
func contents(top, system, processor string) (fs.FS, error) {
	program := filepath.Join(folder, "scenebatch")
	if system == "windows" {
		program += ".exe"
	}
	defer os.Remove(program)
	build := exec.Command("go", "build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", buildTags, "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	files, err := companions(os.DirFS("."), top)
	if err != nil {
		return nil, err
	}
	licences, err := notices(build.Env)
	if err != nil {
		return nil, err
	}
	add(files, path.Join(top, "NOTICES.txt"), licences, 0o644)
	data, err := os.ReadFile(program)
	add(files, path.Join(top, filepath.Base(program)), data, 0o755)
	return files, err
}

// companions returns all that is shipped beside the program, below a folder.
func companions(repository fs.FS, top string) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	for _, pattern := range shipped {
		names, _ := fs.Glob(repository, pattern) // the patterns are well formed
		if len(names) == 0 {
			return nil, fmt.Errorf("no file matches %s", pattern)
		}
		for _, name := range names {
			data, err := fs.ReadFile(repository, name)
			if err != nil {
				return nil, err
			}
			add(files, path.Join(top, name), data, 0o644)
		}
	}
	return files, nil
}

// add lists a file's folders too, which would otherwise be unpacked read-only.
func add(files fstest.MapFS, name string, data []byte, mode fs.FileMode) {
	date := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	files[name] = &fstest.MapFile{Data: data, Mode: mode, ModTime: date}
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		files[parent] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: date}
	}
}

func pack(files fs.FS, system string) (archive []byte, extension string, err error) {
	var out bytes.Buffer
	if system == "windows" {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(files), w.Close())
		return out.Bytes(), ".zip", err
	}
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return out.Bytes(), ".tar.gz", err
}
