package replication

import (
	"fmt"
	"strings"
	"testing"

	"bitlens/codec/schema"
)

func TestTheNumberOfAMessageIsNotSilentlyTakenForItsEntity(t *testing.T) {
	s, err := schema.Parse("json", []byte("fields: [{name: message, type: json}]"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		event   string
		id      func(i int) int
		last    string
		doubted bool
	}{
		{"playerMoved", func(i int) int { return 100 + i }, "1", false},
		{"move", func(i int) int { return 100 + i }, "139", true},
		{"move", func(i int) int { return 100 + i/2 }, "119", true},   // each sender counts on its own
		{"move", func(i int) int { return 100 + i%30 }, "109", false}, // units, with their owners
		{"bullet", func(i int) int { return 100 + i }, "139", false},
	} {
		r := NewReplay(s)
		var p schema.Packet
		for i := range 40 {
			if err := s.Decode(&p, fmt.Appendf(nil, `{"type":%q,"id":%d,"playerId":%d,"x":%d,"y":2}`, c.event, c.id(i), i%2, i)); err != nil {
				t.Fatal(err)
			}
			r.Apply(&p, float64(i)/20)
		}
		if last := r.ID(r.Changed()[0]); last != c.last || strings.Contains(r.Doubt(), "--map id=playerId") != c.doubted {
			t.Errorf("%s: the last entity is %s, want %s; the doubt is %q", c.event, last, c.last, r.Doubt())
		}
	}
}
