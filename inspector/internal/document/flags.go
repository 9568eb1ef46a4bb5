package document

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A schema keeps the flags that it was last looked through in a comment, which
// can also be copied to a command line.
const flagsPrefix = "# open with:"

var (
	flagsLine = regexp.MustCompile(`(?m)^` + flagsPrefix + `.*\n?`)
	flagPair  = regexp.MustCompile(`--([a-z-]+) ("(?:\\.|[^"\\])*"|\S+)`)
	bareValue = regexp.MustCompile(`^[\w.,:=%-]+$`)
)

// Flags returns the flags in that comment, by name.
func (d *Document) Flags() map[string]string {
	flags := map[string]string{}
	for _, m := range flagPair.FindAllStringSubmatch(flagsLine.FindString(d.Typed()), -1) {
		if flags[m[1]] = m[2]; m[2][0] == '"' {
			flags[m[1]], _ = strconv.Unquote(m[2]) // a bad one is left at its default
		}
	}
	return flags
}

// SetFlags writes that comment, or with no flags removes it.
func (d *Document) SetFlags(flags map[string]string) {
	if maps.Equal(flags, d.Flags()) {
		return
	}
	text := flagsLine.ReplaceAllString(d.Typed(), "")
	if len(flags) > 0 {
		text = flagsPrefix + " " + Spell(flags) + "\n" + text
	}
	d.Type(text)
}

// Spell writes flags as a command line has them.
func Spell(flags map[string]string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		value := flags[name]
		if !bareValue.MatchString(value) {
			value = strconv.Quote(value)
		}
		words = append(words, "--"+name, value)
	}
	return strings.Join(words, " ")
}

var mapLine = regexp.MustCompile(`(?m)^map: *\{(.*)\}`)

// Map returns the schema's map as --map spells it, if that is written on one line.
func (d *Document) Map() string {
	m := mapLine.FindStringSubmatch(d.Typed())
	if m == nil {
		return ""
	}
	return strings.NewReplacer(`"`, "", " ", "", ":", "=").Replace(m[1])
}
