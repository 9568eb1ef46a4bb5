package describe

import (
	"testing"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

func TestASummarySaysWhatAMessageIs(t *testing.T) {
	for _, c := range [][3]string{
		{"netquake", "\x07\x00\x00\x00\x00\x08hi\x00\x01\x01", "commands ×4: time, print, nop"},
		{"socketio", `42["state",{"tick":3,"players":[{"id":1},{"id":2}]}]`, `message, event, "state", tick 3, players ×2`},
	} {
		s, err := input.Schema(c[0], nil)
		if err != nil {
			t.Fatal(err)
		}
		var p schema.Packet
		if err := s.Decode(&p, []byte(c[1])); err != nil || Summary(&p) != c[2] {
			t.Errorf("%s gives %q (%v)", c[0], Summary(&p), err)
		}
	}
}
