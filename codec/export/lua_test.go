package export

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"bitlens/assets"
	"bitlens/codec/schema"
)

const firstPort = 20000

// A capture is a pcap file of UDP datagrams over raw IPv4.
type capture struct{ bytes.Buffer }

func (c *capture) add(port int, payload []byte) {
	put := func(values ...uint32) { _ = binary.Write(c, binary.BigEndian, values) } // a Buffer takes any write
	if c.Len() == 0 {
		put(0xa1b2c3d4, 2<<16|4, 0, 0, 65535, 101)
	}
	size := uint32(len(payload))
	put(0, 0, size+28, size+28)
	put(0x4500<<16|(size+28), 0, 0x4011<<16, 0x7f000001, 0x7f000001)
	put(65000<<16|uint32(port), (size+8)<<16)
	c.Write(payload)
}

// An item is a node of tshark's PDML.
type item struct {
	Name     string `xml:"name,attr"`
	Show     string `xml:"show,attr"`
	Hex      string `xml:"value,attr"`
	Children []item `xml:",any"`
}

func (it item) under(prefix string) (items []item) {
	if strings.HasPrefix(it.Name, prefix) {
		items = append(items, it)
	}
	for _, child := range it.Children {
		items = append(items, child.under(prefix)...)
	}
	return items
}

// shown returns what a dissector must show of a packet: all that is read before any error.
func shown(g *generator, data []byte) (items []item) {
	var p schema.Packet
	err := g.s.Decode(&p, data)
	for i := range p.Entries {
		e := &p.Entries[i]
		add := func(suffix string, value any) {
			items = append(items, item{Name: lua{}.key(g.of(e.Field)) + suffix, Show: fmt.Sprint(value)})
		}
		switch delta, _ := p.Delta(i); {
		case e.Kind == schema.Record:
			add("", "")
		case e.Kind == schema.Unresolved && p.Classed(i) != nil:
			for _, difference := range p.Classed(i).Differences[:map[bool]int{false: 1, true: 3}[e.Field.Holds == schema.Rotations]] {
				add(".difference", difference)
				add(".baseline", p.Classed(i).Baseline)
			}
		case e.Kind == schema.Unresolved:
			add(".difference", delta.Difference)
			add(".baseline", delta.Baseline)
		case e.Kind != schema.Value:
		case e.Field.Shape == schema.Rotation:
			add("", "")
			for axis, c := range e.Field.Quaternion.Decode(e.Code) {
				add("."+"xyzw"[axis:axis+1], c)
			}
		case e.Field.Shape == schema.Data:
			add("", fmt.Sprintf("x%x", p.Bytes(e)))
		case e.Field.Holds == schema.Reals:
			add("", e.Number)
		default:
			add("", string(p.AppendValue(nil, e)))
		}
	}
	if err != nil {
		items = append(items, item{Name: "_error"})
	}
	return items
}

// matches allows for tshark's way of printing: 15 digits of a double, and bools as it likes.
func (it item) matches(want item, rounded bool) bool {
	show := strings.ToLower(it.Show)
	if data, ok := strings.CutPrefix(want.Show, "x"); ok {
		return it.Hex == data || data == "" && it.Show == ""
	}
	if is, err := strconv.ParseBool(show); err == nil && want.Show == fmt.Sprint(is) {
		return true
	}
	got, err := strconv.ParseFloat(strings.Replace(show, "-nan", "nan", 1), 64)
	exact, _ := strconv.ParseFloat(want.Show, 64)
	return show == want.Show || rounded && err == nil && fmt.Sprintf("%.15g", got) == fmt.Sprintf("%.15g", exact) && math.Signbit(got) == math.Signbit(exact)
}

func TestTheDissectorShowsWhatTheSchemaReads(t *testing.T) {
	t.Parallel()
	w, args := newProject(t), []string{"-n", "-r", "all.pcap", "-T", "pdml"}
	type sent struct {
		g    *generator
		data []byte
	}
	var packets []sent
	var file capture
	var protocols []string
	for i, l := range allLayouts(t) {
		g := generatorOf(t, l.schema, lua{}, Options{Port: firstPort + i})
		source, err := g.generate()
		if err != nil {
			t.Fatal(err)
		}
		w.write(l.name+".lua", source)
		args, protocols = append(args, "-X", "lua_script:"+l.name+".lua"), append(protocols, g.file.Package)
		for _, data := range l.withCuts() {
			if len(data) > 0 { // Wireshark gives an empty datagram to no dissector
				file.add(firstPort+i, data)
				packets = append(packets, sent{g, data})
			}
		}
	}
	w.write("all.pcap", file.Bytes())
	var pdml item
	output := w.run("", "tshark", append(args, "-J", strings.Join(protocols, " "))...)
	if err := xml.Unmarshal([]byte(strings.Map(legalInXML, output)), &pdml); err != nil || len(pdml.Children) != len(packets) {
		t.Fatalf("%d packets of %d: %v", len(pdml.Children), len(packets), err)
	}
	failed := map[*generator]bool{}
	for i, p := range packets {
		if fault := misreading(p.g, pdml.Children[i], p.data); fault != "" && !failed[p.g] {
			failed[p.g] = true
			t.Errorf("%s, %x: %s", p.g.s.Name, p.data, fault)
		}
	}
	t.Logf("%d packets", len(packets))
}

