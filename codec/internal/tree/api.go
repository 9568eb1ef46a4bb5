package tree

var errUnbuilt = &Error{Message: "this format is not read yet"}

type unbuilt struct{}

// Decode implements Decoder.
func (unbuilt) Decode(nodes []Node, _ []byte) ([]Node, int, error) { return nodes, 0, errUnbuilt }

// Proto is a compiled .proto file.
type Proto struct{}

// ParseProto compiles a .proto file.
func ParseProto(string, func(name string) ([]byte, error)) (*Proto, error) { return nil, errUnbuilt }

// Messages lists the message types.
func (*Proto) Messages() []string { return nil }

// Protobuf reads Protocol Buffers.
type Protobuf struct{ unbuilt }

// NewProtobuf returns a decoder.
func NewProtobuf(*Proto, string) (*Protobuf, error) { return &Protobuf{}, nil }

// Clone returns an independent copy.
func (*Protobuf) Clone() *Protobuf { return &Protobuf{} }

// Message names the type in use.
func (*Protobuf) Message() string { return "" }

// Colyseus reads one connection's state.
type Colyseus struct{ unbuilt }

// Clone returns an independent copy.
func (*Colyseus) Clone() *Colyseus { return &Colyseus{} }

// Lose says that messages were lost.
func (*Colyseus) Lose() {}

// Reflection reads the state's types.
func (*Colyseus) Reflection(nodes []Node, _ []byte) ([]Node, int, error) { return nodes, 0, errUnbuilt }
