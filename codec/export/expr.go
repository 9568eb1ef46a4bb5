package export

import (
	"math"
	"strconv"

	"bitlens/codec/schema"
)

// valueOf reads the variable of an earlier field.
func (f *function) valueOf(field *schema.Field) string {
	if m := f.of(field); !f.read[field] && m.value.Op == schema.OpCompute {
		f.integer(m.value.Expr, field, m.size) // marks what it reads in turn, or a chain would take a pass for each link
	}
	f.read[field] = true
	return f.values[field]
}

// amount spells a count, a size or a sequence number in the language's ordinary integers.
func (f *function) amount(e *schema.Expr, user *schema.Field) string {
	n := f.boundsOf(e).size
	return f.resized(f.integer(e, user, n), n, exact)
}

func (f *function) condition(e *schema.Expr, user *schema.Field) string {
	return f.boolean(e, user, f.boundsOf(e).size)
}

// boolean spells e as true or false, computed in integers of size n.
func (f *function) boolean(e *schema.Expr, user *schema.Field, n size) string {
	if v, ok := e.Constant(); ok {
		return strconv.FormatBool(v != 0)
	}
	switch e.Op {
	case "!":
		if e.X.Field != nil {
			return f.op(f.comparable(e.X, user, n), "==", f.spell.literal(0, n), n)
		}
		return f.not(f.boolean(e.X, user, n))
	case "&&", "||":
		return f.logical(e, user, n)
	case "==", "!=":
		return f.op(f.comparable(e.X, user, n), e.Op, f.comparable(e.Y, user, n), n)
	case "<", "<=", ">", ">=":
		return f.op(f.integer(e.X, user, n), e.Op, f.integer(e.Y, user, n), n)
	}
	return f.op(f.comparable(e, user, n), "!=", f.spell.literal(0, n), n)
}

// logical spells && or ||, less the redundancy that go vet reports.
func (f *function) logical(e *schema.Expr, user *schema.Field, n size) string {
	if v, ok := e.Y.Constant(); ok && (v != 0) == (e.Op == "||") && !f.boundsOf(e.X).fallible {
		return strconv.FormatBool(v != 0)
	}
	x := f.boolean(e.X, user, n)
	if x == strconv.FormatBool(e.Op == "||") {
		return x
	}
	y := f.boolean(e.Y, user, n)
	if x == y || x == strconv.FormatBool(e.Op == "&&") {
		return y
	}
	return f.join(e.Op, x, y)
}

// comparable spells an operand of a test for equality.
func (f *function) comparable(e *schema.Expr, user *schema.Field, n size) string {
	text := f.integer(e, user, n)
	if e.Field != nil && f.compared[e.Field] || e.Op == "variable" {
		return f.spell.again(text, n)
	}
	f.compared[e.Field] = true
	return text
}

// integer spells e as an integer of size n.
func (f *function) integer(e *schema.Expr, user *schema.Field, n size) string {
	if v, ok := e.Constant(); ok {
		return f.spell.literal(v, n)
	}
	switch e.Op {
	case "field":
		return f.resized(f.valueOf(e.Field), f.of(e.Field).size, n)
	case "peek", "left", "from_server", "variable", "text":
		return f.resized(f.context(e), exact, n)
	case "&^":
		return f.integer(&schema.Expr{Op: "&", X: e.X, Y: &schema.Expr{Op: "^", X: e.Y}}, user, n)
	case "!", "&&", "||", "==", "!=", "<", "<=", ">", ">=":
		return f.sized(n, "truth", f.boolean(e, user, n))
	}
	if e.Y == nil {
		return f.spell.unary(e.Op, n, f.integer(e.X, user, n))
	}
	o := operation{op: e.Op, size: n, x: f.integer(e.X, user, n), y: f.integer(e.Y, user, n)}
	v, constant := e.Y.Constant()
	if (e.Op == "/" || e.Op == "%") && (!constant || v <= 0) || (e.Op == "<<" || e.Op == ">>") && (!constant || uint64(v) > 63) {
		o.stream, o.path = f.stream, f.path(user)
	}
	return f.spell.binary(o)
}

