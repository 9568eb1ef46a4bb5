package flow

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// story spells what each message does to the entities, with a bar between messages.
func story(t *testing.T, s *schema.Schema, data ...string) string {
	t.Helper()
	var messages []string
	decodeAll(t, s, datagrams(7777, data...), func(m *Message) {
		if m.Fault != nil {
			t.Fatalf("packet %d: %v", m.N, m.Fault)
		}
		var rows []string
		for _, entity := range m.Replay.Changed() {
			row := m.Replay.ID(entity)
			for c := scenes.X; c <= scenes.Z; c++ {
				if v, known := m.Replay.Value(entity, c); known {
					row += fmt.Sprintf(" %s%g", c, v)
				}
			}
			if m.Replay.Removed(entity) {
				row += " gone"
			}
			rows = append(rows, row)
		}
		messages = append(messages, strings.Join(rows, ", "))
	})
	return strings.Join(messages, " | ")
}

func unhex(list ...string) []string {
	for i, text := range list {
		data, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		list[i] = string(data)
	}
	return list
}

func TestEntitiesAreFoundByTheirNames(t *testing.T) {
	for _, c := range [][3]string{
		{`{"players":[{"id":1,"x":1,"y":2},{"y":4,"x":3,"id":"b"}]}`, "1 x1 y2, b x3 y4"},
		{`{"t":5,"players":{"abc":{"x":1,"y":2},"def":{"x":3,"y":4,"name":"Eve"}}}`, "abc x1 y2, def x3 y4"},
		{`{"abc":{"x":1,"y":2}}`, "abc x1 y2"},
		{`{"players":{"abc":{"pos":{"x":1,"y":2},"vel":{"x":8,"y":9}}}}`, "abc x1 y2"},
		{`{"netId":4,"velocity":{"x":8,"y":9},"transform":{"position":{"x":1,"y":2,"z":3},"scale":{"x":1,"y":1,"z":1}}}`, "4 x1 y2 z3"},
		{`["move",{"playerId":4,"position":[1,2,3],"rotation":[0,0,0,1]}]`, "4 x1 y2 z3"},
		{`{"id":99,"players":[{"id":1,"posX":1,"posY":2,"target":{"x":8,"y":9}}]}`, "1 x1 y2"},
		{`{"players":[{"id":1,"x":1,"y":2}],"bullets":[{"id":1,"x":5,"y":6}]}`, "1 x1 y2, bullet/1 x5 y6"},
		{`{"players":[{"id":1,"x":1,"y":2}]}` + "\n" + `{"players":[{"id":1,"y":3}]}` + "\n" + `{"removed":[1]}`, "1 x1 y2 | 1 x1 y3 | 1 gone"},
		{`["joined",{"id":1,"x":0,"y":0}]` + "\n" + `["state",[{"id":1,"x":1,"y":2}]]`, "1 x0 y0 | 1 x1 y2"},
		{`{"type":"input","data":{"x":1,"y":0}}` + "\n" + `{"id":3,"hp":5}` + "\n" + `{"id":3,"velocity":{"x":1,"y":0}}` + "\n" + `{"type":"input","id":3,"x":1,"y":0}`, " |  |  | "},
		{`["moved",{"player":{"id":"a","x":1,"y":2}}]` + "\n" + `{"move":{"id":"b","x":3,"y":4}}`, "a x1 y2 | b x3 y4"},
		{`["players",[{"id":0,"x":1,"y":2}]]` + "\n" + `{"type":"bullets","data":[{"id":0,"x":5,"y":6}]}`, "0 x1 y2 | bullet/0 x5 y6"},
		{`["currentPlayers",{"k1":{"x":1,"y":2}}]` + "\n" + `["playerMoved",{"playerId":"k1","x":3,"y":4}]` + "\n" + `["disconnected","k1"]`, "k1 x1 y2 | k1 x3 y4 | k1 gone"},
		{`{"type":"move","id":1,"x":1,"y":2}` + "\n" + `{"type":"shoot","playerId":1,"x":9,"y":9}`, "1 x1 y2 | "},
		{`{"bullets":[{"playerId":1,"bulletId":7,"x":1,"y":2}]}`, "7 x1 y2"},
		{`{"players":{"a":{"x":1,"y":2},"b":{"x":3,"y":4}}}` + "\n" + `{"players":{"a":{"x":5,"y":6},"b":null}}`, "a x1 y2, b x3 y4 | a x5 y6, b gone"},
		{`{"tick":9,"players":[{"id":1,"x":9,"y":0}]}` + "\n" + `{"tick":8,"players":[{"id":1,"x":8,"y":0}]}`, "1 x9 y0 | "},
		{`["move","k",{"x":"1.50","y":"2.00"}]` + "\nping\n" + `{"socketId":"s","x":1,"y":2} {"username":"u","x":3,"y":4}`, "k x1.5 y2 |  | s x1 y2, u x3 y4"},
		{`[[7,1,2],[8,3,4]]`, "7 x1 y2, 8 x3 y4", "map={id: 0, x: 1, y: 2}"},
		{`{"p1":[1,2]}`, "p1 x1 y2", "map={x: 0, y: 1}"},
		{`{"tick":1,"ball":{"x":1,"y":2},"food":[{"x":3,"y":4}]}`, "ball x1 y2, 0 x3 y4", "map={id: key}"},
		{`{"e":[{"u":1,"a":1,"b":2}]}`, "1 x1 y2", "map={id: u, x: a, y: b}"},
		{`{"e":[{"id":1,"x":7,"y":7,"at":{"x":1,"y":2}}]}`, "1 x1 y2", "map={position: at}"},
	} {
		if got := story(t, load(t, "json", cmp.Or(c[2], "map={}")), strings.Split(c[0], "\n")...); got != c[1] {
			t.Errorf("%s\ngives %q, want %q", c[0], got, c[1])
		}
	}
}

