package inspector

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

// parsedSource holds the files of each folder, tests aside, whatever system or module they are for.
var parsedSource = sync.OnceValues(func() (map[string][]*ast.File, error) {
	folders, positions := map[string][]*ast.File{}, token.NewFileSet()
	return folders, filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != ".." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		folder := path.Dir(strings.TrimPrefix(filepath.ToSlash(name), "../"))
		folders[folder] = append(folders[folder], file)
		return err
	})
})

func sourceFiles(t *testing.T) map[string][]*ast.File {
	folders, err := parsedSource()
	must(t, err)
	return folders
}

// loadPackages type-checks the declarations of the module in dir.
func loadPackages(dir string) ([]*packages.Package, error) {
	loaded, err := packages.Load(&packages.Config{
		Dir:  dir,
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax, // from source, for the unexported names
	}, "./...")
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
	}
	return loaded, err
}

var ownPackages = sync.OnceValues(func() ([]*packages.Package, error) { return loadPackages("..") })
