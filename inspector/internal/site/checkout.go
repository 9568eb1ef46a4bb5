package site

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// A Checkout is the folder that holds the source of bitlens.
type Checkout string

// A Platform is what Go compiles for.
type Platform struct{ OS, Arch string }

// Browser is the platform of the web build.
var Browser = Platform{"js", "wasm"}

var moduleLine = regexp.MustCompile(`(?m)^module bitlens\s*$`)

// FindCheckout looks in dir and the folders above it.
func FindCheckout(dir string) (Checkout, bool) {
	dir, err := filepath.Abs(dir)
	for below := ""; err == nil && dir != below; below, dir = dir, filepath.Dir(dir) {
		if text, _ := os.ReadFile(filepath.Join(dir, "go.mod")); moduleLine.Match(text) {
			return Checkout(dir), true
		}
	}
	return "", false
}

// Path returns where a file of the checkout is, given its name with slashes.
func (c Checkout) Path(name string) string { return filepath.Join(string(c), filepath.FromSlash(name)) }

// runGo returns what the go command prints.
func (c Checkout) runGo(p Platform, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = string(c), &stderr
	cmd.Env = append(cmd.Environ(), "GOOS="+p.OS, "GOARCH="+p.Arch, "CGO_ENABLED=0")
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("the web build needs Go, which is not on PATH; install it, or use a release binary, which has the web build inside")
	} else if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w\n%s", args[0], p.OS, p.Arch, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// Compile returns bitlens for a platform, built without cgo and with these
// further flags of go build. It writes nothing in the checkout.
func (c Checkout) Compile(p Platform, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "bitlens-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "bitlens")
	// Without -trimpath, a published program would name the builder's own folders.
	if _, err := c.runGo(p, append([]string{"build", "-trimpath", "-o", program}, flags...)...); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// Site builds every file of the site but the one that [Files.With] adds.
func (c Checkout) Site() (Files, error) {
	files, err := readFolder(os.DirFS(c.Path("assets/web")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path("assets/web"), err)
	}
	program, err := c.Compile(Browser, "-ldflags=-s -w")
	if err != nil {
		return nil, err
	}
	files[programFile] = compress(program)
	// This script must come from the very toolchain that compiled the program.
	if files[runtimeFile], err = c.toolchainFile("lib/wasm/wasm_exec.js"); err != nil {
		return nil, err
	}
	if files[noticesFile], err = c.Notices(Browser); err != nil {
		return nil, err
	}
	return files, nil
}

func (c Checkout) toolchainFile(name string) ([]byte, error) {
	root, err := c.runGo(Browser, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(root, filepath.FromSlash(name)))
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	z, _ := gzip.NewWriterLevel(&packed, 7) // the level is valid, and a buffer takes every write
	_, _ = z.Write(data)
	_ = z.Close()
	return packed.Bytes()
}
