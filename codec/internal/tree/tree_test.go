package tree

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gopacket/gopacket/pcapgo"

	"bitlens/assets/prereq"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unhex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }

// show writes a tree in one line. An Object is {}, a Map <>, a place has @,
// a Uint ends in u, a Float in f or d, and an implied value in ?.
func show(nodes []Node, index int) string {
	n := nodes[index]
	var text string
	switch n.Kind {
	case Null:
		text = "null"
	case Bool:
		text = fmt.Sprint(n.Bits == 1)
	case Int:
		text = fmt.Sprint(int64(n.Bits))
	case Uint:
		text = fmt.Sprint(n.Bits, "u")
	case Float:
		if text = fmt.Sprint(n.Number, "d"); n.Narrow {
			text = fmt.Sprint(float32(n.Number), "f")
		}
	case Text:
		text = "'" + string(n.Data) + "'"
	case Bytes:
		text = "#" + hex.EncodeToString(n.Data)
	default:
		var parts []string
		for _, i := range children(nodes, index) {
			parts = append(parts, show(nodes, i))
		}
		brackets := map[Kind]string{Object: "{}", Map: "<>", Array: "[]"}[n.Kind]
		text = brackets[:1] + strings.Join(parts, " ") + brackets[1:]
	}
	if n.Kind < Object && n.Start == n.End {
		text += "?"
	}
	if n.Label != "" {
		text += "=" + n.Label
	}
	if n.Place {
		text = "@" + text
	}
	if n.Type != "" {
		text = "(" + n.Type + ")" + text
	}
	if n.Name != nil {
		text = string(n.Name) + ":" + text
	}
	return text
}

func children(nodes []Node, index int) (all []int) {
	for i := index + 1; i < nodes[index].Next; i = nodes[i].Next {
		all = append(all, i)
	}
	return all
}

// find returns every node at a path below the one at index. * matches any name.
func find(nodes []Node, index int, path ...string) (all []int) {
	if len(path) == 0 {
		return []int{index}
	}
	for _, i := range children(nodes, index) {
		if path[0] == "*" || path[0] == string(nodes[i].Name) {
			all = append(all, find(nodes, i, path[1:]...)...)
		}
	}
	return all
}

func number(n Node) float64 {
	if n.Kind == Float {
		return n.Number
	}
	return float64(int64(n.Bits))
}

type decodeFunc func([]Node, []byte) ([]Node, int, error)

// checked decodes after a node that is already there, and holds the result to
// the contract of Decoder and Node. The root is at index 1.
func checked(t testing.TB, decode decodeFunc, data []byte) ([]Node, int, error) {
	t.Helper()
	nodes, used, err := decode([]Node{{Label: "kept"}}, data)
	var problem *Error
	switch {
	case err != nil && (!errors.As(err, &problem) || problem.Offset < 0 || problem.Offset > len(data)):
		t.Fatalf("%x: the error is %#v", data, err)
	case nodes[0].Label != "kept" || used < 0 || used > len(data) || err == nil && len(nodes) == 1:
		t.Fatalf("%x: used %d, for %d nodes", data, used, len(nodes))
	case len(nodes) > 1 && (nodes[1].Next != len(nodes) || nodes[1].End > used || nodes[1].Name != nil):
		t.Fatalf("%x: the root is %+v, of %d nodes in %d bytes", data, nodes[1], len(nodes), used)
	}
	for index := 1; index < len(nodes); index++ {
		n := nodes[index]
		if n.Next <= index || n.Kind < Object && n.Next != index+1 || n.Start > n.End {
			t.Fatalf("%x: node %d is %+v", data, index, n)
		}
		at := n.Start
		for _, i := range children(nodes, index) {
			c := nodes[i]
			if c.Start < at || c.End > n.End || c.Next > n.Next || (c.Name == nil) != (n.Kind == Array) {
				t.Fatalf("%x: %+v is in %+v, after byte %d", data, c, n, at)
			}
			at = c.End
		}
	}
	return nodes, used, err
}

// feed is checked for input that may be bad, where only the contract matters.
func feed(t testing.TB, decode decodeFunc, data []byte) {
	t.Helper()
	_, _, _ = checked(t, decode, data)
}

// mutate changes, drops or repeats a few bytes.
func mutate(random *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	for n := 1 + random.IntN(3); n > 0 && len(data) > 0; n-- {
		switch i, j := random.IntN(len(data)), random.IntN(len(data)); random.IntN(4) {
		case 0:
			data[i] ^= 1 << random.IntN(8)
		case 1:
			data[i] = data[j]
		case 2:
			data = slices.Delete(data, i, i+1)
		default:
			data = slices.Concat(data[:i], data[j:])
		}
	}
	return slices.Clip(data)
}

func TestDamagedInputKeepsTheContract(t *testing.T) {
	random, rounds := rand.New(rand.NewPCG(5, 6)), 200
	if prereq.Long() {
		rounds = 2000
	}
	proto := must(ParseProto(sampleProto, loadSample))
	reflection, messages, _ := recording("testdata/colyseus-5.txt")
	for range rounds {
		feed(t, new(JSON).Decode, mutate(random, []byte(sampleJSON)))
		for _, text := range slices.Sorted(maps.Keys(messagePackValues)) {
			feed(t, new(MessagePack).Decode, mutate(random, unhex(text)))
		}
		for _, text := range slices.Sorted(maps.Keys(variantValues)) {
			feed(t, (&Variant{Compact: true}).Decode, mutate(random, unhex(text)))
		}
		for _, c := range protobufValues {
			feed(t, new(Protobuf).Decode, mutate(random, unhex(c.data)))
			feed(t, must(NewProtobuf(proto, c.message)).Decode, mutate(random, unhex(c.data)))
		}
		misled, c := new(Colyseus), joined(t, reflection)
		feed(t, misled.Reflection, mutate(random, reflection))
		for _, message := range messages[:10] {
			feed(t, misled.Decode, message)
			feed(t, c.Decode, message)
			feed(t, c.Decode, mutate(random, message))
		}
	}
}

