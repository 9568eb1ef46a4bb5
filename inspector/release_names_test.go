//go:build unix

package inspector

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// readLists reads a file of titled lists, with a member on each line.
func readLists(t *testing.T, path string) map[string][]string {
	lists := map[string][]string{}
	for _, f := range txtar.Parse([]byte(readFile(t, path))).Files {
		lists[f.Name] = strings.FieldsFunc(string(f.Data), func(r rune) bool { return r == '\n' })
	}
	return lists
}

func writeLists(t *testing.T, path, about string, lists map[string][]string) {
	archive := txtar.Archive{Comment: []byte(about)}
	for _, title := range slices.Sorted(maps.Keys(lists)) {
		members := slices.Compact(slices.Sorted(slices.Values(lists[title])))
		archive.Files = append(archive.Files, txtar.File{Name: title, Data: []byte(strings.Join(members, "\n"))})
	}
	must(t, os.WriteFile(path, txtar.Format(&archive), 0o644))
}

func TestReleaseNames(t *testing.T) {
	path := filepath.Join(enterReleaseFolder(t), "names.txtar")
	lists := readLists(t, path)
	for command, promised := range lists {
		status, stdout, stderr := subject(t).capture(t, strings.Fields(command), nil)
		names := namesIn(t, command, string(stdout))
		if status != 0 || len(names) == 0 {
			t.Fatalf("%s gives no names, and the status %d: %s", command, status, stderr)
		}
		if *recordFlag {
			lists[command] = names
		} else if gone := without(promised, names); len(gone) > 0 {
			t.Errorf("%s no longer has\n\t%s\nand has gained\n\t%s", command, strings.Join(gone, "\n\t"), strings.Join(without(names, promised), "\n\t"))
		}
	}
	if *recordFlag {
		writeLists(t, path, "What each command of the release listed or declared. A later one may only add to it.", lists)
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// namesIn returns what a program may rely on in a command's output.
func namesIn(t *testing.T, command, text string) []string {
	switch {
	case strings.HasSuffix(command, "--help"): // flags and commands
		return matches(text, `(?m)^ +(?:(-\w), )?(--[\w-]+)`, `(?m)^  ([a-z]+)  +[A-Z]`)
	case command == "schemas":
		return matches(text, `(?m)^(\S+)`)
	case command == "learn --list": // a lesson goes by its number or its name
		return matches(text, `(?m)^(\d+)\*? +(\S+)`)
	case strings.Contains(command, "--lang go"):
		return goNames(t, text)
	case strings.Contains(command, "--lang ts"):
		return typeScript.names(text)
	case strings.Contains(command, "--lang cs"):
		return cSharp.names(text)
	case strings.Contains(command, "--lang lua"): // the protocol, its expert item and its fields
		return matches(text, `Proto(?:Expert\.new)?\("([^"]+)"`, `(?m)^\s*field\("([^"]+)"`, `ProtoField\.new\(label, "([^"]+)"`)
	}
	t.Fatalf("namesIn does not know what %s prints", command)
	return nil
}

// matches returns the groups of each match, joined by spaces.
func matches(text string, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			names = append(names, strings.TrimSpace(strings.Join(match[1:], " ")))
		}
	}
	return names
}

// goNames returns the exported declarations of a file, without the names of parameters.
func goNames(t *testing.T, source string) (names []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	must(t, err)
	add := func(format string, args ...any) { names = append(names, fmt.Sprintf(format, args...)) }
	add("package %s", file.Name)
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if receiver := goTypes(n.Recv); receiver == "" || ast.IsExported(strings.TrimLeft(receiver, "(*")) {
				add("func %s%s%s%s %s", receiver, n.Name, goTypes(n.Type.TypeParams), goTypes(n.Type.Params), goTypes(n.Type.Results))
			}
			return false
		case *ast.TypeSpec:
			record, ok := n.Type.(*ast.StructType)
			if !ok {
				add("type %s %s", n.Name, types.ExprString(n.Type))
				break
			}
			add("type %s%s struct", n.Name, goTypes(n.TypeParams))
			for _, field := range record.Fields.List {
				for _, name := range field.Names {
					add("%s.%s %s", n.Name, name, types.ExprString(field.Type))
				}
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				text := name.Name
				if n.Type != nil {
					text += " " + types.ExprString(n.Type)
				}
				if i < len(n.Values) {
					text += " = " + types.ExprString(n.Values[i])
				}
				add("%s", text)
			}
		}
		return true
	})
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names
}

