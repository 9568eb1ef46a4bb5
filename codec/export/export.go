// Package export writes a schema as source code: a codec in Go, TypeScript, C#
// or C++, or a Wireshark dissector in Lua. The code gives the same bytes and the
// same values as package schema, and depends on nothing.
//
// Walks over the schema's steps (decode.go, encode.go, changes.go, packer.go)
// decide what the code does, and a backend only spells it. What reads alike in
// every language is a call into that language's files under runtime/, of which
// only the pieces that are called are written out.
package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// Options adjust the exported code. The zero value is ready to use.
type Options struct {
	// Port is the UDP port that a dissector claims. With 0 it is only offered under Decode As.
	Port int
	// Package is the Go package or the C# or C++ namespace. The default comes from the schema's name.
	Package string
	// Replication adds a Sender and a Receiver, which write and read what a simulation does under the acked baseline.
	Replication bool
	// ES2015 makes TypeScript hold an integer varint in a number, and refuse one
	// past 52 bits. It then has no bigint literals.
	ES2015 bool
}

var backends = []backend{golang{}, typescript{}, csharp{}, cpp{}, lua{}}

// Languages returns the names that [Generate] takes.
func Languages() (names []string) {
	for _, b := range backends {
		names = append(names, b.language().name)
	}
	return names
}

func backendOf(lang string) backend {
	for _, b := range backends {
		if b.language().name == lang {
			return b
		}
	}
	return nil
}

// Generate returns one source file for a schema. What the language cannot
// express is an error that names the field.
func Generate(s *schema.Schema, lang string, o Options) ([]byte, error) {
	b := backendOf(lang)
	switch {
	case b == nil:
		return nil, fmt.Errorf("there is no language %q; use one of %s", lang, strings.Join(Languages(), ", "))
	case o.Replication && b.language().dissects:
		return nil, fmt.Errorf("a dissector has no sender or receiver; leave replication out for %s", lang)
	case o.Port < 0 || o.Port > 65535:
		return nil, fmt.Errorf("the port is %d; give one from 1 to 65535", o.Port)
	}
	g, err := newGenerator(s, b, o)
	if err != nil {
		return nil, err
	}
	return g.generate()
}

// FileName returns a name for the file that [Generate] writes. It never holds a directory.
func FileName(s *schema.Schema, lang string) string {
	if b := backendOf(lang); b != nil {
		return b.fileName(title(s))
	}
	return snake(title(s)) + "." + snake(lang)
}

func title(s *schema.Schema) string { return cmp.Or(s.Name, "protocol") }

// A generator writes one schema in one language.
type generator struct {
	*source
	*model
	file      file
	variables *variables
	types     namespace // of the file's types and constants
}

// A file is what a runtime's template is given.
type file struct {
	Options
	// Replication is nil unless it is asked for.
	Replication                  *replication
	Header                       []string
	Tables                       []classTable
	Records                      []declaration
	Title, Types, Decode, Encode string
	Changes                      []changeFunctions
	MSB                          bool
	Padding                      int
	// Of a dissector: its layers, the number from 1 of the one above this schema's, and the values to try for their variables.
	Layers       []layer
	Above        int
	Combinations [][]int64
	// Passes is set when a size is written before the group that it measures.
	Passes bool
	// Columns is how many values of an entity a History keeps, and 0 without one.
	Columns, SeqBits, Depth int
	// LongCodes is set if a History's codes can pass 32 bits, and BigHistory if they or its ids are big.
	LongCodes, BigHistory bool
}

// A declaration is the name of a record's type, or one of its members.
type declaration struct {
	Doc, Text, Methods string
	Members            []declaration
}

func newGenerator(s *schema.Schema, b backend, o Options) (*generator, error) {
	if _, ok := b.(typescript); ok {
		b = typescript{es2015: o.ES2015}
	}
	g := &generator{source: &source{language: b.language(), spell: b, runtime: readRuntime(b.language())}, variables: &variables{}}
	g.model = &model{s: s, byIndex: make([]*member, len(s.Fields)), shortVarints: o.ES2015 && g.provides("r.shortVarint"), opens: g.dissects}
	g.file = file{Options: o, Header: header(s), MSB: s.Order == codec.MSB, Padding: s.PadTo, Depth: schema.HistoryDepth}
	if err := g.check(s.Program()); err != nil {
		return nil, err
	}
	g.add(nil, []*schema.Step{s.Program()})
	g.all = slices.DeleteFunc(slices.Clone(g.byIndex), func(m *member) bool { return m == nil })
	g.buildClassTables()
	g.nameMembers()
	return g, g.prepareHistory()
}

func (g *generator) generate() ([]byte, error) {
	for _, group := range g.groups() {
		record := declaration{Doc: g.spell.doc(group.typeName + " is " + describeGroup(group)), Text: group.typeName}
		for _, m := range group.members {
			record.Members = append(record.Members, declaration{Doc: g.spell.doc(describe(m)), Text: g.spell.declaration(m)})
		}
		g.spell.methods(g, group)
		record.Methods = g.take()
		g.file.Records = append(g.file.Records, record)
	}
	if err := g.spell.declare(g); err != nil {
		return nil, err
	}
	if g.dissects {
		if err := g.dissect(&g.file); err != nil {
			return nil, err
		}
		g.file.Combinations = g.variables.combinations()
	} else {
		g.file.Types = g.take()
		g.file.Decode = g.function("r", func(f *function) { decoder{f}.packet() })
		g.file.Encode = g.function("w", func(f *function) { newEncoder(f).packet() })
		g.file.Changes = g.changeFunctions()
	}
	if g.file.Options.Replication {
		var err error
		if g.file.Replication, err = g.replicate(); err != nil {
			return nil, err
		}
	}
	text, err := g.runtime.link(&g.file)
	if err != nil {
		return nil, err
	}
	return g.spell.format(text)
}
