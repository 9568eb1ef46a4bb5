package inspector

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Scripts are written against these names. One may be added, but never changed or removed.
const (
	layoutPromise  = "schema set "
	runPromise     = "entities duration seed fps map ground rate players baseline keyframe smoothing delay link loss burst latency jitter radius viewer packet-budget dead-reckoning "
	capturePromise = "port input prefix server skip over message filter "
	measurePromise = layoutPromise + runPromise + "json record max-error max-kbps max-peak-kbps "
)

var promisedFlags = map[string]string{
	"":        layoutPromise + runPromise + capturePromise + "version truth",
	"decode":  layoutPromise + capturePromise + "format spans map",
	"encode":  layoutPromise + "format output -o",
	"measure": measurePromise + capturePromise + "truth",
	"tune":    measurePromise + "headroom keep redesign output -o",
	"doctor":  layoutPromise + capturePromise + "json",
	"infer":   capturePromise + "json output -o truth map fps",
	"tap":     layoutPromise + "listen to record no-window format spans map skip over message filter",
	"export":  layoutPromise + "lang port package replication target output -o",
	"schemas": "set",
	"learn":   "list",
	"serve":   "listen lesson output -o",
}

func wantNames(t *testing.T, what string, got []string, promised string) {
	t.Helper()
	slices.Sort(got)
	if want := slices.Sorted(strings.FieldsSeq(promised)); !slices.Equal(got, want) {
		t.Errorf("%s has\n%v\nand promised\n%v", what, got, want)
	}
}

func TestFlagsKeepTheirNames(t *testing.T) {
	for _, cmd := range append([]command{openCommand}, commands...) {
		parser, err := cmd.parser(cmd.flags())
		must(t, err)
		var names []string
		for _, flag := range parser.Model.Flags {
			if names = append(names, flag.Name); flag.Short != 0 {
				names = append(names, "-"+string(flag.Short))
			}
		}
		wantNames(t, cmd.title(), names, promisedFlags[cmd.name]+" help -h")
	}
	for name := range promisedFlags {
		if _, ok := commandNamed(name); !ok && name != "" {
			t.Errorf("the command %s is gone", name)
		}
	}
}

func TestHelpOpensWithExamples(t *testing.T) {
	for _, cmd := range commands {
		if help := output(t, 0, "", cmd.name, "--help"); !strings.HasPrefix(help, "Examples:\n  ") || !strings.Contains(cmd.examples, cmd.title()) {
			t.Errorf("the help of %s is\n%s", cmd.name, help)
		}
	}
}

// keysOf returns the dotted keys in a stream of JSON, but for those that a schema or a user names.
func keysOf(t *testing.T, text string) []string {
	keys := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(path, item)
			}
		case map[string]any:
			for key, member := range value {
				if keys[path+key] = true; !slices.Contains([]string{"values", "settings", "before", "after"}, key) {
					walk(path+key+".", member)
				}
			}
		}
	}
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		must(t, decoder.Decode(&value))
		walk("", value)
	}
	return slices.Collect(maps.Keys(keys))
}

func TestJSONKeepsItsKeys(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.pcap")
	measured := output(t, 0, "", "measure", "--duration", "3s", "--json", "--record", path)
	wantNames(t, "measure", keysOf(t, measured), `
		entities ticks packets lost seconds payload_bytes wire_bytes kbps peak_kbps players server_kbps
		float_bytes json_bytes clamped teleports worst_frame worst_entity notes
		error error.max error.p99 error.rms error.final shown shown.max shown.p99 shown.rms shown.final
		causes causes.quantization causes.clamping causes.threshold causes.delay causes.loss causes.dead_reckoning causes.budget causes.relevance
		fields fields.name fields.bits fields.clamped fields.min fields.max
		fields.error fields.error.max fields.error.p99 fields.error.rms fields.error.final
		findings findings.kind findings.field findings.message findings.set findings.settings`)

	traced := keysOf(t, output(t, 0, "t,x,y\n0,1,2\n", "measure", "-", "--json"))
	wantNames(t, "measure of a trace", slices.DeleteFunc(traced, func(key string) bool { return !strings.HasPrefix(key, "read") }), `
		read read.entities read.frames read.fps read.ground read.columns read.columns.role read.columns.column read.columns.unit`)

	log := filepath.Join(t.TempDir(), "log.csv")
	must(t, os.WriteFile(log, []byte(output(t, 0, "", "decode", path, "--schema", "delta", "--format", "entities")), 0o600))
	audited := keysOf(t, output(t, 0, "", "measure", path, "--schema", "delta", "--truth", log, "--json"))
	wantNames(t, "measure of a capture", slices.DeleteFunc(audited, func(key string) bool { return strings.HasPrefix(key, "read.") }), `
		packets seconds payload_bytes transport_bytes wire_bytes wire_estimated kbps peak_kbps
		flows flows.name flows.packets flows.payload_bytes flows.wire_bytes flows.kbps flows.peak_kbps
		messages messages.name messages.count messages.bytes entities entities.name entities.bytes
		fields fields.name fields.bits
		redesign redesign.flow redesign.seconds redesign.max_error redesign.before_bytes redesign.after_bytes
		clock_offset error error.max error.p99 error.rms error_over_time error_over_time.time error_over_time.max compared skipped read`)

	tuned := output(t, 0, "", "tune", "--duration", "1s", "--max-error", "1", "--json")
	wantNames(t, "tune", keysOf(t, tuned), "met set before after guarantees guarantees.position notes")

	diagnosed := output(t, 1, "", "doctor", path, "--schema", "delta", "--set", "x.bits=6", "--json")
	wantNames(t, "doctor", keysOf(t, diagnosed), `
		packets fitting verdict suggestions suggestions.flags suggestions.reason
		sequence sequence.lost sequence.reordered sequence.duplicated sequence.uncounted`)

	output(t, 0, "", "measure", "--schema", "snapshot", "--duration", "3s", "--record", path+".pcap")
	wantNames(t, "infer", keysOf(t, output(t, 0, "", "infer", path+".pcap", "--json")), `
		schema flow summary bit_order record_bits packets fitting warnings
		fields fields.name fields.bits fields.evidence fields.runner_up`)

	layout := filepath.Join(t.TempDir(), "relative.yaml")
	must(t, os.WriteFile(layout, []byte(`{version: 1, fields: [
		{name: seq, type: uint, bits: 8}, {name: x, type: uint, bits: 16, relative: {baseline: seq - 1, bits: 8}}]}`), 0o600))
	decoded := output(t, 0, "", "decode", path, "--format", "json") +
		output(t, 1, "050607\n08\n", "decode", "-", "--input", "hex-lines", "--schema", layout, "--format", "json", "--spans") +
		output(t, 0, "<Buffer 01 02 ... 9 more bytes>", "decode", "-", "--format", "json") +
		output(t, 0, "0164000201\n0163000201\n", "decode", "-", "--input", "hex-lines", "--over", "litenetlib", "--format", "json")
	wantNames(t, "decode", keysOf(t, decoded), `
		n frame time src dst transport path after_loss late hex values missing unread unresolved unresolved.path unresolved.baseline
		spans spans.path spans.bit spans.width spans.code spans.difference spans.baseline
		error error.path error.bit error.message`)
}
