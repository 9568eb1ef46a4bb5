package schema

import (
	"slices"
	"strconv"
	"strings"
)

const casesForm = "write cases as a list of {value: 1, fields: [...]}, where value may be a list"

// parseSwitch reads cases as a list of value and fields, or as a mapping from
// values to lists of fields.
func (s *Schema) parseSwitch(k *keys, f *Field) {
	if f.Switch = f.readExpr(k, "switch"); f.Switch == nil {
		k.failf("cases", "cases needs switch, an expression over earlier fields")
		return
	}
	cases := k.node.get("cases")
	if cases == nil || len(cases.items)+len(cases.pairs) == 0 {
		k.failf("cases", casesForm)
		return
	}
	route := func(steps ...string) []string { return slices.Concat(f.route, steps) }
	for i, n := range cases.items {
		inner := &keys{node: n, owner: "a case"}
		inner.allow("value", "fields")
		var values []string
		if value := n.get("value"); value == nil {
			inner.failf("value", casesForm)
		} else if value.kind == scalarNode {
			values = []string{value.text}
		} else {
			for _, item := range value.items {
				values = append(values, item.text)
			}
		}
		s.parseMembers(inner, "fields", f, f.addCase(inner, "value", values), route("cases", strconv.Itoa(i), "fields"))
		k.keep(inner.err)
	}
	for _, p := range cases.pairs {
		inner, key := &keys{node: cases}, p.key.text
		s.parseBranch(inner, key, f, f.addCase(inner, key, strings.Split(key, ",")), route("cases", key))
		k.keep(inner.err)
	}
	if k.has("default") {
		f.Cases = append(f.Cases, &Case{})
		s.parseBranch(k, "default", f, f.Cases[len(f.Cases)-1], route("default"))
	}
}

// parseBranch reads a list of fields that may or may not stand under a `fields` key.
func (s *Schema) parseBranch(k *keys, key string, group *Field, in *Case, route []string) {
	n := k.node.get(key)
	if n == nil || n.kind != mappingNode {
		s.parseMembers(k, key, group, in, route)
		return
	}
	inner := &keys{node: n, owner: "a case"}
	inner.allow("fields")
	s.parseMembers(inner, "fields", group, in, append(route, "fields"))
	k.keep(inner.err)
}

func (f *Field) addCase(k *keys, key string, values []string) *Case {
	c := &Case{}
	if len(values) == 0 {
		k.failf(key, casesForm)
	}
	for _, text := range values {
		text = strings.TrimSpace(text)
		v, ok := parseWhole(text)
		if !ok && f.Switch.Field != nil {
			v, ok = f.Switch.Field.labelValue(text)
		} else if !ok {
			v, ok = f.labelValue(text)
		}
		if !ok {
			k.failf(key, "the case %q is neither a whole number nor an enum label of %s", text, f.Switch)
		}
		if f.CaseOf(v) != nil {
			k.failf(key, "an earlier case already takes %d; remove one", v)
		}
		c.Values = append(c.Values, v)
	}
	f.Cases = append(f.Cases, c)
	return c
}

// CaseOf returns the case that a switch takes for a value, or nil.
func (f *Field) CaseOf(v int64) *Case {
	for _, c := range f.Cases {
		if len(c.Values) == 0 || slices.Contains(c.Values, v) {
			return c
		}
	}
	return nil
}
