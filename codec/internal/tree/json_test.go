package tree

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"testing"
	"unicode/utf8"
)

const sampleJSON = ` {"a\tb" : [1, -2.5e1, true,false, null], "": {"é":"\u00e9\ud83d\ude00"}, "x":-170.59502412345678}`

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		sampleJSON: "{a\tb:[1 -25d true false null] :{é:'é😀'} x:-170.59502412345677d}",
		`[9007199254740993,-9223372036854775808,18446744073709551615]`: "[9007199254740993 -9223372036854775808 18446744073709551615u]",
		`[18446744073709551616,1e999]`:                                 "[(number)'18446744073709551616' (number)'1e999']",

		`"\ud83d\n\/"`: "'\ufffd\n/'",
		"{ }\n[]":      "{}; 3 left",
		`[1,]`:         `[1]; byte 3: JSON needs a value here, not "]"`,
		`{"a":1,}`:     `{a:1}; byte 7: JSON needs a key in quotes here, not "}"`,
		`{"a" 1}`:      `{}; byte 5: JSON needs a colon here, not "1"`,
		`[[1}`:         `[[1]]; byte 3: JSON needs a comma or ] here, not "}"`,
		`01`:           "byte 0: a JSON number may not start with a needless 0",
		`nil`:          `byte 1: JSON needs the rest of null here, not "i"`,
		`"\x"`:         "byte 1: JSON has no such escape",
		"\"\xff\"":     "byte 1: this JSON text is not UTF-8",
		"\"\n\"":       `byte 1: JSON needs a closing quote here, not "\n"`,
	} {
		if got := result(t, new(JSON).Decode, []byte(text)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
	checkCuts(t, new(JSON).Decode, []byte(sampleJSON))
	checkNoAllocation(t, new(JSON).Decode, []byte(sampleJSON))
}

func TestJSONSpansHoldTheKey(t *testing.T) {
	text := `{ "a" : 12 , "b":[ 3 ] }`
	nodes, _, _ := new(JSON).Decode(nil, []byte(text))
	for i, want := range []string{text, `"a" : 12`, `"b":[ 3 ]`, "3"} {
		if got := text[nodes[i].Start:nodes[i].End]; got != want {
			t.Errorf("node %d spans %q, want %q", i, got, want)
		}
	}
}

func TestJSONRoundsAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := strconv.FormatFloat(random.NormFloat64()*1000, 'f', 1+random.IntN(16), 64)
		if nodes, _, _ := new(JSON).Decode(nil, []byte(text)); nodes[0].Number != must(strconv.ParseFloat(text, 64)) {
			t.Fatalf("%s gave %v", text, nodes[0].Number)
		}
	}
}

func TestJSONReadsSocketIO(t *testing.T) {
	server, client := webSocketMessages(t, "socketio-json")
	events := 0
	for _, message := range append(server, client...) {
		if event, ok := bytes.CutPrefix(message, []byte("42[")); ok {
			events++
			if _, used, err := checked(t, new(JSON).Decode, message[2:]); err != nil || used != len(event)+1 {
				t.Fatalf("%s: used %d, %v", message, used, err)
			}
		}
	}
	if events < 200 {
		t.Errorf("only %d events", events)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(sampleJSON))
	f.Fuzz(func(t *testing.T, data []byte) {
		nodes, used, err := checked(t, new(JSON).Decode, data)
		if err == nil && !json.Valid(data[:used]) || err != nil && json.Valid(data) && utf8.Valid(data) && len(nodes) < maxDepth {
			t.Fatalf("%q: %v, unlike encoding/json", data, err)
		}
		var text string
		if err == nil && data[0] == '"' && (json.Unmarshal(data[:used], &text) != nil || text != string(nodes[1].Data)) {
			t.Fatalf("%q: got %q, want %q", data, nodes[1].Data, text)
		}
	})
}
