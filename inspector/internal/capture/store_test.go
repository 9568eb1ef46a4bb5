package capture

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

func numbered(i int) Packet {
	p := Packet{
		N: i + 1, Frame: 2 * i, Time: float64(i) / 8, Timed: i%5 != 0, Missing: i % 3,
		Src: client, Dst: server, Transport: "udp", Data: bytes.Repeat([]byte{byte(i), byte(i >> 8)}, 1+i%700),
	}
	if i%4 == 3 {
		p.Src, p.Dst = server6, client6
	}
	return p
}

func useTempDir(t *testing.T, dir string) {
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func TestStoreGivesBackWhatWasAddedWhileItGrows(t *testing.T) {
	const count = 20_000 // about 14 MB, so most of it is spilled
	dir := t.TempDir()
	useTempDir(t, dir)
	s := NewStore()
	check := func(i int, p *Packet) {
		want := numbered(i)
		if err := s.At(i, p); err != nil || !reflect.DeepEqual(*p, want) || s.TimeOf(i) != want.Time || s.Flows()[s.FlowOf(i)].Flow != want.Flow() {
			t.Errorf("packet %d came back as %.40v, %v", i, *p, err)
		}
	}
	var browsing sync.WaitGroup
	browsing.Go(func() {
		random := rand.New(rand.NewPCG(1, 2))
		var p Packet
		for range count / 4 {
			if n := s.Len(); n > 0 {
				check(random.IntN(n), &p)
			}
		}
	})
	for i := range count {
		p := numbered(i)
		must(t, s.Add(&p))
	}
	browsing.Wait()
	var p Packet
	for i := 0; i < count && !t.Failed(); i++ {
		check(i, &p)
	}
	if held := cap(s.records.tail); held > 2*spoolMemory {
		t.Errorf("%d bytes of payload are in memory", held)
	}
	must(t, s.Close())
	if left, _ := os.ReadDir(dir); len(left) > 0 || s.At(0, &p) == nil || s.Add(&p) == nil {
		t.Errorf("after Close, the store still works or left %v", left)
	}
}

func TestStoreCountsFlowsInOrderOfFirstSight(t *testing.T) {
	s := NewStore()
	defer s.Close()
	for i := range 5 {
		p := numbered(i)
		must(t, s.Add(&p))
	}
	want := []FlowCount{{Flow{Src: client, Dst: server, Transport: "udp"}, 4, 2 + 4 + 6 + 10}, {Flow{Src: server6, Dst: client6, Transport: "udp"}, 1, 8}}
	if got := s.Flows(); !slices.Equal(got, want) || s.FlowOf(5) != -1 || s.At(5, new(Packet)) == nil {
		t.Errorf("got %v", got)
	}
}

func TestFullStoreRefusesMoreAndKeepsWhatItHas(t *testing.T) {
	s := NewStore()
	defer s.Close()
	s.maxPackets = 1
	p := numbered(0)
	must(t, s.Add(&p))
	if err := s.Add(&p); err == nil || !strings.Contains(err.Error(), "limit") || s.Len() != 1 {
		t.Errorf("got %v with %d packets", err, s.Len())
	}
}

func TestStoreWithNoTemporaryFolderKeepsWhatItHas(t *testing.T) {
	useTempDir(t, filepath.Join(t.TempDir(), "absent"))
	s := NewStore()
	defer s.Close()
	p := Packet{Data: make([]byte, spoolMemory)}
	must(t, s.Add(&p))
	if err := s.Add(&p); err == nil || !strings.Contains(err.Error(), "temporary folder") {
		t.Errorf("got %v", err)
	}
	must(t, s.At(0, &p))
}

func BenchmarkStore(b *testing.B) {
	const count = 1_000_000
	s := NewStore()
	defer s.Close()
	p := Packet{Src: client, Dst: server, Data: make([]byte, 104)}
	for range count {
		must(b, s.Add(&p))
	}
	for name, stride := range map[string]int{"sequential": 1, "scattered": 618_033} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i = (i + stride) % count {
				if err := s.At(i, &p); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
