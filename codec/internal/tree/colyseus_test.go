package tree

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A stateView is what a reader of the trees knows: each primitive by its path.
type stateView map[string]string

func (v stateView) apply(nodes []Node, index int, path string) {
	switch n := nodes[index]; n.Kind {
	case Null:
		maps.DeleteFunc(v, func(key, _ string) bool { return strings.HasPrefix(key+"/", path+"/") })
	case Object, Map:
		for _, i := range children(nodes, index) {
			v.apply(nodes, i, path+"/"+string(nodes[i].Name))
		}
	case Text:
		v[path] = string(n.Data)
	case Bool:
		v[path] = strconv.FormatBool(n.Bits == 1)
	default:
		v[path] = strconv.FormatFloat(number(n), 'f', -1, 64)
	}
}

var unchosenKey = regexp.MustCompile(`/#?\d+`)

// digest is as testdata/colyseus.js makes it from the state of the library's own client.
func (v stateView) digest() (string, string) {
	var lines []string
	for path, value := range v {
		if !strings.HasPrefix(path, "/leader") && !strings.HasPrefix(path, "/list") {
			lines = append(lines, unchosenKey.ReplaceAllString(path, "/*")+"="+value)
		}
	}
	slices.Sort(lines)
	text := strings.Join(lines, " ")
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))), text
}

// recording returns a file's reflection, and its messages with their digests.
func recording(path string) (reflection []byte, messages [][]byte, digests []string) {
	words := strings.Fields(string(must(os.ReadFile(path))))
	for pair := range slices.Chunk(words[1:], 2) {
		messages, digests = append(messages, unhex(pair[0])), append(digests, pair[1])
	}
	return unhex(words[0]), messages, digests
}

func joined(t testing.TB, reflection []byte) *Colyseus {
	t.Helper()
	c := new(Colyseus)
	if _, used, err := checked(t, c.Reflection, reflection); err != nil || used != len(reflection) {
		t.Fatalf("reflection: used %d of %d, %v", used, len(reflection), err)
	}
	return c
}

func TestColyseusFollowsEachVersionsClient(t *testing.T) {
	paths := must(filepath.Glob("testdata/colyseus-*.txt"))
	if len(paths) < 5 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		reflection, messages, digests := recording(path)
		c, view := joined(t, reflection), stateView{}
		for i, message := range messages {
			// The original runs ahead, which must not disturb its clone.
			if i%10 == 5 {
				original := c
				c = c.Clone()
				for _, later := range messages[i:] {
					feed(t, original.Decode, later)
				}
			}
			nodes, _, err := checked(t, c.Decode, message)
			view.apply(nodes, 1, "")
			if digest, text := view.digest(); err != nil || digest != digests[i] {
				t.Errorf("%s, message %d: %v\n%s\ngives %s", path, i, err, show(nodes, 1), text)
				break
			}
		}
	}
}

// A root with players (map of Player), shots (array of Player), list (array of
// int8) and leader (Player), and a Player with x (number) and friend (Player).
var sampleReflection = unhex("8001 ff01 800002 800103 ff02 8000 8204 ff03 8001 8205 ff04 800006 800107 800208 800309 ff05 80000a 80010b" +
	fmt.Sprintf("ff06 80a7%x 81a3%x 8201 ff07 80a5%x 81a5%x 8201", "players", "map", "shots", "array") +
	fmt.Sprintf("ff08 80a4%x 81aa%x 82ff ff09 80a6%x 81a3%x 8201", "list", "array:int8", "leader", "ref") +
	fmt.Sprintf("ff0a 80a1%x 81a6%x ff0b 80a6%x 81a3%x 8201", "x", "number", "friend", "ref"))

// Players a and b are refs 4 and 5, and the shots are 6 and 7.
var sampleState = unhex("8001 8102 8203 ff01 8000a16104 8001a16205 ff02 800006 800107 ff03 800009 800108 ff04 8001 ff05 8002 ff06 8003")

