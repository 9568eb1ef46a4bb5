package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Limits on a .proto file together with its imports.
const (
	maxProtoText    = 4 << 20
	maxProtoImports = 256
)

const (
	mainProto = "this file"
	wellKnown = "google/protobuf/"
)

// Proto is a compiled .proto file. It never changes, so decoders may share it.
type Proto struct {
	messages []*protoMessage // those that a packet could be: no map entries or well-known types
}

// ProtoError says where a .proto file is wrong.
type ProtoError struct {
	File         string // an import's name, or "" for the text itself
	Line, Column int    // from 1
	Message      string
}

func (e *ProtoError) Error() string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message), ":")
}

type protoMessage struct {
	name, fullName string
	fields         []protoField // in order of number
	imported       bool
	contained      bool // by another type
}

type protoField struct {
	name     []byte
	number   protowire.Number
	kind     protoreflect.Kind
	wire     protowire.Type
	repeated bool
	isMap    bool
	implied  bool // absent means zero
	required bool
	oneof    bool
	message  *protoMessage
	labels   map[int32]string
}

// ParseProto compiles a .proto file. load, which may be nil, gives the text of
// an import other than the well-known types. An error in a text is a *ProtoError.
func ParseProto(text string, load func(name string) ([]byte, error)) (*Proto, error) {
	if len(text) > maxProtoText {
		return nil, errProtoSize
	}
	sources := protoSources{main: text, load: load, size: len(text)}
	defer sources.close()
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&sources), MaxParallelism: 1}
	files, err := compiler.Compile(context.Background(), mainProto)
	if located, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		at := located.GetPosition()
		return nil, &ProtoError{strings.TrimPrefix(at.Filename, mainProto), at.Line, at.Col, located.Unwrap().Error()}
	} else if err != nil {
		return nil, err
	}
	l := protoLowering{
		messages: map[protoreflect.FullName]*protoMessage{},
		enums:    map[protoreflect.FullName]map[int32]string{},
		files:    map[string]bool{},
	}
	l.file(files[0])
	for _, m := range l.messages {
		slices.SortFunc(m.fields, func(a, b protoField) int { return int(a.number - b.number) })
	}
	if len(l.proto.messages) == 0 {
		return nil, errors.New("the .proto file declares no message")
	}
	return &l.proto, nil
}

// find takes a full name, or an ending that only one type has.
func (p *Proto) find(name string) (*protoMessage, error) {
	var found Proto
	for _, m := range p.messages {
		if m.fullName == strings.TrimPrefix(name, ".") {
			return m, nil
		}
		if strings.HasSuffix(m.fullName, "."+name) {
			found.messages = append(found.messages, m)
		}
	}
	switch len(found.messages) {
	case 0:
		return nil, fmt.Errorf("the .proto file has no message %q; it has %s", name, p.list())
	case 1:
		return found.messages[0], nil
	}
	return nil, fmt.Errorf("several messages are called %q; give one of %s", name, found.list())
}

func (p *Proto) list() string {
	const most = 20
	var names []string
	for _, m := range p.messages {
		names = append(names, m.fullName)
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

var errProtoSize = fmt.Errorf("the .proto file and its imports are over the limit of %d MiB", maxProtoText>>20)

// protoSources gives files to the compiler's goroutines, one at a time.
type protoSources struct {
	mutex         sync.Mutex
	main          string
	load          func(name string) ([]byte, error)
	size, imports int
}

// close keeps a goroutine that outlives a failed compilation from calling load.
func (s *protoSources) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.load = nil
}

func (s *protoSources) FindFileByPath(name string) (none protocompile.SearchResult, _ error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if name == mainProto {
		return protocompile.SearchResult{Source: strings.NewReader(s.main)}, nil
	}
	if s.load == nil || strings.HasPrefix(name, wellKnown) {
		return none, fmt.Errorf("cannot import %q: %w", name, fs.ErrNotExist)
	}
	if s.imports++; s.imports > maxProtoImports {
		return none, fmt.Errorf("there are more imports than the limit of %d", maxProtoImports)
	}
	text, err := s.load(name)
	if err != nil {
		return none, fmt.Errorf("cannot import %q: %w", name, err)
	}
	if s.size += len(text); s.size > maxProtoText {
		return none, errProtoSize
	}
	return protocompile.SearchResult{Source: bytes.NewReader(text)}, nil
}

// protoLowering turns descriptors into the tables that decoding reads.
type protoLowering struct {
	proto    Proto
	messages map[protoreflect.FullName]*protoMessage
	enums    map[protoreflect.FullName]map[int32]string
	files    map[string]bool
}

// A protoScope is a file or a message.
type protoScope interface {
	Messages() protoreflect.MessageDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

func (l *protoLowering) file(f protoreflect.FileDescriptor) {
	if l.files[f.Path()] || strings.HasPrefix(f.Path(), wellKnown) {
		return
	}
	l.files[f.Path()] = true
	l.scope(f)
	for i := range f.Imports().Len() {
		l.file(f.Imports().Get(i))
	}
}

func (l *protoLowering) scope(s protoScope) {
	for i := range s.Messages().Len() {
		if d := s.Messages().Get(i); !d.IsMapEntry() {
			l.proto.messages = append(l.proto.messages, l.message(d))
			l.scope(d)
		}
	}
	for i := range s.Extensions().Len() {
		d := s.Extensions().Get(i)
		l.field(l.message(d.ContainingMessage()), d)
	}
}

func (l *protoLowering) message(d protoreflect.MessageDescriptor) *protoMessage {
	m := l.messages[d.FullName()]
	if m == nil {
		m = &protoMessage{name: string(d.Name()), fullName: string(d.FullName()), imported: d.ParentFile().Path() != mainProto}
		l.messages[d.FullName()] = m
		for i := range d.Fields().Len() {
			l.field(m, d.Fields().Get(i))
		}
	}
	return m
}

func (l *protoLowering) field(m *protoMessage, d protoreflect.FieldDescriptor) {
	f := protoField{
		name: []byte(d.Name()), number: d.Number(), kind: d.Kind(), wire: wireType(d.Kind()),
		repeated: d.Cardinality() == protoreflect.Repeated,
		required: d.Cardinality() == protoreflect.Required,
		isMap:    d.IsMap(),
		oneof:    d.ContainingOneof() != nil && !d.ContainingOneof().IsSynthetic(),
	}
	f.implied = !f.repeated && !d.HasPresence()
	if d.Message() != nil {
		f.message = l.message(d.Message())
		f.message.contained = f.message.contained || f.message != m
	}
	if enum := d.Enum(); enum != nil {
		if f.labels = l.enums[enum.FullName()]; f.labels == nil {
			f.labels = map[int32]string{}
			for i := enum.Values().Len() - 1; i >= 0; i-- { // of aliases, the first wins
				f.labels[int32(enum.Values().Get(i).Number())] = string(enum.Values().Get(i).Name())
			}
			l.enums[enum.FullName()] = f.labels
		}
	}
	m.fields = append(m.fields, f)
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.VarintType
}

// index returns where a field is in m.fields, or -1.
func (m *protoMessage) index(number protowire.Number) int {
	if i := int(number) - 1; i < len(m.fields) && m.fields[i].number == number {
		return i
	}
	if i, ok := slices.BinarySearchFunc(m.fields, number, func(f protoField, n protowire.Number) int { return int(f.number - n) }); ok {
		return i
	}
	return -1
}
