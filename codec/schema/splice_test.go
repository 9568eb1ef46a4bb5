package schema

import "testing"

func TestAFieldIsAddedToTheEndOfAGroup(t *testing.T) {
	const head, z = "version: 1\nname: n\nfields:\n", "{name: z, type: bool}"
	for _, c := range []struct{ before, after string }{
		{"  - name: g\n    fields:\n      - name: x\n        type: bool # kept\n\n    # how many\n    repeat: 2\n", ""},
		{"  - name: g\n    fields:\n      - {name: x, type: bool}", "\n      - " + z},
		{"- name: g\n  fields: # none lost\n  - {name: x, type: bool}\n- {name: y, type: bool}\n", ""},
		{"  - {name: g, fields: [{name: x, type: bool}]}\n", ""},
	} {
		s, err := Parse("n.yaml", []byte(head+c.before))
		if err != nil {
			t.Fatal(err)
		}
		if s, err = s.Apply(Edit{"g.fields.add", z}); err != nil {
			t.Fatalf("%s\n%v", c.before, err)
		}
		if members := s.Root.Fields[0].Fields; len(members) != 2 || members[1].Name != "z" {
			t.Errorf("z is not the second member of g in\n%s", s.Text())
		}
		if c.after != "" && string(s.Text()) != head+c.before+c.after {
			t.Errorf("the text became\n%s", s.Text())
		}
	}
}
