package schema

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// An Envelope is what a filter knows of a packet besides its values.
type Envelope struct {
	N, Len              int
	Time                float64
	Src, Dst, Transport string
}

// A Filter picks packets by an expression. It is not safe for concurrent use.
type Filter struct {
	root     term
	slots    [][]int // by Field.Index: the names that the field answers to
	current  []operand
	envelope *Envelope
	records  []bool // by Field.Index: a repeated field that holds a name in use
	// names holds each slot's name after a dot, if fields that describe themselves may have it.
	names []string
}

// An operand is a number, a text, both (an enum), or neither (an absent field).
// Nothing compares true with an absent field.
type operand struct {
	number   float64
	whole    int64
	text     string
	isNumber bool
	isWhole  bool
	isText   bool
}

type term func() operand

func wholeOperand(v int64) operand {
	return operand{number: float64(v), whole: v, isNumber: true, isWhole: true}
}

func (o operand) truthy() bool { return o.number != 0 || !o.isNumber && o.text != "" }

// NewFilter compiles an expression over the fields of s, which may be nil, and
// over n, time, len, src, dst and transport. A field of one of those names is
// reached as values.len.
func NewFilter(s *Schema, expression string) (*Filter, error) {
	if s == nil {
		s = &Schema{}
	}
	f := &Filter{slots: make([][]int, len(s.Fields)), records: make([]bool, len(s.Fields))}
	syntax, err := parseSyntax(expression)
	if err == nil {
		f.root, _, err = f.compile(s, syntax)
	}
	if err != nil {
		return nil, fmt.Errorf("filter %.80q: %w", expression, err)
	}
	return f, nil
}

// Match tells whether the expression holds for any one record of the packet,
// taken with the fields around it. The packet may be nil.
func (f *Filter) Match(p *Packet, envelope Envelope) bool {
	f.envelope = &envelope
	clear(f.current)
	if p == nil {
		return f.root().truthy()
	}
	return f.matchScope(p, 0, len(p.Entries))
}

// matchScope takes in the values of one record, then tries each record inside it.
func (f *Filter) matchScope(p *Packet, from, to int) bool {
	var lists []int
	for i := from; i < to; i++ {
		switch e := &p.Entries[i]; e.Kind {
		case List:
			if f.records[e.Field.Index] && p.Items(i) > 0 {
				lists = append(lists, i)
			}
			i = e.End - 1
		case Record:
			if e.Field.Node != nil && f.names != nil && p.IsCollection(i) {
				lists = append(lists, i) // such as players by their ids
			}
		case Value:
			for slot := 0; e.Field.Node != nil && slot < len(f.names); slot++ {
				if name := f.names[slot]; strings.HasSuffix(e.Field.Path, name) || e.Field.Path == name[1:] {
					f.current[slot] = p.operand(e)
				}
			}
			for _, slot := range f.slots[e.Field.Index] {
				f.current[slot] = p.operand(e)
			}
		}
	}
	if lists == nil {
		return f.root().truthy()
	}
	around := slices.Clone(f.current)
	for _, list := range lists {
		for i := list + 1; i < p.Entries[list].End; i = p.Entries[i].End {
			if copy(f.current, around); p.Entries[i].Kind != Framing && f.matchScope(p, i, p.Entries[i].End) {
				return true
			}
		}
	}
	return false
}

func (p *Packet) operand(e *Entry) operand {
	switch n, integer := e.Field.Coding.(Integer); {
	case integer:
		o := wholeOperand(n.Int(e.Code))
		o.number, o.text = e.Number, e.Field.Label(e.Code)
		o.isText = e.Field.Enum != nil
		return o
	case e.Field.Holds == Text:
		return operand{text: string(p.Bytes(e)), isText: true}
	case e.Field.Holds == Nothing:
		return operand{}
	case e.Field.Shape == Data:
		return operand{text: hex.EncodeToString(p.Bytes(e)), isText: true}
	}
	return operand{number: e.Number, isNumber: true}
}

