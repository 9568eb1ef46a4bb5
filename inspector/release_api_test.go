//go:build unix

package inspector

import (
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

var sourceFlag = flag.String("source", "", "with -record, the absolute `path` of the release's source")

func TestReleaseAPI(t *testing.T) {
	const path = "testdata/release/api.txt"
	if *recordFlag {
		if *sourceFlag == "" {
			t.Fatal("-record needs -source")
		}
		released, err := loadPackages(*sourceFlag)
		must(t, err)
		must(t, os.WriteFile(path, []byte(flatAPI(t, released)), 0o644))
		return
	}
	now, err := ownPackages()
	must(t, err)
	for _, change := range incompatibleChanges(t, readFile(t, path), flatAPI(t, now)) {
		t.Error(change)
	}
}

// The importer is shared so that a type of the standard library is the same on both sides.
// It asks the go command, since a test built with -trimpath does not know where that library is.
var standardLibrary = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
})

func incompatibleChanges(t *testing.T, before, after string) (changes []string) {
	check := func(source string) *types.Package {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "api.txt", source, 0)
		must(t, err)
		p, err := (&types.Config{Importer: standardLibrary, IgnoreFuncBodies: true}).Check("api", positions, []*ast.File{file}, nil)
		must(t, err)
		return p
	}
	for _, change := range apidiff.Changes(check(before), check(after)).Changes {
		if !change.Compatible {
			changes = append(changes, change.Message)
		}
	}
	return changes
}

const flatHeader = `// The exported API as one package, in which Schema_Parse is schema.Parse.
// A name in lower case is a type that a program can reach but not name.
package api
`

// flatAPI declares what all the importable packages export, in one package.
// Given the real ones, apidiff would refuse a type that became an alias of an
// internal one. Within a package it follows the alias and compares the members.
func flatAPI(t *testing.T, loaded []*packages.Package) string {
	f := flattener{own: map[*types.Package]bool{}, named: map[string]*types.Package{}, imports: map[string]bool{}, declared: map[string]string{}}
	for _, p := range loaded {
		f.own[p.Types] = true
	}
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if isImportable(p.Types) && token.IsExported(name) {
				f.declare(p.Types.Scope().Lookup(name))
			}
		}
	}
	text := flatHeader
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		text += fmt.Sprintf("import %q\n", path)
	}
	for _, name := range slices.Sorted(maps.Keys(f.declared)) {
		text += f.declared[name] + "\n"
	}
	source, err := format.Source([]byte(text))
	must(t, err)
	return string(source)
}

func isImportable(p *types.Package) bool {
	return p.Name() != "main" && !slices.Contains(strings.Split(p.Path(), "/"), "internal")
}

type flattener struct {
	own      map[*types.Package]bool
	named    map[string]*types.Package // those of own that were met, by name
	imports  map[string]bool
	declared map[string]string // source, by flat name
}

