package infer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A node is one field of the schema's text.
type node struct {
	name, keys         string
	evidence, runnerUp string
	// bits is its width, or 0 if that varies.
	bits    int
	members []node
	// cases are those of a switch, each with its value for a name. The last is the default.
	cases []node
}

func rest(evidence string) node {
	return node{name: "rest", keys: "type: bytes, size: end", evidence: evidence}
}

func (f *field) plainKeys() string {
	if f.name == "noise" && f.bits%8 == 0 {
		return fmt.Sprintf("type: bytes, size: %d", f.bits/8)
	}
	return fmt.Sprintf("type: %s, bits: %d", [...]string{unsigned: "uint", signed: "int", float: "float"}[f.reading], f.bits)
}

func (p *part) nodes() (nodes []node) {
	for _, f := range p.fields {
		keys := cmp.Or(f.keys, f.plainKeys())
		if p.maskBit >= 0 {
			keys += fmt.Sprintf(", mask_bit: %d", p.maskBit)
		}
		if nodes = append(nodes, node{name: f.name, keys: keys, evidence: f.evidence, runnerUp: f.runnerUp, bits: f.bits}); f.derived != nil {
			if nodes = append(nodes, *f.derived); p.maskBit >= 0 {
				nodes[len(nodes)-1].keys += fmt.Sprintf(`, if: "changed & %d"`, 1<<p.maskBit)
			}
		}
	}
	return nodes
}

func (l *layout) nodes() []node {
	nodes := l.header.nodes()
	if l.record == nil {
		return nodes
	}
	list := node{name: "entities", keys: "repeat: end"}
	for _, p := range l.record {
		list.members = append(list.members, p.nodes()...)
	}
	list.evidence = fmt.Sprintf("records of %d bits explain the length of %d of %d packets", l.width, l.fitting, l.messages)
	if l.mask != nil {
		list.evidence = fmt.Sprintf("records with a mask explain the length of %d of %d packets", l.fitting, l.messages)
	}
	if l.count.bits > 0 {
		list.keys = "repeat: count"
	} else if l.trailer > 0 {
		list.keys = fmt.Sprintf("if: left > %d\nuntil: left <= %[1]d", l.trailer/8)
	}
	if nodes = append(nodes, list); l.trailer > 0 {
		nodes = append(nodes, node{name: "padding", keys: "type: align"},
			node{name: "trailer", keys: fmt.Sprintf("type: bytes, size: %d", l.trailer/8), evidence: "no pattern: a checksum, say", bits: l.trailer})
	}
	return nodes
}

// A writer makes a schema's text, and lists its fields.
type writer struct {
	strings.Builder
	uses   map[string]int
	fields []Field
}

func (r *result) order() string {
	if r.msb {
		return "msb"
	}
	return "lsb"
}

func (r *result) write() *writer {
	w := &writer{uses: map[string]int{}}
	fmt.Fprintf(w, "bit_order: %s\n", r.order())
	if r.padTo > 8 {
		fmt.Fprintf(w, "pad_to: %d\n", r.padTo)
	}
	w.WriteString("fields:\n")
	w.list("  ", r.nodes)
	return w
}

// unique numbers the second and later fields of one name, so that only the first has its role.
func (w *writer) unique(name string) string {
	if w.uses[name]++; name == "field" || w.uses[name] > 1 {
		return w.unique(name + "_" + strconv.Itoa(w.uses[name]))
	}
	return name
}

func (w *writer) list(indent string, nodes []node) {
	renamed := "count"
	for _, n := range nodes {
		name := w.unique(n.name)
		if n.name == "count" {
			renamed = name
		}
		if n.evidence != "" {
			fmt.Fprintf(w, "%s# %s%s.\n", indent, strings.ToUpper(n.evidence[:1]), n.evidence[1:])
			w.fields = append(w.fields, Field{Name: name, Bits: n.bits, Evidence: n.evidence, RunnerUp: n.runnerUp})
		}
		if n.runnerUp != "" {
			fmt.Fprintf(w, "%s# Runner-up: %s.\n", indent, n.runnerUp)
		}
		if n.members == nil && n.cases == nil {
			fmt.Fprintf(w, "%s- {name: %s, %s}\n", indent, name, n.keys)
			continue
		}
		fmt.Fprintf(w, "%s- name: %s\n", indent, name)
		for key := range strings.SplitSeq(strings.Replace(n.keys, "repeat: count", "repeat: "+renamed, 1), "\n") {
			fmt.Fprintf(w, "%s  %s\n", indent, key)
		}
		if n.cases == nil {
			fmt.Fprintf(w, "%s  fields:\n", indent)
			w.list(indent+"    ", n.members)
			continue
		}
		fmt.Fprintf(w, "%s  cases:\n", indent)
		last := len(n.cases) - 1
		for _, c := range n.cases[:last] {
			fmt.Fprintf(w, "%s    - value: %s\n%[1]s      fields:\n", indent, c.name)
			w.list(indent+"        ", c.members)
		}
		fmt.Fprintf(w, "%s  default:\n", indent)
		w.list(indent+"    ", n.cases[last].members)
	}
}
