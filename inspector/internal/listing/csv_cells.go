package listing

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/terminal"
)

// A column is a field in CSV, or one component of a rotation.
type column struct {
	name      string
	field     *schema.Field
	component int
	cache     *textCache
}

var (
	envelopeColumns = []string{"n", "time", "src", "dst", "error"}
	components      = []string{"qx", "qy", "qz", "qw"}
)

func columnsOf(s *schema.Schema) []column {
	var columns []column
	for _, f := range s.Fields {
		name := s.ShortName(f)
		switch {
		case f.Shape == schema.Group || f.Shape == schema.Align:
		case f.Shape == schema.Rotation:
			prefix := ""
			if sharesComponents(s, f) {
				prefix = name + "."
			}
			for i, component := range components {
				columns = append(columns, column{name: prefix + component, field: f, component: i})
			}
		case slices.Contains(envelopeColumns, name):
			columns = append(columns, column{name: "values." + name, field: f})
		default:
			columns = append(columns, column{name: name, field: f})
		}
	}
	giveCaches(columns)
	return columns
}

// sharesComponents tells whether another field would also give a column qx, qy, qz or qw.
func sharesComponents(s *schema.Schema, rotation *schema.Field) bool {
	return slices.ContainsFunc(s.Fields, func(f *schema.Field) bool {
		return f != rotation && (f.Shape == schema.Rotation || slices.Contains(components, f.Name))
	})
}

// A textCache holds the text of a column's recent codes, since formatting a
// float takes ten times as long as decoding it. Up to 12 bits, every code fits.
type textCache [1 << 12]struct {
	code uint64
	size uint8 // 0 in an empty slot
	text cellText
}

type cellText [23]byte

const maxCaches = 32 // of 128 KiB each

// giveCaches has columns with one coding share a cache, as x and y often can.
func giveCaches(columns []column) {
	var owners []*column
	for i := range columns {
		c := &columns[i]
		twin := slices.IndexFunc(owners, func(owner *column) bool {
			return c.field.Shape == schema.Number && c.field.Holds == owner.field.Holds && reflect.DeepEqual(c.field.Coding, owner.field.Coding)
		})
		if twin >= 0 {
			c.cache = owners[twin].cache
		} else if len(owners) < maxCaches && c.field.Shape != schema.Data {
			c.cache, owners = new(textCache), append(owners, c)
		}
	}
}

// appendCell writes the cell for entry i, which is a value or a list of values.
func appendCell(b []byte, c *column, p *schema.Packet, i int) []byte {
	e := &p.Entries[i]
	if e.Kind == schema.List || c.field.Shape == schema.Data {
		return appendJoined(b, c, p, i)
	}
	if c.cache == nil {
		return appendNumber(b, c, p, e)
	}
	slot := &c.cache[e.Code%uint64(len(c.cache))]
	if slot.code == e.Code && slot.size > 0 {
		// A copy of fixed size has no branch to mispredict.
		b = slices.Grow(b, len(slot.text))
		*(*cellText)(b[len(b):cap(b)]) = slot.text
		return b[:len(b)+int(slot.size)]
	}
	start := len(b)
	if b = appendNumber(b, c, p, e); len(b)-start <= len(slot.text) {
		slot.code, slot.size = e.Code, uint8(copy(slot.text[:], b[start:]))
	}
	return b
}

// appendJoined writes the values from entry i to its end, with semicolons between them.
func appendJoined(b []byte, c *column, p *schema.Packet, i int) []byte {
	var values []string
	for _, e := range p.Entries[i:p.Entries[i].End] {
		switch {
		case e.Kind != schema.Value:
		case c.field.Holds == schema.Bytes:
			values = append(values, hex.EncodeToString(p.Bytes(&e)))
		case c.field.Shape == schema.Data:
			values = append(values, strings.ReplaceAll(string(p.Bytes(&e)), `\`, `\\`))
		default:
			values = append(values, string(appendNumber(nil, c, p, &e)))
		}
	}
	if c.field.Shape != schema.Data && len(values) == 1 {
		return append(b, values[0]...)
	}
	return appendText(b, strings.Join(values, ";"))
}

func appendNumber(b []byte, c *column, p *schema.Packet, e *schema.Entry) []byte {
	if c.field.Shape == schema.Rotation {
		return strconv.AppendFloat(b, c.field.Quaternion.Decode(e.Code)[c.component], 'f', -1, 64)
	}
	start := len(b)
	if b = p.AppendValue(b, e); b[start] == '"' { // NaN or an infinity
		return append(b[:start], bytes.Trim(b[start:], `"+`)...)
	}
	return b
}

// appendText writes text so that neither a terminal nor a spreadsheet acts on it.
func appendText(b []byte, text string) []byte {
	if text == "" {
		return b
	}
	text = terminal.Escape(text)
	if trimmed := strings.TrimSpace(text); strings.IndexAny(trimmed, "=+-@＝＋－＠") == 0 {
		text = "'" + text
	}
	if strings.ContainsAny(text, `,;"`) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(b, text...)
}
