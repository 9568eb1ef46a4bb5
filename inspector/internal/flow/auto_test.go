package flow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// datagrams are from one port, a twentieth of a second apart.
func datagrams(port int, data ...string) (list []capture.Packet) {
	for i, d := range data {
		list = append(list, capture.Packet{
			N: i + 1, Time: float64(i) / 20, Timed: true, Src: from(port), Dst: from(50000), Transport: "udp", FromServer: true, Data: []byte(d),
		})
	}
	return list
}

func TestAutoClaimsNothingForRandomBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range map[bool]int{false: 300, true: 5000}[prereq.Long()] {
		// As in a game's own packets, the first byte may be one of a few kinds, each with a size of its own.
		kinds, tagged, top := make([][2]int, 1+rng.IntN(5)), rng.IntN(3) > 0, []int{8, 20, 256}[rng.IntN(3)]
		for i := range kinds {
			kinds[i] = [2]int{rng.IntN(top), 1 + rng.IntN(40)}
		}
		data := make([]string, 1+rng.IntN(40))
		for i := range data {
			kind := kinds[rng.IntN(len(kinds))]
			b := make([]byte, kind[1])
			for j := range b {
				b[j] = byte(rng.Uint32())
			}
			if tagged {
				b[0] = byte(kind[0])
			}
			data[i] = string(b)
		}
		if found := Recognize(datagrams(7777, data...), 0); found.Name != "" {
			t.Errorf("%x is recognised as %s", data, found.Name)
		}
	}
}

func TestAutoGivesEachServerItsOwnProtocol(t *testing.T) {
	var packets []capture.Packet
	for i := range 200 {
		next := slices.Concat(datagrams(1000, "no protocol at all"), datagrams(2000, fmt.Sprintf(`{"id":7,"x":%d,"y":2}`, i)))
		if i >= 150 { // long after the first look ahead
			next = append(next, datagrams(3000, "\x83\xa2id\x08\xa1x\x03\xa1y\x04")...)
		}
		for _, p := range next {
			p.N, p.Time = len(packets)+1, float64(i)/20
			packets = append(packets, p)
		}
	}
	auto := NewRecognizer(capture.Prepend(packets, nil), 0, nil)
	busiest, _ := auto.Busiest()
	d, _ := NewDecoder(Options{Layout: Layout{Schema: busiest.Schema}, Auto: auto, Replay: true})
	rows, n := map[string]int{}, 0
	_ = capture.Source(auto.Next).Each(func(p *capture.Packet) error {
		for m := range d.Decode(p) {
			if n++; m.N != n {
				t.Fatalf("packet %d came as number %d", m.N, n)
			}
			for _, s := range sightingsOf(m) {
				rows[s.id]++
			}
		}
		return nil
	})
	if said := auto.String(); busiest.Name != "json" || rows["7"] != 200 || rows["8"] != 50 || !strings.HasPrefix(said, "recognised json; recognised msgpack; 200 packets of no") {
		t.Errorf("the busiest is %q, the rows are %v, and it says: %s", busiest.Name, rows, said)
	}
}

func TestAutoTakesTimesOfAnySize(t *testing.T) {
	packets := datagrams(2000, `{"id":7,"x":1,"y":2}`)
	packets[0].Time = 1.7e18 // nanoseconds, given as seconds
	if busiest, err := NewRecognizer(capture.Prepend(packets, nil), 0, nil).Busiest(); busiest.Name != "json" || err != nil {
		t.Errorf("got %q, %v", busiest.Name, err)
	}
}

// A table has the columns of one schema, so the rows of a second server would be blank under a copy.
func TestServersOfOneProtocolShareItsEditedSchema(t *testing.T) {
	packets := slices.Concat(datagrams(2000, `{"id":7,"a":1,"b":2}`), datagrams(3000, `{"id":8,"a":1,"b":2}`))
	edit, _ := schema.ParseEdit("map={x: a, y: b}")
	auto := NewRecognizer(capture.Prepend(packets, nil), 0, []schema.Edit{edit})
	busiest, err := auto.Busiest()
	if err != nil || busiest.Schema == nil || auto.schemaOf(&packets[0]) != busiest.Schema || auto.schemaOf(&packets[1]) != busiest.Schema {
		t.Errorf("the servers of %q have different schemas (%v)", busiest.Name, err)
	}
}
