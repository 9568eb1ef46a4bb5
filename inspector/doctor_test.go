package inspector

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/doctor"
)

func diagnose(t *testing.T, status int, engine string, args ...string) (d doctor.Diagnosis) {
	t.Helper()
	capture := prereq.Corpus(t, "engines/"+engine+"/capture.pcap")
	must(t, json.Unmarshal([]byte(output(t, status, "", append([]string{"doctor", capture, "--json"}, args...)...)), &d))
	return d
}

func example(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs("../docs/examples/" + name + ".yaml")
	must(t, err)
	return path
}

func TestDoctorLeavesEachEnginesLayoutAlone(t *testing.T) {
	layouts := map[string]string{"litenetlib": example(t, "litenetlib"), "colyseus": "colyseus"}
	if prereq.Long() {
		for engine, name := range map[string]string{
			"ddnet": "ddnet", "godot4": "godot4", "netquake": "netquake", "mirror-kcp": example(t, "mirror"),
			"socketio-json": "socketio", "socketio-msgpack": "socketio", "protobuf-ws": "auto",
		} {
			layouts[engine] = name
		}
	}
	for engine, name := range layouts {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := diagnose(t, 0, engine, "--schema", name)
			if len(d.Suggestions) > 0 || d.Fitting != d.Packets || !strings.HasSuffix(d.Verdict, "would explain them better.") {
				t.Errorf("got %+v", d)
			}
		})
	}
}

func TestDoctorFindsAMistakeAboveATransport(t *testing.T) {
	t.Parallel()
	d := diagnose(t, 1, "litenetlib", "--schema", example(t, "litenetlib"), "--set", "health.bits=16")
	if len(d.Suggestions) == 0 || !slices.Equal(d.Suggestions[0].Flags, []string{"--set", "health.bits=8"}) {
		t.Fatalf("got %+v", d)
	}
	if !strings.Contains(d.Verdict, "messages fit") || !strings.Contains(d.Suggestions[0].Reason, "messages fit") {
		t.Errorf("it counts messages, and says %q and %q", d.Verdict, d.Suggestions[0].Reason)
	}
}
