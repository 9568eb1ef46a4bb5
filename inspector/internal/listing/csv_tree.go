package listing

import (
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// The columns of a format that describes itself are the first so many names in so many payloads.
const (
	maxTreeColumns = 256
	samplePayloads = 200
)

// A treeCSV is a csvFormat for messages that name their own fields. A value
// whose name was not in the sample goes in the column `other`, so none is lost.
type treeCSV struct {
	names   []string
	columns map[string]int
	row     [][]byte
}

// A cell is a value of a row: an entry or, with key set, the name that a record is under.
type cell struct {
	name  string
	entry int
	key   bool
}

func describesItself(s *schema.Schema) bool {
	return s != nil && slices.ContainsFunc(s.Fields, (*schema.Field).SelfDescribing)
}

// sample reads ahead to find the columns, and returns a source that starts again.
func (f *treeCSV) sample(o flow.Options, next capture.Source) capture.Source {
	decoder, _ := flow.NewDecoder(o) // the worker's has been made from them
	f.columns = map[string]int{}
	var ahead []capture.Packet
	for p := (capture.Packet{}); len(ahead) < samplePayloads && next(&p) == nil; {
		ahead = append(ahead, p.Clone())
		for m := range decoder.Decode(&p) {
			eachRow(m, func(cells []cell) {
				for _, c := range cells {
					if _, known := f.columns[c.name]; !known && m.Matches && len(f.names) < maxTreeColumns {
						f.columns[c.name], f.names = len(f.names), append(f.names, c.name)
					}
				}
			})
		}
	}
	f.row = make([][]byte, len(f.names))
	return capture.Prepend(ahead, next)
}

func (f *treeCSV) heading() []byte {
	b := []byte("n,time,src,dst,")
	for _, name := range f.names {
		short := name[strings.LastIndex(name, ".")+1:]
		if short == "other" || slices.Contains(envelopeColumns, short) || slices.ContainsFunc(f.names, func(other string) bool {
			return other != name && strings.HasSuffix("."+other, "."+short)
		}) {
			if short = name; !strings.Contains(name, ".") {
				short = "values." + name
			}
		}
		b = append(appendText(b, short), ',')
	}
	return append(b, "other,error\n"...)
}

func (f *treeCSV) print(out *output, m *flow.Message) {
	eachRow(m, func(cells []cell) {
		var other []string
		clear(f.row)
		for _, c := range cells {
			if at, known := f.columns[c.name]; known && f.row[at] == nil {
				f.row[at] = c.text(&m.Values)
			} else if c.key {
				other = append(other, c.name+"="+m.Values.Entries[c.entry].Field.Name)
			} else {
				other = append(other, c.name+"="+string(m.Values.AppendEntry(nil, c.entry)))
			}
		}
		b := appendEnvelopeCells(out.buf, m)
		for _, text := range f.row {
			b = append(append(b, text...), ',')
		}
		b = append(appendText(b, strings.Join(other, " ")), ',')
		out.buf = append(appendText(b, errorCell(m)), '\n')
		out.spill()
	})
}

func (c cell) text(p *schema.Packet) []byte {
	switch e := &p.Entries[c.entry]; {
	case c.key:
		return appendID([]byte{}, e.Field.Node.Key)
	case e.Kind == schema.List || e.Field.Shape == schema.Rotation:
		return appendText([]byte{}, string(p.AppendEntry(nil, c.entry)))
	case e.Field.Holds == schema.Nothing:
		return []byte{}
	}
	return appendCell([]byte{}, &column{field: p.Entries[c.entry].Field}, p, c.entry)
}

// eachRow gives the cells of each innermost record, with those around it.
func eachRow(m *flow.Message, row func([]cell)) {
	if p := &m.Values; m.Lower() {
		row(nil)
	} else {
		rowsOf(p, 0, len(p.Entries), "", nil, row)
	}
}

func rowsOf(p *schema.Packet, from, to int, prefix string, cells []cell, row func([]cell)) {
	var collections []int
	cells = gather(p, from, to, prefix, cells, &collections)
	if collections == nil {
		row(cells)
	}
	for _, at := range collections {
		name := p.Entries[at].Field.Name + "."
		for i := at + 1; i < p.Entries[at].End; i = p.Entries[i].End {
			if e := &p.Entries[i]; e.Kind == schema.Record && e.Index < 0 {
				rowsOf(p, i+1, e.End, name, append(cells, cell{name + "key", i, true}), row)
			} else if e.Kind == schema.Record {
				rowsOf(p, i+1, e.End, name, cells, row)
			} else if e.Kind != schema.Framing && e.Index < 0 {
				row(append(cells, cell{name + "key", i, true}, cell{name + "value", i, false}))
			}
		}
	}
}

// gather adds the cells of some siblings, and notes the collections of records among them.
func gather(p *schema.Packet, from, to int, prefix string, cells []cell, collections *[]int) []cell {
	for i := from; i < to; i = p.Entries[i].End {
		e := &p.Entries[i]
		if e.Kind != schema.Value && e.Kind != schema.List && e.Kind != schema.Record {
			continue
		}
		name := prefix + e.Field.Name
		if e.Index >= 0 {
			name = strings.TrimSuffix(prefix, ".") + "[" + strconv.Itoa(e.Index) + "]"
		}
		switch {
		case e.Kind != schema.Value && p.IsCollection(i):
			*collections = append(*collections, i)
		case e.Kind == schema.Record || e.Kind == schema.List && slices.ContainsFunc(p.Entries[i+1:e.End], func(e schema.Entry) bool { return e.Kind == schema.Record }):
			cells = gather(p, i+1, e.End, name+".", cells, collections)
		case e.Kind == schema.Value || p.Items(i) > 0:
			cells = append(cells, cell{name: name, entry: i})
		}
	}
	return cells
}
