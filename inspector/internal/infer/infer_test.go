package infer

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func names(d *Draft) (list []string) {
	for _, f := range d.Fields {
		list = append(list, f.Name)
	}
	return list
}

func TestWhatHasNoLayoutIsRefused(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	good := play(t, 3, fixedWidth, 120).packets
	for words, change := range map[string]func(data []byte) []byte{
		"look random": func(data []byte) []byte {
			_, _ = source.Read(data)
			return data
		},
		"look compressed": func(data []byte) []byte {
			var out bytes.Buffer
			w := zlib.NewWriter(&out)
			if _, err := w.Write(data); err != nil || w.Close() != nil {
				t.Fatal(err)
			}
			return out.Bytes()
		},
		"are text": func([]byte) []byte { return []byte(`{"id": 1, "x": 2.5}`) },
		"too few":  nil,
	} {
		packets := good[:MinPackets-1]
		if change != nil {
			packets = nil
			for _, p := range good {
				packets = append(packets, Packet{Data: change(slices.Clone(p.Data))})
			}
		}
		if d, err := Infer(t.Context(), packets, Options{}); d != nil || !errors.As(err, new(Refusal)) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, and want a refusal that says %q", err, words)
		}
	}
}

func TestOneEntityAPacketNeedsNoList(t *testing.T) {
	var packets []Packet
	for i := range 300 {
		id, turn := i%3, float64(i)/200
		data := []byte{byte(40 + 7*id)}
		data = binary.BigEndian.AppendUint32(data, math.Float32bits(float32(50*math.Cos(turn*4+float64(2*id)))))
		data = binary.BigEndian.AppendUint32(data, math.Float32bits(float32(30*math.Sin(turn*3+float64(id)))))
		packets = append(packets, Packet{Data: data})
	}
	d, err := Infer(t.Context(), packets, Options{})
	if err != nil || !slices.Equal(names(d), []string{"id", "x", "y"}) || d.BitOrder != "msb" || d.Fitting != 300 {
		t.Errorf("got %+v and error %v", d, err)
	}
}

func TestRecordsWithNoIDAndNoCountAreSaidToBeInDoubt(t *testing.T) {
	var packets []Packet
	for i := range 300 {
		var data []byte
		for field := range 6 {
			data = binary.LittleEndian.AppendUint16(data, uint16(int16(3000*math.Sin(float64(i)/float64(20+7*field)+float64(field)))))
		}
		packets = append(packets, Packet{Data: data})
	}
	d, err := Infer(t.Context(), packets, Options{})
	if err != nil || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "may be the fields of one entity") {
		t.Errorf("got %+v and error %v", d, err)
	}
}

func TestAnotherMatchsLogGivesAWarningAndNoUnits(t *testing.T) {
	d, err := Infer(t.Context(), play(t, 3, fixedWidth, 150).packets, Options{Truth: play(t, 4, fixedWidth, 150).log})
	if err != nil || d.ClockOffset != nil || len(d.Warnings) != 1 || strings.Contains(d.Text, "log's") {
		t.Errorf("got %+v and error %v", d, err)
	}
}

func TestEachFieldHasItsEvidenceAndTheDraftIsRepeatable(t *testing.T) {
	packets := play(t, 3, fixedWidth, 150).packets
	d, err := Infer(t.Context(), packets, Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := parse(t, d.Text)
	for i, f := range d.Fields {
		if s.Fields[i].Name != f.Name || f.Evidence == "" || f.Name == "x" && f.RunnerUp == "" {
			t.Errorf("field %d is %s in the text, and %+v", i, s.Fields[i].Name, f)
		}
	}
	if again, _ := Infer(t.Context(), packets, Options{}); again.Text != d.Text {
		t.Errorf("got\n%s\nand then\n%s", d.Text, again.Text)
	}
}

func TestACancelledSearchReturnsNoDraft(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Infer(ctx, play(t, 3, fixedWidth, 60).packets, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

// FuzzInfer repeats some bytes with small changes, which gives the search something to find.
func FuzzInfer(f *testing.F) {
	f.Add([]byte{1}, uint8(0), uint8(0))
	f.Add([]byte{0, 0, 0, 0, 0, 0, 0, 0}, uint8(3), uint8(0))
	f.Add([]byte("\x01\x00\x02\x07\x10\x20\x30\x40\x08\x11\x21\x31\x41"), uint8(5), uint8(3))
	log := play(f, 3, fixedWidth, 60).log
	f.Fuzz(func(t *testing.T, data []byte, cut, step uint8) {
		data = slices.Clone(data[:min(len(data), 48)])
		var packets []Packet
		for i := range MinPackets + 4 {
			for j := 0; j < len(data); j += 1 + int(step%7) {
				data[j] += step / 3
			}
			packets = append(packets, Packet{Data: slices.Clone(data[:max(0, len(data)-i%3*int(cut%16))])})
		}
		var o Options
		if cut > 127 {
			o.Truth = log
		}
		if d, err := Infer(t.Context(), packets, o); err == nil {
			parse(t, d.Text)
		} else if !errors.As(err, new(Refusal)) || strings.Contains(err.Error(), "cannot be written") {
			t.Error(err)
		}
	})
}
