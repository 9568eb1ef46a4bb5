package schema

import (
	"cmp"
	"slices"
	"strings"

	"bitlens/codec/internal/yamldoc"
)

const casesForm = "write cases as a list of {value: 1, fields: [...]}, where value may be a list"

// cases reads cases as a list of value and fields, or as a mapping from
// values to lists of fields.
func (c *checker) cases(k *keys, f *Field) {
	if f.Switch = c.expr(k, f, "switch"); f.Switch == nil {
		k.failf("cases", "cases needs switch, an expression over earlier fields")
		return
	}
	cases := k.node.Get("cases")
	if cases == nil || len(cases.Items)+len(cases.Pairs) == 0 {
		k.failf("cases", casesForm)
		return
	}
	for _, n := range cases.Items {
		inner := &keys{node: n, owner: "a case"}
		inner.allow("value", "fields")
		var values []string
		if value := n.Get("value"); value == nil {
			inner.failf("value", casesForm)
		} else {
			values = texts(scalars(value))
		}
		c.members(inner, "fields", f, addCase(inner, f, "value", values))
		k.keep(inner.err)
	}
	for _, p := range cases.Pairs {
		inner, key := &keys{node: cases}, p.Key.Text
		c.branch(inner, key, f, addCase(inner, f, key, strings.Split(key, ",")))
		k.keep(inner.err)
	}
	if k.has("default") {
		f.Cases = append(f.Cases, &Case{})
		c.branch(k, "default", f, f.Cases[len(f.Cases)-1])
	}
}

// branch reads a list of fields that may or may not stand under a `fields` key.
func (c *checker) branch(k *keys, key string, group *Field, in *Case) {
	n := k.node.Get(key)
	if n == nil || n.Kind != yamldoc.Mapping {
		c.members(k, key, group, in)
		return
	}
	inner := &keys{node: n, owner: "a case"}
	inner.allow("fields")
	c.members(inner, "fields", group, in)
	k.keep(inner.err)
}

func addCase(k *keys, f *Field, key string, values []string) *Case {
	c := &Case{}
	if len(values) == 0 {
		k.failf(key, casesForm)
	}
	for _, text := range values {
		text = strings.TrimSpace(text)
		v, ok := parseWhole(text)
		switch {
		case f.Switch.textual:
			v, ok = hashText([]byte(text)), true
		case !ok:
			v, ok = cmp.Or(f.Switch.Field, f).labelValue(text)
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
		if c.takes(v) {
			return c
		}
	}
	return nil
}

func (c *Case) takes(v int64) bool { return len(c.Values) == 0 || slices.Contains(c.Values, v) }
