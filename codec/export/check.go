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
	for _, inner := range s.Body {
		if err := g.check(inner); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) lacks(s *schema.Step) string {
	for _, e := range []*schema.Expr{s.Expr, s.Size} {
		if !exportable(e) {
			return "the expression " + e.String()
		}
	}
	if column, _ := s.Field.Column(); s.Op == schema.OpDifference && s.Field.Relative.FromZero {
		return "a difference from zero"
	} else if column >= 0 && s.Field.Entity() != nil && s.Op != schema.OpGroup && !g.dissects {
		return "a difference within an entity group"
	}
	switch s.Op {
	case schema.OpCode, schema.OpDifference, schema.OpData, schema.OpCompute:
		return only(!g.converts(s), "this kind of "+s.Field.Type)
	case schema.OpWord, schema.OpAlign, schema.OpGroup, schema.OpSwitch, schema.OpCase, schema.OpRepeat, schema.OpIf, schema.OpFlag:
		return ""
	}
	return fmt.Sprintf("the step %v of its layout", s.Op)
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

var operators = strings.Fields("number field end ! + - * / % & | ^ &^ << >> && || == != < <= > >=")

func exportable(e *schema.Expr) bool {
	if e == nil {
		return true
	}
	if e.Field != nil {
		_, integer := e.Field.Coding.(schema.Integer)
		return integer && e.Op == "field"
	}
	return slices.Contains(operators, e.Op) && exportable(e.X) && exportable(e.Y)
}
