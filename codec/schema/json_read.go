package schema

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ReadJSON builds p from one JSON object, shaped as [Packet.AppendJSON] writes
// it. It returns a line for each value that was clamped. A value that cannot be
// clamped, or that no field takes, is an error.
func (p *Packet) ReadJSON(s *Schema, object []byte) (clamped []string, err error) {
	p.Reset()
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("this is not JSON: %w", err)
	}
	if decoder.More() {
		return nil, errors.New("more follows the JSON object; put each packet on a line of its own")
	}
	r := jsonReader{p: p}
	err = r.members(s.Root, root, "")
	return r.clamped, err
}

type jsonReader struct {
	p       *Packet
	clamped []string
}

func (r *jsonReader) members(group *Field, value any, path string) error {
	object, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("%s must be an object, in braces", cmp.Or(strings.TrimPrefix(path, "."), "a packet"))
	}
	// Cases of a switch may share a name. Each of them that can take the value
	// gets it, and Encode keeps the one whose case is taken.
	faults, taken := map[string]error{}, map[string]bool{}
	var names []string
	for _, f := range group.Fields {
		names = append(names, f.Name)
		if object[f.Name] == nil || f.Shape == Align {
			continue
		}
		entries, open, clamped := len(r.p.Entries), r.p.open, len(r.clamped)
		if err := r.field(f, object[f.Name], path+"."+f.Name); err != nil {
			faults[f.Name] = err
			r.p.Entries, r.p.open, r.clamped = r.p.Entries[:entries], open, r.clamped[:clamped]
		} else {
			taken[f.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s: the schema has no such field%s", strconv.Quote((path + "." + name)[1:]), suggest(name, names))
		}
		if faults[name] != nil && !taken[name] {
			return faults[name]
		}
	}
	return nil
}

func (r *jsonReader) field(f *Field, value any, path string) error {
	if f.Repeat == nil {
		return r.value(f, value, path)
	}
	items, ok := value.([]any)
	if !ok {
		return fmt.Errorf("%s is repeated, so it must be an array", path[1:])
	}
	r.p.BeginList(f)
	for i, item := range items {
		if len(r.p.Entries) > maxEntries {
			return fmt.Errorf("%s: %s", path[1:], tooManyValues)
		}
		if err := r.value(f, item, path+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	r.p.End()
	return nil
}

func (r *jsonReader) value(f *Field, value any, path string) error {
	var err error
	switch f.Shape {
	case Group:
		r.p.Begin(f)
		if err := r.members(f, value, path); err != nil {
			return err
		}
		r.p.End()
	case Data:
		err = r.data(f, value)
	case Rotation:
		err = r.rotation(f, value, path[1:])
	default:
		err = r.number(f, value, path[1:])
	}
	if err != nil {
		given, _ := json.Marshal(value) // it came from JSON
		return fmt.Errorf("%s is %.60s; %w", path[1:], given, err)
	}
	return nil
}

func (r *jsonReader) number(f *Field, value any, path string) error {
	text := fmt.Sprint(value)
	if n, integer := f.Coding.(Integer); integer {
		code, ok := f.parseInteger(text)
		if !ok {
			return fmt.Errorf("this field holds whole numbers from %s", n.span())
		}
		r.p.AddCode(f, code)
		return nil
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("write a number")
	}
	if f.Step != 0 && (math.IsNaN(v) || math.IsInf(v, 0)) {
		return errors.New("only a float field holds NaN or infinity")
	}
	if _, outside := f.Coding.Encode(v); outside && f.descriptor.strict {
		return fmt.Errorf("%s holds %g to %g", f.Type, f.Min, f.Max)
	}
	if r.p.Add(f, v) {
		r.clamped = append(r.clamped, fmt.Sprintf("%s is %g, outside %g to %g, and was clamped", path, v, f.Min, f.Max))
	}
	return nil
}

func (r *jsonReader) rotation(f *Field, value any, path string) error {
	var q [4]float64
	items, _ := value.([]any)
	for i := range q {
		var number json.Number
		if len(items) == len(q) {
			number, _ = items[i].(json.Number)
		}
		var err error
		if q[i], err = number.Float64(); err != nil {
			return errors.New("write a quaternion as four numbers, [x, y, z, w]")
		}
	}
	code, clamped := f.Quaternion.Encode(q)
	if clamped {
		r.clamped = append(r.clamped, fmt.Sprintf("%s is %v, not a unit quaternion, and was clamped", path, q))
	}
	r.p.AddCode(f, code)
	return nil
}

func (r *jsonReader) data(f *Field, value any) error {
	text, ok := value.(string)
	if ok && f.Holds == Text {
		r.p.AddBytes(f, []byte(text))
		return nil
	}
	if wrapped, _ := value.(map[string]any); len(wrapped) == 1 {
		text, ok = wrapped["hex"].(string)
	}
	data, err := hex.DecodeString(text)
	if !ok || err != nil {
		return errors.New("write a string, which for bytes is pairs of hex digits")
	}
	r.p.AddBytes(f, data)
	return nil
}
