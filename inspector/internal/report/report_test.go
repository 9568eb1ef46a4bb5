package report

import "testing"

func TestASavingHasCommasAsACostDoes(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 1234567: "1,234,567", -999: "-999", -1234567: "-1,234,567"} {
		if got := whole(n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