func TestColyseusChanges(t *testing.T) {
	const lose = "lose"
	for name, steps := range map[string][]string{
		"a change":         {"ff04 00e0 ff05 00ca0000c03f ff07 0001", "{players:(map)<a:{x:-32} b:{x:1.5f}> shots:(array)<#7:{x:1}>}"},
		"a deletion":       {"ff01 4000", "{players:(map)<a:(deleted)null>}", "ff04 0005 ff05 0006", "{players:(map)<b:{x:6}>}"},
		"a replacement":    {"ff01 c000a16108 ff08 8009", "{players:(map)<a:(deleted)null? a:{} a:{x:9}>}"},
		"a clear":          {"ff01 0a ff03 0a", "{players:(map)<a:(deleted)null b:(deleted)null?> list:(array)<0:(deleted)null 1:(deleted)null?>}"},
		"a shift":          {"ff02 4000", "{shots:(array)<#6:(deleted)null>}", "ff02 4000", "{shots:(array)<#7:(deleted)null>}"},
		"a swap":           {"ff02 000007 000106", "{shots:(array)<#7:{} #6:{}>}", "ff02 4000", "{shots:(array)<#7:(deleted)null>}"},
		"a filtered array": {"ff02 2106 810808 810707", "{shots:(array)<#6:(deleted)null #8:{} #7:{}>}", "ff02 4001", "{shots:(array)<#8:(deleted)null>}"},
		"a new key":        {"ff01 8002a16304 4000", "{players:(map)<c:{} a:(deleted)null c:{x:1?}>}"},
		"a shared object":  {"8308 ff01 8002a16308 ff08 8001 8108", "{leader:{} players:(map)<c:{} c:{x:1 friend:{}}>}"},
		"a loss": {
			lose, "", "ff04 0007 ff01 4001 8002a16308 ff08 8002",
			"{unplaced:(unplaced)<#4:{x:7}=a #1:(map)<c:{} c:{x:2}>=players>}",
			"ff63 0001", "{}; byte 0: ref 99 is unknown: the message that added it was lost, or the capture began after the join",
			"8001 ff01 8000a17a04 ff04 8003", "{players:(map)<> players:(map)<z:{} z:{x:3}>}",
		},
		"another type": {"ff04 0501", "{players:(map)<a:{}>}; byte 2: ref 4 has no field 5: the messages do not match the types sent at the join"},
		"a far index":  {"ff03 80ce0000000101", "{list:(array)<>}; byte 2: index 16777216 would give the state more values than the limit of 1048576"},
	} {
		c := joined(t, sampleReflection)
		feed(t, c.Decode, sampleState)
		for step := range slices.Chunk(steps, 2) {
			if step[0] == lose {
				c.Lose()
			} else if got := result(t, c.Decode, unhex(step[0])); got != step[1] {
				t.Errorf("%s:\n got %s\nwant %s", name, got, step[1])
			}
		}
	}
	if got := result(t, new(Colyseus).Decode, sampleState); !strings.Contains(got, "the capture began after the join") {
		t.Errorf("with no reflection: %s", got)
	}
	c := joined(t, sampleReflection)
	feed(t, c.Decode, sampleState)
	checkNoAllocation(t, c.Decode, unhex("ff04 0005 ff06 0006 ff03 000101"))
}

func TestColyseusForgetsWhatWasRemoved(t *testing.T) {
	c := joined(t, sampleReflection)
	feed(t, c.Decode, sampleState)
	for id := 100; id < 100+3*retiredRefs; id++ {
		feed(t, c.Decode, unhex(fmt.Sprintf("ff02 4000 8002cd%02x%02x", id&255, id>>8)))
	}
	if refs, slots := len(c.refs.all), c.refs.slots; refs != 8+retiredRefs || slots != 4+6+2*(4+retiredRefs) {
		t.Errorf("%d refs and %d slots are held", refs, slots)
	}
}

