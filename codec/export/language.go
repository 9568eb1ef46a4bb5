package export

import (
	"maps"
	"strings"

	"bitlens/codec/schema"
)

// A language is one back end.
type language struct {
	name    string
	comment string // starts a comment that runs to the end of the line
	indent  string
	depth   int    // the indentation of a function's body
	ending  string // of a statement
	// doubles is set where numbers are floats, so that integers past 2^53 need a type of their own.
	doubles bool
	// word is how many bits of neighbouring fields to read or write at once.
	word int
	// dissects is set where packets are only shown, never built.
	dissects bool
	keywords string
	// inherited are the names that a record's member cannot have.
	inherited string
	// forms spell the steps of the walk, with $1 for the first operand.
	forms map[string]string

	member func(name string) string // the case of a member's name
	callee func(name string) string // the spelling of a runtime function, such as r.read
	quote  func(text string) string
	// declare writes the types of the records, and sets what else its runtime file asks for.
	declare func(g *generator) error
	// format, if set, tidies the whole file.
	format func(source []byte) ([]byte, error)
}

// A size says which of a language's integers a value needs.
type size int

const (
	small size = iota // fits an int32
	exact             // fits a float64
	big
)

// form spells a step, or else calls the runtime function of that name.
func (g *generator) form(name string, operands ...string) string {
	return g.sized(exact, name, operands...)
}

// sized is form for a step on integers, which may have variants ending in 32 and Big.
func (g *generator) sized(n size, name string, operands ...string) string {
	variant := name + [...]string{small: "32", big: "Big"}[n]
	for _, key := range []string{variant, name} {
		if form, ok := g.lang.forms[key]; ok {
			return expand(form, operands)
		}
	}
	if n == big && g.lang.doubles {
		name = variant
	}
	arguments := make([]string, len(operands))
	for i, operand := range operands {
		arguments[i] = bare(operand)
	}
	return g.lang.callee(name) + "(" + strings.Join(arguments, ", ") + ")"
}

// spells tells whether the language has a form that others do without.
func (g *generator) spells(name string) bool {
	_, ok := g.lang.forms[name]
	return ok
}

// expand fills in a form. An operand written #1 has no need of its brackets.
func expand(form string, operands []string) string {
	var pairs []string
	for i, operand := range operands {
		n := string(rune('1' + i))
		pairs = append(pairs, "$"+n, operand, "#"+n, bare(operand))
	}
	return strings.NewReplacer(pairs...).Replace(form)
}

// bare removes brackets that enclose a whole expression.
func bare(expression string) string {
	if !strings.HasPrefix(expression, "(") {
		return expression
	}
	code, depth := quoted.ReplaceAllString(expression, `""`), 0
	for i, c := range code {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 && i < len(code)-1 {
			return expression
		}
	}
	return expression[1 : len(expression)-1]
}

// cForms are the forms of a language like C, under a language's own.
func cForms(own ...map[string]string) map[string]string {
	forms := map[string]string{
		"end": "}", "else": "} else {", "assign": "$1 = #2", "local": "$1", "member": "$1.$2", "real": "$1",
		"literal": "$1", "codeLiteral": "$1", "amount": "$1", "widen": "$1", "again": "$1", "computed": "$1",
		"==": "($1 == $2)", "!=": "($1 != $2)", "&&": "($1 && $2)", "||": "($1 || $2)", "!": "!$1",
		"<": "($1 < $2)", "<=": "($1 <= $2)", ">": "($1 > $2)", ">=": "($1 >= $2)",
		"+": "($1 + $2)", "-": "($1 - $2)", "*": "($1 * $2)", "negate": "(-$1)",
		"endGroup": "", "endCase": "break", "place": "$1", "item": "$1[$2]", "store": "$1 = #2",
	}
	for _, more := range own {
		maps.Copy(forms, more)
	}
	return forms
}

func same(name string) string { return name }

// typeOf spells the type of one of a field's values.
func (g *generator) typeOf(f *schema.Field) string {
	if f.Shape == schema.Group {
		return g.typeNames[f]
	}
	return g.sized(g.sizeOf(f), kindOf(f)+"Type")
}

// memberType spells the type of a field, with its list if it is repeated.
func (g *generator) memberType(f *schema.Field) string {
	if f.Repeat != nil {
		return g.form("listType", g.typeOf(f))
	}
	return g.typeOf(f)
}
