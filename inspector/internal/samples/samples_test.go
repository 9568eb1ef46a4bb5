package samples

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/doctor"
)

func open(t *testing.T, name string, edits ...schema.Edit) (*schema.Schema, []doctor.Packet) {
	t.Helper()
	sample, ok := Find(name)
	if !ok {
		t.Fatalf("there is no sample %s", name)
	}
	s, err := schema.Parse(name, sample.Schema)
	if err == nil {
		s, err = s.Apply(edits...)
	}
	if err != nil {
		t.Fatal(err)
	}
	r, err := capture.NewReader(bytes.NewReader(sample.Pcap()), capture.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var packets []doctor.Packet
	for {
		var p capture.Packet
		if err := r.Next(&p); errors.Is(err, io.EOF) {
			return s, packets
		} else if err != nil {
			t.Fatal(err)
		}
		packets = append(packets, doctor.Packet{Data: slices.Clone(p.Data)})
	}
}

// track returns a field's values for each player, from packets that must all fit.
func track(t *testing.T, s *schema.Schema, packets []doctor.Packet, field string) map[float64][]float64 {
	t.Helper()
	values := map[float64][]float64{}
	var p schema.Packet
	for i, packet := range packets {
		if err := s.Decode(&p, packet.Data); err != nil || p.Unread() > 0 {
			t.Fatalf("packet %d: error %v, %d bits unread", i, err, p.Unread())
		}
		var id float64
		for _, e := range p.Entries {
			if e.Kind == schema.Value && e.Field.Name == "id" {
				id = e.Number
			} else if e.Kind == schema.Value && e.Field.Name == field {
				values[id] = append(values[id], e.Number)
			}
		}
	}
	return values
}

func leaps(tracks map[float64][]float64) (n int) {
	for _, values := range tracks {
		for i := range values[1:] {
			if math.Abs(values[i+1]-values[i]) > 10 {
				n++
			}
		}
	}
	return n
}

func TestTheDoctorFindsEachFaultThatASchemaCanMend(t *testing.T) {
	for name, want := range map[string]struct {
		fewest, most int // that fit
		flags        string
	}{
		"sample":                  {0, 0, "--set x.bits=11"},
		"sample-mask":             {100, 110, "--set x.mask_bit=3"},
		"sample-quaternion":       {200, 200, ""},
		"sample-quaternion-fixed": {200, 200, ""},
	} {
		s, packets := open(t, name)
		d, err := doctor.Diagnose(t.Context(), s, 0, packets)
		if err != nil {
			t.Fatal(err)
		}
		flags := ""
		if len(d.Suggestions) > 0 {
			flags = strings.Join(d.Suggestions[0].Flags, " ")
		}
		if flags != want.flags || d.Fitting < want.fewest || d.Fitting > want.most {
			t.Errorf("%s: %d fit and the fix is %q; want %+v", name, d.Fitting, flags, want)
		}
	}
}

func TestTheMendedSampleStillShowsOneTeleportAndItsLosses(t *testing.T) {
	s, packets := open(t, "sample", schema.Edit{Path: "x.bits", Value: "11"})
	if x, y := leaps(track(t, s, packets, "x")), leaps(track(t, s, packets, "y")); x != 0 || y != 2 {
		t.Errorf("x leaps %d times and y %d; want 0, and 2 for there and back", x, y)
	}
	var counter doctor.SequenceCounter
	var p schema.Packet
	for _, packet := range packets {
		if err := s.Decode(&p, packet.Data); err != nil {
			t.Fatal(err)
		}
		counter.Add(0, &p, true)
	}
	if got, want := counter.Total(), (doctor.Sequence{Lost: 4, Reordered: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnyBitOfDecimal200ReadsX(t *testing.T) {
	for _, bit := range []string{"3", "6", "7"} {
		s, packets := open(t, "sample-mask", schema.Edit{Path: "x.mask_bit", Value: bit})
		if x := track(t, s, packets, "x"); len(x) != players || leaps(x)+leaps(track(t, s, packets, "y")) != 0 {
			t.Errorf("bit %s: the players do not move smoothly", bit)
		}
		if !slices.Contains(track(t, s, packets, "changed")[1], 200) {
			t.Errorf("bit %s: no mask is 200", bit)
		}
	}
}

func TestOnlyTheMendedSenderTurns(t *testing.T) {
	for name, turns := range map[string]bool{"sample-quaternion": false, "sample-quaternion-fixed": true} {
		s, packets := open(t, name)
		for id, qz := range track(t, s, packets, "qz") {
			if n := len(slices.Compact(qz)); turns && n < 20 || !turns && n > 1 {
				t.Errorf("%s: player %v has %d values of qz", name, id, n)
			}
		}
	}
}

func TestASampleIsTheSameEveryTime(t *testing.T) {
	for _, s := range List() {
		if first := s.Pcap(); len(first) == 0 || !bytes.Equal(first, s.Pcap()) {
			t.Errorf("%s differs from itself", s.Name)
		}
	}
	if _, ok := Find("samples"); ok {
		t.Error("found a sample that does not exist")
	}
}
