package schema

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Expr is arithmetic on int64 over earlier fields. False is 0 and true is 1;
// any value but 0 counts as true, and a field that is absent reads as 0.
type Expr struct {
	// Op is "number", "field", "end" (a whole Repeat or Size), or a Go operator.
	// Any other stands for what one packet's integers cannot give, such as "real",
	// "text", "variable" or "from_server".
	Op    string
	Value int64  // of a number
	Field *Field // of a field
	X, Y  *Expr  // operands; Y is nil under a unary operator

	text string
	slot int // of its value in a packet, or 0
	// A real has the bits of a float64 for its value, and a textual one a hash.
	real, textual bool
	looks         bool // it reads peek or left
}

// String returns the expression as the schema spells it.
func (e *Expr) String() string { return e.text }

// Constant returns the value of an expression that reads no field and does not fail.
func (e *Expr) Constant() (v int64, ok bool) {
	if e.X == nil && e.Op != "number" || e.readsFields() {
		return 0, false
	}
	v, err := e.eval(nil)
	return v, err == nil
}

func (e *Expr) readsFields() bool {
	return e != nil && (e.slot != 0 || e.X.readsFields() || e.Y.readsFields())
}

func (e *Expr) reads(slot int) bool {
	return e != nil && slot != 0 && (e.slot == slot || e.X.reads(slot) || e.Y.reads(slot))
}

func (e *Expr) toEnd() bool { return e != nil && e.Op == "end" }

// unstated tells a Size that is no number: the bytes or the packet say where it ends.
func (e *Expr) unstated() bool { return e.Op == "end" || e.Op == selfSized || e.Op == charSized }

// constant returns a size or count that is a plain number, or else 0.
func (e *Expr) constant() int64 {
	if e == nil || e.Op != "number" {
		return 0
	}
	return max(0, min(e.Value, maxPacket))
}

// perPacket tells whether the value is the same for every record of a packet.
func (e *Expr) perPacket() bool {
	return e == nil || (e.Field == nil || e.Field.Record() == nil) && e.X.perPacket() && e.Y.perPacket()
}

func (c *checker) compileExpr(text string, user *Field) (*Expr, error) {
	syntax, err := parseSyntax(text)
	if err != nil {
		return nil, err
	}
	e, err := c.compileNode(syntax, user)
	if err != nil {
		return nil, err
	}
	e.text = text
	return e, nil
}

func (c *checker) compileNode(syntax ast.Expr, user *Field) (*Expr, error) {
	switch n := syntax.(type) {
	case *ast.ParenExpr:
		return c.compileNode(n.X, user)
	case *ast.BasicLit:
		if v, err := strconv.ParseFloat(n.Value, 64); err == nil && n.Kind == token.FLOAT {
			return &Expr{Op: "real", Value: int64(math.Float64bits(v)), real: true}, nil
		}
		v, err := strconv.ParseUint(n.Value, 0, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not a whole number of up to 64 bits", n.Value)
		}
		return &Expr{Op: "number", Value: int64(v)}, nil
	case *ast.UnaryExpr:
		if !slices.Contains([]token.Token{token.NOT, token.SUB, token.ADD, token.XOR}, n.Op) {
			return nil, errOperand
		}
		x, err := c.compileNode(n.X, user)
		if n.Op == token.ADD || err != nil {
			return x, err
		}
		return operation(n.Op, x, nil)
	case *ast.BinaryExpr:
		x, err := c.compileNode(n.X, user)
		if err != nil {
			return nil, err
		}
		y, err := c.compileOperand(n.Y, x, user)
		if err != nil {
			return nil, err
		}
		return operation(n.Op, x, y)
	}
	return c.compileName(dottedName(syntax), user)
}

// operation checks that an operator suits its operands, of which y may be nil.
func operation(op token.Token, x, y *Expr) (*Expr, error) {
	e, other := &Expr{Op: op.String(), X: x, Y: y}, cmp.Or(y, x)
	e.looks = x.looks || other.looks
	switch {
	case x.textual || other.textual:
		if x.textual != other.textual || op != token.EQL && op != token.NEQ {
			return nil, errors.New("a string can only be compared, by == or !=, with another or with text in double quotes")
		}
	case !x.real && !other.real || isComparison(op):
	case slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO}, op):
		e.real = true
	default:
		return nil, fmt.Errorf("%s needs whole numbers", op)
	}
	return e, nil
}