// compile also returns an operand whose flags say what the term can be.
func (f *Filter) compile(s *Schema, syntax ast.Expr) (term, operand, error) {
	switch n := syntax.(type) {
	case *ast.ParenExpr:
		return f.compile(s, n.X)
	case *ast.BasicLit:
		o, err := literal(n)
		return func() operand { return o }, o, err
	case *ast.UnaryExpr:
		x, _, err := f.compile(s, n.X)
		switch n.Op {
		case token.NOT:
			return func() operand { return wholeOperand(truth(!x().truthy())) }, wholeOperand(0), err
		case token.ADD, token.SUB:
			return func() operand { return combine(n.Op, wholeOperand(0), x()) }, wholeOperand(0), err
		case token.XOR:
			return func() operand { return combine(n.Op, wholeOperand(-1), x()) }, wholeOperand(0), err
		}
	case *ast.BinaryExpr:
		x, xType, xErr := f.compile(s, n.X)
		y, yType, yErr := f.compile(s, n.Y)
		err := cmp.Or(xErr, yErr)
		numbers, texts := xType.isNumber && yType.isNumber, xType.isText && yType.isText
		if err == nil && !numbers && n.Op != token.LAND && n.Op != token.LOR && (!texts || !isComparison(n.Op)) {
			err = fmt.Errorf("%s needs two numbers, or two texts to compare; text goes in double quotes", n.Op)
		}
		return func() operand { return combine(n.Op, x(), y()) }, wholeOperand(0), err
	}
	if name := dottedName(syntax); name != nil {
		return f.compileName(s, strings.Join(name, "."))
	}
	return nil, operand{}, errOperand
}

func literal(n *ast.BasicLit) (operand, error) {
	if text, ok := stringLiteral(n); ok {
		return operand{text: text, isText: true}, nil
	}
	if v, err := strconv.ParseUint(n.Value, 0, 64); err == nil {
		return operand{number: float64(v), whole: int64(v), isNumber: true, isWhole: true}, nil
	}
	v, err := strconv.ParseFloat(n.Value, 64)
	if err != nil {
		return operand{}, errors.New(n.Value + " is not a number")
	}
	return operand{number: v, isNumber: true}, nil
}

func (f *Filter) compileName(s *Schema, name string) (term, operand, error) {
	text := func(s string) operand { return operand{text: s, isText: true} }
	builtin := map[string]term{
		"n":         func() operand { return wholeOperand(int64(f.envelope.N)) },
		"len":       func() operand { return wholeOperand(int64(f.envelope.Len)) },
		"time":      func() operand { return operand{number: f.envelope.Time, isNumber: true} },
		"src":       func() operand { return text(f.envelope.Src) },
		"dst":       func() operand { return text(f.envelope.Dst) },
		"transport": func() operand { return text(f.envelope.Transport) },
		"true":      func() operand { return wholeOperand(1) },
		"false":     func() operand { return wholeOperand(0) },
	}
	if t := builtin[name]; t != nil {
		f.envelope = &Envelope{}
		return t, t(), nil
	}
	name = strings.TrimPrefix(name, "values.")
	slot, known := len(f.current), []string{"n", "time", "len", "src", "dst", "transport"}
	var can operand
	for _, field := range s.Fields {
		if field.Coding == nil && field.Shape != Data {
			continue
		}
		switch known = append(known, field.Name); {
		case field.SelfDescribing():
			f.names = append(f.names[:slot], "."+name)
		case strings.HasSuffix(field.jsonPath(), "."+name):
			f.slots[field.Index] = append(f.slots[field.Index], slot)
		default:
			continue
		}
		can.isNumber = can.isNumber || field.Coding != nil || field.SelfDescribing()
		can.isText = can.isText || field.Coding == nil || field.Enum != nil
		for g := field; g.Parent != nil; g = g.Parent {
			f.records[g.Index] = true
		}
	}
	if !can.isNumber && !can.isText {
		return nil, can, fmt.Errorf("there is no number or text named %s%s", name, suggest(name, known))
	}
	f.current = append(f.current, operand{})
	return func() operand { return f.current[slot] }, can, nil
}

// jsonPath is the names down to f, each after a dot.
func (f *Field) jsonPath() string {
	if f.Parent == nil {
		return ""
	}
	return f.Parent.jsonPath() + "." + f.Name
}

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

func combine(op token.Token, x, y operand) operand {
	name := op.String()
	switch {
	case op == token.LAND:
		return wholeOperand(truth(x.truthy() && y.truthy()))
	case op == token.LOR:
		return wholeOperand(truth(x.truthy() || y.truthy()))
	case x.isWhole && y.isWhole && (x.number == y.number || !isComparison(op)):
		if v, err := binary(name, x.whole, y.whole); err == nil {
			return wholeOperand(v)
		}
	case x.isNumber && y.isNumber && isComparison(op):
		return wholeOperand(truth(compare(name, x.number, y.number)))
	case x.isNumber && y.isNumber && op >= token.ADD && op <= token.REM:
		return operand{number: arithmetic(name, x.number, y.number), isNumber: true}
	case x.isText && y.isText && isComparison(op):
		return wholeOperand(truth(compare(name, x.text, y.text)))
	}
	return operand{}
}
