package schema

import (
	"cmp"
	"slices"

	"bitlens/codec/internal/transform"
	"bitlens/codec/internal/yamldoc"
)

// An opening is what becomes of a bytes field's contents: they pass its gates
// in order, and are then read as its members or handed to the layer above.
type opening struct {
	gates   []*gate
	members []*Step // nil to hand up
}

// gateKind names a key under `open`.
type gateKind string

const (
	gateOrdered    gateKind = "ordered"
	gateOnce       gateKind = "once"
	gateSequenced  gateKind = "sequenced"
	gateJoin       gateKind = "join"
	gateDecompress gateKind = "decompress"
)

// A gate is one thing that a transport does to the bytes that it carries.
type gate struct {
	kind    gateKind
	when    *Expr   // nil for always
	channel []*Expr // what tells its numbers, or its fragments, from others

	number *Expr // counts pieces, in so many bits, from first
	bits   int
	first  int64

	index, count, last *Expr // of a fragment
	verify             bool

	method  *Expr // the hash of a method's name
	huffman *transform.Huffman
	limit   int
}

var openKeys = []string{string(gateOrdered), string(gateOnce), string(gateSequenced), string(gateJoin), string(gateDecompress), "as"}

func (f *Field) handsUp() bool { return f.opening != nil && f.Fields == nil }

// Opened tells whether the field's bytes are a message of their own, or part of one.
func (f *Field) Opened() bool { return f.opening != nil }

func (c *checker) open(k *keys, f *Field) {
	n := k.node.Get("open")
	if n == nil || n.Kind != yamldoc.Mapping && !k.flag("open") {
		return
	}
	f.opening, c.s.connected = &opening{}, true
	inner := &keys{node: n, owner: "open"}
	inner.allow(openKeys...)
	for _, p := range n.Pairs {
		if inner.err == nil && p.Key.Text != "as" {
			f.opening.gates = append(f.opening.gates, c.gate(inner, f, p))
		}
	}
	if as := n.Get("as"); as != nil {
		if as.Kind == yamldoc.Scalar {
			name := as.Text
			if as = c.enter(inner, f, "as", name); as == nil || as.Kind != yamldoc.List {
				inner.failf("as", "as is %s; name a type that is a list of fields, or give the list here", name)
			}
		}
		c.memberList(inner, "as", as, f, nil)
	}
	k.keep(inner.err)
}

func (c *checker) gate(outer *keys, f *Field, p yamldoc.Pair) *gate {
	g := &gate{kind: gateKind(p.Key.Text), limit: maxMessage}
	k := &keys{node: p.Value, owner: p.Key.Text}
	defer func() { outer.keep(k.err) }()
	g.when = c.expr(k, f, "if")
	switch g.kind {
	case gateDecompress:
		k.allow("if", "method", "huffman", "limit")
		g.limit = int(k.wholeOr("limit", maxMessage, 1, maxMessage))
		if k.has("huffman") {
			g.huffman = readHuffman(k)
		} else {
			g.method = c.method(k, cmp.Or(p.Value.Text, k.text("method")))
		}
	case gateJoin:
		k.allow("if", "message", "index", "count", "last", "verify")
		k.exclusive("last", "index", "count")
		g.channel, g.verify = c.exprs(k, f, "message"), k.flag("verify")
		g.index, g.count, g.last = c.expr(k, f, "index"), c.expr(k, f, "count"), c.expr(k, f, "last")
		if g.last == nil && (g.index == nil || g.count == nil) {
			k.failf("index", "join needs index and count, or last; write such as {message: id, index: part, count: parts}")
		}
	default:
		k.allow("if", "channel", "number", "bits", "first")
		if g.channel, g.number = c.exprs(k, f, "channel"), c.expr(k, f, "number"); g.number == nil {
			k.failf("number", "%s needs the number that counts its messages; write such as {channel: channel, number: sequence}", g.kind)
		} else if g.first = k.wholeOr("first", 0, 0, 1<<62); g.number.Field != nil && !k.has("bits") {
			g.bits = g.number.Field.Bits
		} else {
			g.bits = int(k.whole("bits", 2, 64))
		}
	}
	return g
}

// method compiles the name of a compression method, or of a variable that holds one.
func (c *checker) method(k *keys, name string) *Expr {
	e, names := &Expr{Op: "number", Value: hashText([]byte(name))}, []string{name}
	if v := c.s.variable(name); v != nil {
		e, names = c.s.contextName(name), v.words
	}
	for _, name := range names {
		if !slices.Contains(transform.Methods(), name) {
			k.failf("method", "there is no compression method %q%s", name, suggest(name, transform.Methods()))
		}
	}
	return e
}

func readHuffman(k *keys) *transform.Huffman {
	var codes []string
	for _, n := range k.list("huffman") {
		codes = append(codes, n.Text)
	}
	h, err := transform.NewHuffman(codes)
	if err != nil {
		k.failf("huffman", "%v", err)
	}
	return h
}

var methodsByHash = func() map[int64]string {
	names := map[int64]string{}
	for _, name := range transform.Methods() {
		names[hashText([]byte(name))] = name
	}
	return names
}()

// An opened is a bytes field of a decoded packet that is still to be opened.
type opened struct {
	entry int
	saved int // where Packet.saved has the values that expressions had there
}

// A Passage is one thing that is done to an opened field's bytes. Its Kind is
// the key under `open`, and it applies if When is nil or holds.
type Passage struct {
	Kind              string
	When, Count, Last *Expr
}

// Opening returns what is done to an opened field's bytes, and the steps that
// then read them, which are nil if they go to the layer above.
func (f *Field) Opening() (members []*Step, passages []Passage) {
	if f.opening == nil {
		return nil, nil
	}
	for _, g := range f.opening.gates {
		passages = append(passages, Passage{string(g.kind), g.when, g.count, g.last})
	}
	return f.opening.members, passages
}
