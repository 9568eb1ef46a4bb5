package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bitlens/assets"
	"bitlens/codec/internal/yamldoc"
)

// This file reads what a schema takes from other texts: the layer under it, and named types.

// A library finds the presets and files that one schema names, itself or through others.
type library struct {
	read  func(path string) ([]byte, error) // nil if only presets are at hand
	chain []string                          // the texts being compiled, outermost first
	count int
}

// presetCache holds a *Schema by name, since every edit of a layered schema compiles it again.
var presetCache sync.Map

// file returns a file that the text `from` names, and its path.
func (l *library) file(from, name string) (path string, text []byte, err error) {
	if l.count++; l.count > maxFiles {
		return "", nil, fmt.Errorf("it is past the limit of %d files for one schema", maxFiles)
	}
	switch path = filepath.FromSlash(name); {
	case strings.Contains(name, "://"):
		return "", nil, errors.New("bitlens fetches nothing; save that file beside the schema")
	case l.read == nil:
		return "", nil, fmt.Errorf("only a preset can be named here, as there are no files%s", suggest(name, assets.Presets()))
	case !filepath.IsAbs(path):
		path = filepath.Join(filepath.Dir(from), path)
	}
	if text, err = l.read(path); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("it is neither a preset nor a file beside the schema%s", suggest(name, assets.Presets()))
	}
	return path, text, err
}

// schema compiles a preset or a file, which need have no fields.
func (l *library) schema(from, name string) (s *Schema, err error) {
	if cached, ok := presetCache.Load(name); ok {
		return cached.(*Schema), nil
	}
	text, preset := assets.Preset(name)
	if !preset {
		if name, text, err = l.file(from, name); err != nil {
			return nil, err
		}
	}
	if slices.Contains(l.chain, name) {
		return nil, errors.New("it leads back to itself; break the circle")
	} else if len(l.chain) == maxLayers {
		return nil, fmt.Errorf("it is past the limit of %d layers and imports within one another", maxLayers)
	}
	if s, err = l.parse(name, text); err == nil && preset {
		presetCache.Store(name, s)
	}
	return s, err
}

// imports reads over, import and types. A layer's types come with it.
func (c *checker) imports(k *keys) {
	s := c.s
	s.types = map[string]*yamldoc.Node{}
	for _, key := range []string{"over", "import"} {
		for _, n := range k.list(key) {
			other, err := c.library.schema(s.file, n.Text)
			switch {
			case err != nil:
				k.keep(n.Errorf("%s is %s: %v", key, n.Text, err))
				continue
			case key == "import":
			case s.over != nil:
				k.failf(key, "over takes one layer; give that one an over of its own")
			case !slices.ContainsFunc(other.Fields, (*Field).handsUp):
				k.failf(key, "%s hands no messages up; open one of its bytes fields, or use a transport such as enet", n.Text)
			default:
				s.over = other
			}
			for name, definition := range other.types {
				s.types[name] = &yamldoc.Node{Line: n.Line, Column: n.Column, Items: []*yamldoc.Node{definition}}
			}
		}
	}
	for _, p := range k.pairs("types", "write types as names, each with a list of fields or the keys of one field") {
		switch name := p.Key.Text; {
		case descriptors[name] != nil || name == "group":
			k.keep(p.Key.Errorf("%s is a built-in type; give yours another name", name))
		case p.Value.Kind != yamldoc.List && p.Value.Kind != yamldoc.Mapping:
			k.keep(p.Key.Errorf("the type %s is neither a list of fields nor the keys of one; write such as {type: uint, bits: 8}", name))
		default:
			s.types[name] = p.Value
		}
	}
}

// definition returns the text of a named type, or nil. That of an imported one
// is placed at the line which imports it, so that errors point into this text.
func (c *checker) definition(name string) *yamldoc.Node {
	n := c.s.types[name]
	if n == nil || n.Kind != yamldoc.Empty {
		return n
	}
	place := n
	for n.Kind == yamldoc.Empty {
		n = n.Items[0]
	}
	return moved(n, place)
}

func moved(n, place *yamldoc.Node) *yamldoc.Node {
	c := &yamldoc.Node{Kind: n.Kind, Text: n.Text, Size: n.Size, Line: place.Line, Column: place.Column}
	for _, item := range n.Items {
		c.Items = append(c.Items, moved(item, place))
	}
	for _, p := range n.Pairs {
		c.Pairs = append(c.Pairs, yamldoc.Pair{Key: moved(p.Key, place), Value: moved(p.Value, place)})
	}
	return c
}

// expand replaces a named type by its keys, under the field's own.
func (c *checker) expand(k *keys, f *Field) {
	for {
		name := k.text("type")
		definition := c.enter(k, f, "type", name)
		if definition == nil {
			return
		}
		n := &yamldoc.Node{Kind: yamldoc.Mapping, Line: k.node.Line, Column: k.node.Column}
		n.Pairs = slices.DeleteFunc(slices.Clone(k.node.Pairs), func(p yamldoc.Pair) bool { return p.Key.Text == "type" })
		if definition.Kind == yamldoc.List {
			key := &yamldoc.Node{Kind: yamldoc.Scalar, Text: "fields", Line: n.Line, Column: n.Column}
			definition = &yamldoc.Node{Pairs: []yamldoc.Pair{{Key: key, Value: definition}}}
		}
		for _, p := range definition.Pairs {
			if n.Get(p.Key.Text) == nil {
				n.Pairs = append(n.Pairs, p)
			}
		}
		k.node = n
	}
}

// enter returns the definition of a type that f is made from. It is nil if the
// name is no named type, or if that would hold itself.
func (c *checker) enter(k *keys, f *Field, key, name string) *yamldoc.Node {
	definition, depth := c.definition(name), 0
	for g := f; g != nil && definition != nil; g = g.Parent {
		if depth += 1 + len(g.named); slices.Contains(g.named, name) {
			k.failf(key, "the type %s holds itself; write out each level that the protocol has", name)
			return nil
		}
	}
	if depth > maxTypeNesting {
		k.failf(key, "the type %s is past the limit of %d types and groups within one another", name, maxTypeNesting)
		return nil
	}
	if definition == nil {
		return nil
	}
	if c.expanded += definition.Size; c.expanded > maxExpanded {
		k.failf(key, "with its types written out the schema is past the limit of %d values", maxExpanded)
		return nil
	}
	f.named = append(f.named, name)
	return definition
}

func (c *checker) typeNames() []string {
	return slices.Concat(TypeNames(), slices.Sorted(maps.Keys(c.s.types)))
}

// TypeNames returns the built-in values of the `type` key.
func TypeNames() []string { return slices.Sorted(maps.Keys(descriptors)) }

// Keys returns those that a field of a type takes: for "" the top-level keys,
// and for a name that is not built in, those of every type.
func Keys(typeName string) []string {
	if typeName == "" {
		return slices.Clone(topKeys)
	} else if d := descriptors[typeName]; d != nil {
		return slices.Concat(d.keys, fieldKeys)
	}
	all := slices.Concat(fieldKeys, groupType.keys)
	for _, d := range descriptors {
		all = append(all, d.keys...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Over returns the layer that carries this one's messages, or nil.
func (s *Schema) Over() *Schema { return s.over }

// layers returns the schema and those under it, the lowest first.
func (s *Schema) layers() []*Schema {
	if s == nil {
		return nil
	}
	return append(s.over.layers(), s)
}
