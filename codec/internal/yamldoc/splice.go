package yamldoc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printing an edited syntax tree would drop comments and change spacing, so every
// change is a splice at a key. The parser gives a key's line reliably, but its
// column only roughly.

// A place is where one key and its value stand in the text.
type place struct {
	key, value, end int
}

var errSplice = errors.New("this part of the file is laid out in a way that bitlens cannot edit; change it in an editor")

func (d *Document) splice(from, to int, with string) {
	d.text, d.root = d.text[:from]+with+d.text[to:], nil
}

// Mapping returns the mapping that some keys and list indexes lead to.
func (d *Document) Mapping(route []string) (*Node, error) {
	root, err := d.Root()
	if err != nil {
		return nil, errors.New("the value is not valid YAML; quote it")
	}
	n := root.follow(route)
	if n == nil || n.Kind != Mapping {
		return nil, fmt.Errorf("the field has no %s", route[len(route)-1])
	}
	return n, nil
}

// Set changes, adds or removes a key of the mapping at a route.
func (d *Document) Set(route []string, key, value string) error {
	n, err := d.Mapping(route)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(n.Pairs, func(p Pair) bool { return p.Key.Text == key })
	switch {
	case i < 0 && value == "":
		return nil
	case i < 0 || n.Pairs[i].merged:
		if value == "" {
			value = "null" // the only way to take back a merged key
		}
		return d.insert(n, key, value)
	}
	at, ok := d.locate(n, n.Pairs[i])
	switch {
	case !ok:
		return errSplice
	case value != "":
		d.replace(n.Pairs[i].Value, at, d.spell(value, at))
	default:
		d.remove(n, at)
	}
	return nil
}

// simpleScalar matches numbers and words that YAML reads as they are written, but for null.
var simpleScalar = regexp.MustCompile(`^-?\w[\w.]*$`)

// replace changes a value. One simple scalar for another, as a slider or a
// search gives, keeps the tree: parsing would be most of the cost of the edit.
func (d *Document) replace(old *Node, at place, value string) {
	root, was := d.root, d.text[at.value:at.end]
	d.splice(at.value, at.end, value)
	if !root.aliases && was == old.Text && old.Kind == Scalar && simpleScalar.MatchString(was) && simpleScalar.MatchString(value) && !strings.EqualFold(value, "null") {
		d.root = root.with(old, value)
	}
}

// insert adds a key after the last one whose value fits on its line.
func (d *Document) insert(n *Node, key, value string) error {
	for _, p := range slices.Backward(n.Pairs) {
		at, ok := d.locate(n, p)
		if p.merged || !ok {
			continue
		}
		if d.text[at.key] == '"' {
			key = strconv.Quote(key)
		}
		entry := key + ": " + d.spell(value, at)
		if n.flow {
			d.splice(at.end, at.end, ", "+entry)
		} else {
			end := d.lineEnd(at.end)
			d.splice(end, end, "\n"+d.indent(at.key)+entry)
		}
		return nil
	}
	if len(n.Pairs) == 0 || n.flow {
		return errSplice
	}
	at, _ := d.locate(n, n.Pairs[0]) // a block with only nested values: go before the first
	d.splice(at.key, at.key, key+": "+value+"\n"+d.indent(at.key))
	return nil
}

func (d *Document) remove(n *Node, at place) {
	before := strings.TrimRight(d.text[:at.key], " \t")
	after := strings.TrimLeft(d.text[at.end:], " \t")
	next := len(d.text) - len(after)
	switch {
	case n.flow && strings.HasSuffix(before, ","):
		d.splice(len(before)-1, at.end, "")
	case n.flow && strings.HasPrefix(after, ","):
		d.splice(at.key, len(d.text)-len(strings.TrimLeft(after[1:], " ")), "")
	case n.flow:
		d.splice(at.value, at.end, "null") // its comma is on another line, perhaps behind a comment
	case strings.HasSuffix(before, "\n") && (after == "" || after[0] == '\n'):
		d.splice(len(before)-1, next, "")
	default:
		d.splice(at.key, next, "") // keeps a dash before it, or a comment after it
	}
}

