package inspector

import (
	"path/filepath"
	"regexp"
	"testing"

	"bitlens/assets/prereq"
)

func TestSharedInputsGiveTheirPayloads(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(prereq.Corpus(t, "cases/inputs"), "*", "[ic][nl]*")) // input and clean
	if err != nil || len(paths) == 0 {
		t.Fatal("no inputs", err)
	}
	for _, path := range paths {
		if got := output(t, 0, "", "decode", path, "--format", "hex"); got != readFile(t, filepath.Join(filepath.Dir(path), "want.hex")) {
			t.Errorf("%s gives\n%s", path, got)
		}
	}
}

func TestPresetsReadTheirOptionalHeaderFields(t *testing.T) {
	for _, c := range []struct{ preset, hex, want string }{
		{"photon", "0001cc010000000100000002deadbeef05ff01040000000c00000001", `"crc":3735928559,"commands":\[{"command":.*"length":12,"sequence":1,`},
		{"raknet", "e03f800000000101050000", `"arrival_rate":1,"range_count":1,"ranges":\[{"single":true,"first":5}`},
		{"raknet", "a0000101050000", `"receipt":{"range_count":1,"ranges":\[{"single":true,"first":5}`},
	} {
		if got := output(t, 0, c.hex, "decode", "-", "--schema", c.preset, "--format", "json"); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s gives %s", c.hex, got)
		}
	}
}