// After any one message is lost, a value under a player's key is still that player's.
func TestColyseusNeverMisplacesAfterALoss(t *testing.T) {
	reflection, messages, _ := recording("testdata/colyseus-5.txt")
	for lost := 0; lost < len(messages); lost += 7 {
		whole, lossy, truth := joined(t, reflection), joined(t, reflection), stateView{}
		for i, message := range messages {
			nodes, _, _ := whole.Decode(nil, message)
			if truth.apply(nodes, 0, ""); i == lost {
				lossy.Lose()
				continue
			}
			nodes, _, _ = checked(t, lossy.Decode, message)
			changes := stateView{}
			changes.apply(nodes, 1, "")
			for path, value := range changes {
				if !strings.HasPrefix(path, "/unplaced") && !strings.HasPrefix(path, "/leader") && truth[path] != value {
					t.Fatalf("without message %d, message %d gives %s = %s, not %q", lost, i, path, value, truth[path])
				}
			}
		}
	}
}

func TestColyseusReadsTheSharedGame(t *testing.T) {
	server, _ := webSocketMessages(t, "colyseus")
	var c *Colyseus
	var rows []row
	players := map[string]row{}
	for _, message := range server {
		switch message[0] {
		case 10:
			rest := message[2+message[1]:]
			c = joined(t, rest[1+rest[0]:])
		case 14, 15:
			nodes, _, err := checked(t, c.Decode, message[1:])
			for _, i := range find(must(nodes, err), 1, "players", "*") {
				r := players[string(nodes[i].Name)]
				if r.update(nodes, i) {
					r.id = string(nodes[i].Name)
					players[r.id], rows = r, append(rows, r)
				}
			}
		}
	}
	checkRows(t, "colyseus", 0, rows)
}

func FuzzColyseus(f *testing.F) {
	f.Add(sampleReflection, sampleState, unhex("ff02 600007 0f ff01 0a ff04 8105 ff05 8104"))
	for _, version := range []string{"2", "5"} {
		reflection, messages, _ := recording("testdata/colyseus-" + version + ".txt")
		f.Add(reflection, messages[0], messages[2])
	}
	f.Fuzz(func(t *testing.T, reflection, state, patch []byte) {
		c := new(Colyseus)
		feed(t, c.Reflection, reflection)
		feed(t, c.Decode, state)
		feed(t, c.Decode, patch)
		c = c.Clone()
		feed(t, c.Decode, patch)
		c.Lose()
		feed(t, c.Decode, patch)
		feed(t, c.Decode, state)
	})
}

// Random bytes seldom get past the first operation, so these are well formed,
// among few enough refs to make cycles, shared objects and confused types.
func TestColyseusSurvivesAnyOperations(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(from ...byte) byte { return from[random.IntN(len(from))] }
	small := func() byte { return byte(random.IntN(4)) }
	player := func() byte { return pick(4, 5, 6, 7, 8, 9, 10, byte(random.IntN(11))) }
	for round := range 600 {
		c := joined(t, sampleReflection)
		c.arrays = arrayRule(round % 3)
		feed(t, c.Decode, sampleState)
		for range 20 {
			var patch []byte
			for range 4 {
				id := player()
				patch = append(patch, [][]byte{
					{255, 0, pick(0x80, 0xc0), 1}, {255, 0, 0x81, 2}, {255, 0, 0x83, id}, {255, 0, 0x40 | small()},
					{255, 1, pick(0x80, 0xc0), small(), 0xa1, 'a' + small(), id}, {255, pick(1, 2, 3), 64, small()}, {255, pick(1, 2, 3), 10},
					{255, pick(2, 3), pick(0, 32, 96, 128, 160, 192), small(), id}, {255, 2, 129, id, id}, {255, 2, 33, id},
					{255, pick(4, 5, 6, 7), 0x81, id}, {255, pick(4, 5, 6, 7), 0, small()},
				}[random.IntN(12)]...)
			}
			feed(t, c.Decode, patch)
			slots := 0
			for _, r := range c.refs.all {
				slots += len(r.slots) + len(r.entries)
			}
			if slots != c.refs.slots {
				t.Fatalf("after %x there are %d slots, counted as %d", patch, slots, c.refs.slots)
			}
		}
	}
}
