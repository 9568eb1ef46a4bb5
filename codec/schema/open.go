package schema

import (
	"cmp"
	"slices"

	"bitlens/codec/internal/transform"
	"bitlens/codec/internal/yamldoc"
)

// An opening is what becomes of a bytes field's contents: they go through its
// passages in order, and are then read as its members or handed to the layer above.
type opening struct {
	passages []Passage
	members  []*Step // nil to hand up
}

// The kinds of Passage.
const (
	openOrdered    = "ordered"
	openOnce       = "once"
	openSequenced  = "sequenced"
	openJoin       = "join"
	openDecompress = "decompress"
)

// A Passage is one thing that a transport does to the bytes that it carries.
type Passage struct {
	Kind        string // its key under `open`
	When        *Expr  // nil for always
	Count, Last *Expr  // of a fragment

	channel []*Expr // what tells its numbers, or its fragments, from others

	number *Expr // counts pieces, in so many bits, from first
	bits   int
	first  int64

	index  *Expr // of a fragment
	verify bool

	method  string // of compression, or the variable that names it
	huffman *transform.Huffman
	limit   int
}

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
	inner.allow(openOrdered, openOnce, openSequenced, openJoin, openDecompress, "as")
	for _, p := range n.Pairs {
		if inner.err == nil && p.Key.Text != "as" {
			f.opening.passages = append(f.opening.passages, c.passage(inner, f, p))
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

func (c *checker) passage(outer *keys, f *Field, p yamldoc.Pair) Passage {
	step := Passage{Kind: p.Key.Text, limit: maxMessage}
	k := &keys{node: p.Value, owner: p.Key.Text}
	step.When = c.expr(k, f, "if")
	switch step.Kind {
	case openDecompress:
		k.allow("if", "method", "huffman", "limit")
		step.limit = int(k.wholeOr("limit", maxMessage, 1, maxMessage))
		if k.has("huffman") {
			step.huffman = readHuffman(k)
		} else {
			step.method = cmp.Or(p.Value.Text, k.text("method"))
			c.checkMethod(k, step.method)
		}
	case openJoin:
		k.allow("if", "message", "index", "count", "last", "verify")
		k.exclusive("last", "index", "count")
		step.channel, step.verify = c.exprs(k, f, "message"), k.flag("verify")
		step.index, step.Count, step.Last = c.expr(k, f, "index"), c.expr(k, f, "count"), c.expr(k, f, "last")
		if step.Last == nil && (step.index == nil || step.Count == nil) {
			k.failf("index", "join needs index and count, or last; write such as {message: id, index: part, count: parts}")
		}
	default:
		k.allow("if", "channel", "number", "bits", "first")
		if step.channel, step.number = c.exprs(k, f, "channel"), c.expr(k, f, "number"); step.number == nil {
			k.failf("number", "%s needs the number that counts its messages; write such as {channel: channel, number: sequence}", step.Kind)
		} else if step.first = k.wholeOr("first", 0, 0, 1<<62); step.number.Field != nil && !k.has("bits") {
			step.bits = step.number.Field.Bits
		} else {
			step.bits = int(k.whole("bits", 2, 64))
		}
	}
	outer.keep(k.err)
	return step
}

// checkMethod takes the name of a compression method, or of a variable that holds one.
func (c *checker) checkMethod(k *keys, name string) {
	names := []string{name}
	if v := c.s.variable(name); v != nil {
		names = v.words
	}
	for _, name := range names {
		if !slices.Contains(transform.Methods(), name) {
			k.failf("method", "there is no compression method %q%s", name, suggest(name, transform.Methods()))
		}
	}
}

func readHuffman(k *keys) *transform.Huffman {
	h, err := transform.NewHuffman(texts(k.list("huffman")))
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

// Opening returns what is done to an opened field's bytes, and the steps that
// then read them, which are nil if they go to the layer above. Do not change either.
func (f *Field) Opening() (members []*Step, passages []Passage) {
	if f.opening == nil {
		return nil, nil
	}
	return f.opening.members, f.opening.passages
}