func goTypes(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var each []string
	for _, field := range list.List {
		each = append(each, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return "(" + strings.Join(each, ", ") + ")"
}

// A braceLanguage says enough about a language with braces to find its public declarations.
type braceLanguage struct {
	scope   *regexp.Regexp // a declaration whose braces hold others; the group is its name
	public  func(scope, declaration string) bool
	ignored *regexp.Regexp // what a caller cannot depend on, but for the groups
}

var typeScript = braceLanguage{
	scope: regexp.MustCompile(`^export (?:interface|class|enum|const) (\w+)`),
	public: func(scope, declaration string) bool {
		if scope == "" {
			return strings.HasPrefix(declaration, "export ")
		}
		// History's methods serve encode and decode. The other languages can hide theirs.
		return scope != "History." && !strings.HasPrefix(declaration, "private ")
	},
	ignored: regexp.MustCompile(`(\(|\[|, )\w+(?:: |(\?): |( = ))| =$`), // the names of parameters
}

var cSharp = braceLanguage{
	scope: regexp.MustCompile(`^(?:namespace|public (?:\w+ )*(?:class|struct|enum|interface)) ([\w.]+)`),
	public: func(_, declaration string) bool {
		return strings.HasPrefix(declaration, "public ") || strings.HasPrefix(declaration, "namespace ")
	},
	ignored: regexp.MustCompile(`^public |partial | = new .*| : base\(.*`),
}

var (
	commentOrString = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)
	typeLiteral     = regexp.MustCompile(`\): \{[^{}]*\}`)
	declarationEnd  = regexp.MustCompile(`[{};]|,\n`)
)

// names returns the public declarations, each after the name of its type.
func (l braceLanguage) names(source string) (names []string) {
	source = commentOrString.ReplaceAllString(source, "")
	source = typeLiteral.ReplaceAllStringFunc(source, strings.NewReplacer("{", "<", "}", ">", ";", " &").Replace)
	const hidden = "-" // a function's body, or a type that is not public
	scopes, start := []string{""}, 0
	for _, end := range declarationEnd.FindAllStringIndex(source, -1) {
		text, mark := strings.Join(strings.Fields(source[start:end[0]]), " "), source[end[0]]
		if mark == ',' && strings.Count(text, "(") > strings.Count(text, ")") {
			continue
		}
		start = end[1]
		scope, inner := scopes[len(scopes)-1], hidden
		if scope != hidden && text != "" && l.public(scope, text) {
			names = append(names, scope+l.ignored.ReplaceAllString(text, "$1$2$3"))
			if match := l.scope.FindStringSubmatch(text); match != nil && strings.HasPrefix(text, "namespace ") {
				inner = ""
			} else if match != nil {
				inner = match[1] + "."
			}
		}
		switch mark {
		case '{':
			scopes = append(scopes, inner)
		case '}':
			scopes = scopes[:len(scopes)-1]
		}
	}
	return names
}

func TestPublicNamesAreFound(t *testing.T) {
	for _, c := range []struct{ lang, source, want string }{
		{"go", `package p
			const KindChat, hidden = 2, 3
			type Packet struct { X, y uint8 }
			type reader struct { Left int }
			func (r *reader) Read() {}
			func (p *Packet) Encode(dst, more []byte) (n int, err error) { const Inner = 1; return }`,
			"package p | KindChat = 2 | type Packet struct | Packet.X uint8 | func (*Packet)Encode([]byte, []byte) (int, error)"},
		{"ts", `export interface Packet { /** a; { */ x?: number; }
			export const Kind = {
			  chat: 2,
			} as const;
			class Reader { left(): number { return "}"; } }
			export class Fault { private at = 0; constructor(at: number) { this.at = at; } }
			export function changes(now: Packet,
			  history = new History()): { send: Packet; changed: boolean } { return {}; }`,
			"export interface Packet | Packet.x?: number | export const Kind | Kind.chat: 2 | export class Fault | Fault.constructor(number) | " +
				"export function changes(Packet,  = new History()): < send: Packet & changed: boolean >"},
		{"cs", `namespace Game.Net { using System;
			public sealed class Packet { public List<int> Xs = new List<int>(); int hidden; public const int Chat = 2; }
			sealed class Reader { public long Left; }
			public static partial class Codec { public static Packet Decode(byte[] data) { char c = '{'; return null; } } }`,
			"namespace Game.Net | sealed class Packet | Packet.List<int> Xs | Packet.const int Chat = 2 | static class Codec | Codec.static Packet Decode(byte[] data)"},
	} {
		if got := strings.Join(namesIn(t, "export --lang "+c.lang, c.source), " | "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.lang, got, c.want)
		}
	}
}
