package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/scenebatch/scenebatch"

// A page is a Markdown file of the manual.
type page struct {
	path   string
	prose  string // all but the fenced blocks
	blocks []block
}

// A block is fenced code. Its first line says how it is tested:
//
//	console [exit=N]   commands behind "$ ", each followed by what it prints, where … stands for any text
//	go                 the body of a func(ctx context.Context) error, which must return nil
//	LANGUAGE file=PATH a file that the reader is told to save
//	LANGUAGE from=PATH a quotation from a file of the repository
type block struct {
	language   string
	key, value string
	text       string
}

func (b block) isGoExample() bool { return b.language == "go" && b.key == "" }

var fence = regexp.MustCompile("(?ms)^```(\\w*)(?: (\\w+)=(\\S+))?\n(.*?)^```$")

func readPage(t *testing.T, path string) page {
	text := readText(t, path)
	p := page{path: filepath.ToSlash(path), prose: fence.ReplaceAllString(text, "")}
	for _, m := range fence.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, block{language: m[1], key: m[2], value: m[3], text: m[4]})
	}
	if strings.Contains(p.prose, "```") {
		t.Fatalf("%s has a fenced block that is indented or malformed, and would go untested", path)
	}
	return p
}

func readManual(t *testing.T) []page {
	paths, err := filepath.Glob("docs/*.md")
	check(t, err)
	var pages []page
	for _, path := range append(paths, "README.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

// guideResults holds what the guide says of its output files, as a pattern for each.
var guideResults = map[string]string{
	"ship/manor.map.json": `"volume":"Kitchen".*"name":"Barrel"`,
	"ship/manor.glb":      `"scenebatch":\{"lightmap":\{"index":1,"scale":\[1,1\],"offset":\[0,0\]`,
}

// TestDocsExamples follows each page from top to bottom, in a folder that holds a copy of testdata.
func TestDocsExamples(t *testing.T) {
	pages := readManual(t)
	goExamples := buildGoExamples(t, pages)
	for _, p := range pages {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			check(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("testdata")))
			for i, b := range p.blocks {
				switch {
				case b.key == "file":
					check(t, os.WriteFile(filepath.Join(dir, b.value), []byte(b.text), 0o644))
				case b.key == "from":
					if !strings.Contains(oneLine(readText(t, b.value)), oneLine(b.text)) {
						t.Errorf("%s does not contain:\n%s", b.value, b.text)
					}
				case b.language == "console":
					runConsole(t, dir, b)
				case b.isGoExample():
					run(t, dir, 0, goExamples, exampleName(p, i))
				}
			}
			if p.path != "docs/guide.md" {
				return
			}
			for path, pattern := range guideResults {
				if !regexp.MustCompile(pattern).MatchString(readText(t, filepath.Join(dir, path))) {
					t.Errorf("%s does not match %s", path, pattern)
				}
			}
		})
	}
}

func exampleName(p page, block int) string { return fmt.Sprintf("%s, block %d", p.path, block+1) }

const exampleProgram = `package main

import (
%s)

var examples = map[string]func(ctx context.Context) error{
%s}

func main() {
	if err := examples[os.Args[1]](context.Background()); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}
`

// buildGoExamples compiles all Go examples into one program, which runs the one that its argument names.
// The program lies outside the module, so it can use only what a user's can.
func buildGoExamples(t *testing.T, pages []page) string {
	var imports, examples strings.Builder
	for _, p := range pages {
		for i, b := range p.blocks {
			if b.isGoExample() {
				fmt.Fprintf(&examples, "%q: func(ctx context.Context) error {\n", exampleName(p, i))
				fmt.Fprintf(&examples, "//line %s:1\n%s\nreturn nil\n},\n", exampleName(p, i), b.text)
			}
		}
	}
	imports.WriteString("\"context\"\n\"fmt\"\n\"os\"\n")
	folders, err := os.ReadDir(".")
	check(t, err)
	for _, folder := range folders {
		use := regexp.MustCompile(`[^\w.]` + regexp.QuoteMeta(folder.Name()) + `\.[A-Z]`)
		if folder.IsDir() && use.MatchString(examples.String()) {
			fmt.Fprintf(&imports, "%q\n", module+"/"+folder.Name())
		}
	}
	dir := t.TempDir()
	source := filepath.Join(dir, "main.go")
	program := filepath.Join(dir, "examples.exe")
	check(t, os.WriteFile(source, fmt.Appendf(nil, exampleProgram, &imports, &examples), 0o644))
	run(t, ".", 0, "go", "build", "-ldflags=-s -w", "-o", program, source)
	return program
}