// declare adds an object and the types that it mentions, and returns its flat name.
func (f flattener) declare(object types.Object) string {
	name := object.Pkg().Name() + "_" + object.Name()
	if isImportable(object.Pkg()) && object.Exported() {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	if _, done := f.declared[name]; !done {
		f.declared[name] = "" // a type may mention itself
		f.declared[name] = f.declaration(name, object)
	}
	return name
}

func (f flattener) declaration(name string, object types.Object) string {
	switch object := object.(type) {
	case *types.Const:
		value, typed := object.Val().ExactString(), f.text(object.Type())
		if strings.HasPrefix(typed, "untyped ") {
			typed = ""
		}
		if !strings.HasPrefix(value, `"`) {
			value = strings.Replace(value, "/", ".0/", 1) // a fraction
		}
		return fmt.Sprintf("const %s %s = %s", name, typed, value)
	case *types.Func:
		return "func " + name + strings.TrimPrefix(f.text(object.Type()), "func")
	case *types.Var:
		return "var " + name + " " + f.text(object.Type())
	}
	head := "type " + f.text(object.Type()) // with its type parameters
	named, ok := object.Type().(*types.Named)
	if !ok {
		return head + " = " + f.text(types.Unalias(object.Type()))
	}
	text := head + " " + f.underlying(named.Underlying())
	for method := range named.Methods() {
		if method.Exported() {
			text += fmt.Sprintf("\nfunc (%s) %s%s", f.text(method.Signature().Recv().Type()), method.Name(), strings.TrimPrefix(f.text(method.Type()), "func"))
		}
	}
	return text
}

// underlying leaves out what is unexported, but keeps whether a struct can be
// compared, and whether another package can implement an interface.
func (f flattener) underlying(t types.Type) string {
	var members []string
	switch t := t.(type) {
	case *types.Struct:
		for field := range t.Fields() {
			if field.Embedded() {
				members = append(members, f.text(field.Type()))
			} else if field.Exported() {
				members = append(members, field.Name()+" "+f.text(field.Type()))
			}
		}
		if !types.Comparable(t) {
			members = append(members, "_ func()")
		}
		return "struct {\n" + strings.Join(members, "\n") + "\n}"
	case *types.Interface:
		if !t.IsMethodSet() {
			break
		}
		for method := range t.Methods() {
			if method.Exported() {
				members = append(members, method.Name()+strings.TrimPrefix(f.text(method.Type()), "func"))
			} else {
				members = append(members, method.Name()+"()")
			}
		}
		return "interface {\n" + strings.Join(members, "\n") + "\n}"
	}
	return f.text(t)
}

var ownName = regexp.MustCompile(`@(\w+)\.(\w+)`)

func (f flattener) text(t types.Type) string {
	text := types.TypeString(t, func(p *types.Package) string {
		if !f.own[p] {
			f.imports[p.Path()] = true
			return p.Name()
		}
		f.named[p.Name()] = p
		return "@" + p.Name()
	})
	return ownName.ReplaceAllStringFunc(text, func(match string) string {
		from, name, _ := strings.Cut(match[1:], ".")
		return f.declare(f.named[from].Scope().Lookup(name))
	})
}

func TestIncompatibleChangesAreFound(t *testing.T) {
	const (
		field   = "type Field struct { Name string; Bits int }\nfunc (*Field) Label() string { return \"\" }\n"
		parse   = "func Parse() *Field { return nil }\n"
		alias   = "import \"m/internal/program\"\ntype Field = program.Node\n" + parse
		user    = "package tune\nimport \"m/schema\"\nfunc Keep(*schema.Field) {}"
		release = field + parse
	)
	node := strings.ReplaceAll(field, "Field", "Node")
	flat := func(schema, program string) string {
		dir := t.TempDir()
		for name, text := range map[string]string{
			"go.mod": "module m\ngo 1.26", "tune/a.go": user,
			"schema/a.go": "package schema\n" + schema, "internal/program/a.go": "package program\n" + program,
		} {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		loaded, err := loadPackages(dir)
		must(t, err)
		return flatAPI(t, loaded)
	}
	before := flat(release, "")
	for name, c := range map[string]struct{ schema, program, want string }{
		"an addition":               {release + "func Check() {}", "", ""},
		"a removed name":            {field, "", "Schema_Parse: removed"},
		"an alias":                  {alias, node, ""},
		"an alias without a field":  {alias, strings.Replace(node, "Bits int", "bits int", 1), "Bits: removed"},
		"an alias without a method": {alias, strings.Replace(node, "Label", "label", 1), "Label: removed"},
		"an alias with a new type":  {alias, strings.Replace(node, "Bits int", "Bits uint", 1), "Bits: changed from int to uint"},
		"a struct that == refuses":  {strings.Replace(release, "Bits int", "Bits int; steps []int", 1), "", "comparable"},
	} {
		got := incompatibleChanges(t, before, flat(c.schema, c.program))
		if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.Contains(got[0], c.want)) {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}
