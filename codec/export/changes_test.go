package export

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
)

// These follow from the rule: a field is sent when, for any value that the
// receiver may hold, it is past its threshold and would decode differently.
var changeCases = []struct {
	layout, now string
	held        []string
	send        string
	changed     bool
}{
	// A new entity sends everything, and one at rest nothing.
	{"delta", `"id":1,"x":5,"y":0`, nil, `"id":1,"x":5,"y":0`, true},
	{"delta", `"id":1,"x":100,"vx":1`, []string{`"id":1,"x":100,"vx":0`}, `"id":1`, false},
	{"delta", `"id":1,"x":95,"vx":1.01`, []string{`"id":1,"x":100,"vx":0`}, `"id":1,"x":95,"vx":1.01`, true},
	// Past the threshold, but it would decode as what is held.
	{"delta", `"id":1,"x":500`, []string{`"id":1,"x":100`}, `"id":1`, false},
	{"driftlsb", `"coarse":24`, []string{`"coarse":20`}, ``, false},
	{"driftlsb", `"coarse":25`, []string{`"coarse":20`}, `"coarse":25`, true},
	// Back where it was acknowledged, while another value may have arrived. And never received.
	{"delta", `"id":1,"vx":0,"vy":0`, []string{`"id":1,"vx":0,"vy":0`, `"id":1,"vx":20,"vy":0`}, `"id":1,"vx":0`, true},
	{"delta", `"id":1,"vx":0,"vy":0`, []string{`"id":1,"vx":0`}, `"id":1,"vy":0`, true},
	// q and -q are one rotation.
	{"transform", `"qx":-1,"qy":0,"qz":0,"qw":0`, []string{`"qx":1,"qy":0,"qz":0,"qw":0`}, ``, false},
	{"transform", `"qx":-0.8,"qy":0.6,"qz":0,"qw":0`, []string{`"qx":1,"qy":0,"qz":0,"qw":0`}, `"qx":0.8,"qy":-0.6`, true},
	// Their threshold is degrees: 6.9 from either state, but 9.7 from a mix of the two.
	{"turnslsb", `"qx":0,"qy":0,"qz":0`, []string{`"qx":0.06,"qy":0,"qz":0`}, ``, false},
	{"turnslsb", `"qx":0,"qy":0,"qz":0`, []string{`"qx":0.06,"qy":0,"qz":0`, `"qx":0,"qy":0.06,"qz":0`}, `"qx":0,"qy":0`, true},
	// Turns of 7.3 and 73.7 degrees.
	{"driftlsb", `"rotation":[0.064,0,0,-0.998]`, []string{`"rotation":[0,0,0,1]`}, ``, false},
	{"driftlsb", `"rotation":[0.6,0,0,0.8]`, []string{`"rotation":[0,0,0,1]`}, `"rotation":[0.6,0,0,0.8]`, true},
	// Fields on one bit go together, and a list always goes.
	{"driftlsb", `"a":13,"b":"aa"`, []string{`"a":10,"b":"aa"`}, ``, false},
	{"driftlsb", `"a":6,"b":"aa"`, []string{`"a":10,"b":"aa"`}, `"a":6,"b":"aa"`, true},
	{"driftlsb", `"a":10,"b":"ab"`, []string{`"a":10,"b":"aa"`}, `"a":10,"b":"ab"`, true},
	{"driftlsb", `"tags":[1,2]`, []string{`"tags":[1,2]`}, `"tags":[1,2]`, true},
	// Angles go the short way round, a group goes whole, and a removal is a change.
	{"shooter", alive(`"heading":359,"name":"a"`), []string{alive(`"heading":0,"name":"a"`)}, alive(``), false},
	{"shooter", alive(`"heading":357,"name":"b"`), []string{alive(`"heading":0,"name":"a"`)}, alive(`"heading":357,"name":"b"`), true},
	{
		"shooter", alive(`"position":{"x":1,"y":2,"z":4},"health":9`), []string{alive(`"position":{"x":1,"y":2,"z":3},"health":9`)},
		alive(`"position":{"x":1,"y":2,"z":4}`), true,
	},
	{"shooter", `"id":1,"removed":true`, []string{alive(``)}, `"id":1,"removed":true`, true},
}

func alive(state string) string { return `"id":1,"removed":false,"state":{` + state + `}` }

// replicates asks what to send, and for a receiver's state after an update.
func (l *layout) replicates(t testing.TB, g *generator) (exchanges []exchange) {
	entity := func(members string) string { return l.entity(t, g, members) }
	for _, c := range changeCases {
		if c.layout != l.name {
			continue
		}
		held := "[ "
		for _, members := range c.held {
			held += entity(members) + " "
		}
		exchanges = append(exchanges, exchange{l.name + " changes " + entity(c.now) + " " + held + "]", fmt.Sprint(entity(c.send), " b", c.changed)})
	}
	if l.name == "shooter" {
		held, update := entity(alive(`"heading":90,"health":9`)), entity(alive(`"health":3,"name":"a"`))
		exchanges = append(exchanges, exchange{"shooter apply " + held + " " + update, entity(alive(`"heading":90,"health":3,"name":"a"`))})
	}
	return exchanges
}

// entity spells one record, given its members in JSON.
func (l *layout) entity(t testing.TB, g *generator, members string) string {
	text := `{"entities":[{` + members + `}]}`
	if l.name == "shooter" {
		text = `{"message":` + text + `}`
	}
	var p schema.Packet
	if _, err := p.ReadJSON(l.schema, []byte(text)); err != nil {
		t.Fatal(err)
	}
	v, _ := valueOf(l.schema, &p)
	for v.field.Repeat == nil || v.kind != schema.Record {
		v = v.children[0]
	}
	if _, rotation, ok := strings.Cut(members, `"rotation":`); ok { // as given, not as it would decode
		q := &v.children[0].rotation
		if _, err := fmt.Sscanf(rotation, "[%g,%g,%g,%g]", &q[0], &q[1], &q[2], &q[3]); err != nil {
			t.Fatal(err)
		}
	}
	for i, f := range v.field.Fields {
		if f.Type == "mask" { // which Go and C# always show
			v.children = slices.Insert(v.children, i, &value{field: f})
		}
	}
	return v.spell(g)
}