var shellWord = regexp.MustCompile(`'[^']*'|\S+`)

func runConsole(t *testing.T, dir string, b block) {
	exitCode := 0
	if b.key == "exit" {
		var err error
		exitCode, err = strconv.Atoi(b.value)
		check(t, err)
	}
	for _, entry := range strings.Split("\n"+b.text, "\n$ ")[1:] {
		command, want, _ := strings.Cut(entry, "\n")
		words := shellWord.FindAllString(command, -1)
		for i, word := range words {
			words[i] = strings.Trim(word, "'")
		}
		if words[0] == "cp" {
			copyPath(t, words[len(words)-2], filepath.Join(dir, words[len(words)-1]))
			continue
		}
		got := run(t, dir, exitCode, words...)
		if !matchesPrinted(want, filepath.ToSlash(got)) {
			t.Errorf("$ %s\n%s\nbut the page shows:\n%s", command, got, want)
		}
	}
}

var number = regexp.MustCompile(`\d[\d.,]*`)

func matchesPrinted(want, got string) bool {
	if runtime.GOARCH != "amd64" {
		// Other processors round differently, and so can choose other batches.
		want = number.ReplaceAllString(want, "0")
		got = number.ReplaceAllString(got, "0")
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(oneLine(want)), "…", ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(oneLine(got))
}

func copyPath(t *testing.T, from, to string) {
	info, err := os.Stat(from)
	check(t, err)
	if info.IsDir() {
		check(t, os.CopyFS(to, os.DirFS(from)))
		return
	}
	data, err := os.ReadFile(from)
	check(t, err)
	check(t, os.WriteFile(to, data, 0o644))
}

var goName = regexp.MustCompile("`([a-z]\\w*)\\.([A-Z]\\w*(?:\\.[A-Z]\\w*)*)")

// TestDocsGoNames looks up each name of the form package.Name or package.Type.Member that starts a code span.
func TestDocsGoNames(t *testing.T) {
	pathsByName := map[string][]string{}
	exportFiles := map[string]string{}
	list := run(t, ".", 0, "go", "list", "-export", "-deps", "-f", "{{.Name}}\t{{.ImportPath}}\t{{.Export}}", ".")
	for line := range strings.Lines(list) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) == 3 {
			pathsByName[fields[0]] = append(pathsByName[fields[0]], fields[1])
			exportFiles[fields[1]] = fields[2]
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportFiles[path])
	})
	for _, p := range readManual(t) {
		for _, m := range goName.FindAllStringSubmatch(p.prose, -1) {
			found := slices.ContainsFunc(pathsByName[m[1]], func(path string) bool {
				pkg, err := packages.Import(path)
				check(t, err)
				return declares(pkg, strings.Split(m[2], "."))
			})
			if !found {
				t.Errorf("%s names %s.%s, which does not exist", p.path, m[1], m[2])
			}
		}
	}
}

func declares(pkg *types.Package, names []string) bool {
	object := pkg.Scope().Lookup(names[0])
	for _, member := range names[1:] {
		if object == nil {
			return false
		}
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg, member)
	}
	return object != nil
}

var (
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`) // one with a colon leads to the web
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// TestDocsLinks checks that each relative link leads to a file, and to a heading in it if it names one.
func TestDocsLinks(t *testing.T) {
	for _, p := range append(readManual(t), readPage(t, "CHANGELOG.md")) {
		for _, m := range link.FindAllStringSubmatch(p.prose, -1) {
			target, anchor := p.path, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(anchors(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", p.path, target, anchor)
			}
		}
	}
}

// anchors returns the names by which GitHub links to a page's headings.
func anchors(p page) []string {
	var names []string
	for _, m := range heading.FindAllStringSubmatch(p.prose, -1) {
		name := notInAnchor.ReplaceAllString(strings.ToLower(m[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

// run runs a program, which must end with the exit code, and returns all that it printed.
func run(t *testing.T, dir string, exitCode int, words ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = dir
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	printed, err := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != exitCode {
		t.Fatalf("%s: exit code %d (%v), want %d\n%s", strings.Join(words, " "), got, err, exitCode, printed)
	}
	return string(printed)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
