package schema_test

import (
	"testing"

	"bitlens/codec/schema"
)

func TestFilter(t *testing.T) {
	s := parse(t, `fields: [{name: len, type: uint, bits: 8, enum: [ping, move]}, {name: e, repeat: end, fields: [
  {name: id, type: uint, bits: 7}, {name: x, type: fixed, bits: 8, step: 0.5, optional: true}]}]`)
	var p schema.Packet
	if err := s.Decode(&p, unhex(t, "01 8103 8209 03")); err != nil {
		t.Fatal(err)
	}
	for expression, want := range map[string]bool{
		"x > 4.25": true, "id == 1 && x > 4": false, "e.id == 2 && x*2 == 9": true, "id == 3 && x != 1": false,
		"len == 6 && values.len == 1": true, `values.len == "move"`: true, `transport == "ws"`: false,
		"n % 2 == 1 && time < 0.5": true, "id & 4 != 0": false, "x<-1": false, "id / 0 == 0": false,
	} {
		f, err := schema.NewFilter(s, expression)
		if err != nil || f.Match(&p, schema.Envelope{N: 3, Len: 6, Time: 0.25, Transport: "udp"}) != want {
			t.Errorf("%s: want %v (%v)", expression, want, err)
		}
	}
	for _, bad := range []string{"y > 1", "x = 1", "src == 1", "x >", "f(x)", ""} {
		if _, err := schema.NewFilter(s, bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
