package export

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// A generator writes one schema in one language.
type generator struct {
	s       *schema.Schema
	lang    *language
	options Options

	reserved  namespace
	types     namespace // of the file's types and constants
	typeNames map[*schema.Field]string
	names     map[*schema.Field]string // of members, within their records
	bounds    map[*schema.Expr]bounds
	// blanks fill in the runtime file's $NAMES. Those that are not empty are also conditions.
	blanks map[string]string

	lines []string
	depth int
	function
}

// A function is the state of the one being written.
type function struct {
	stream   string // r or w
	locals   namespace
	values   map[*schema.Field]string // the variables that expressions read
	read     map[*schema.Field]bool
	compared map[*schema.Field]bool
	guessed  map[*schema.Field]bool // counters that are written before their groups are measured
	place    string                 // of the current record in its list
}

func newGenerator(s *schema.Schema, l *language, o Options) *generator {
	g := &generator{s: s, lang: l, options: o, bounds: map[*schema.Expr]bounds{}}
	g.blanks = map[string]string{"HEADER": g.header(), "PADDING": strconv.Itoa(s.PadTo)}
	g.set("MSB", s.Order == codec.MSB)
	g.nameFields()
	return g
}

func (g *generator) set(condition string, holds bool) {
	if holds {
		g.blanks[condition] = "true"
	}
}

func (g *generator) file() ([]byte, error) {
	if g.options.Port < 0 || g.options.Port > 65535 {
		return nil, fmt.Errorf("the port is %d; give one from 1 to 65535", g.options.Port)
	}
	if err := g.prepareHistory(); err != nil {
		return nil, err
	}
	if err := g.lang.declare(g); err != nil {
		return nil, err
	}
	g.blanks["TYPES"] = g.take()
	g.blanks["DECODE"] = g.body("r", g.decodePacket)
	if !g.lang.dissects {
		g.blanks["ENCODE"] = g.body("w", g.encodePacket)
		g.blanks["CHANGES"] = g.replicate()
	}
	source := g.link()
	if g.lang.format != nil {
		return g.lang.format(source)
	}
	return source, nil
}

// body writes a function until it is known which values it reads, since Go
// refuses a variable that nothing does.
func (g *generator) body(stream string, write func()) string {
	read := map[*schema.Field]bool{}
	for {
		known := len(read)
		g.function = function{
			stream: stream, locals: maps.Clone(g.reserved), read: read, place: "-1",
			values: map[*schema.Field]string{}, compared: map[*schema.Field]bool{}, guessed: map[*schema.Field]bool{},
		}
		g.depth = g.lang.depth
		write()
		if text := g.take(); len(read) == known {
			return text
		}
	}
}

// take returns the lines so far, and starts afresh.
func (g *generator) take() string {
	text := strings.Join(g.lines, "\n")
	g.lines, g.depth = nil, 0
	return text
}

// line writes text as it is, at the current depth.
func (g *generator) line(text string) {
	for part := range strings.SplitSeq(text, "\n") {
		if part != "" {
			part = strings.Repeat(g.lang.indent, g.depth) + part
		}
		g.lines = append(g.lines, part)
	}
}

// do writes a statement, unless the language needs none for this step.
func (g *generator) do(name string, operands ...string) { g.statement(g.form(name, operands...)) }

func (g *generator) statement(text string) {
	if text != "" {
		g.line(text + g.lang.ending)
	}
}

// indented writes a header, and a body one level in.
func (g *generator) indented(header string, body func()) {
	g.line(header)
	g.depth++
	body()
	g.depth--
}

func (g *generator) block(header string, body func()) {
	g.indented(header, body)
	g.line(g.form("end"))
}

// when writes body under a condition, where an empty one always holds.
func (g *generator) when(condition string, body func()) {
	if condition == "" {
		body()
		return
	}
	g.block(g.form("if", condition), body)
}

func (g *generator) either(condition string, then, otherwise func()) {
	g.indented(g.form("if", condition), then)
	g.block(g.form("else"), otherwise)
}

// join puts && or || between the conditions that are not empty.
func (g *generator) join(operator string, conditions ...string) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c string) bool { return c == "" })
	if len(conditions) < 2 {
		return strings.Join(conditions, "")
	}
	between := strings.Trim(g.form(operator, "", ""), "()")
	return "(" + strings.Join(conditions, between) + ")"
}

// fail writes the statement that reports a bad packet or value.
func (g *generator) fail(f *schema.Field, message string) {
	g.do("fail", g.stream, g.path(f), g.lang.quote(message))
}

func (g *generator) failWhen(condition string, f *schema.Field, message string) {
	g.when(condition, func() { g.fail(f, message) })
}

func (g *generator) path(f *schema.Field) string { return g.lang.quote(f.Path) }

// newLocal returns an unused name for a variable.
func (g *generator) newLocal(name string) string { return g.form("local", g.locals.claim(camel(name))) }

// let gives a value a name.
func (g *generator) let(name, value string) string {
	local := g.newLocal(name)
	g.do("let", local, value)
	return local
}

// alias gives a record a short name for the length of body, if that uses it.
func (g *generator) alias(name, record string, body func(local string)) {
	at, local := len(g.lines), g.newLocal(name)
	g.do("alias", local, record)
	declared := len(g.lines) > at
	if body(local); declared && !g.usedAfter(at, local) {
		g.lines = slices.Delete(g.lines, at, at+1)
	}
}

// each writes a loop over a list, and gives body the index.
func (g *generator) each(list string, body func(index string)) {
	index := g.locals.claim("i")
	g.loop("each", index, list, func() { body(index) })
}

func (g *generator) loop(form, variable, list string, body func()) {
	at := len(g.lines)
	g.block(g.form(form, variable, list), body)
	if g.spells("eachUnnamed") && !g.usedAfter(at, variable) {
		g.lines[at] = g.form("eachUnnamed", list)
	}
}

func (g *generator) usedAfter(line int, local string) bool {
	use := regexp.MustCompile(`(^|[^.\w])` + local + `\b`)
	return use.MatchString(g.codeOnly(strings.Join(g.lines[line+1:], "\n")))
}
