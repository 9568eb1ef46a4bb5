package yamldoc

import (
	"strings"
)

// This file edits whole items of a list.

const commentWidth = 100 // columns

// An item is where a mapping in a list stands.
type item struct {
	start, end int // of the mapping
	// line is where its first line starts, if nothing but its dash comes before it there. Otherwise it is -1.
	line   int
	dashed bool
}

func (d *Document) item(route []string) (item, error) {
	n, err := d.Mapping(route)
	if err != nil {
		return item{}, err
	}
	first, _ := d.locate(n, n.Pairs[0])
	it := item{start: first.key, line: -1}
	if n.flow {
		it.start = len(strings.TrimRight(d.text[:first.key], " \t\n")) - 1
	}
	if first.key == 0 || n.Pairs[0].merged || n.flow && d.text[it.start] != '{' {
		return item{}, errSplice
	}
	line := strings.LastIndexByte(d.text[:it.start], '\n') + 1
	lead := strings.TrimSpace(d.text[line:it.start])
	if it.dashed = lead == "-"; it.dashed || lead == "" {
		it.line = line
	}
	switch {
	case !it.dashed && !d.root.follow(route[:len(route)-1]).flow:
		return item{}, errSplice
	case n.flow:
		it.end = it.start + valueLength(d.text[it.start:], true)
	default:
		for it.end = d.lineEnd(it.start); it.end < len(d.text) && strings.HasPrefix(d.text[it.end+1:], d.indent(it.start)); {
			it.end = d.lineEnd(it.end + 1)
		}
	}
	return it, nil
}

// margin returns the spaces that the line at an offset starts with.
func (d *Document) margin(at int) string {
	line := d.text[strings.LastIndexByte(d.text[:at], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

// above returns the start of the comment lines just above a line, or of the
// highest of those that begins with some text.
func (d *Document) above(line int, beginning string) (start int) {
	for start = line; line > 0; {
		line = strings.LastIndexByte(d.text[:line-1], '\n') + 1
		words, comment := strings.CutPrefix(strings.TrimLeft(d.text[line:], " "), "#")
		if !comment {
			break
		} else if strings.HasPrefix(words, beginning) {
			start = line
		}
	}
	return start
}

// InsertBefore adds an item to a list, before the mapping at a route and its comment.
func (d *Document) InsertBefore(route []string, value string) error {
	it, err := d.item(route)
	switch {
	case err != nil:
	case it.dashed:
		at := d.above(it.line, "")
		d.splice(at, at, d.margin(it.line)+"- "+value+"\n")
	default:
		d.splice(it.start, it.start, value+", ")
	}
	return err
}

// Remove takes the mapping at a route out of its list.
func (d *Document) Remove(route []string) error {
	it, err := d.item(route)
	if err != nil {
		return err
	}
	after := strings.TrimLeft(d.text[it.end:], " \t\n")
	switch before := strings.TrimRight(d.text[:it.start], " \t\n"); {
	case it.dashed:
		d.splice(it.line, min(d.lineEnd(it.end)+1, len(d.text)), "")
	case strings.HasPrefix(after, ","):
		d.splice(it.start, len(d.text)-len(strings.TrimLeft(after[1:], " ")), "")
	default:
		d.splice(len(strings.TrimSuffix(before, ",")), it.end, "")
	}
	return nil
}

// Comment puts a comment above the mapping at a route, in place of one that
// starts with the same word. An item that has no dash, as in JSON, gets none.
func (d *Document) Comment(route []string, text string) error {
	it, err := d.item(route)
	words := strings.Fields(text)
	if err != nil || !it.dashed || len(words) == 0 {
		return err
	}
	opening := d.margin(it.line) + "#"
	lines, line := "", opening
	for _, word := range words {
		if line != opening && len(line)+1+len(word) > commentWidth {
			lines, line = lines+line+"\n", opening
		}
		line += " " + word
	}
	d.splice(d.above(it.line, " "+words[0]+" "), it.line, lines+line+"\n")
	return nil
}

// fold gives a line to each entry of a long mapping that has none within it.
func (d *Document) fold(value string, beside place) string {
	entries := strings.Split(value[1:], `, "`)
	if !strings.HasPrefix(value, `{"`) || len(entries) < 4 || strings.ContainsAny(value[1:], "{[#") {
		return value
	}
	next := "\n" + d.margin(beside.key) + "    "
	return "{" + next + strings.Join(entries, ","+next+`"`)
}