// result is a tree as show writes it, and then any error.
func result(t testing.TB, decode decodeFunc, data []byte) string {
	t.Helper()
	nodes, used, err := checked(t, decode, data)
	var parts []string
	if len(nodes) > 1 {
		parts = append(parts, show(nodes, 1))
	}
	if err != nil {
		parts = append(parts, err.Error())
	} else if used < len(data) {
		parts = append(parts, fmt.Sprint(len(data)-used, " left"))
	}
	return strings.Join(parts, "; ")
}

// checkCuts sees that every proper prefix of a value is reported as short.
func checkCuts(t *testing.T, decode decodeFunc, data []byte) {
	t.Helper()
	for n := range len(data) {
		var problem *Error
		if _, _, err := checked(t, decode, data[:n:n]); !errors.As(err, &problem) || !problem.Short {
			t.Fatalf("%x cut to %d bytes: %v", data, n, err)
		}
	}
}

func checkNoAllocation(t *testing.T, decode decodeFunc, data []byte) {
	t.Helper()
	var nodes []Node
	if n := testing.AllocsPerRun(20, func() { nodes, _, _ = decode(nodes[:0], data) }); n > 0 {
		t.Errorf("%v allocations for %x", n, data)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		decoder Decoder
		data    string
	}{
		{new(JSON), strings.Repeat("[", maxDepth+1)},
		{new(JSON), "[" + strings.Repeat("0,", maxNodes)},
		{new(MessagePack), strings.Repeat("\x81", 1000)},
		{new(MessagePack), strings.Repeat("\xd4\x72\x40\x91", 1000)},
		{new(Variant), strings.Repeat("\x1b\x00\x00\x00\x01\x00\x00\x00", 1000)},
	} {
		if _, _, err := c.decoder.Decode(nil, []byte(c.data)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%T: %v", c.decoder, err)
		}
	}
}

func engineFile(t testing.TB, name string) []byte {
	return must(os.ReadFile(prereq.Corpus(t, "engines/"+name)))
}

// segments returns the UDP or TCP part of each frame of a shared capture.
func segments(t testing.TB, engine string) (all [][]byte) {
	r := must(pcapgo.NewReader(bytes.NewReader(engineFile(t, engine+"/capture.pcap"))))
	for frame, _, err := r.ReadPacketData(); err == nil; frame, _, err = r.ReadPacketData() {
		all = append(all, frame[14+20:])
	}
	return all
}

// webSocketMessages returns what each side of a shared capture sent.
func webSocketMessages(t testing.TB, engine string) (server, client [][]byte) {
	streams, seen := map[uint32][]byte{}, map[uint64]bool{}
	for _, s := range segments(t, engine) {
		ports, payload := binary.BigEndian.Uint32(s), s[s[12]>>4*4:]
		if id := binary.BigEndian.Uint64(s); len(payload) > 0 && !seen[id] {
			seen[id], streams[ports] = true, append(streams[ports], payload...)
		}
	}
	for _, stream := range streams {
		head, frames, _ := bytes.Cut(stream, []byte("\r\n\r\n"))
		for r := bytes.NewReader(frames); r.Len() > 0 && bytes.Contains(head, []byte("Upgrade: websocket")); {
			frame := ws.Frame{Header: must(ws.ReadHeader(r))}
			frame.Payload = must(io.ReadAll(io.LimitReader(r, frame.Header.Length)))
			switch {
			case frame.Header.OpCode.IsControl():
			case frame.Header.Masked:
				client = append(client, ws.UnmaskFrame(frame).Payload)
			default:
				server = append(server, frame.Payload)
			}
		}
	}
	return server, client
}

type row struct {
	id  string
	xyz [3]float64
}

// update takes the id and axes that a node has as children, and reports whether there was an axis.
func (r *row) update(nodes []Node, index int) (moved bool) {
	for _, i := range children(nodes, index) {
		switch n := nodes[i]; string(n.Name) {
		case "id":
			if r.id = string(n.Data); n.Kind != Text {
				r.id = fmt.Sprint(n.Bits)
			}
		case "x", "y", "z":
			r.xyz[n.Name[0]-'x'], moved = number(n), true
		}
	}
	return moved
}

// checkRows compares with an engine's expected.csv, less its first rows.
func checkRows(t *testing.T, engine string, skip int, got []row) {
	t.Helper()
	want := must(csv.NewReader(bytes.NewReader(engineFile(t, engine+"/expected.csv"))).ReadAll())[1+skip:]
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i, r := range got {
		for axis, value := range r.xyz {
			if r.id != want[i][2] || math.Abs(value-must(strconv.ParseFloat(want[i][3+axis], 64))) > 1e-4 {
				t.Fatalf("row %d is %v, want %v", i, r, want[i])
			}
		}
	}
}
