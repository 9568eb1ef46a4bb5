package inspector

import "testing"

func TestServeStaysOnLoopbackUnlessAHostIsNamed(t *testing.T) {
	for given, want := range map[string]string{
		"": "127.0.0.1:8080", "9000": "127.0.0.1:9000", ":9000": "127.0.0.1:9000",
		"0.0.0.0": "0.0.0.0:8080", "localhost:0": "localhost:0", "[::1]": "[::1]:8080", "[::1]:9000": "[::1]:9000",
	} {
		if got := listenAddress(given); got != want {
			t.Errorf("--listen %q is %s, want %s", given, got, want)
		}
	}
}
