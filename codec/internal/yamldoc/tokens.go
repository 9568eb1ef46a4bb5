package yamldoc

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// checkTokens refuses what the YAML parser is slow on, before it runs. Its cost
// grows with the square of the nesting, of a mapping's keys and of the keys
// without a value, and it stores with each value all the keys that lead there.
func checkTokens(tokens token.Tokens) error {
	var o outline
	for _, t := range tokens {
		if t.Type == token.TagType || t.Type == token.InvalidType && strings.Contains(t.Error, "tag") {
			return errorAt(t, `YAML reads ! as a tag; quote this expression, as in if: "!flag"`)
		}
		o.add(t)
		switch top := o.top(); {
		case len(o.open) > maxNesting:
			return errorAt(t, tooDeep, maxNesting)
		case top.mapping && top.entries > maxKeys:
			return errorAt(t, "a mapping is past the limit of %d keys", maxKeys)
		case o.bare > maxKeys:
			return errorAt(t, "the schema is past the limit of %d keys without a value", maxKeys)
		case top.path+top.key > maxKeyPath:
			return errorAt(t, "this key and those around it are past the limit of %d bytes", maxKeyPath)
		}
	}
	return nil
}

const tooDeep = "the nesting is past the limit of %d levels"

// An outline follows which lists and mappings are open at a token.
type outline struct {
	open   []collection
	column int // where the current entry of a block began
	bare   int // keys in braces that have no value
}

type collection struct {
	mapping, flow bool
	colon         bool // its latest entry has one
	column        int
	entries       int
	path, key     int // bytes of the keys around it, and of its own latest
}

func (o *outline) top() *collection {
	if len(o.open) == 0 {
		return &collection{}
	}
	return &o.open[len(o.open)-1]
}

func (o *outline) push(c collection) {
	c.path = o.top().path + o.top().key
	o.open = append(o.open, c)
}

func (o *outline) add(t *token.Token) {
	before := t.Prev
	if before == nil || before.Position.Line < t.Position.Line || before.Type == token.SequenceEntryType {
		o.column = t.Position.Column
	}
	if top := o.top(); top.flow && top.mapping && (t.Type == token.CollectEntryType || t.Type == token.MappingEndType) {
		if !top.colon || before.Type == token.MappingValueType {
			o.bare++
		}
		top.colon = false
	}
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		o.push(collection{mapping: t.Type == token.MappingStartType, flow: true})
	case token.SequenceEndType, token.MappingEndType:
		for i, c := range slices.Backward(o.open) {
			if c.flow {
				o.open = o.open[:i]
				break
			}
		}
	case token.CollectEntryType:
		o.top().entries++
	case token.SequenceEntryType, token.MappingKeyType:
		o.blockEntry(t.Position.Column, t.Type == token.MappingKeyType)
	case token.MappingValueType:
		if !o.top().flow {
			o.blockEntry(o.column, true)
		}
		if before != nil {
			o.top().key, o.top().colon = len(before.Value), true
		}
	}
}

// blockEntry counts a dash or a key. A list may stand in the column of the key that it belongs to.
func (o *outline) blockEntry(column int, mapping bool) {
	for top := o.top(); len(o.open) > 0 && !top.flow; top = o.top() {
		if top.column == column && top.mapping == mapping {
			top.entries++
			return
		}
		if top.column < column || top.column == column && top.mapping {
			break
		}
		o.open = o.open[:len(o.open)-1]
	}
	o.push(collection{mapping: mapping, column: column, entries: 1})
}
