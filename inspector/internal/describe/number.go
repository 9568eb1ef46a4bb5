// Package describe puts counts, values and packets into words, so that the
// commands and the window word them alike.
package describe

import (
	"math"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/english"
)

// FieldNumber writes a value with enough decimals to place it within a step of its field.
func FieldNumber(f *schema.Field, v float64) string {
	if f.Step == 0 || !(math.Abs(v) < 1e12) || f.Step < 1e-9 {
		return strconv.FormatFloat(v, 'g', 7, 64)
	}
	decimals := max(2, 1-int(math.Floor(math.Log10(f.Step))))
	return trimZeros(strconv.FormatFloat(v, 'f', decimals, 64))
}

// Number writes a figure to three significant digits, or whole if it has more.
func Number(v float64) string {
	size := math.Abs(v)
	if v == 0 || !(size < 1e9) || size < 1e-5 {
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	return trimZeros(strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(size)))), 64))
}

func trimZeros(number string) string {
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	if number == "-0" {
		return "0"
	}
	return number
}

// Count is [english.Count].
func Count(n int, thing string) string { return english.Count(n, thing) }

// Thousands is [english.Thousands].
func Thousands(n int) string { return english.Thousands(n) }
