// Package english words counts and sentences, for the packages that come before describe.
package english

import (
	"fmt"
	"strconv"
	"strings"
)

// Count writes a number of things, as in "1 packet" or "12,000 entities".
func Count(n int, thing string) string {
	if n != 1 && thing == "entity" {
		thing = "entities"
	} else if n != 1 {
		thing += "s"
	}
	return Thousands(n) + " " + thing
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

// Capital starts a phrase, which is not empty, with a capital letter.
func Capital(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }
