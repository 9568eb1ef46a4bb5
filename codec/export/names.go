package export

import (
	"fmt"
	"go/token"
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

func (n namespace) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return n[name] })
}

// reserved returns the names that no type or variable may take.
func (g *generator) reserved() namespace {
	return newNamespace(g.runtime.reserved + g.runtime.internal + only(g.file.Options.Replication, replicationNames) + only(g.file.Tables != nil, classNames) +
		" Packet History r w p history")
}

// memberNames returns those that no member of a type may take. C# refuses one with the name of its class.
func (g *generator) memberNames(typeName string) namespace {
	return newNamespace(g.runtime.inherited + only(g.snake, g.runtime.reserved) + " " + typeName)
}

// nameMembers names each group's type and each member.
func (g *generator) nameMembers() {
	g.types, g.root.typeName = g.reserved(), "Packet"
	for _, group := range g.groups() {
		if group != g.root {
			name := pascal(group.itemName())
			clashes := g.types[name] || slices.ContainsFunc(group.members, func(m *member) bool { return pascal(m.Name) == name })
			group.typeName = g.types.claim(name + only(clashes, "Record"))
		}
		taken := g.memberNames(group.typeName)
		for _, m := range group.members {
			m.name = taken.claim(g.spell.memberName(m.distinctName()))
		}
	}
}

// distinctName puts the case before a name that two cases share.
func (m *member) distinctName() string {
	if !slices.ContainsFunc(m.Parent.Fields, func(other *schema.Field) bool { return other != m.Field && other.Name == m.Name }) {
		return m.Name
	}
	if len(m.Case.Values) == 0 {
		return "default " + m.Name
	}
	return caseLabel(m.parent, m.Case.Values[0], "case ") + " " + m.Name
}

// caseLabel returns the enum's name for a value of a switch, or else the number after a prefix.
func caseLabel(group *member, v int64, prefix string) string {
	if subject := group.value.Expr.Field; subject != nil {
		if i := slices.IndexFunc(subject.Enum, func(l schema.Label) bool { return l.Value == v }); i >= 0 {
			return subject.Enum[i].Name
		}
	}
	return prefix + strconv.FormatInt(v, 10)
}

// itemName is what to call one of a field's values: entity, for entities.
func (m *member) itemName() string {
	name := m.distinctName()
	switch {
	case m.list == nil:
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
func quoteUTF16(text string) string { return quoteUnits(utf16.Encode([]rune(text)), `\u%04x`) }

func quoteUnits[T byte | uint16](units []T, escape string) string {
	var literal strings.Builder
	for _, unit := range units {
		if unit < ' ' || unit > '~' || unit == '"' || unit == '\\' {
			fmt.Fprintf(&literal, escape, unit)
		} else {
			literal.WriteByte(byte(unit))
		}
	}
	return `"` + literal.String() + `"`
}

// checkPackage refuses a package or a namespace with a part that is not a plain identifier.
func (g *generator) checkPackage(parts ...string) error {
	for _, part := range parts {
		if !token.IsIdentifier("_"+part) || part == "" || !unicode.IsLetter(rune(part[0])) ||
			strings.ContainsFunc(part, func(c rune) bool { return c > unicode.MaxASCII }) || newNamespace(g.runtime.reserved)[part] {
			return fmt.Errorf("%q cannot name a package; use ASCII letters, digits and _, and no keyword", g.file.Package)
		}
	}
	return nil
}
