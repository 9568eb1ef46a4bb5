package tree

import "testing"

var messagePackValues = map[string]string{
	"9a 00 7f ff e0 c0 c2 c3 a2c3a9 a1ff 80":                       "[0 127 -1 -32 null false true 'é' #ff {}]",
	"94 ccff cd0100 ce00010000 cfffffffffffffffff":                 "[255 256 65536 18446744073709551615u]",
	"94 d080 d1ff00 d2ffff0000 d38000000000000000":                 "[-128 -256 -65536 -9223372036854775808]",
	"92 ca3fc00000 cbc004000000000000":                             "[1.5f -2.5d]",
	"96 d90161 da000162 db0000000163 c40101 c5000102 c60000000103": "['a' 'b' 'c' #01 #02 #03]",
	"94 dc000101 dd0000000102 de0001a16103 df00000001a004":         "[[1] [2] {a:3} {:4}]",
	"85 07 01 c3 02 c0 03 920102 04 c401ff 05":                     "{7:1 true:2 null:3 (1, 2):4 0xff:5}",
	"95 d40701 d5800102 c70005 c8000105ff d47241":                  "[(ext 7)#01 (ext -128)#0102 (ext 5)# (ext 5)#ff (ext 114)#41]",
	"92 d40000 d70000000000000005dc":                               "[(undefined)null (timestamp)'1970-01-01T00:00:01.5Z']",
	"92 d47240 91a0 01 00":                                         "[{:1} 0]",

	// Written by msgpackr 2.1.4 and by notepack.io 3.0.1.
	"93d4724092a178a17001d4724191a179cc6440d4000041cc41d7ff7735940000000001": "[{x:1 p:{y:100}} {x:(undefined)null p:{y:65}} (timestamp)'1970-01-01T00:00:01.5Z']",
	"92d6ff00000002c70cff1dcd6500fffffffffffffffe":                           "[(timestamp)'1970-01-01T00:00:02Z' (timestamp)'1969-12-31T23:59:58.5Z']",
}

func TestMessagePack(t *testing.T) {
	for text, want := range messagePackValues {
		var m MessagePack
		if got := result(t, m.Decode, unhex(text)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
		checkCuts(t, m.Decode, unhex(text))
		checkNoAllocation(t, m.Decode, unhex(text))
		if got := result(t, m.Decode, unhex("93 40 41 c1")); got != "[64 65]; byte 3: no MessagePack value starts with 0xc1" {
			t.Errorf("after %s: %s", text, got)
		}
	}
}

func TestMessagePackReadsSocketIO(t *testing.T) {
	server, _ := webSocketMessages(t, "socketio-msgpack")
	var rows []row
	for _, message := range server {
		if message[0] < 0x80 { // Engine.IO's own text
			continue
		}
		nodes, used, err := checked(t, new(MessagePack).Decode, message)
		if err != nil || used != len(message) {
			t.Fatalf("%x: used %d, %v", message, used, err)
		}
		for _, i := range find(nodes, 1, "data", "*", "players", "*") {
			var r row
			if r.update(nodes, i) {
				rows = append(rows, r)
			}
		}
	}
	checkRows(t, "socketio-msgpack", 11, rows) // the first state comes over HTTP
}

func FuzzMessagePack(f *testing.F) {
	for text := range messagePackValues {
		f.Add(unhex(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) { feed(t, new(MessagePack).Decode, data) })
}