// compileOperand also takes quoted text: for a string on its left, a label of an enum, or a character to peek at.
func (c *checker) compileOperand(syntax ast.Expr, left *Expr, user *Field) (*Expr, error) {
	label, quoted := stringLiteral(syntax)
	switch {
	case quoted && left.textual:
		return &Expr{Op: "text", Value: hashText([]byte(label)), textual: true}, nil
	case quoted && left.Op == peekName && len(label) == 1:
		return &Expr{Op: "number", Value: int64(label[0])}, nil
	case !quoted || left.Field == nil:
		return c.compileNode(syntax, user)
	}
	v, ok := left.Field.labelValue(label)
	if !ok {
		return nil, fmt.Errorf("%s has no enum label %q", left.Field.Name, label)
	}
	return &Expr{Op: "number", Value: v}, nil
}

func (c *checker) compileName(name []string, user *Field) (*Expr, error) {
	if name == nil {
		return nil, errOperand
	}
	dotted := strings.Join(name, ".")
	found, visible := user.earlier(name)
	if self := user.self; self != nil && self.Name == dotted {
		found = []*Field{self}
	}
	if len(found) == 0 {
		if e := c.s.contextName(dotted); e != nil {
			return e, nil
		}
	}
	switch {
	case len(found) == 0 && (dotted == "true" || dotted == "false"):
		return &Expr{Op: "number", Value: truth(dotted == "true")}, nil
	case len(found) == 0 && c.unsure || len(found) == 1 && found[0].faulty:
		return nil, errFollows
	case len(found) == 0:
		return nil, fmt.Errorf("no earlier field outside other records is named %s%s", dotted, suggest(dotted, visible))
	case len(found) > 1:
		return nil, fmt.Errorf("lines %d and %d both have a field %s; use a dotted path, or rename one", found[0].Line, found[1].Line, dotted)
	}
	f := found[0]
	if f.Coding == nil && f.Holds != Text || f.Relative != nil {
		return nil, fmt.Errorf("%s is not a number or a string that this packet alone decides, so an expression cannot use it", dotted)
	}
	c.s.keepValue(f)
	e := &Expr{Op: "field", Field: f, slot: f.slot, real: f.Holds == Reals, textual: f.Holds == Text}
	if e.real {
		e.Op = "real"
	} else if e.textual {
		e.Op = "text"
	}
	return e, nil
}

// errFollows is a fault that may only follow from an earlier one, and is not reported.
var errFollows = errors.New("it depends on a faulty field")

// keepValue gives a field a slot among the values that a packet keeps for expressions.
func (s *Schema) keepValue(f *Field) {
	if f.slot == 0 {
		f.slot = s.newSlot()
	}
}

// earlier finds a name among the fields already read when f is reached: in its
// own group first, then outwards, and last inside the groups beside those.
func (f *Field) earlier(name []string) (found []*Field, visible []string) {
	var scope []*Field
	for at := f; at.Parent != nil; at = at.Parent {
		for _, sibling := range at.Parent.Fields { // holds only what precedes at, while parsing
			if sibling.Case == at.Case {
				scope = append(scope, sibling)
			}
		}
	}
	for direct := true; len(scope) > 0 && found == nil; direct = false {
		var inner []*Field
		for _, g := range scope {
			if g.Repeat == nil && (found == nil || !direct) {
				found = append(found, g.descend(name)...)
				inner, visible = append(inner, g.ownFields()...), append(visible, g.Name)
			}
		}
		scope = inner
	}
	return found, visible
}

// ownFields returns the members that are in the same message as f.
func (f *Field) ownFields() []*Field {
	if f.opening != nil {
		return nil
	}
	return f.Fields
}

func (f *Field) descend(name []string) (found []*Field) {
	if f.Name != name[0] || f.Repeat != nil {
		return nil
	}
	if len(name) == 1 {
		return []*Field{f}
	}
	for _, member := range f.ownFields() {
		found = append(found, member.descend(name[1:])...)
	}
	return found
}