func TestOnlyAWholeListRemovesWhatItLeavesOut(t *testing.T) {
	both, one := `[{"id":1,"x":1,"y":1},{"id":2,"x":2,"y":2}]`, `[{"id":1,"x":1,"y":1}]`
	whole := append(slices.Repeat([]string{both}, 12), one)
	if got := story(t, load(t, "json"), whole...); !strings.HasSuffix(got, "| 1 x1 y1, 2 gone") {
		t.Errorf("a whole list gives %s", got)
	}
	if got := story(t, load(t, "json"), append([]string{both, one}, whole...)...); strings.Contains(got, "gone") {
		t.Errorf("a list of changes gives %s", got)
	}
	if got := story(t, load(t, "json"), append(whole[:12:12], `[{"id":1,"score":5}]`, `{"type":"coins","data":[]}`)...); strings.Contains(got, "gone") {
		t.Errorf("other lists give %s", got)
	}
}

func TestNumberedProtobufHasZerosForWhatItLeavesOut(t *testing.T) {
	s := load(t, "protobuf", `map={id: "1", x: "2", y: "3"}`)
	if got := story(t, s, unhex("0805 150000803f 1d00000040", "0805 1500004040", "1d00008040")...); got != "5 x1 y2 | 5 x3 y0 | 0 x0 y4" {
		t.Error(got)
	}
}

func TestGodotTakesTheFirstVectorThatIsAlwaysSent(t *testing.T) {
	text, _ := load(t, "godot4").Apply(schema.Edit{Path: "over"})
	const one, two, three = "0000803f", "00000040", "00004040"
	spawn := "04 00 01000000 07000000 01000000 04000000 08000000 426f6200"
	sync := "06 0100 08000000 1a000000 0205" + "05000000" + one + two + "05000000" + three + three
	delta := "16 08000000 0100000000000000 0c000000 05000000" + three + one
	transform := "06 0200 09000000 1c000000 0b000000" + strings.Repeat(one, 4) + two + three
	messages := unhex(spawn, delta, sync, delta, transform, "05 07000000", sync)
	if got := story(t, text, messages...); got != " |  | Bob x1 y2 |  | #9 x2 y3 | Bob gone | " {
		t.Error(got)
	}
	mapped, _ := text.Apply(schema.Edit{Path: "map", Value: "{position: 2}"})
	if got := story(t, mapped, messages[0], messages[2]); got != " | Bob x3 y3" {
		t.Error(got)
	}
}

func TestMarkedEntities(t *testing.T) {
	s := parse(t, `
fields:
  - {name: zone, type: uint, bits: 8}
  - {name: who, type: string, terminator: 0}
  - name: body
    entity: {id: [zone, who], removed: zone > 0 && sector == 255}
    fields:
      - {name: sector, type: uint, bits: 8}
      - {name: offset, type: fixed, bits: 8, step: 0.5, signed: false}
      - {name: x, type: computed, value: sector * 192 + offset}`)
	if got := story(t, s, "\x01a\x00\x02\xff", "\x02a\x00\x00\x01", "\x01a\x00\xff\x00"); got != "1:a x511.5 | 2:a x0.5 | 1:a gone" {
		t.Error(got)
	}
}

