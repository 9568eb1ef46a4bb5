package replication

import (
	"math"
	"strconv"

	"bitlens/scenes"
)

// measurePlainForms sizes the tick's whole state as 32-bit floats, and as a
// JSON list of objects with the digits that those floats need.
func (m *meter) measurePlainForms(truth *scenes.State) {
	entities := m.run.packer.roster.live
	live := int64(len(entities))
	for _, e := range entities {
		m.jsonBytes += int64(m.idBytes[e])
	}
	// Each object and each value is counted with a comma, which the last one lacks.
	m.jsonBytes += int64(len("[]")) + live*int64(len("{},")-1) - min(live, 1)
	for i, c := range m.run.packer.channels {
		if c.column < 0 {
			continue
		}
		frame := len(c.field.Name) + len(`"":,`)
		if columnCount(c.field) > 1 {
			frame += len("[,,,]")
		}
		m.jsonBytes += live * int64(frame)
		m.floatBytes += live * 4 * int64(columnCount(c.field))
		for k := range columnCount(c.field) {
			m.jsonBytes += textLength(m.fields[i].json[k*len(truth.Live):], truth.Columns[int(c.column)+k], entities)
		}
	}
}

// A jsonNumber is a value and the size of its text.
type jsonNumber struct {
	value            float32
	length, decimals int16
}

func textLength(last []jsonNumber, values []float64, entities []int) (total int64) {
	for _, e := range entities {
		n := &last[e]
		if v := float32(values[e]); n.length == 0 || n.value != v {
			n.set(v)
		}
		total += int64(n.length)
	}
	return total
}

// set finds the length of the shortest text that reads back as v. Printing it
// would take a quarter of a run, so it searches from the last value's decimals.
func (n *jsonNumber) set(v float32) {
	n.value = v
	size := math.Abs(float64(v))
	if !(size >= 0.001 && size < 100_000) {
		var text [32]byte
		n.length = int16(len(strconv.AppendFloat(text[:0], float64(v), 'g', -1, 32)))
		return
	}
	enough := func(decimals int16) bool {
		scale := math.Pow10(int(decimals))
		return float32(math.RoundToEven(size*scale)/scale) == float32(size)
	}
	if enough(n.decimals) {
		for n.decimals > 0 && enough(n.decimals-1) {
			n.decimals--
		}
	} else {
		for n.decimals++; !enough(n.decimals); {
			n.decimals++
		}
	}
	n.length = 1 + min(n.decimals, 1) + n.decimals
	for limit := 10.0; size >= limit; limit *= 10 {
		n.length++
	}
	if v < 0 {
		n.length++
	}
}