// Expressions are on int64. Where numbers are floats, an expression stays in
// them if its bounds show that it can, and otherwise goes over to big integers.

// bounds are what an expression can be.
type bounds struct {
	lo, hi   float64
	size     size // of its widest part
	fallible bool // it may divide by zero or shift too far
}

func (b bounds) magnitude() float64 { return max(-b.lo, b.hi) }

func (m *model) boundsOf(e *schema.Expr) (b bounds) {
	switch v, constant := e.Constant(); {
	case constant:
		b = bounds{lo: float64(v), hi: float64(v)}
	case e.Field != nil:
		f := m.of(e.Field)
		b = bounds{lo: min(0, f.bounds.lo), hi: max(0, f.bounds.hi), size: f.size}
	case e.X == nil: // from the context
		b = bounds{lo: -1 << 31, hi: 1 << 31}
	case e.Y == nil:
		b = combine(e.Op, bounds{}, m.boundsOf(e.X))
	default:
		b = combine(e.Op, m.boundsOf(e.X), m.boundsOf(e.Y))
	}
	switch {
	case b.magnitude() >= 1<<63:
		b.lo, b.hi, b.size = -1<<63, 1<<63, big
	case b.magnitude() >= 1<<53:
		b.size = big
	case b.magnitude() >= 1<<31:
		b.size = max(b.size, exact)
	}
	return b
}

// combine bounds the result of an operator, generously. A unary one has an x of 0.
func combine(op string, x, y bounds) bounds {
	b := bounds{hi: 1, size: max(x.size, y.size), fallible: x.fallible || y.fallible}
	switch op {
	case "+":
		b.lo, b.hi = x.lo+y.lo, x.hi+y.hi
		return b
	case "-":
		b.lo, b.hi = x.lo-y.hi, x.hi-y.lo
		return b
	case "*":
		b.hi = x.magnitude() * y.magnitude()
	case "/", "%":
		b.hi, b.fallible = x.magnitude(), b.fallible || y.lo <= 0 && y.hi >= 0
	case "<<", ">>":
		b.hi, b.fallible = x.magnitude(), b.fallible || y.lo < 0 || y.hi > 63
		if op == "<<" {
			b.hi = math.Ldexp(b.hi, int(max(0, min(y.hi, 63))))
		}
	case "&", "|", "^", "&^":
		_, width := math.Frexp(max(x.magnitude(), y.magnitude()))
		if b.hi = math.Ldexp(1, width) - 1; x.lo < 0 || y.lo < 0 || x.hi == 0 { // the last may be a complement
			b.lo = -b.hi - 1
		}
		return b
	default:
		return b
	}
	if x.lo < 0 || y.lo < 0 {
		b.lo = -b.hi
	}
	return b
}

// compute works out a computed field, and returns how to spell its value.
func (f *function) compute(m *member) string {
	value := f.integer(m.value.Expr, m.Field, m.size)
	if !f.read[m.Field] {
		return value
	}
	f.do(assign(f.values[m.Field], value))
	return f.values[m.Field]
}

// expect checks what a field's `expect` says, once the field is read or written.
func (f *function) expect(s *schema.Step) {
	if e := s.Field.Expect(); e != nil && s == f.of(s.Field).value && f.computes(e) && (f.stream == "r" || !looks(e)) {
		f.when(f.not(f.condition(e, s.Field)), func() { f.fail(s.Field, "expect: "+e.String()+" does not hold") })
	}
}

// looks tells whether an expression reads bytes that are still to come, which only a decoder can.
func looks(e *schema.Expr) bool {
	return e != nil && (e.Op == "peek" || e.Op == "left" || looks(e.X) || looks(e.Y))
}

// toEnd tells a size that is all the bytes left.
func toEnd(size *schema.Expr) bool { return size.Op == "end" }