func TestASnapshotBuildsOnTheOneThatItNames(t *testing.T) {
	s := parse(t, `
fields:
  - {name: seq, type: uint, bits: 8}
  - {name: age, type: uint, bits: 8, builds_on: seq - age}
  - name: entities
    repeat: end
    fields:
      - {name: id, type: uint, bits: 6}
      - {name: has, type: mask, bits: 2}
      - {name: x, type: uint, bits: 8, mask_bit: 0}
      - {name: y, type: uint, bits: 8, mask_bit: 1}`)
	got := story(t, s, unhex("fe00 c10a14", "ff01 410b", "0002 8115", "0103", "0301 410c")...)
	if got != "1 x10 y20 | 1 x11 y20 | 1 x10 y21 | 1 x10 y20 | 1 x12" {
		t.Error(got)
	}
}

func TestRecordsSayWhenTheirIdentityIsInDoubt(t *testing.T) {
	for fields, want := range map[string]string{
		"{name: id, type: uint, bits: 8}":   "the id 97 comes twice",
		"{name: id, type: string, size: 1}": "the id a comes twice",
		"{name: n, type: uint, bits: 8}":    "no id",
	} {
		var doubt string
		s := parse(t, "fields: [{name: e, repeat: end, fields: ["+fields+", {name: x, type: uint, bits: 8}]}]")
		if decodeAll(t, s, datagrams(7777, "a1a2", "b1"), func(m *Message) { doubt = m.Replay.Doubt() }); !strings.Contains(doubt, want) {
			t.Errorf("with %s it says %q", fields, doubt)
		}
	}
}

func TestLiteNetLibReadsBothNumberings(t *testing.T) {
	for version, data := range [][]string{
		{"03 0100", "0c 0200 0061 0500 0100000262", "81 0200 02 0000 0100 0200 64", "81 0100 02 0000 0000 0200 63"},
		{"04 0100", "0d 0200 0061 0a00 02000002 0100 62 0100 7a", "81 0200 02 0000 0100 0200 64", "81 0100 02 0000 0000 0200 63"},
	} {
		var got []string
		decodeAll(t, load(t, "over:litenetlib"), datagrams(9050, unhex(data...)...), func(m *Message) { got = append(got, string(m.Data)) })
		if want := []string{"a b cd", "a b z cd"}[version]; strings.Join(got, " ") != want {
			t.Errorf("version %d gives %q", version+1, got)
		}
	}
}

func TestRakNetAndPhotonJoinAndOrder(t *testing.T) {
	const photon = "0000 00 01 00000000 00000001"
	for transport, data := range map[string][]string{
		"raknet-messages": {
			"84 000000 60 0008 020000 010000 00 63",
			"84 010000 70 0008 010000 000000 00 00000002 0005 00000001 62",
			"84 020000 70 0008 000000 000000 00 00000002 0005 00000000 61",
			"84 030000 60 0008 020000 010000 00 63",
		},
		"photon-messages": {
			photon + "06 00 01 00 0000000d 00000003 63",
			photon + "08 00 01 00 00000021 00000002 00000001 00000002 00000001 00000002 00000001 62",
			photon + "08 00 01 00 00000021 00000001 00000001 00000002 00000000 00000002 00000000 61",
			photon + "06 00 01 00 0000000d 00000003 63",
		},
	} {
		var got []string
		decodeAll(t, load(t, "over:"+transport), datagrams(5055, unhex(data...)...), func(m *Message) { got = append(got, string(m.Data)) })
		if strings.Join(got, " ") != "ab c" {
			t.Errorf("%s gives %q", transport, got)
		}
	}
}

// FuzzLayers gives a flow of any bytes to each preset that has layers or trees.
func FuzzLayers(f *testing.F) {
	var schemas []*schema.Schema
	for _, p := range candidates() {
		schemas = append(schemas, p.Schema)
	}
	schemas = append(schemas, load(f, examples+"mirror.yaml"), load(f, examples+"litenetlib.yaml"))
	for i := range schemas {
		f.Add(uint8(i), []byte("\x00\x00\x86\x00\x00\x01\x00\x01a|\x0c\x02\x00\x00\x04|42[\"a\",{\"id\":1,\"x\":1,\"y\":2}]"))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		decodeAll(t, schemas[int(which)%len(schemas)], datagrams(7777, strings.Split(string(data), "|")...), func(m *Message) {
			next := 0
			for _, e := range m.Values.Entries {
				if e.IsSpan() && e.Bit == next {
					next += e.Width
				}
			}
			if sightingsOf(m); next != 8*len(m.Data) {
				t.Errorf("the spans of %x reach bit %d", m.Data, next)
			}
		})
	})
}
