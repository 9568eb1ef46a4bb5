package export

import (
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// check refuses the first step that the walks or the runtime have no code for.
func (g *generator) check(s *schema.Step) error {
	if lack := g.lacks(s); lack != "" {
		return fmt.Errorf("%s: %s cannot be exported to %s", s.Field.Path, lack, g.name)
	}
	inside := s.Body
	if g.dissects && s.Op == schema.OpData && s.Field.Opened() {
		inside, _ = s.Field.Opening()
	}
	for _, inner := range inside {
		if err := g.check(inner); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) lacks(s *schema.Step) string {
	f := s.Field
	for _, e := range []*schema.Expr{s.Expr, s.Size} {
		ahead := e == s.Expr && (s.Op == schema.OpIf || s.Op == schema.OpUntil) || g.dissects && s.Op != schema.OpSwitch
		if !g.computes(e) || looks(e) && !ahead {
			return choose(e == s.Size && e.X == nil, "a size that only the bytes themselves tell", "the expression "+e.String())
		}
	}
	_, passages := f.Opening()
	for _, p := range passages {
		if g.dissects && (!g.computes(p.When) || !g.computes(p.Count) || !g.computes(p.Last)) {
			return "an expression under open." + p.Kind
		}
	}
	if !g.dissects && !g.computes(f.Expect()) { // a dissector shows the message all the same
		return "the expression " + f.Expect().String()
	}
	switch s.Op {
	case schema.OpCode, schema.OpDifference, schema.OpChange, schema.OpClass, schema.OpVarying, schema.OpData, schema.OpCompute:
	case schema.OpWord, schema.OpAlign, schema.OpGroup, schema.OpSwitch, schema.OpCase, schema.OpRepeat, schema.OpUntil, schema.OpIf, schema.OpFlag:
		return ""
	default:
		return fmt.Sprintf("the step %v of its layout", s.Op)
	}
	switch column, _ := f.Column(); {
	case !g.converts(s):
		return "this kind of " + f.Type
	case g.dissects:
	case s.Op == schema.OpChange || f.Relative != nil && f.Relative.FromZero:
		return "a difference that is a varint, or from zero,"
	case column >= 0 && f.Entity() != nil:
		return "a difference within an entity group"
	}
	return ""
}

func (g *generator) converts(s *schema.Step) bool {
	switch f := s.Field; f.Holds {
	case schema.Integers, schema.Booleans, schema.Flags:
		return s.Origin <= schema.Length
	case schema.Text, schema.Bytes:
		return true
	case schema.Reals, schema.Rotations:
		call, variant := f.Call(), ""
		if g.doubles && f.Bits > 53 {
			variant = "Big"
		}
		return s.Op != schema.OpCompute &&
			(g.inBytes(f) || g.provides(call.Decode+variant) && (g.dissects || g.provides(call.Encode+variant)))
	}
	return false
}

var operators = strings.Fields("number field end peek left ! + - * / % & | ^ &^ << >> && || == != < <= > >=")

func (g *generator) computes(e *schema.Expr) bool {
	if e == nil {
		return true
	}
	switch _, choices := g.s.Choices(e); e.Op {
	case "variable":
		return len(choices) == 1 || g.dissects && choices != nil
	case "text":
		return e.Field == nil
	case "last", "from_server":
		return g.dissects
	}
	return slices.Contains(operators, e.Op) && g.computes(e.X) && g.computes(e.Y)
}
