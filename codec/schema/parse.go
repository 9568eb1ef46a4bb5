package schema

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
)

// Parse checks a schema's text. An error names the file, the line and the
// field, and says what to change.
func Parse(file string, text []byte) (*Schema, error) {
	s, err := compile(file, slices.Clone(text), nil)
	if err != nil {
		return nil, blameNoBreakSpace(file, text, err)
	}
	return s, nil
}

// compile keeps the text. Its tree is nil unless it has been parsed already.
func compile(file string, text []byte, tree *node) (*Schema, error) {
	s := &Schema{file: file, text: text, tree: tree}
	err := s.parse()
	var at *textError
	if errors.As(err, &at) {
		at.file = file
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

var topKeys = []string{"version", "name", "about", "bit_order", "pad_to", "fields"}

func (s *Schema) parse() error {
	if len(s.text) > maxText {
		return errorAt(1, "the schema is past the size limit of %d KiB", maxText>>10)
	}
	if s.tree == nil {
		text, _ := normalize(s.text)
		tree, err := parseYAML(text)
		if err != nil {
			return err
		}
		s.tree = tree
	}
	root := s.tree
	if root.kind != mappingNode {
		return errorAt(root.line, "a schema starts with version: 1 and fields:; `bitlens schemas delta` prints one to start from")
	}
	k := &keys{node: root, owner: "a schema"}
	if v := k.text("version"); k.has("version") && v != "1" {
		k.failf("version", "version is %s; this bitlens reads version 1, so update bitlens or correct the number", v)
	}
	k.allow(topKeys...)
	if s.Name, s.About = k.text("name"), k.text("about"); s.Name != "" && !printable(s.Name) {
		k.failf("name", "name must be printable text on one line, within the limit of %d bytes", maxName)
	}
	s.Order = codec.Order(k.choice("bit_order", "lsb", "msb"))
	if s.PadTo = int(k.wholeOr("pad_to", 8, 8, 1024)); s.PadTo%8 != 0 {
		k.failf("pad_to", "pad_to is %d; it counts bits, so write 32 for a writer that flushes 4 bytes at a time", s.PadTo)
	}
	s.Root = &Field{Type: "group", Shape: Group, Index: -1, Line: root.line, column: -1}
	s.parseMembers(k, "fields", s.Root, nil, []string{"fields"})
	if k.err != nil {
		return k.err
	}
	return s.finish()
}

// parseMembers adds the list of fields under a key to a group.
func (s *Schema) parseMembers(k *keys, key string, group *Field, in *Case, route []string) {
	list := k.node.get(key)
	if list == nil || list.kind != listNode || len(list.items) == 0 && in == nil {
		k.failf(key, "%s must be a list of fields, each such as - {name: x, type: uint, bits: 8}", key)
		return
	}
	for i, n := range list.items {
		if k.err != nil {
			return
		}
		f := &Field{Parent: group, Case: in, Line: n.line, Terminator: -1, column: -1}
		f.route = append(slices.Clip(route), strconv.Itoa(i))
		err := s.parseField(f, n)
		var at *textError
		if errors.As(err, &at) && at.field == "" {
			at.field = f.Name
		}
		k.keep(err)
		group.Fields = append(group.Fields, f)
	}
}

var fieldKeys = []string{"name", "type", "role", "if", "repeat", "optional", "mask_bit", "threshold", "sample"}

func (s *Schema) parseField(f *Field, n *node) error {
	if n.kind != mappingNode {
		return errorAt(n.line, "write a field as {name: x, type: uint, bits: 8}")
	}
	if f.Index = len(s.Fields); f.Index == maxFields {
		return errorAt(n.line, "the schema is past the limit of %d fields", maxFields)
	}
	s.Fields = append(s.Fields, f)
	k := &keys{node: n, owner: "a field"}
	if name := k.text("name"); printable(name) {
		f.Name = name
	}
	t := readType(k, f)
	if k.err != nil {
		return k.err
	}
	k.owner = article(f.Type + " field")
	k.allow(slices.Concat(t.keys, fieldKeys)...)
	f.checkName(k)
	t.read(k, f)
	if k.err != nil {
		return k.err
	}
	f.readPresence(k)
	f.Repeat, f.Size, f.Value = f.readExpr(k, "repeat"), f.readExpr(k, "size"), f.readExpr(k, "value")
	f.readEndian(k, s.Order)
	f.readRelative(k)
	f.readRole(k)
	f.readSample(k)
	switch {
	case k.err != nil:
	case k.has("switch") || k.has("cases"):
		s.parseSwitch(k, f)
	case f.Shape == Group:
		s.parseMembers(k, "fields", f, nil, append(slices.Clip(f.route), "fields"))
	}
	return k.err
}

func readType(k *keys, f *Field) fieldType {
	f.Type = k.text("type")
	if f.Type == "group" || f.Type == "" && (k.has("fields") || k.has("switch") || k.has("cases")) {
		f.Type = "group"
		return groupType
	}
	t, ok := fieldTypes[f.Type]
	if ok {
		return t
	}
	names := slices.Sorted(maps.Keys(fieldTypes))
	if f.Type != "" {
		k.failf("type", "there is no type %q%s", f.Type, suggest(f.Type, names))
		return t
	}
	known := slices.Concat(fieldKeys, groupType.keys) // a misspelt key is the likelier fault
	for _, name := range names {
		known = append(known, fieldTypes[name].keys...)
	}
	k.allow(known...)
	k.failf("type", "type is missing; use one of %s, or give it fields to make a group", strings.Join(names, ", "))
	return t
}

func (f *Field) checkName(k *keys) {
	if f.Type == "align" && !k.has("name") {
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
