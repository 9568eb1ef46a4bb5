package document

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

// This file finds fields among the lines of the text.

func (d *Document) lines() []string { return linesOf(d.text) }

// linesOf ends every line with a line feed.
func linesOf(text []byte) []string {
	return slices.Collect(strings.Lines(strings.TrimSuffix(typed(text), "\n") + "\n"))
}

func typed(text []byte) string { return strings.ReplaceAll(string(input.TextOf(text)), "\r\n", "\n") }

// setLines replaces the text, if the result is valid.
func (d *Document) setLines(lines []string) error {
	next := *d
	if next.Type(strings.Join(lines, "")); next.Broken == nil {
		*d = next
	}
	return next.Broken
}

// Typed returns the text as an editor holds it: with line feeds, and no byte order mark.
func (d *Document) Typed() string { return typed(d.text) }

// Type is SetText for a text in the form of [Document.Typed]. The file keeps its line ends.
func (d *Document) Type(text string) {
	if bytes.Contains(input.TextOf(d.text), []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	d.SetText([]byte(text))
}

// An item is the lines of one field in a list.
type item struct {
	from, to int
	indent   string
}

var itemStart = regexp.MustCompile(`^( *)- `)

func itemOf(lines []string, f *schema.Field) (item, error) {
	var start []string
	if writtenIn(lines, f) && f.Line != f.Parent.Line {
		start = itemStart.FindStringSubmatch(lines[f.Line-1])
	}
	if start == nil {
		return item{}, fmt.Errorf("%s does not start a line of this schema with a dash, so change it in the text (F2)", f.Name)
	}
	at := item{f.Line - 1, f.Line, start[1]}
	for i := at.to; i < len(lines) && (strings.HasPrefix(lines[i], at.indent+" ") || strings.TrimSpace(lines[i]) == ""); i++ {
		if strings.TrimSpace(lines[i]) != "" {
			at.to = i + 1
		}
	}
	return at, nil
}

func items(indent string, fields []string) (lines []string) {
	for _, field := range fields {
		lines = append(lines, indent+"- "+field+"\n")
	}
	return lines
}

// run finds two fields of one group in the text.
func (d *Document) run(first, last *schema.Field) (lines []string, a, b item, err error) {
	if first.Parent != last.Parent || first.Case != last.Case {
		return nil, a, b, fmt.Errorf("%s and %s are in different groups", first.Name, last.Name)
	}
	lines = d.lines()
	a, errA := itemOf(lines, first)
	b, errB := itemOf(lines, last)
	return lines, a, b, cmp.Or(d.editable(), errA, errB)
}

func (d *Document) replaceField(f *schema.Field, fields []string) error {
	lines := d.lines()
	at, err := itemOf(lines, f)
	if err != nil {
		return err
	}
	return d.setLines(slices.Replace(lines, at.from, at.to, items(at.indent, fields)...))
}

// Owns tells whether a field is written in this text, and not in one that it imports or in the data.
func (d *Document) Owns(f *schema.Field) bool { return writtenIn(d.lines(), f) }

// An imported field has the line of the key that brought it in.
var importKey = regexp.MustCompile(`^(over|import) *:`)

func writtenIn(lines []string, f *schema.Field) bool {
	return f.Node == nil && f.Line >= 1 && f.Line <= len(lines) && !importKey.MatchString(lines[f.Line-1])
}

// FieldAt returns the field whose text holds a line, or nil.
func (d *Document) FieldAt(line int) (found *schema.Field) {
	lines := d.lines()
	for _, f := range d.Schema.Fields {
		if f.Line <= line && (found == nil || f.Line > found.Line) && writtenIn(lines, f) {
			found = f
		}
	}
	return found
}

var firstKey = regexp.MustCompile(`(?m)^([ \t]+)(fields|pages) *:`)

// Unindent takes off the margin that a schema or a lesson brings along from
// source code or a chat. Any other text stays as it is.
func Unindent(text string) string {
	margins := firstKey.FindAllStringSubmatch(text, -1)
	if margins == nil || regexp.MustCompile(`(?m)^(fields|pages) *:`).MatchString(text) {
		return text
	}
	margin := slices.MinFunc(margins, func(a, b []string) int { return len(a[1]) - len(b[1]) })[1]
	return regexp.MustCompile(`(?m)^`+margin).ReplaceAllString(text, "")
}