func legalInXML(c rune) rune {
	if c < ' ' || c > '~' {
		return ' '
	}
	return c
}

func misreading(g *generator, packet item, data []byte) string {
	prefix := g.file.Package + "."
	integers := map[string]bool{}
	for _, m := range g.all {
		_, integers[lua{}.key(m)] = m.Coding.(schema.Integer)
	}
	got, want := packet.under(prefix), shown(g, data)
	for i := range min(len(got), len(want)) {
		if got[i].Name != prefix+want[i].Name || !got[i].matches(want[i], !integers[want[i].Name]) {
			return fmt.Sprintf("%s is %s (%s); want %s, %s", got[i].Name, got[i].Show, got[i].Hex, want[i].Name, want[i].Show)
		}
	}
	if len(got) != len(want) {
		return fmt.Sprintf("%d fields; want %d", len(got), len(want))
	}
	return ""
}

func TestTheDissectorFiltersOnValuesUnderDecodeAs(t *testing.T) {
	t.Parallel()
	w := newProject(t)
	text, _ := assets.Preset("snapshot")
	w.export("snapshot.lua", parse(t, string(text)), "lua", Options{})
	var file capture
	file.add(firstPort, []byte{1, 0xfc, 0x08, 0, 0, 0, 0}) // code 2300 of 4095 over ±1000 is 123.3
	file.add(firstPort, []byte{2, 0xfd, 0x08, 0, 0, 0, 0})
	w.write("two.pcap", file.Bytes())
	got := w.run("", "tshark", "-n", "-r", "two.pcap", "-X", "lua_script:snapshot.lua", "-d", fmt.Sprintf("udp.port==%d,bitlens_snapshot", firstPort),
		"-Y", "bitlens_snapshot.entities.x > 123.5", "-T", "fields", "-e", "bitlens_snapshot.entities.id")
	if strings.TrimSpace(got) != "2" {
		t.Errorf("the filter found %q", got)
	}
}

// wiresharkStub is as much of Wireshark as a dissector of small integers needs.
const wiresharkStub = `
local any = setmetatable({}, {__index = function(t) return t end, __call = function(t) return t end})
local protocol = {}
function Proto() return protocol end
ProtoExpert, ProtoField, DissectorTable, expert, ftypes = any, any, any, any, any
dofile("game.lua")
local tree = {add = function(t) return t end, add_proto_expert_info = function(_, _, text) print(text) end}
for _, raw in ipairs({"\170\0", "\7\170", "\7"}) do
  local buffer = setmetatable({len = function() return #raw end, raw = function() return raw end}, {__call = function() end})
  protocol.dissector(buffer, {cols = {}}, tree)
end`

func TestTheDissectorPrintsWholeNumbersUnderLua54(t *testing.T) {
	t.Parallel()
	w := newProject(t)
	w.export("game.lua", parse(t, "fields: [{name: magic, type: uint, bits: 8, const: 7}, {name: n, type: uint, min: 0, max: 150}]"), "lua", Options{})
	const want = "magic at bit 8: code 170 is not the constant, 7\nn at bit 16: code 170 is above the highest, 150\nn at bit 8: needs 8 bits, 0 left\n"
	if got := w.run(wiresharkStub, "lua5.4", "-"); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheDissectorFollowsATransport(t *testing.T) {
	t.Parallel()
	w := newProject(t)
	var file capture
	args := []string{"-n", "-r", "all.pcap", "-T", "fields", "-e", "_ws.expert.message"}
	for i, c := range []struct{ over, packets string }{
		// Version 2, which only trying can tell: a ping, two messages merged, and a fragment.
		{"litenetlib", "040100 0d03000001020300000304 8100000200000000020007"},
		// Big-endian around little-endian, then compressed.
		{"enet", "0000860000010002010286000002000103 4000aabbcc"},
	} {
		w.export(c.over+".lua", parse(t, "{name: "+c.over+", over: "+c.over+", fields: [{name: score, type: uint, bits: 16}]}"), "lua", Options{Port: firstPort + i})
		args = append(args, "-X", "lua_script:"+c.over+".lua", "-e", "bitlens_"+c.over+".score")
		for packet := range strings.FieldsSeq(c.packets) {
			data, _ := hex.DecodeString(packet)
			file.add(firstPort+i, data)
		}
	}
	w.write("all.pcap", file.Bytes())
	want := "\t\t\n\t513,1027\t\nbody.channeled is a fragment of a longer message, which the dissector cannot open\t\t\n" +
		"score at bit 128: needs 16 bits, 8 left\t\t513\npacked is compressed, which the dissector cannot open\t\t\n"
	if got := w.run("", "tshark", args...); got != want {
		t.Errorf("got:\n%q\nwant:\n%q", got, want)
	}
}
