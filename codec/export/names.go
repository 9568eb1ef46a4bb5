package export

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"bitlens/codec/schema"
)

// A namespace is the identifiers that are taken.
type namespace map[string]bool

func newNamespace(taken string) namespace {
	n := namespace{}
	for name := range strings.FieldsSeq(taken) {
		n[name] = true
	}
	return n
}

// claim takes a name, numbering it if it is not free.
func (n namespace) claim(name string) string {
	free := name
	for i := 2; n[free]; i++ {
		free = name + strconv.Itoa(i)
	}
	n[free] = true
	return free
}

// declaration matches the functions and types that a runtime declares at the top of the file.
var declaration = regexp.MustCompile(`(?m)^(?:export |local )?(?:func|function|type|class|const) (\w+)`)

// reserve returns the names that no type or variable may hide.
func (g *generator) reserve() namespace {
	n := newNamespace(g.lang.keywords + " Packet History r w p history")
	for _, match := range declaration.FindAllStringSubmatch(g.runtime(), -1) {
		n[match[1]] = true
	}
	return n
}

// nameFields names each group's type and each member.
func (g *generator) nameFields() {
	g.reserved = g.reserve()
	g.types, g.names = maps.Clone(g.reserved), map[*schema.Field]string{}
	g.typeNames = map[*schema.Field]string{g.s.Root: "Packet"}
	for _, group := range g.groups() {
		if group != g.s.Root {
			g.typeNames[group] = g.types.claim(g.typeName(group))
		}
		taken := newNamespace(g.lang.inherited)
		taken[g.typeNames[group]] = true // C# refuses a member with the name of its class
		for _, f := range members(group) {
			g.names[f] = taken.claim(g.lang.member(distinctName(f)))
		}
	}
}

func (g *generator) typeName(group *schema.Field) string {
	name := pascal(itemName(group))
	if g.types[name] || slices.ContainsFunc(members(group), func(f *schema.Field) bool { return pascal(f.Name) == name }) {
		name += "Record"
	}
	return name
}

// distinctName puts the case before a name that two cases share.
func distinctName(f *schema.Field) string {
	if !slices.ContainsFunc(f.Parent.Fields, func(other *schema.Field) bool { return other != f && other.Name == f.Name }) {
		return f.Name
	}
	if len(f.Case.Values) == 0 {
		return "default " + f.Name
	}
	return caseLabel(f.Parent, f.Case.Values[0], "case ") + " " + f.Name
}

// caseLabel returns the enum's name for a value of a switch, or else the number after a prefix.
func caseLabel(group *schema.Field, v int64, prefix string) string {
	if subject := group.Switch.Field; subject != nil {
		for _, label := range subject.Enum {
			if label.Value == v {
				return label.Name
			}
		}
	}
	return prefix + strconv.FormatInt(v, 10)
}

// itemName is what to call one of a field's values: entity, for entities.
func itemName(f *schema.Field) string {
	name := distinctName(f)
	switch {
	case f.Repeat == nil:
	case len(name) > 4 && strings.HasSuffix(name, "ies"):
		return strings.TrimSuffix(name, "ies") + "y"
	case len(name) > 3 && strings.HasSuffix(name, "s") && !strings.ContainsAny(name[len(name)-2:len(name)-1], "siu"):
		return strings.TrimSuffix(name, "s")
	}
	return name
}

// words splits any text into ASCII words, the first of which starts with a
// letter. Accents are dropped, and other letters become their code points.
func words(name string) []string {
	var ascii strings.Builder
	previous := ' '
	for _, c := range norm.NFD.String(name) {
		switch {
		case unicode.Is(unicode.Mn, c):
			continue
		case !unicode.IsLetter(c) && !unicode.IsDigit(c):
			ascii.WriteByte(' ')
		case c > unicode.MaxASCII:
			fmt.Fprintf(&ascii, " u%04x ", c)
		case unicode.IsUpper(c) && unicode.IsLower(previous):
			ascii.WriteString(" " + string(c))
		default:
			ascii.WriteRune(c)
		}
		previous = c
	}
	words := strings.Fields(strings.ToLower(ascii.String()))
	if len(words) == 0 || words[0][0] <= '9' {
		return append([]string{"field"}, words...)
	}
	return words
}

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func camel(name string) string {
	parts := words(name)
	for i := 1; i < len(parts); i++ {
		parts[i] = capitalize(parts[i])
	}
	return strings.Join(parts, "")
}

func pascal(name string) string { return capitalize(camel(name)) }

func snake(name string) string { return strings.Join(words(name), "_") }

// quoteUTF16 writes a string of TypeScript or C#, in ASCII.
func quoteUTF16(text string) string {
	var literal strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < ' ' || unit > '~' || unit == '"' || unit == '\\' {
			fmt.Fprintf(&literal, `\u%04x`, unit)
		} else {
			literal.WriteByte(byte(unit))
		}
	}
	return `"` + literal.String() + `"`
}

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// checkPackage refuses a package or a namespace with a part that is not a plain identifier.
func (g *generator) checkPackage(parts ...string) error {
	for _, part := range parts {
		if !identifier.MatchString(part) || slices.Contains(strings.Fields(g.lang.keywords), part) {
			return fmt.Errorf("%q cannot name a package; use ASCII letters, digits and _, and no keyword", g.options.Package)
		}
	}
	return nil
}
