package inspector

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// importOrder lists every package. Each may import only those before it.
// A package may be listed before it is written.
var importOrder = strings.Fields(`
	assets
	assets/prereq

	codec
	codec/internal/yamldoc
	codec/internal/transform
	codec/internal/tree
	codec/internal/program
	codec/internal/randomschema
	codec/schema
	codec/export
	codec/export/internal/snapshot

	scenes/internal/tracefile
	scenes/internal/resend
	scenes/internal/geometry
	scenes/internal/decimal
	scenes
	scenes/replication
	scenes/tune

	inspector/internal/english
	inspector/internal/host
	inspector/internal/terminal
	inspector/internal/input
	inspector/internal/capture/dissect
	inspector/internal/capture/paste
	inspector/internal/capture/pcapfile
	inspector/internal/capture
	inspector/internal/tap
	inspector/internal/flow
	inspector/internal/describe
	inspector/internal/truth
	inspector/internal/truth
	inspector/internal/breakdown
	inspector/internal/score
	inspector/internal/doctor
	inspector/internal/infer
	inspector/internal/samples
	inspector/internal/lessons
	inspector/internal/valuefile
	inspector/internal/job
	inspector/internal/view
	inspector/internal/document
	inspector/internal/simulate
	inspector/internal/browse
	inspector/internal/workspace
	inspector/internal/ui
	inspector/internal/window
	inspector/internal/listing
	inspector/internal/report
	inspector/internal/site
	inspector/internal/release
	inspector
	.

	codec/bench`)

// onlyImporters gives, for an import path and those under it, the packages that may import it.
var onlyImporters = map[string][]string{
	"bitlens/inspector/internal/workspace": {"inspector/internal/window", "inspector"},
	"github.com/hajimehoshi/ebiten":        {"inspector/internal/ui", "inspector/internal/window"},
	"github.com/ebitengine":                {"inspector/internal/ui", "inspector/internal/window"},
}

const maxMethods = 40

func TestImportsRunOneWayAndTypesStaySmall(t *testing.T) {
	offences := map[string]string{} // with the rule that each breaks
	for folder, files := range sourceFiles(t) {
		if !slices.Contains(importOrder, folder) {
			t.Errorf("list %s in importOrder in inspector/structure_test.go, after the packages that it imports", folder)
			continue
		}
		for _, file := range files {
			for _, spec := range file.Imports {
				path := strings.Trim(spec.Path.Value, `"`)
				if rule := importRuleBroken(folder, path); rule != "" {
					offences[folder+" imports "+path] = rule
				}
			}
		}
		for name, methods := range methodsByType(files) {
			if len(methods) > maxMethods {
				offences[folder+"."+name+" has too many methods"] = fmt.Sprintf("%d, and the most is %d", len(methods), maxMethods)
			}
		}
	}
	for offence, rule := range offences {
		t.Errorf("%s: %s", offence, rule)
	}
}

func importRuleBroken(folder, path string) string {
	for root, importers := range onlyImporters {
		if strings.HasPrefix(path+"/", root+"/") && !slices.Contains(importers, folder) {
			return "only " + strings.Join(importers, " and ") + " may"
		}
	}
	imported, own := strings.CutPrefix(path, "bitlens/")
	host, _, _ := strings.Cut(path, "/")
	switch {
	case folder == "codec" && (own || strings.Contains(host, ".")):
		return "codec uses only the standard library"
	case own && slices.Index(importOrder, imported) > slices.Index(importOrder, folder):
		return "that is against importOrder in inspector/structure_test.go"
	}
	return ""
}

// methodsByType returns the set of methods that each type declares.
func methodsByType(files []*ast.File) map[string]map[string]bool {
	methods := map[string]map[string]bool{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv != nil {
				name, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
				if methods[name] == nil {
					methods[name] = map[string]bool{}
				}
				methods[name][f.Name.Name] = true
			}
		}
	}
	return methods
}

func TestImportRulesRefuse(t *testing.T) {
	for _, c := range [][2]string{
		{"codec", "golang.org/x/text"},
		{"codec", "bitlens/assets"},
		{"codec/schema", "bitlens/scenes"},
		{"inspector/internal/capture", "bitlens/inspector/internal/flow"},
		{"inspector/internal/ui", "bitlens/inspector/internal/workspace"},
		{"inspector/internal/workspace", "github.com/hajimehoshi/ebiten/v2/inpututil"},
		{"inspector", "github.com/ebitengine/debugui"},
	} {
		if importRuleBroken(c[0], c[1]) == "" {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}
