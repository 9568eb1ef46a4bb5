package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// swaps exchanges neighbouring fields. Those that are alike would read the same either way.
func swaps(s *schema.Schema) (list []change) {
	fields := s.Fields[:min(len(s.Fields), maxFields)]
	for i, second := range fields[min(1, len(fields)):] {
		first := fields[i]
		alike := first.Bits == second.Bits && first.Varint == second.Varint && first.Holds == second.Holds &&
			(first.Step == 0) == (second.Step == 0) && first.Derived() == second.Derived() && first.Role != "id" && second.Role != "id"
		if first.Bits > 0 && second.Bits > 0 && first.Parent == second.Parent && first.Case == second.Case && first.Line < second.Line && !alike {
			claim := fmt.Sprintf("%s and %s are swapped: %[2]s is sent first", s.ShortName(first), s.ShortName(second))
			list = append(list, change{claim: claim, swap: first.Index + 1, size: 3 * editSize})
		}
	}
	return list
}

// swapped returns a schema in which a field's lines of text come before those of the field before it.
func swapped(s *schema.Schema, index int) (*schema.Schema, error) {
	lines := strings.Split(string(s.Text()), "\n")
	from, middle := s.Fields[index-1].Line-1, s.Fields[index].Line-1
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	if from < 0 || from >= middle || middle >= len(lines) {
		return nil, errors.New("the fields are not on lines of their own")
	}
	end := middle + 1
	for end < len(lines) && indent(lines[end]) > indent(lines[middle]) {
		end++
	}
	lines = slices.Concat(lines[:from], lines[middle:end], lines[from:middle], lines[end:])
	other, err := schema.Parse(s.Name, []byte(strings.Join(lines, "\n")))
	if err == nil && len(other.Fields) != len(s.Fields) {
		return nil, errors.New("the lines hold other fields too")
	}
	return other, err
}
