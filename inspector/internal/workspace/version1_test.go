package workspace

import (
	"encoding/hex"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

func TestAVersion1SchemaStillReadsItsPackets(t *testing.T) {
	s, err := input.Schema("testdata/v1/everything.yaml", nil)
	if err != nil {
		t.Fatal(err)
	}
	// Laid out bit by bit from docs/schema.md.
	data, _ := hex.DecodeString(strings.ReplaceAll(
		"b1 0102 14 03 01 07 01 9007 80 0a 14 fd 05 40 fe5a cd09 003c 000000c0 6f6b beef 09", " ", ""))
	const want = `{"magic":177,"number":258,"kind":0,"level":2,"tick":-2,"odd":0,"message":{"count":1,"entities":[{"id":7,"changed":1,` +
		`"x":200,"alive":true,"vx":1,"a":10,"b":20,"c":-1.5,"d":-0.75,"heading":90,"e":-1.1,"f":-9.77,"g":1,"rotation":[0,0,0,1]}]},` +
		`"trailer":{"tag":"ok","rest":"beef"},"extra":[9]}`
	var p schema.Packet
	if err := s.Decode(&p, data); err != nil || string(p.AppendJSON(nil)) != want {
		t.Errorf("read %s (%v)", p.AppendJSON(nil), err)
	}
}

func TestAVersion1LessonCanStillBeCompleted(t *testing.T) {
	w := start(t, Start{Lesson: "testdata/v1/lesson.yaml"})
	for page := range w.Lesson.Pages {
		w.Do(TurnPage(page))
		if settle(t, w); w.Lesson.Met {
			t.Errorf("page %d is met at the start", page+1)
		}
		w.Do(Solve{})
		if settle(t, w); !w.Lesson.Met {
			t.Errorf("page %d: %v %s", page+1, w.Lesson.Goals, w.Status.Text)
		}
	}
}
