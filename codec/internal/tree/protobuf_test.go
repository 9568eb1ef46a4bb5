package tree

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

const sampleProto = `syntax = "proto3";
package game;
import "google/protobuf/wrappers.proto";
import "old.proto";
message Down { oneof body { All all = 1; uint32 pong = 2; Point point = 3; Old old = 4; } }
message Up { oneof body { string say = 1; uint32 ping = 2; } }
message Point { float x = 1; double y = 2; Team team = 3; optional bool seen = 4; }
enum Team { RED = 0; BLUE = 1; }
message All {
  repeated sint32 steps = 1;
  repeated Point path = 2;
  map<int32, Point> units = 3;
  map<string, int32> scores = 4;
  google.protobuf.BoolValue ready = 5;
  oneof one { sfixed32 a = 6; fixed64 b = 7; sint64 c = 8; bytes d = 9; }
}`

func loadSample(name string) ([]byte, error) {
	if text, ok := map[string]string{
		"old.proto": `syntax = "proto2"; package game;
			message Old { repeated group Item = 1 { required int32 n = 2; } optional int32 unsent = 3; extensions 9; }
			extend Old { optional string note = 9; }`,
		"bad.proto": "message {",
	}[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

var protobufValues = []struct{ message, data, want string }{
	{"Point", "", "(Point){x:0f? y:0d? team:0?=RED}"},
	{"Point", "1801 0d0000c03f 2000 2807", "(Point){team:1=BLUE x:1.5f seen:false 5:7 y:0d?}"},
	{"Point", "0801", "(Point){}; byte 0: x has wire type 0, but a field of type float has 5; check the message type and the .proto file"},
	{"Point", "0d00", "(Point){}; byte 2: the data ends inside a value"},
	{"All", "0a020102 0803 0a00 2a00 0804", "(All){steps:[-1 1 -2] ready:(BoolValue){value:false?} steps:[2]}"},
	{"All", "1200 12021805", "(All){path:[(Point){x:0f? y:0d? team:0?=RED} (Point){team:5 x:0f? y:0d?}]}"},
	{"All", "1a06 12021801 0807 1a00", "(All){units:<7:(Point){team:1=BLUE x:0f? y:0d?} 0:(Point){}>}"},
	{"All", "22030a0161 22021005", "(All){scores:<a:0 :5>}"},
	{"All", "35feffffff 390100000000000000 4003 4a01ff", "(All){a:-2 b:1u c:-2 d:#ff}"},
	{"All", "12020d00 0801", "(All){path:[(Point){}]}; byte 4: a value runs past the end of the field that holds it"},
	{"game.Old", "0b10010c 0b10020c 4a0161", "(Old){item:[(Item){n:1} (Item){n:2}] note:'a'}"},
	{"Old", "0b1001 14", "(Old){item:[(Item){n:1}]}; byte 3: group 2 ends here, but is not open"},

	{"", "08ffffffffffffffffff01 150000c03f 1d07000000 21000000000000f03f", "{1:-1 2:1.5f 3:7 4:1d}"},
	{"", "0a026869 1202080a 1202080b 1a02ff00 2200 2b08012c", "{1:'hi' 2:[{1:10} {1:11}] 3:#ff00 4:# 5:{1:1}}"},
	{"", "0801 00", "{1:1}; byte 2: this is not the tag of a protobuf field"},
	{"", "08ffffffffffffffffff7f", "{}; byte 1: this varint has more than 64 bits"},
}

func TestProtobuf(t *testing.T) {
	proto := must(ParseProto(sampleProto, loadSample))
	for _, c := range protobufValues {
		p := must(NewProtobuf(nil, ""))
		if c.message != "" {
			p = must(NewProtobuf(proto, c.message))
		}
		if got := result(t, p.Decode, unhex(c.data)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.data, got, c.want)
		}
		if !strings.Contains(c.want, ";") {
			checkNoAllocation(t, p.Decode, unhex(c.data))
		}
	}
	if _, err := NewProtobuf(proto, "Nope"); err == nil || !strings.Contains(err.Error(), "game.Down, game.Up") {
		t.Errorf("an unknown message gave %v", err)
	}
	if got := result(t, must(NewProtobuf(nil, "")).Decode, []byte(strings.Repeat("\x0b", 1000))); !strings.Contains(got, "limit") {
		t.Errorf("deep groups gave %s", got)
	}
}

// chosen gives the full name of the type in use, or "" while there is none.
func chosen(p *Protobuf) string {
	if p.message == nil {
		return ""
	}
	return p.message.fullName
}

func TestProtobufChoosesTheTypeThatFits(t *testing.T) {
	p := must(NewProtobuf(must(ParseProto(sampleProto, loadSample)), ""))
	expect := func(p *Protobuf, data, want, message string) {
		t.Helper()
		if got := result(t, p.Decode, unhex(data)); got != want || chosen(p) != message {
			t.Errorf("%s: got %s as %q, want %s as %q", data, got, chosen(p), want, message)
		}
	}
	expect(p, "1007", "{2:7}", "")
	if c := p.candidates; c[0].message.name != "Down" || c[1].message.name != "Up" || c[0].compare(c[1]) != 0 || c[1].compare(c[2]) == 0 {
		t.Errorf("Down and Up are not the two that tie: %v", c)
	}
	expect(p.Clone(), "0a026869", "(Up){say:'hi'}", "game.Up")
	for range evidence {
		expect(p, "0a00 2200", "(Down){all:(All){} old:(Old){}}", "game.Down")
	}
	for range 2 * evidence {
		expect(p, "0d0000c03f", "{1:1.5f}", "game.Down") // a Point, which must not pass for an empty Down
	}
	expect(p, "0a027801", "(Down){all:(All){15:1}}", "game.Down")
	checkNoAllocation(t, p.Decode, unhex("1007"))

	p = must(NewProtobuf(must(ParseProto(`syntax = "proto3"; message Move { int32 x = 1; } message Shot { int32 x = 1; int32 angle = 2; }`, nil)), ""))
	for range 2 * evidence {
		expect(p, "0801", "(Move){x:1}", "Move")
	}
	expect(p, "0801 1002", "(Shot){x:1 angle:2}", "Shot")
}

func TestProtoErrorsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"syntax = \"proto3\";\nmessage A { Nope b = 1; }": "2:13: field A.b: unknown type Nope",
		`import "gone.proto";`:                            `1:8: cannot import "gone.proto": file does not exist`,
		`import "bad.proto";`:                             "bad.proto:1:9: syntax error",
	} {
		_, err := ParseProto(text, loadSample)
		if _, ok := errors.AsType[*ProtoError](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	endless := func(name string) ([]byte, error) { return []byte(`import "a` + name + `";`), nil }
	for _, text := range []string{`import "a";`, strings.Repeat(" ", maxProtoText+1)} {
		if _, err := ParseProto(text, endless); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("got %v", err)
		}
	}
}