// AppendField adds to the end of the list under `fields`, in the mapping at a route.
func (d *Document) AppendField(route []string, value string) error {
	group, err := d.Mapping(route)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(group.Pairs, func(p Pair) bool { return p.Key.Text == "fields" && !p.merged })
	if i < 0 {
		return errors.New("only a group with a list of fields of its own can be added to")
	}
	list := group.Pairs[i].Value
	at, ok := d.locate(group, group.Pairs[i])
	switch {
	case ok && d.text[at.value] == '[':
		end := len(strings.TrimRight(d.text[:at.end-1], ", \t\n"))
		d.splice(end, end, ", "+value)
		return nil
	case ok || list.flow:
		return errSplice
	}
	// The list goes on for as long as lines are its dashes, or deeper than those.
	dash, end := strings.Repeat(" ", max(0, list.Column-1)), d.lineEnd(at.key)
	for next := end + 1; next < len(d.text); next = d.lineEnd(next) + 1 {
		line := d.text[next:d.lineEnd(next)]
		if words := strings.TrimSpace(line); words == "" || words[0] == '#' && route != nil {
			continue
		} else if words[0] != '#' && !strings.HasPrefix(line, dash+"-") && !strings.HasPrefix(line, dash+" ") {
			break
		}
		end = d.lineEnd(next)
	}
	d.splice(end, end, "\n"+dash+"- "+value)
	return nil
}

// locate finds a pair. It fails for a value that goes on as a block below its key.
func (d *Document) locate(n *Node, p Pair) (place, bool) {
	start := d.lineStart(p.Key.Line)
	line := d.text[start:d.lineEnd(start)]
	var at place
	least := -1
	for from, column := 0, 1; from < len(line); column++ {
		if off := max(column-p.Key.Column, p.Key.Column-column); least < 0 || off < least {
			if value, ok := valueAfterKey(line, from, p.Key.Text); ok {
				at, least = place{key: start + from, value: start + value}, off
			}
		}
		_, size := utf8.DecodeRuneInString(line[from:])
		from += size
	}
	at.end = at.value + valueLength(d.text[at.value:], n.flow)
	return at, least >= 0 && at.end > at.value && !strings.ContainsAny(d.text[at.value:at.value+1], "|>")
}

var afterKey = regexp.MustCompile(`^["']?\s*:[ \t]*(?:&[^\s,}]+[ \t]*)?`)

// valueAfterKey returns where in a line the value starts, if the key stands at an offset.
func valueAfterKey(line string, at int, key string) (int, bool) {
	if at > 0 && strings.IndexByte(" \t{,", line[at-1]) < 0 {
		return 0, false
	}
	if line[at] == '"' || line[at] == '\'' {
		at++
	}
	rest, ok := strings.CutPrefix(line[at:], key)
	if !ok {
		return 0, false
	}
	colon := afterKey.FindString(rest)
	return at + len(key) + len(colon), colon != ""
}

// valueLength measures the value that text starts with.
func valueLength(text string, flow bool) int {
	depth, end := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case (c == '"' || c == '\'') && (i == 0 || depth > 0 && strings.ContainsRune("[{,:", rune(text[end-1]))):
			i += quotedLength(text[i:]) - 1
		case c == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t' || text[i-1] == '\n'):
			comment := strings.IndexByte(text[i:], '\n')
			if depth == 0 || comment < 0 {
				return end
			}
			i += comment
			continue
		case (c == '[' || c == '{') && (i == 0 || depth > 0):
			depth++
		case (c == ']' || c == '}') && depth > 0:
			depth--
		case depth == 0 && (c == '\n' || flow && (c == ',' || c == '}' || c == ']')):
			return end
		case c == ' ' || c == '\t' || c == '\n':
			continue
		}
		end = i + 1
	}
	return end
}

func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[0] == '"' && text[i] == '\\' || text[0] == '\'' && strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return len(text)
}

var (
	jsonScalar = regexp.MustCompile(`^(-?[0-9][0-9.eE+-]*|true|false|null)$`)
	plainWord  = regexp.MustCompile(`^[\w.^+-]+$`)
)

// spell quotes a value that YAML would misread, and any word in a JSON file.
func (d *Document) spell(value string, beside place) string {
	if jsonScalar.MatchString(value) || strings.ContainsAny(value[:1], `{["'`) ||
		plainWord.MatchString(value) && d.text[beside.key] != '"' {
		return d.fold(value, beside)
	}
	return strconv.Quote(value)
}

func (d *Document) lineStart(line int) (at int) {
	for ; line > 1 && at < len(d.text); line-- {
		at = min(d.lineEnd(at)+1, len(d.text))
	}
	return at
}

func (d *Document) lineEnd(at int) int {
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(d.text)
}

// indent returns the spaces that line a new key up with the one at an offset.
func (d *Document) indent(at int) string {
	return strings.Repeat(" ", at-strings.LastIndexByte(d.text[:at], '\n')-1)
}
