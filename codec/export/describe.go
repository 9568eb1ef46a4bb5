package export

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// This file writes comments. Each is one line that starts with words of our
// own, so that text from a schema can neither end one nor pass for a directive.

// constraints are what go vet takes for a mistyped build constraint, wherever in a comment.
var constraints = strings.NewReplacer("+build", "+ build", "go:build", "go: build")

func oneLine(text string) string {
	text = constraints.Replace(text)
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) }), " ")
}

func header(s *schema.Schema) []string {
	about := oneLine(s.About)
	return slices.DeleteFunc([]string{"Schema: " + oneLine(title(s)), only(about != "", "About: "+about), "Bit order: " + s.Order.String() + " first"}, empty)
}

// describeGroup completes a sentence that starts with the name of a group's type.
func describeGroup(group *member) string {
	switch {
	case group.parent == nil:
		return "the values of one packet."
	case group.list != nil:
		return "one record of " + oneLine(group.Path) + "."
	}
	return "the group " + oneLine(group.Path) + "."
}

// describe says what a field holds, how well, and when it is sent.
func describe(f *member) string {
	notes := []string{capitalize(describeValue(f))}
	note := func(holds bool, format string, args ...any) {
		if holds {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(f.value.Size != nil, "size: %v", f.value.Size)
	if f.list != nil {
		note(f.list.Expr != nil, "%s: %v", choose(f.count() != nil, "repeat", "until"), f.list.Expr)
		note(f.list.Expr == nil, "repeat: end")
	}
	if f.Case != nil {
		notes = append(notes, "only when "+describeCase(f.parent, f.Case))
	}
	if f.condition != nil {
		note(true, "only if %v", f.condition.Expr)
	}
	if mask, bit := f.mask(); mask != nil {
		note(true, "bit %d of %s", bits.TrailingZeros64(bit), mask.Name)
	}
	note(f.flag != nil, "optional")
	note(f.Threshold > 0, "threshold %g", f.Threshold)
	note(f.relative(), "sent as a difference, and absent if its baseline is missing")
	note(f.Derived(), "worked out when encoding")
	note(strings.Join(words(f.Name), "_") != f.Name, "named %s in the schema", f.Name)
	return oneLine(strings.Join(notes, "; ")) + "."
}

func describeValue(f *member) string {
	width := fmt.Sprintf("%s in %d bits", f.Type, f.Bits)
	switch {
	case f.Varint != 0:
		width = f.Type + " in 1 to 10 bytes"
	case f.value.Op == schema.OpVarying:
		return f.Type + " in " + f.value.Expr.String() + " bits"
	case f.value.Op == schema.OpClass:
		width = f.Type + " in size classes"
	case f.Bits == 1:
		width = f.Type + " in 1 bit"
	}
	switch c := f.Coding.(type) {
	case schema.Integer:
		return describeInteger(f, c, width)
	case codec.Float:
		return fmt.Sprintf("%s: up to %g either way, worst error 1 part in 2^%d", width, f.Max, map[int]int{16: 11, 32: 24, 64: 53}[c.Bits])
	case nil:
		if f.Shape == schema.Rotation {
			return fmt.Sprintf("%s: x, y, z, w of unit length, step %.4g degrees, worst error %.4g degrees", width, f.Step, f.WorstError)
		}
		return f.Type
	}
	outside := "clamped"
	if f.Period != 0 {
		outside = "wrapped"
	} else if f.Call().Strict {
		outside = "refused"
	}
	return fmt.Sprintf("%s: %g to %g, step %.4g, worst error %.4g, %s outside", width, f.Min, f.Max, f.Step, f.WorstError, outside)
}

func describeInteger(f *member, n schema.Integer, width string) string {
	value := func(code uint64) string {
		if n.Signed || n.Offset != 0 {
			return fmt.Sprint(n.Int(code))
		}
		return fmt.Sprint(code)
	}
	switch {
	case f.Shape == schema.Computed:
		return "computed: " + f.value.Expr.String()
	case f.Const != nil:
		return width + ": always " + value(*f.Const)
	case f.Holds != schema.Integers:
		return width
	case n.Signed:
		return width + ": " + value(1<<(n.Bits-1)) + " to " + value(ones(n.Bits-1)) + ", exact"
	}
	return width + ": " + value(0) + " to " + value(n.Top) + ", exact"
}

func describeCase(group *member, c *schema.Case) string {
	if len(c.Values) == 0 {
		return group.value.Expr.String() + " has no other case"
	}
	var labels []string
	for _, v := range c.Values {
		labels = append(labels, caseLabel(group, v, ""))
	}
	return group.value.Expr.String() + " is " + strings.Join(labels, " or ")
}

func describeEnum(f *member) string { return "The named values of " + oneLine(f.Path) + "." }
