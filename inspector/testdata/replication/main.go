// This program plays a script to exported Go. See export_replication_test.go.
package main

import (
	"encoding/binary"
	"io"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"time"
)

var in, out []byte

func next() float64 {
	v := math.Float64frombits(binary.LittleEndian.Uint64(in))
	in = in[8:]
	return v
}

func put(v float64) { out = binary.LittleEndian.AppendUint64(out, math.Float64bits(v)) }

func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			fill(v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		for i := 0; i < v.Len(); i++ {
			fill(v.Index(i))
		}
	case reflect.String:
		v.SetString(strings.Repeat("a", int(next())))
	case reflect.Bool:
		v.SetBool(next() != 0)
	default:
		v.Set(reflect.ValueOf(next()).Convert(v.Type()))
	}
}

func show(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			show(v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		for i := 0; i < v.Len(); i++ {
			show(v.Index(i))
		}
	case reflect.String:
		put(float64(v.Len()))
	case reflect.Bool:
		put(map[bool]float64{true: 1}[v.Bool()])
	default:
		put(v.Convert(reflect.TypeOf(0.0)).Float())
	}
}

type sender[S any] interface {
	Tick([]S) [][]byte
	Ack(uint32)
}

type receiver[S any] interface {
	ReceiveAt([]byte, float64) (uint32, error)
	StatesAt(now, delay float64) []S
}

func heap() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

func play[S any](s sender[S], r receiver[S]) {
	var states []S
	for {
		switch next() {
		case 0: // end
			return
		case 1: // tick
			states = make([]S, int(next()))
			fill(reflect.ValueOf(states))
			packets := s.Tick(states)
			put(float64(len(packets)))
			for _, packet := range packets {
				put(float64(len(packet)))
				for _, b := range packet {
					put(float64(b))
				}
			}
		case 2: // ack
			s.Ack(uint32(next()))
		case 3: // receive
			now, packet := next(), make([]byte, int(next()))
			fill(reflect.ValueOf(packet))
			if seq, err := r.ReceiveAt(packet, now); err != nil {
				put(-1)
			} else {
				put(float64(seq))
			}
		case 4: // states
			states := r.StatesAt(next(), next())
			put(float64(len(states)))
			show(reflect.ValueOf(states))
		case 5: // counters
			show(reflect.ValueOf(s).Elem().FieldByName("Clamped"))
			show(reflect.ValueOf(s).Elem().FieldByName("Skipped"))
		case 6: // cost
			ticks, lag, frames := int(next()), int(next()), make([][]S, int(next()))
			for i := range frames {
				frames[i] = make([]S, int(next()))
				fill(reflect.ValueOf(frames[i]))
			}
			seq := 0
			run := func() {
				for i := 0; i < ticks; i++ {
					for range s.Tick(frames[i%len(frames)]) {
						if seq++; seq > lag {
							s.Ack(uint32(seq - 1 - lag))
						}
					}
				}
			}
			run()
			before, start := heap(), time.Now()
			run()
			elapsed := time.Since(start)
			var after runtime.MemStats
			runtime.ReadMemStats(&after)
			held := heap().HeapAlloc
			reflect.ValueOf(s).Elem().SetZero()
			freed := held - heap().HeapAlloc
			put(float64((after.Mallocs - before.Mallocs) / uint64(ticks/10))) // the runtime makes a few of its own
			put(float64(freed))
			put(float64(elapsed) / float64(ticks))
			runtime.KeepAlive(frames)
		}
	}
}

func main() {
	for in, _ = io.ReadAll(os.Stdin); len(in) > 0; {
		layouts[int(next())]()
	}
	os.Stdout.Write(out)
}
