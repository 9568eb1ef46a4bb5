package export

import (
	"embed"
	"regexp"
	"slices"
	"strings"
)

// A runtime file is source code with a few directives, each on its own line:
//
//	@if NAME, @else, @end   keep lines when a blank is set or a name is used
//	@piece NAME...          keep lines, up to an empty one, when any of these is called
//
// and with blanks, written $NAME.
//
//go:embed runtime
var runtimes embed.FS

func (g *generator) runtime() string {
	var text []byte
	for _, part := range []string{"", "_history", "_numbers"} {
		more, _ := runtimes.ReadFile("runtime/" + g.lang.name + part + ".txt") // a language may lack a part
		text = append(text, more...)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n") // as git may check it out on Windows
}

var (
	quoted    = regexp.MustCompile(`"(\\.|[^"\\\n])*"`)
	blank     = regexp.MustCompile(`\$[A-Z]+`)
	reference = regexp.MustCompile(`(\b[rw][.:])?\w+[(.\[]`)
	spareLine = regexp.MustCompile(`\n\n+(\n|[ \t]*}\n)`)
)

// codeOnly drops strings and comments, which is wherever a schema's own text can be.
func (g *generator) codeOnly(source string) string {
	var code strings.Builder
	for line := range strings.Lines(quoted.ReplaceAllString(source, `""`)) {
		line, _, _ = strings.Cut(line, g.lang.comment)
		line, _, _ = strings.Cut(line, "/**")
		code.WriteString(line + "\n")
	}
	return code.String()
}

// link fills in the runtime file, adding pieces until all that is used is there.
func (g *generator) link() []byte {
	runtime, used := g.runtime(), map[string]bool{}
	for name, text := range g.blanks {
		used[name] = text != ""
		g.noteUses(text, used)
	}
	for {
		known, text := len(used), keepPieces(runtime, used)
		if g.noteUses(text, used); len(used) == known {
			text = blank.ReplaceAllStringFunc(text, func(name string) string { return g.blanks[name[1:]] })
			text = spareLine.ReplaceAllString(text, "\n$1")
			return []byte(strings.TrimSpace(text) + "\n")
		}
	}
}

// noteUses marks what source calls, as name( or r.name(, and the packages it names, as name.
func (g *generator) noteUses(source string, used map[string]bool) {
	for _, use := range reference.FindAllString(g.codeOnly(source), -1) {
		used[use] = true
	}
}

func keepPieces(runtime string, used map[string]bool) string {
	var text strings.Builder
	keep, piece := []bool{true}, true
	for line := range strings.Lines(runtime) {
		directive, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch last := len(keep) - 1; directive {
		case "@if":
			keep = append(keep, keep[last] && used[name])
		case "@else":
			keep[last] = keep[last-1] && !keep[last]
		case "@end":
			keep = keep[:last]
		case "@piece":
			piece = slices.ContainsFunc(strings.Fields(name), func(name string) bool { return used[name+"("] })
		default:
			if keep[last] && piece {
				text.WriteString(line)
			}
			piece = piece || directive == ""
		}
	}
	return text.String()
}
