package terminal

import "testing"

func TestEscapeLeavesOnlyWhatPrints(t *testing.T) {
	for text, want := range map[string]string{
		`é 你 "a" C:\b`:   `é 你 "a" C:\b`,
		"\x1b[2J\r\n":    `\x1b[2J\r\n`,
		"\u009b\u202eab": `\u009b\u202eab`,
		"caf\xe9":        `caf\xe9`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
