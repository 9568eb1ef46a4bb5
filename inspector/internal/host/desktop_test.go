//go:build !js

package host

import (
	"strings"
	"testing"
)

func TestAPasteThatWindowsWouldCutIsRefused(t *testing.T) {
	cut := strings.Repeat("0", 1<<20)
	if checkWhole(cut, "windows") == nil || checkWhole(cut[1:], "windows") != nil || checkWhole(cut, "linux") != nil {
		t.Error("only a text that fills the library's buffer, on Windows, is in doubt")
	}
}