func TestProtobufReadsTheSharedGame(t *testing.T) {
	proto := must(ParseProto(string(engineFile(t, "protobuf-ws/game.proto")), nil))
	server, client := webSocketMessages(t, "protobuf-ws")
	var rows []row
	for want, messages := range map[string][][]byte{"arena.ServerMessage": server, "arena.ClientMessage": client} {
		p := must(NewProtobuf(proto, ""))
		for _, message := range messages {
			nodes, _, err := checked(t, p.Decode, message)
			if err != nil || chosen(p) != want {
				t.Fatalf("%x: taken for %q, %v", message, chosen(p), err)
			}
			for _, i := range find(nodes, 1, "snapshot", "entities", "*") {
				r := row{xyz: [3]float64{-1, -1, -1}}
				r.update(nodes, i)
				rows = append(rows, r)
			}
		}
	}
	checkRows(t, "protobuf-ws", 0, rows)

	entities := 0
	for _, message := range server {
		nodes, _, _ := checked(t, must(NewProtobuf(nil, "")).Decode, message)
		for _, i := range find(nodes, 1, "2", "3", "*") {
			if nodes[i].Kind == Object {
				entities++
			}
		}
	}
	if entities != len(rows) {
		t.Errorf("with numbered fields, %d of %d entities are messages", entities, len(rows))
	}
}

func FuzzProtobuf(f *testing.F) {
	proto := must(ParseProto(sampleProto, loadSample))
	for _, c := range protobufValues {
		f.Add(unhex(c.data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		feed(t, must(NewProtobuf(nil, "")).Decode, data)
		names := []string{""}
		for _, m := range proto.messages {
			names = append(names, m.fullName)
		}
		for _, message := range names {
			feed(t, must(NewProtobuf(proto, message)).Decode, data)
		}
	})
}

func FuzzParseProto(f *testing.F) {
	f.Add(sampleProto, unhex("0a041a021200"))
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		if proto, err := ParseProto(text, loadSample); err == nil {
			feed(t, must(NewProtobuf(proto, "")).Decode, data)
		}
	})
}
