package export

import (
	"slices"
	"strconv"
	"strings"
)

// A backend spells code in one language. An expression that it returns can be
// an operand as it is, and a statement is empty if the language needs none.
type backend interface {
	language() language
	fileName(title string) string
	// declare names the package, and writes what the file needs besides the records' types.
	declare(g *generator) error
	declaration(m *member) string // within its record
	doc(text string) string
	// methods writes those of a record's type.
	methods(g *generator, group *member)
	format(source []byte) ([]byte, error)

	memberName(name string) string
	callee(name string) string // a runtime function, such as r.read
	quote(text string) string

	statements
	numbers
	records
}

type statements interface {
	ifThen(condition string) string
	orElse() string
	end() string
	// countWhile and forEach open loops, in which index counts from 0.
	countWhile(index, condition string) string
	forEach(index, list string) string
	local(name string) string
	let(name, value string, mutable bool) string
	// alias names a record without copying it.
	alias(name, record string) string
}

type numbers interface {
	literal(v int64, n size) string
	codeLiteral(v uint64, n size) string
	cast(to valueType, value string) string
	// widen and narrow convert to and from big integers.
	widen(value string) string
	narrow(value string) string
	// unary takes !, - and ^.
	unary(op string, n size, x string) string
	binary(o operation) string
	// again spells a variable that has been tested for equality before.
	again(variable string, n size) string
}

type records interface {
	typeName(t valueType) string
	member(record string, m *member) string
	byReference(value string) string
	// has, unwrap and orZero test and read a member that may be absent.
	has(s slot, present bool) string
	unwrap(s slot) string
	orZero(s slot, zero string) string
	store(s slot, value string) string
	// start makes a list or a group present. It is then empty, unless merge is set.
	start(s slot, merge bool) string
	// addRecord appends to a list a record that local then names.
	addRecord(s slot, local, index string) string
	endGroup() string
	push(list, value string) string
	item(list, index string) string
	// length counts a list's items, or else bytes.
	length(value string, list bool) string
}

// A language is what a backend says of itself.
type language struct {
	name    string // also the start of its runtime's files
	comment string // starts a comment that runs to the end of the line
	indent  string
	ending  string // of a statement
	body    int    // the indentation of a function's body
	// doubles is set where numbers are floats, so that integers past 2^53 need a type of their own.
	doubles bool
	// words is set where neighbouring fields are moved at once.
	words bool
	// throws is set where a stream makes an exception, and sticky where it keeps its first error and the code runs on.
	throws, sticky bool
	// snake is set where members are in lower case, and so can clash with keywords.
	snake bool
	// reuses is set where decoding fills the records of an earlier packet.
	reuses bool
	// dissects is set where packets are only shown, never built.
	dissects bool
}

// A size says which of a language's integers a value needs.
type size int

const (
	small size = iota // fits an int32
	exact             // fits a float64
	big
)

// An operation is one of Go's binary operators, on integers of a size.
type operation struct {
	op    string
	size  size
	x, y  string
	codes bool // they are unsigned
	// If it may divide by zero or shift too far, it reports that to stream, for the field at path.
	stream, path string
}

func (o operation) infix(op string) string { return "(" + o.x + " " + op + " " + o.y + ")" }

// name returns the runtime function that does the operation.
func (o operation) name() string {
	names := [...]string{"divide", "remainder", "shiftLeft", "shiftRight", "bitAnd", "bitOr", "bitXor"}
	return names[slices.Index([]string{"/", "%", "<<", ">>", "&", "|", "^"}, o.op)]
}

func apply(function string, arguments ...string) string {
	bared := make([]string, len(arguments))
	for i, argument := range arguments {
		bared[i] = bare(argument)
	}
	return function + "(" + strings.Join(bared, ", ") + ")"
}

func assign(variable, value string) string { return variable + " = " + bare(value) }

func choose(condition bool, text, otherwise string) string {
	if condition {
		return text
	}
	return otherwise
}

func only(condition bool, text string) string { return choose(condition, text, "") }

// cLike is what languages in the family of C spell alike.
type cLike struct{}

func (cLike) format(source []byte) ([]byte, error)   { return source, nil }
func (cLike) callee(name string) string              { return name }
func (cLike) ifThen(condition string) string         { return "if (" + bare(condition) + ") {" }
func (cLike) orElse() string                         { return "} else {" }
func (cLike) end() string                            { return "}" }
func (cLike) local(name string) string               { return name }
func (cLike) literal(v int64, _ size) string         { return strconv.FormatInt(v, 10) }
func (cLike) codeLiteral(v uint64, _ size) string    { return strconv.FormatUint(v, 10) }
func (cLike) widen(value string) string              { return value }
func (cLike) narrow(value string) string             { return value }
func (cLike) again(variable string, _ size) string   { return variable }
func (cLike) member(record string, m *member) string { return record + "." + m.name }
func (cLike) byReference(value string) string        { return value }
func (cLike) store(s slot, value string) string      { return assign(s.text, value) }
func (cLike) methods(*generator, *member)            {}
func (cLike) endGroup() string                       { return "" }
func (cLike) item(list, index string) string         { return list + "[" + index + "]" }

func (cLike) unary(op string, _ size, x string) string {
	return choose(op == "!", op+x, "("+choose(op == "^", "~", op)+x+")")
}
