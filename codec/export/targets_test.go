package export

import (
	"bytes"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
)

// A project is a directory in which exported code is compiled and run.
type project struct {
	t   testing.TB
	dir string
}

func newProject(t testing.TB) project { return project{t, t.TempDir()} }

func (w project) write(name string, text []byte) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, text, 0o644); err != nil {
		w.t.Fatal(err)
	}
}

func (w project) export(name string, s *schema.Schema, lang string, o Options) []byte {
	w.t.Helper()
	source, err := Generate(s, lang, o)
	if err != nil {
		w.t.Fatalf("%s: %v", name, err)
	}
	w.write(name, source)
	return source
}

func (w project) copyDriver(name string) {
	w.t.Helper()
	text, err := os.ReadFile("testdata/drivers/" + name)
	if err != nil {
		w.t.Fatal(err)
	}
	w.write(name, text)
}

func (w project) command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = prereq.Program(w.t, program)
	}
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir = w.dir
	return cmd
}

func (w project) run(input, program string, args ...string) string {
	w.t.Helper()
	var stderr bytes.Buffer
	cmd := w.command(program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%s: %v\n%.3000s\n%.3000s", program, err, stderr.Bytes(), output)
	}
	return string(output)
}

// tsc runs the TypeScript compiler. It ends too soon to gain from Node's optimizer, and
// makes so much garbage that a larger young generation saves a tenth of its time.
func (w project) tsc(args ...string) {
	w.t.Helper()
	w.run("", "node", append([]string{"--no-opt", "--min-semi-space-size=64", prereq.Program(w.t, "tsc"), "--removeComments"}, args...)...)
}

// compare puts every request to a driver, and reports the first wrong answer for each layout.
func (w project) compare(layouts []*layout, lang backend, program string, args ...string) {
	var exchanges []exchange
	for _, l := range layouts {
		g := generatorOf(w.t, l.schema, lang, Options{})
		decodes, encodes := l.decodes(g), l.encodes(g)
		good := func(e exchange) bool { return e.answer != "error" }
		if !slices.ContainsFunc(encodes, good) && !strings.HasPrefix(l.name, "tangle") { // some of those contradict themselves
			w.t.Errorf("%s: no packet could be decoded and encoded, so little is shown", l.name)
		}
		exchanges = append(exchanges, slices.Concat(decodes, encodes, l.replicates(w.t, g))...)
	}
	var requests strings.Builder
	for _, e := range exchanges {
		requests.WriteString(e.request + "\n")
	}
	answers := strings.Split(strings.TrimSpace(strings.ReplaceAll(w.run(requests.String(), program, args...), "\r", "")), "\n")
	if len(answers) != len(exchanges) {
		w.t.Fatalf("%d answers to %d requests", len(answers), len(exchanges))
	}
	failed, refused := map[string]bool{}, 0
	for i, e := range exchanges {
		if name, _, _ := strings.Cut(e.request, " "); answers[i] != e.answer && !failed[name] {
			failed[name] = true
			w.t.Errorf("%.1500s\n got %s\nwant %s", e.request, near(answers[i], e.answer), near(e.answer, answers[i]))
		}
		if e.answer == "error" {
			refused++
		}
	}
	w.t.Logf("%d requests on %d layouts, %d of them to be refused", len(exchanges), len(layouts), refused)
}

func generatorOf(t testing.TB, s *schema.Schema, b backend, o Options) *generator {
	t.Helper()
	g, err := newGenerator(s, b, o)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// near returns the part of text around its first difference from other.
func near(text, other string) string {
	at := 0
	for at < min(len(text), len(other)) && text[at] == other[at] {
		at++
	}
	return text[max(0, at-80):min(len(text), at+80)]
}

const goModule = "module exported\n\ngo 1.21\n"

func TestGoMatchesTheSchema(t *testing.T) {
	t.Parallel()
	w := newProject(t)
	var imports, packets, entities string
	for _, l := range allLayouts(t) {
		source := w.export(l.name+"/"+FileName(l.schema, "go"), l.schema, "go", Options{Package: l.name})
		if formatted, _ := format.Source(source); !bytes.Equal(formatted, source) {
			t.Errorf("gofmt would change %s", l.name)
		}
		imports += `import "exported/` + l.name + "\"\n"
		packets += `"` + l.name + `": new(` + l.name + ".Packet),\n"
		if bytes.Contains(source, []byte("*Entity) Changes(")) {
			entities += `"` + l.name + `": ` + l.name + ".Entity{},\n"
		}
	}
	w.write("go.mod", []byte(goModule))
	w.write("layouts.go", []byte("package main\n"+imports+"var packets = map[string]any{\n"+packets+"}\nvar entities = map[string]any{\n"+entities+"}\n"))
	w.copyDriver("main.go")
	// With the folder's name trimmed, Go's cache serves what has not changed since the last run.
	w.run("", "go", "vet", "-trimpath", "./...")
	w.compare(allLayouts(t), golang{}, "go", "run", "-trimpath", ".")
}

// tscFlags leave out the libraries of browsers and of Node, so the code can use neither.
var tscFlags = strings.Fields("--strict --noUncheckedIndexedAccess --exactOptionalPropertyTypes --lib es2020 --target es2020 --module commonjs --skipLibCheck --noEmitOnError")

var untyped = regexp.MustCompile(`(:|\bas|<) *any\b`)

func TestTypeScriptMatchesTheSchema(t *testing.T) {
	t.Parallel()
	w, files := newProject(t), []string{}
	for _, l := range allLayouts(t) {
		if untyped.Match(w.export(l.name+".ts", l.schema, "ts", Options{})) {
			t.Errorf("%s uses any", l.name)
		}
		files = append(files, l.name+".ts")
	}
	w.copyDriver("main.js")
	w.tsc(append(files, tscFlags...)...)
	w.compare(allLayouts(t), typescript{}, "node", "main.js")
}

func TestCSharpMatchesTheSchema(t *testing.T) {
	t.Parallel()
	w, args := newProject(t), []string{"-langversion:4", "-warn:0", "-out:main.exe", "Main.cs"}
	for _, l := range allLayouts(t) {
		w.export(l.name+".cs", l.schema, "cs", Options{Package: l.name})
		args = append(args, l.name+".cs")
	}
	w.copyDriver("Main.cs")
	w.run("", "mcs", args...)
	w.compare(allLayouts(t), csharp{}, "mono", "main.exe")
}
