package report

import (
	"fmt"
	"io"

	"bitlens/inspector/internal/doctor"
)

// Diagnosis prints the doctor's verdict and suggestions, and for packets that
// are numbered, what the network did to them.
func Diagnosis(w io.Writer, d doctor.Diagnosis, numbered bool, sequence doctor.Sequence) {
	paragraph(w, "", d.Verdict)
	for i, suggestion := range d.Suggestions {
		fmt.Fprintf(w, "\n%d. %s\n", i+1, shellWords(suggestion.Flags))
		paragraph(w, "   ", suggestion.Reason)
	}
	if numbered {
		fmt.Fprintln(w)
		paragraph(w, "", fmt.Sprintf("Going by seq: %s.", sequence))
	}
}
