// Package style tests the rules for the project's source that the linter cannot hold.
package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

// hiddenStatements returns the lines on which an if or a switch begins with anything but a declaration.
func hiddenStatements(t *testing.T, path string, source any) (lines []int) {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		var first ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			first = node.Init
		case *ast.SwitchStmt:
			first = node.Init
		case *ast.TypeSwitchStmt:
			first = node.Init
		}
		assignment, _ := first.(*ast.AssignStmt)
		if first != nil && (assignment == nil || assignment.Tok != token.DEFINE) {
			lines = append(lines, files.Position(first.Pos()).Line)
		}
	}
	return lines
}

func TestOnlyDeclarationsComeBeforeConditions(t *testing.T) {
	err := filepath.WalkDir(corpus.Root(t), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".go" {
			for _, line := range hiddenStatements(t, path, nil) {
				t.Errorf("%s:%d: give the statement before the condition a line of its own", path, line)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestHiddenStatementsAreFound(t *testing.T) {
	const source = `package p; func f() {
		if x := g(); x {}
		if x = g(); x {}
		if x {} else if n++; x {}
		switch g(); n {}
		switch n += 1; v.(type) {}
	}`
	if lines := hiddenStatements(t, "p.go", source); !slices.Equal(lines, []int{3, 4, 5, 6}) {
		t.Errorf("found lines %v", lines)
	}
}
