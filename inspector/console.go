package inspector

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/terminal"
)

// A console is the standard streams. Writing to it prints a result.
type console struct {
	stdin, stdout, stderr *os.File
	// writeErr is the first failed write. It decides the exit status, so a
	// command need not check each one.
	writeErr error
	// windDown, if set, answers the next interrupt in place of exiting.
	windDown atomic.Pointer[func()]
}

func newConsole() *console {
	return &console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
}

func (c *console) Write(text []byte) (int, error) {
	if c.writeErr != nil {
		return 0, c.writeErr
	}
	n, err := c.stdout.Write(text)
	if err != nil {
		c.writeErr = fmt.Errorf("cannot write to standard output: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return n, c.writeErr
}

// printJSON fails only for a result that JSON cannot hold. A failed write is in writeErr.
func (c *console) printJSON(result any) error {
	encoder := json.NewEncoder(c)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); c.writeErr == nil {
		return err
	}
	return nil
}

// note writes to standard error. Messages quote their input, so they are escaped.
func (c *console) note(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(c.stderr, "bitlens:", terminal.Escape(line))
	}
}

func (c *console) notes(lines []string) {
	for _, line := range lines {
		c.note("%s", line)
	}
}

func (c *console) warn(format string, args ...any) { c.note("warning: "+format, args...) }

func (c *console) warnings(lines []string) {
	for _, line := range lines {
		c.warn("%s", line)
	}
}

// save gives write the file at path, which is kept only if write succeeds. An
// empty path or "-" is standard output.
func (c *console) save(path string, write func(io.Writer) error) error {
	if isStandard(path) {
		return write(c)
	}
	f, err := host.Create(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

func (c *console) saveText(path string, text []byte) error {
	return c.save(path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

var errJSONAndOutput = errors.New("--json and -o - both want standard output; give -o a file")

func isStandard(path string) bool { return path == "" || path == "-" }

// checkOutput refuses to save over a file that the command reads.
func checkOutput(output string, inputs ...string) error {
	saved, err := os.Stat(output)
	for _, input := range inputs {
		if read, _ := os.Stat(input); err == nil && saved.Mode().IsRegular() && os.SameFile(saved, read) {
			return fmt.Errorf("%s is also an input, and would be lost; save under another name", output)
		}
	}
	return nil
}
