package export

import (
	"embed"
	"io/fs"
	"maps"
	"strings"
	"sync"
	"text/scanner"
	"text/template"
	"unicode"
)

// A language's runtime is its files here, in order of name. They are a
// text/template of a file, in which an action may take a line of its own:
//
//	@if .MSB, @else, @end   stand for {{if .MSB}} and so on
//	@if uses "math."        holds when the code has that name, before that character
//	@piece NAME...          keeps lines, up to an empty one, when any of these is called
//	@reserve NAME...        keywords: no package, type or variable may have these names
//	@internal NAME...       no type or variable may
//	@inherit NAME...        no member of a record may
//
//go:embed runtime
var runtimeFiles embed.FS

type runtime struct {
	template                      *template.Template
	comment                       string
	pieces                        namespace
	reserved, internal, inherited string
}

// runtimes holds a *runtime, which never changes, by the name of its language.
var runtimes sync.Map

func readRuntime(l language) *runtime {
	if r, ok := runtimes.Load(l.name); ok {
		return r.(*runtime)
	}
	r := &runtime{comment: l.comment, pieces: namespace{}}
	var text strings.Builder
	names, _ := fs.Glob(runtimeFiles, "runtime/"+l.name+"[._]*") // the pattern is sound
	for _, name := range names {
		content, _ := runtimeFiles.ReadFile(name)
		closing := ""
		for line := range strings.Lines(strings.ReplaceAll(string(content), "\r", "")) { // as git may check it out on Windows
			switch directive, rest, _ := strings.Cut(line, " "); {
			case directive == "@reserve":
				r.reserved, line = r.reserved+rest, ""
			case directive == "@internal":
				r.internal, line = r.internal+rest, ""
			case directive == "@inherit":
				r.inherited, line = r.inherited+rest, ""
			case directive == "@piece":
				maps.Copy(r.pieces, newNamespace(rest))
				line, closing = `{{if uses "`+strings.Join(strings.Fields(rest), `(" "`)+`("}}`, "{{end}}"
			case line[0] == '@':
				line = "{{" + strings.TrimSpace(line[1:]) + "}}"
			case line == "\n":
				line, closing = line+closing, ""
			}
			text.WriteString(line)
		}
	}
	r.template = template.Must(template.New("runtime").Funcs(template.FuncMap{"uses": namespace{}.hasAny}).Parse(text.String()))
	runtimes.Store(l.name, r)
	return r
}

// link fills in the runtime, adding pieces until all that is used is there.
func (r *runtime) link(f *file) ([]byte, error) {
	used := namespace{}
	t := template.Must(r.template.Clone()).Funcs(template.FuncMap{"uses": used.hasAny})
	for {
		var text strings.Builder
		if err := t.Execute(&text, f); err != nil {
			return nil, err
		}
		known := len(used)
		if r.addUses(used, text.String()); len(used) == known {
			return tidy(text.String()), nil
		}
	}
}

// addUses adds the names in source, alone and with the character after each.
// The methods of the streams r and w keep those before them.
func (r *runtime) addUses(used namespace, source string) {
	all := tokens(strings.ReplaceAll(source, r.comment, "//"))
	for i := 2; i+1 < len(all); i++ {
		name := all[i]
		if !unicode.IsLetter(rune(name[0])) {
			continue
		}
		if (all[i-2] == "r" || all[i-2] == "w") && (all[i-1] == "." || all[i-1] == ":") {
			name = all[i-2] + all[i-1] + name
		}
		used[name], used[name+all[i+1][:1]] = true, true
	}
}

// tokens splits code into names, strings and single characters, and drops its comments.
func tokens(code string) (all []string) {
	var s scanner.Scanner
	s.Init(strings.NewReader(code))
	s.Mode = scanner.ScanIdents | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // other languages have other escapes
	for s.Scan() != scanner.EOF {
		all = append(all, s.TokenText())
	}
	return all
}

// tidy drops the empty lines that follow another, or that end a block.
func tidy(text string) (tidied []byte) {
	gap := false
	for line := range strings.Lines(strings.TrimSpace(text) + "\n") {
		if line != "\n" {
			if gap && strings.Trim(line, " \t;\n") != "}" {
				tidied = append(tidied, '\n')
			}
			tidied = append(tidied, line...)
		}
		gap = line == "\n"
	}
	return tidied
}
