package schema

import (
	"cmp"
	"errors"

	"bitlens/codec/internal/tree"
)

// A format is how a field that describes itself is read. To all but the decoder, such a field is bytes.
type format struct {
	// delimited is set if a value shows where it ends.
	delimited bool
	// decoder returns one for a field and a direction.
	decoder func(fromClient bool) tree.Decoder
	// kept is what shares one decoder from packet to packet in a History, or "".
	kept string
	// needsPast is set if the bytes mean nothing without a History.
	needsPast bool
	// spaced is set if white space may follow a value, and zeros if a value of 0 is left out.
	spaced, zeros bool
	reflection    bool
}

func treeType(read func(k *keys, f *Field) format, own ...string) descriptor {
	return descriptor{
		shape: Data, holds: Bytes,
		keys: append(own, "size"),
		read: func(k *keys, f *Field) { f.format = new(read(k, f)) },
	}
}

func init() {
	register("json", treeType(func(*keys, *Field) format {
		return format{delimited: true, spaced: true, decoder: func(bool) tree.Decoder { return &tree.JSON{} }}
	}))
	register("msgpack", treeType(func(*keys, *Field) format {
		return format{delimited: true, decoder: func(bool) tree.Decoder { return &tree.MessagePack{} }}
	}))
	register("variant", treeType(func(k *keys, _ *Field) format {
		compact := k.flag("compact")
		return format{delimited: true, decoder: func(bool) tree.Decoder { return &tree.Variant{Compact: compact} }}
	}, "compact"))
	register("colyseus", treeType(func(k *keys, f *Field) format {
		return format{kept: f.Type, needsPast: true, reflection: k.flag("reflection"), decoder: func(bool) tree.Decoder { return &tree.Colyseus{} }}
	}, "reflection"))
	register("protobuf", treeType(readProtobuf, "file", "message", "client_message"))
}

func readProtobuf(k *keys, f *Field) format {
	var proto *tree.Proto
	if name := k.text("file"); name != "" {
		text, err := k.file(name, name)
		if err == nil {
			proto, err = tree.ParseProto(string(text), func(other string) ([]byte, error) { return k.file(name, other) })
		}
		if at, ok := errors.AsType[*tree.ProtoError](err); ok {
			k.failf("file", "%s, line %d: %s", cmp.Or(at.File, name), at.Line, at.Message)
		} else if err != nil {
			k.failf("file", "file is %s: %v", name, err)
		}
	}
	messages := map[bool]string{false: k.text("message"), true: k.text("message")}
	if k.has("client_message") {
		messages[true] = k.text("client_message")
	}
	for _, key := range []string{"message", "client_message"} {
		if k.has(key) && !k.has("file") {
			k.failf(key, "%s needs file, the game's .proto", key)
		} else if _, err := tree.NewProtobuf(proto, k.text(key)); err != nil {
			k.failf(key, "%v", err)
		}
	}
	return format{kept: f.jsonPath(), zeros: proto == nil, decoder: func(fromClient bool) tree.Decoder {
		decoder, _ := tree.NewProtobuf(proto, messages[fromClient]) // checked above
		return decoder
	}}
}

// cloneTree copies a decoder that a History keeps.
func cloneTree(d tree.Decoder) tree.Decoder {
	switch d := d.(type) {
	case *tree.Colyseus:
		return d.Clone()
	case *tree.Protobuf:
		return d.Clone()
	}
	return d
}
