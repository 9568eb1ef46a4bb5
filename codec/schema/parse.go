package schema

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bitlens/codec"
	"bitlens/codec/internal/yamldoc"
)

// Parse checks a schema's text, which may name presets but no files. Its error
// is of type [Errors]: each names the file, the line and the field, and says what to change.
func Parse(file string, text []byte) (*Schema, error) { return Load(file, text, nil) }

// Load is [Parse] for a text that may also name files, from the folder of its own.
func Load(file string, text []byte, read func(path string) ([]byte, error)) (*Schema, error) {
	return (&library{read: read}).parse(file, text)
}

func (l *library) parse(file string, text []byte) (*Schema, error) {
	doc, err := yamldoc.Read(text)
	if err != nil {
		c := checker{s: &Schema{file: file}}
		c.report(nil, err)
		return nil, c.errs
	}
	s, err := l.compile(file, slices.Clone(text), doc)
	if err != nil {
		return nil, l.blameNoBreakSpace(file, doc.Text(), err)
	}
	return s, nil
}

// A checker builds a Schema, and goes on past a faulty field to find the other faults.
type checker struct {
	s       *Schema
	library *library
	errs    Errors
	// unsure is set once a faulty field may have hidden names that later ones use.
	unsure bool
	// expanded counts the values of named types, once for each use.
	expanded int
}

func (l *library) compile(file string, text []byte, doc yamldoc.Document) (*Schema, error) {
	c := &checker{s: &Schema{file: file, text: text, doc: doc, slots: 1, read: l.read}, library: l}
	l.chain = append(l.chain, file)
	defer func() { l.chain = l.chain[:len(l.chain)-1] }()
	for _, pass := range []func(){c.parse, c.link, c.lower} {
		if pass(); c.errs != nil {
			slices.SortStableFunc(c.errs, func(a, b *Error) int { return a.Line - b.Line })
			return nil, c.errs
		}
	}
	return c.s, nil
}

// report keeps a fault of a field, or with nil of the whole schema.
func (c *checker) report(f *Field, err error) {
	var at *yamldoc.Error
	if !errors.As(err, &at) || len(c.errs) == maxErrors {
		return
	}
	e := &Error{File: c.s.file, Line: at.Line, Column: at.Column}
	e.Message, e.Hint, _ = strings.Cut(at.Message, "; ")
	if f != nil && f.Name != "" {
		e.Path = f.jsonPath()[1:]
	}
	c.errs = append(c.errs, e)
}

func (c *checker) failf(f *Field, format string, args ...any) {
	c.report(f, f.node.Errorf(format, args...))
}

var topKeys = []string{"version", "name", "about", "bit_order", "pad_to", "over", "import", "types", "variables", "stream", "recognize", "map", "fields"}

func (c *checker) parse() {
	s := c.s
	root, err := s.doc.Root()
	if err == nil && root.Kind != yamldoc.Mapping {
		err = root.Errorf("a schema starts with version: 1 and fields:; `bitlens schemas delta` prints one to start from")
	}
	if err != nil {
		c.report(nil, err)
		return
	}
	k := &keys{node: root, owner: "a schema"}
	if v := k.text("version"); k.has("version") && v != "1" {
		k.failf("version", "version is %s; this bitlens reads version 1, so update bitlens or correct the number", v)
		c.report(nil, k.err)
		return
	}
	k.allow(topKeys...)
	if s.Name, s.About = k.text("name"), k.text("about"); s.Name != "" && !printable(s.Name) {
		k.failf("name", "name must be printable text on one line, within the limit of %d bytes", maxName)
	}
	s.Order = codec.Order(k.choice("bit_order", "lsb", "msb"))
	if s.PadTo = int(k.wholeOr("pad_to", 8, 8, 1024)); s.PadTo%8 != 0 {
		k.failf("pad_to", "pad_to is %d; it counts bits, so write 32 for a writer that flushes 4 bytes at a time", s.PadTo)
	}
	s.Root = &Field{Type: "group", Shape: Group, Index: -1, Line: root.Line, descriptor: groupType, node: root, column: -1}
	c.imports(k)
	c.variables(k)
	s.stream, s.Map = k.flag("stream"), map[string]string{}
	for _, p := range k.pairs("map", "write map as roles and names, such as {id: uid, x: px}") {
		s.Map[p.Key.Text] = p.Value.Text
	}
	s.connected = s.over != nil || s.stream || s.variables != nil
	if k.err != nil && (k.has("over") || k.has("import") || k.has("types") || k.has("variables")) {
		c.report(nil, k.err) // the fields would only repeat it
		return
	}
	if k.has("fields") || len(c.library.chain) == 1 {
		c.members(k, "fields", s.Root, nil)
	}
	c.recognize(k)
	c.report(nil, k.err)
}

