package schema

import (
	"hash/fnv"
	"slices"
	"strings"
)

// A Context is what is known of a message besides its bytes. The zero value is
// a datagram from the server that nothing went before.
type Context struct {
	FromClient bool
	Binary     bool // a WebSocket message that is not text
	// AfterLoss is set when reliable data before the message is missing for
	// good, and Waiting while some is missing that may yet come.
	AfterLoss, Waiting bool
	Late               bool // newer messages of its channel came first
	Restart            bool // the first since the connection began again

	within *Field  // the opened field whose members the bytes are, or nil
	values []int64 // what the slots start as, or nil
}

// Within returns the opened field that the message came out of, if the message
// is read as that field's members and not as the schema's.
func (c Context) Within() *Field { return c.within }

// Keep returns a copy that stays valid. It shares the memory of like, if it can.
func (c Context) Keep(like Context) Context {
	if slices.Equal(c.values, like.values) {
		c.values = like.values
	} else {
		c.values = slices.Clone(c.values)
	}
	return c
}

// Names that expressions know, unless a field has them.
const (
	fromServerName = "from_server"
	binaryName     = "binary"
	peekName       = "peek"
	leftName       = "left"
	overPrefix     = "over."
)

// builtins are the slots of those names, or 0 for the ones that are not used.
type builtins struct{ fromServer, binary, peek, left int }

// A variable is a value that lasts as long as a connection. With several
// choices it is found by trying them; with one, fields may set it.
type variable struct {
	name    string
	choices []int64
	words   []string // how the schema spells them
	text    bool
	read    bool // by an expression; otherwise it can only name a compression method
	slot    int
}

// A borrowed value is that of a field in the layer below, when it opened the message.
type borrowed struct {
	name string
	slot int
}

func (c *checker) variables(k *keys) {
	s, combinations := c.s, 1
	if s.over != nil {
		for _, v := range s.over.variables {
			v.slot = s.newSlot()
			s.variables = append(s.variables, v)
		}
	}
	for _, p := range k.pairs("variables", "write variables as names, each with a value or a list of values to try") {
		v := variable{name: p.Key.Text, slot: s.newSlot(), words: texts(scalars(p.Value))}
		for _, word := range v.words {
			value, whole := parseWhole(word)
			if !whole {
				value, v.text = TextID(word), true
			}
			v.choices = append(v.choices, value)
		}
		lower := s.variable(v.name)
		switch {
		case v.choices == nil:
			k.keep(p.Key.Errorf("the variable %s has no value; give it one, or a list of values to try", v.name))
		case lower == nil:
			s.variables = append(s.variables, v)
		case len(lower.choices) > 1 && slices.ContainsFunc(v.choices, func(c int64) bool { return !slices.Contains(lower.choices, c) }):
			k.keep(p.Key.Errorf("%s is %s; use one of %s", v.name, strings.Join(v.words, ", "), strings.Join(lower.words, ", ")))
		default:
			v.read = lower.read
			*lower = v
		}
	}
	for _, v := range s.variables {
		if combinations *= len(v.choices); combinations > maxCombinations {
			k.failf("variables", "the variables are past the limit of %d combinations to try; give some of them one value", maxCombinations)
			return
		}
	}
}

func (s *Schema) variable(name string) *variable {
	if i := slices.IndexFunc(s.variables, func(v variable) bool { return v.name == name }); i >= 0 {
		return &s.variables[i]
	}
	return nil
}

func (s *Schema) newSlot() int {
	s.slots++
	return s.slots - 1
}

// contextName compiles a name that no field has, or returns nil.
func (s *Schema) contextName(name string) *Expr {
	e, b := &Expr{Op: name}, &s.builtins
	slot := map[string]*int{fromServerName: &b.fromServer, binaryName: &b.binary, peekName: &b.peek, leftName: &b.left}[name]
	lower, borrows := strings.CutPrefix(name, overPrefix)
	switch v := s.variable(name); {
	case v != nil:
		e.Op, e.slot, e.textual, v.read = "variable", v.slot, v.text, true
	case slot != nil:
		if *slot == 0 {
			*slot = s.newSlot()
		}
		e.slot, e.looks = *slot, name == peekName || name == leftName
	case borrows && s.over != nil && slices.ContainsFunc(s.over.Fields, func(f *Field) bool { return f.Name == lower && f.lendable() }):
		e.Op, e.slot = "variable", s.newSlot()
		s.borrowed = append(s.borrowed, borrowed{lower, e.slot})
	default:
		return nil
	}
	s.connected = true
	return e
}

func (f *Field) lendable() bool {
	_, integer := f.Coding.(Integer)
	return integer && f.Relative == nil
}

// start sets the values that a packet's expressions have before its first field.
func (p *Packet) start(s *Schema) {
	p.startClasses(s)
	p.values = slices.Grow(p.values[:0], s.slots)[:s.slots]
	if clear(p.values); !s.connected {
		return
	}
	if len(p.Context.values) == s.slots {
		copy(p.values, p.Context.values)
	} else {
		for _, v := range s.variables {
			p.values[v.slot] = v.choices[0]
		}
	}
	p.values[s.builtins.fromServer] = truth(!p.Context.FromClient)
	p.values[s.builtins.binary] = truth(p.Context.Binary)
	p.values[0] = 0
}

// hashText is what an expression has for a string. That of the empty one is 0, as for an absent field.
func hashText(text []byte) int64 {
	if len(text) == 0 {
		return 0
	}
	h := fnv.New64a()
	_, _ = h.Write(text) // it never fails
	return int64(h.Sum64())
}

// Connected tells whether the schema needs more than one packet's bytes, and so
// is read through a [Direction].
func (s *Schema) Connected() bool { return s.connected }

// Stream tells whether the lowest layer cuts its own messages out of a stream of bytes.
func (s *Schema) Stream() bool {
	if s.over != nil {
		return s.over.Stream()
	}
	return s.stream
}

// Choices returns the values that are tried for the variable that an expression
// is. They are nil if a field sets it, or if it comes from the layer below.
func (s *Schema) Choices(e *Expr) (name string, values []int64) {
	for _, v := range s.variables {
		if v.slot == e.slot && !slices.ContainsFunc(s.Fields, func(f *Field) bool { return f.sets != nil && f.sets.name == v.name }) {
			return v.name, v.choices
		}
	}
	return "", nil
}
