package workspace

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

// shownBytes is how much of a long string or blob a description holds.
const shownBytes = 48

// Describe returns the value of entry i as people read it. Text from the
// packet is quoted and escaped, so it is safe on a terminal.
func Describe(p *schema.Packet, i int) string {
	e := &p.Entries[i]
	switch e.Kind {
	case schema.Value:
		return describeValue(p, e)
	case schema.List:
		n := 0
		for j := i + 1; j < e.End; j = p.Entries[j].End {
			n++
		}
		return Count(n, "item")
	case schema.Presence:
		return []string{"absent", "present"}[e.Code]
	case schema.DeltaFlag:
		return []string{"whole", "difference"}[e.Code]
	case schema.Unresolved:
		d, _ := p.Delta(i)
		return fmt.Sprintf("%+d from missing packet %d", d.Difference, d.Baseline)
	case schema.Invalid:
		return fmt.Sprintf("invalid code %d", e.Code)
	case schema.Padding:
		if e.Code != 0 {
			return "not zero"
		}
	}
	return ""
}

func describeValue(p *schema.Packet, e *schema.Entry) string {
	f := e.Field
	_, integer := f.Coding.(schema.Integer)
	switch {
	case f.Type == "mask":
		return fmt.Sprintf("0b%0*b", f.Bits, e.Code)
	case f.Label(e.Code) != "":
		return fmt.Sprintf("%s (%s)", f.Label(e.Code), p.AppendValue(nil, e))
	case integer:
		return string(p.AppendValue(nil, e))
	case f.Shape == schema.Number:
		return FieldNumber(f, e.Number)
	case f.Shape == schema.Rotation:
		q := f.Quaternion.Decode(e.Code)
		return fmt.Sprintf("[%.3f %.3f %.3f %.3f]", q[0], q[1], q[2], q[3])
	}
	data, more := p.Bytes(e), ""
	if len(data) > shownBytes {
		data, more = data[:shownBytes], fmt.Sprintf("... (%d bytes)", len(data))
	}
	if f.Type == "string" {
		return strconv.Quote(string(data)) + more
	}
	return fmt.Sprintf("%x%s", data, more)
}

// FieldNumber writes a value with enough decimals to place it within a step of its field.
func FieldNumber(f *schema.Field, v float64) string {
	if f.Step == 0 || !(math.Abs(v) < 1e12) || f.Step < 1e-9 {
		return strconv.FormatFloat(v, 'g', 7, 64)
	}
	decimals := max(2, 1-int(math.Floor(math.Log10(f.Step))))
	return trimZeros(strconv.FormatFloat(v, 'f', decimals, 64))
}

// Number writes a figure to three significant digits, or whole if it has more.
func Number(v float64) string {
	size := math.Abs(v)
	if v == 0 || !(size < 1e9) || size < 1e-5 {
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	return trimZeros(strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(size)))), 64))
}

func trimZeros(number string) string {
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	if number == "-0" {
		return "0"
	}
	return number
}

// Count writes a number of things, as in "1 packet" or "12,000 packets".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Thousands(n) + " " + thing
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}
