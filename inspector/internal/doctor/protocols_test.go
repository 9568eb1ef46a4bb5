package doctor

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// protocols maps each preset of a real protocol to its capture.
var protocols = map[string]string{
	"raknet": "raknet.pcap", "photon": "photon.pcapng", "teeworlds7": "teeworlds7.pcap", "rtp": "rtp.pcapng",
}

// readCapture returns the UDP payloads of a file in the corpus, and the same by frame number.
func readCapture(t *testing.T, name string) (packets []Packet, frames map[string][]byte) {
	t.Helper()
	return readPath(t, prereq.Corpus(t, "captures/"+name))
}

func readPath(t *testing.T, path string) (packets []Packet, frames map[string][]byte) {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := capture.NewReader(bytes.NewReader(file), capture.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var flows []capture.Flow
	frames = map[string][]byte{}
	for {
		var p capture.Packet
		if err := r.Next(&p); errors.Is(err, io.EOF) {
			return packets, frames
		} else if err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(flows, p.Flow()) {
			flows = append(flows, p.Flow())
		}
		data := slices.Clone(p.Data)
		packets, frames[strconv.Itoa(p.Frame)] = append(packets, Packet{Flow: slices.Index(flows, p.Flow()), Data: data}), data
	}
}

// columns gives the field behind each column of the expected tables. "-" marks
// a column that says which packet or chunk a row is about.
var columns = map[string]string{
	"raknet": "- offline_id connected ack nak needs_b_and_as seq reliability split length_bits reliable_number " +
		"order_index order_channel message_id range_count single first last",
	"rtp": "- - version padding extension csrc_count marker payload_type seq timestamp ssrc csrc profile extension_words",
	"teeworlds7": "- connless compression resend control ack num_chunks token - chunk_resend vital size seq " +
		"message_id system tick delta_tick",
}

func TestPresetsMatchEveryCellOfOtherDissectors(t *testing.T) {
	for name, fields := range columns {
		t.Run(name, func(t *testing.T) {
			s, fields := preset(t, name), strings.Fields(fields)
			_, frames := readCapture(t, protocols[name])
			rows := readTable(t, "captures/expected/"+name+".fields.csv")
			if len(rows[0]) != len(fields) || len(rows) < 40 {
				t.Fatalf("the table has %d rows, and the columns %v", len(rows), rows[0])
			}
			for _, row := range rows[1:] {
				var p schema.Packet
				if !fits(s, &p, frames[row[0]]) {
					t.Fatalf("frame %s does not fit", row[0])
				}
				chunk := ""
				if i := slices.Index(rows[0], "chunk"); i >= 0 {
					chunk = row[i]
				}
				for i, field := range fields {
					if field == "-" {
						continue
					}
					got, want := valuesOf(&p, field, chunk), parseCell(t, rows[0][i], row[i])
					if !slices.Equal(got, want) && !omittedByTshark(&p, field, got, want) {
						t.Errorf("frame %s: %s is %v, want %v", row[0], field, got, want)
					}
				}
			}
		})
	}
}

// omittedByTshark tells the RakNet flags that it leaves empty where they do not apply. They must be 0.
func omittedByTshark(p *schema.Packet, field string, got, want []int64) bool {
	applies := map[string]bool{
		"connected":      valuesOf(p, "offline_id", "") == nil,
		"nak":            valuesOf(p, "range_count", "") == nil,
		"needs_b_and_as": valuesOf(p, "range_count", "") == nil,
	}
	used, isFlag := applies[field]
	return isFlag && !used && want == nil && slices.Equal(got, []int64{0})
}

func readTable(t *testing.T, name string) [][]string {
	t.Helper()
	file, err := os.ReadFile(prereq.Corpus(t, name))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func parseCell(t *testing.T, column, cell string) (values []int64) {
	t.Helper()
	for text := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ';' }) {
		if column == "token" {
			text = "0x" + text
		}
		v, err := strconv.ParseInt(text, 0, 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}

// valuesOf returns a field's values, leaving out other chunks than the one given.
func valuesOf(p *schema.Packet, field, chunk string) (values []int64) {
	for i, e := range p.Entries {
		if e.Kind == schema.Value && e.Field.Name == field {
			if path := p.Path(i); !strings.HasPrefix(path, "chunks[") || strings.HasPrefix(path, "chunks["+chunk+"]") {
				values = append(values, int64(e.Number))
			}
		}
	}
	return values
}

func TestProtocolPacketsFitAndComeBackThroughJSON(t *testing.T) {
	// Three datagrams in the RTP capture are neither RTP nor RTCP.
	for name, want := range map[string]int{"raknet": 45, "photon": 44, "teeworlds7": 28, "rtp": 72} {
		s, fitting := preset(t, name), 0
		packets, _ := readCapture(t, protocols[name])
		for i, packet := range packets {
			var p, again schema.Packet
			if !fits(s, &p, packet.Data) {
				continue
			}
			fitting++
			if _, err := again.ReadJSON(s, p.AppendJSON(nil)); err != nil {
				t.Fatalf("%s %d: %v", name, i, err)
			}
			if data, err := s.Encode(&again, nil); err != nil || !bytes.Equal(data, packet.Data) {
				t.Errorf("%s %d: got %x and error %v, want %x", name, i, data, err, packet.Data)
			}
		}
		if fitting != want {
			t.Errorf("%s: %d packets end exactly, want %d", name, fitting, want)
		}
	}
}

func TestRakNetReadsSequencedAndSplitFrames(t *testing.T) {
	// No capture has these, so the bytes are laid out by hand: reliable sequenced, part 1 of 2.
	data := []byte{0x84, 7, 0, 0, 0x90, 0, 16, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0, 0, 2, 0, 5, 0, 0, 0, 1, 0xaa, 0xbb}
	var p schema.Packet
	if !fits(preset(t, "raknet"), &p, data) {
		t.Fatal("the packet does not fit")
	}
	for field, want := range map[string][]int64{
		"seq": {7}, "reliable_number": {1}, "sequence_index": {2}, "order_index": {3}, "order_channel": {4},
		"split_count": {2}, "split_id": {5}, "split_index": {1}, "message_id": nil,
	} {
		if got := valuesOf(&p, field, ""); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", field, got, want)
		}
	}
}

func TestNothingIsSuggestedForRealCapturesUnderTheirPresets(t *testing.T) {
	t.Parallel()
	for name, file := range protocols {
		packets, _ := readCapture(t, file)
		expect(t, name, preset(t, name), 0, packets, "")
	}
}

func TestNothingIsSuggestedForAnotherGamesCapture(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"cryengine.pcap", "raknet.pcap", "rtp.pcapng"} {
		packets, _ := readCapture(t, file)
		for _, name := range sample(3, []string{"snapshot", "delta", "velocity-split"}) {
			expect(t, file+" as "+name, preset(t, name), 0, packets, "")
		}
	}
}

