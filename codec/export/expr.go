package export

import (
	"math"
	"strconv"

	"bitlens/codec/schema"
)

// Expressions are on int64. Where numbers are floats, an expression stays in
// them if its bounds show that it can, and otherwise goes over to big integers.

// bounds are what an expression can be.
type bounds struct {
	lo, hi   float64
	size     size // of its widest part
	fallible bool // it may divide by zero or shift too far
}

func (b bounds) magnitude() float64 { return max(-b.lo, b.hi) }

func number(v int64) *schema.Expr { return &schema.Expr{Op: "number", Value: v} }

func (g *generator) sizeOfExpr(e *schema.Expr) size { return g.boundsOf(e).size }

func (g *generator) boundsOf(e *schema.Expr) bounds {
	b, ok := g.bounds[e]
	if ok {
		return b
	}
	switch v, constant := e.Constant(); {
	case constant:
		b = bounds{lo: float64(v), hi: float64(v)}
	case e.Field != nil && e.Field.Shape == schema.Computed:
		value := g.boundsOf(e.Field.Value)
		b = bounds{lo: min(0, value.lo), hi: max(0, value.hi), size: value.size}
	case e.Field != nil:
		b = bounds{lo: min(0, e.Field.Min), hi: max(0, e.Field.Max), size: g.sizeOf(e.Field)}
	case e.Y == nil:
		b = combine(e.Op, bounds{}, g.boundsOf(e.X))
	default:
		b = combine(e.Op, g.boundsOf(e.X), g.boundsOf(e.Y))
	}
	switch {
	case b.magnitude() >= 1<<63:
		b.lo, b.hi, b.size = -1<<63, 1<<63, big
	case b.magnitude() >= 1<<53:
		b.size = big
	case b.magnitude() >= 1<<31:
		b.size = max(b.size, exact)
	}
	g.bounds[e] = b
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

func (g *generator) literal(v int64, n size) string {
	return g.sized(n, "literal", strconv.FormatInt(v, 10), strconv.FormatUint(uint64(uint32(v)), 10), strconv.FormatUint(uint64(v)>>32, 10))
}

func (g *generator) codeLiteral(v uint64, n size) string {
	return g.sized(n, "codeLiteral", strconv.FormatUint(v, 10), strconv.FormatUint(v&ones(32), 10), strconv.FormatUint(v>>32, 10))
}

// valueOf reads the variable of an earlier field.
func (g *generator) valueOf(f *schema.Field) string {
	if !g.read[f] && f.Shape == schema.Computed {
		g.integer(f.Value, f, g.sizeOf(f)) // marks what it reads in turn, or a chain would take a pass for each link
	}
	g.read[f] = true
	return g.values[f]
}

// amount spells a count, a size or a sequence number in the language's ordinary integers.
func (g *generator) amount(e *schema.Expr, user *schema.Field) string {
	n := g.sizeOfExpr(e)
	return g.sized(n, "amount", g.integer(e, user, n))
}

func (g *generator) condition(e *schema.Expr, user *schema.Field) string {
	return g.boolean(e, user, g.sizeOfExpr(e))
}

// boolean spells e as true or false, computed in integers of size n.
func (g *generator) boolean(e *schema.Expr, user *schema.Field, n size) string {
	if v, ok := e.Constant(); ok {
		return strconv.FormatBool(v != 0)
	}
	switch e.Op {
	case "!":
		if e.X.Field != nil {
			return g.form("==", g.comparable(e.X, user, n), g.literal(0, n))
		}
		return g.form("!", g.boolean(e.X, user, n))
	case "&&", "||":
		return g.logical(e, user, n)
	case "==", "!=":
		return g.form(e.Op, g.comparable(e.X, user, n), g.comparable(e.Y, user, n))
	case "<", "<=", ">", ">=":
		return g.form(e.Op, g.integer(e.X, user, n), g.integer(e.Y, user, n))
	}
	return g.form("!=", g.comparable(e, user, n), g.literal(0, n))
}

// logical spells && or ||, less the redundancy that go vet reports.
func (g *generator) logical(e *schema.Expr, user *schema.Field, n size) string {
	if v, ok := e.Y.Constant(); ok && (v != 0) == (e.Op == "||") && !g.boundsOf(e.X).fallible {
		return strconv.FormatBool(v != 0)
	}
	x := g.boolean(e.X, user, n)
	if x == strconv.FormatBool(e.Op == "||") {
		return x
	}
	y := g.boolean(e.Y, user, n)
	if x == y || x == strconv.FormatBool(e.Op == "&&") {
		return y
	}
	return g.form(e.Op, x, y)
}

// comparable spells an operand of a test for equality. TypeScript remembers
// the outcome of such a test, and refuses a second one that it can foresee.
func (g *generator) comparable(e *schema.Expr, user *schema.Field, n size) string {
	text := g.integer(e, user, n)
	if e.Field != nil && g.compared[e.Field] {
		return g.sized(n, "again", text)
	}
	g.compared[e.Field] = true
	return text
}

var operatorNames = map[string]string{
	"+": "+", "-": "-", "*": "*", "&": "bitAnd", "|": "bitOr", "^": "bitXor",
	"/": "divide", "%": "remainder", "<<": "shiftLeft", ">>": "shiftRight",
}

// integer spells e as an integer of size n.
func (g *generator) integer(e *schema.Expr, user *schema.Field, n size) string {
	if v, ok := e.Constant(); ok {
		return g.literal(v, n)
	}
	name, arithmetic := operatorNames[e.Op]
	switch {
	case e.Field != nil && n == big && g.sizeOf(e.Field) != big:
		return g.form("widen", g.valueOf(e.Field))
	case e.Field != nil:
		return g.valueOf(e.Field)
	case e.Op == "&^":
		return g.integer(&schema.Expr{Op: "&", X: e.X, Y: &schema.Expr{Op: "^", X: e.Y}}, user, n)
	case !arithmetic:
		return g.sized(n, "truth", g.boolean(e, user, n))
	case e.Y == nil && e.Op == "-":
		return g.sized(n, "negate", g.integer(e.X, user, n))
	case e.Y == nil:
		return g.sized(n, "complement", g.integer(e.X, user, n))
	}
	x, y := g.integer(e.X, user, n), g.integer(e.Y, user, n)
	v, constant := e.Y.Constant()
	switch e.Op {
	case "/", "%":
		constant = constant && v > 0
	case "<<", ">>":
		constant = constant && v >= 0 && v < 64
	default:
		return g.sized(n, name, x, y)
	}
	if constant && g.spells(name+"ByConstant") {
		return g.sized(n, name+"ByConstant", x, y)
	}
	return g.sized(n, name, g.stream, g.path(user), x, y)
}