// members adds the list of fields under a key to a group.
func (c *checker) members(k *keys, key string, group *Field, in *Case) {
	c.memberList(k, key, k.node.Get(key), group, in)
}

func (c *checker) memberList(k *keys, key string, list *yamldoc.Node, group *Field, in *Case) {
	if list == nil || list.Kind != yamldoc.List || len(list.Items) == 0 && in == nil {
		k.failf(key, "%s must be a list of fields, each such as - {name: x, type: uint, bits: 8}", key)
		return
	}
	for _, n := range list.Items {
		if len(c.errs) == maxErrors || len(c.s.Fields) > maxFields || c.expanded > maxExpanded {
			return
		}
		f := &Field{Parent: group, Case: in, Index: len(c.s.Fields), Line: n.Line, Terminator: -1, node: n, column: -1}
		c.s.Fields = append(c.s.Fields, f)
		if err := c.field(f, n); err != nil {
			f.faulty, c.unsure = true, c.unsure || f.Name == "" || f.Shape == Group || f.descriptor == nil
			c.report(f, err)
		}
		group.Fields = append(group.Fields, f)
	}
}

var fieldKeys = []string{"name", "type", "role", "if", "repeat", "optional", "mask_bit", "threshold", "sample", "until", "expect", "sets", "entity", "lists_all", "builds_on", "clears"}

func (c *checker) field(f *Field, n *yamldoc.Node) error {
	if f.Index == maxFields {
		return n.Errorf("the schema is past the limit of %d fields", maxFields)
	}
	if n.Kind != yamldoc.Mapping {
		return n.Errorf("write a field as {name: x, type: uint, bits: 8}")
	}
	k := &keys{node: n, owner: "a field", file: c.file}
	c.expand(k, f)
	if name := k.text("name"); printable(name) {
		f.Name = name
	}
	if c.readType(k, f); k.err != nil {
		return k.err
	}
	k.owner = article(f.Type + " field")
	k.allow(slices.Concat(f.descriptor.keys, fieldKeys)...)
	f.Shape, f.Holds = f.descriptor.shape, f.descriptor.holds
	checkName(k, f)
	if f.descriptor.read(k, f); k.err == nil {
		c.options(k, f)
	}
	switch {
	case f.Shape != Group:
	case k.has("switch") || k.has("cases"):
		c.cases(k, f)
	default:
		c.members(k, "fields", f, nil)
	}
	if k.err == nil {
		c.afterwards(k, f)
	}
	return k.err
}

// file reads the first file that a field names, or one that it names in turn, from the first one's folder.
func (c *checker) file(first, name string) ([]byte, error) {
	if name != first {
		name = filepath.Join(filepath.Dir(first), name)
	}
	_, text, err := c.library.file(c.s.file, name)
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // it replaces what is invalid
	return text, err
}

func (c *checker) readType(k *keys, f *Field) {
	f.Type = k.text("type")
	if f.Type == "group" || f.Type == "" && (k.has("fields") || k.has("switch") || k.has("cases")) {
		f.Type, f.descriptor = "group", groupType
		return
	}
	if f.descriptor = descriptors[f.Type]; f.descriptor != nil {
		return
	}
	if f.Type != "" {
		k.failf("type", "there is no type %q%s", f.Type, suggest(f.Type, c.typeNames()))
		return
	}
	k.allow(Keys("any")...) // a misspelt key is the likelier fault
	k.failf("type", "type is missing; use one of %s, or give it fields to make a group", strings.Join(TypeNames(), ", "))
}

func checkName(k *keys, f *Field) {
	if f.Shape == Align && !k.has("name") {
		f.Name = "align" + strconv.Itoa(f.Index)
	}
	if !k.has("name") && f.Name == "" {
		k.failf("name", "name is missing; every field needs one")
	}
	if f.Name == "" || strings.ContainsAny(f.Name, ".[]=") {
		k.failf("name", "a name is printable text without . [ ] or =, within the limit of %d bytes", maxName)
	}
	for _, other := range f.Parent.Fields {
		if other.Name == f.Name && other.Case == f.Case {
			k.failf("name", "line %d has a field of this name in the same group; rename one", other.Line)
		}
	}
}