func TestMistakesInRealProtocolsAreFound(t *testing.T) {
	t.Parallel()
	for _, c := range sample(3, []struct{ name, mistake, fix string }{
		{"raknet", "length_bits.endian=little", "--set length_bits.endian=big"},
		{"photon", "length.endian=little", "--set length.endian=big"},
		{"photon", "bit_order=lsb", "--set bit_order=msb"},
		{"teeworlds7", "size_lo.bits=5", "--set size_lo.bits=6"},
		{"rtp", "seq.endian=little", "--set seq.endian=big"},
	}) {
		packets, _ := readCapture(t, protocols[c.name])
		expect(t, c.name, edited(t, preset(t, c.name), c.mistake), 0, packets, c.fix)
	}
}

func TestRTPStreamsThatShareAPortLoseNothing(t *testing.T) {
	packets, _ := readCapture(t, protocols["rtp"])
	s := preset(t, "rtp")
	var c SequenceCounter
	var p schema.Packet
	for _, packet := range packets {
		fits(s, &p, packet.Data)
		c.Add(packet.Flow, &p, true)
	}
	if c.Total() != (Sequence{}) {
		t.Errorf("got %+v, and tshark shows only unbroken runs", c.Total())
	}
}

func fits(s *schema.Schema, p *schema.Packet, data []byte) bool {
	return s.Decode(p, data) == nil && p.Unread() == 0
}
