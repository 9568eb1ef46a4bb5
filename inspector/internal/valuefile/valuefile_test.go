package valuefile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

func layout(t testing.TB, field string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("test.yaml", []byte("version: 1\nfields: [{name: "+field+", type: uint, bits: 8}]"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// readAll describes each line as its number and values.
func readAll(r io.Reader, s *schema.Schema) (string, error) {
	reader, text := NewReader(r, s), ""
	for {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return text, fmt.Errorf("line %d: %w", line.Number, err)
		}
		text += fmt.Sprintf("%d%s ", line.Number, line.Values)
	}
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const clean = "{\"é\":1}\n\n  {\"n\":2,\"values\":{\"é\":2}}\n"
	forms := map[string]string{
		"clean":       clean,
		"BOM":         "\ufeff" + clean,
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(clean, "\n", "\r"),
		"no last end": strings.TrimSpace(clean),
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		forms[fmt.Sprint("UTF-16 ", order)], _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(forms["CRLF"])
		unmarked, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(clean)
		if got, err := readAll(strings.NewReader(unmarked), layout(t, "é")); got != "" || !errors.Is(err, input.ErrZeros) {
			t.Errorf("UTF-16 with no mark: got %q, %v", got, err)
		}
	}
	for name, text := range forms {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := readAll(r, layout(t, "é")); err != nil || got != `1{"é":1} 3{"é":2} ` {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestFieldCalledValuesIsNoEnvelope(t *testing.T) {
	got, err := readAll(strings.NewReader(`{"values":7}`+"\n"+`{"n":2,"hex":"08","values":{"values":8}}`), layout(t, "values"))
	if err != nil || got != `1{"values":7} 2{"values":8} ` {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\":\"caf\xe9\"}":           "not UTF-8",
		`[{"a":1}]`:                     "not a JSON object",
		`{"a":1} {"a":2}`:               "a line of its own",
		`{"values":{},"src":"server"}`:  `src is "server"; write an address`,
		`{"n":1,"hex":"0"}`:             "pairs of hex digits",
		strings.Repeat("x", maxLine+10): "limit",
	} {
		_, err := readAll(strings.NewReader("{}\n"+text), layout(t, "a"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzReadingDoesNotDependOnChunks(f *testing.F) {
	f.Add("{\"a\":1}\r\n\r{\"n\":1,\"time\":2,\"src\":\"[::1]:2\",\"hex\":\"01\",\"values\":{\"a\":1}}")
	f.Add("\xff\xfe{\x00}\x00")
	s := layout(f, "a")
	f.Fuzz(func(t *testing.T, text string) {
		whole, wholeErr := readAll(strings.NewReader(text), s)
		pieces, piecesErr := readAll(iotest.OneByteReader(strings.NewReader(text)), s)
		if whole != pieces || fmt.Sprint(wholeErr) != fmt.Sprint(piecesErr) {
			t.Errorf("at once: %q, %v; byte by byte: %q, %v", whole, wholeErr, pieces, piecesErr)
		}
	})
}
