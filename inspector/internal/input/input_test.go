package input

import (
	"io"
	"strings"
	"testing"
)

func TestSchemaIsToldFromPastedPackets(t *testing.T) {
	for text, want := range map[string]bool{
		"version: 1\nfields: []\n":         true,
		"    version: 1\n    fields: []\n": true,
		`{"version": 1, "fields": []}`:     true,
		"01fc48\n":                         false,
		`{"log": {"entries": []}}`:         false,
	} {
		in, err := New("the clipboard", io.NopCloser(strings.NewReader(text)), 0)
		if err != nil || in.IsSchema() != want {
			t.Errorf("%q: want %v; error %v", text, want, err)
		}
	}
}
