// Release builds the archives of a release, from anywhere in a checkout:
//
//	go run ./inspector/internal/release --version v1.2.3
//
// docs/releasing.md says what they hold.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/site"
)

const allPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

type options struct {
	Version  string   `placeholder:"NAME" help:"The version, such as v1.2.3. By default, what git describe says."`
	Output   string   `short:"o" placeholder:"DIR" default:"dist" help:"Where the archives go (${default})."`
	Platform []string `placeholder:"OS/ARCH" default:"${all}" help:"Some of ${all}."`
}

func main() {
	var o options
	command := kong.Parse(&o, kong.Name("release"), kong.Description("Build the archives of a release."), kong.Vars{"all": allPlatforms})
	command.FatalIfErrorf(o.run(os.Stdout))
}

// run prints each file's path as it is written.
func (o options) run(progress io.Writer) error {
	checkout, ok := site.FindCheckout(".")
	if !ok {
		return errors.New("run this in a checkout of bitlens")
	}
	platforms, err := o.platforms()
	if err != nil {
		return err
	}
	version, err := o.version(checkout)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(o.Output, 0o777); err != nil {
		return err
	}
	r, err := prepare(checkout, version)
	if err != nil {
		return err
	}
	defer r.close()
	save := func(name string, data []byte) error {
		path := filepath.Join(o.Output, name)
		if err := host.WriteFile(path, data); err != nil {
			return err
		}
		_, err := fmt.Fprintln(progress, path)
		return err
	}
	var sums []byte
	for _, p := range platforms {
		name, archive, err := r.archive(p)
		if err != nil {
			return err
		}
		if err := save(name, archive); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return save("SHA256SUMS", sums)
}

func (o options) platforms() (platforms []site.Platform, err error) {
	for _, name := range o.Platform {
		if !slices.Contains(strings.Split(allPlatforms, ","), name) {
			return nil, fmt.Errorf("there is no platform %q; they are %s", name, allPlatforms)
		}
		system, arch, _ := strings.Cut(name, "/")
		platforms = append(platforms, site.Platform{OS: system, Arch: arch})
	}
	return platforms, nil
}

// A version goes into file names and a linker flag.
var plainVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)

func (o options) version(checkout site.Checkout) (string, error) {
	version := o.Version
	if version == "" {
		described, err := exec.Command("git", "-C", string(checkout), "describe", "--tags", "--always", "--dirty").Output()
		if err != nil {
			return "", fmt.Errorf("git cannot name this version (%w); give --version", err)
		}
		version = strings.TrimSpace(string(described))
	}
	if !plainVersion.MatchString(version) {
		return "", fmt.Errorf("the version %q is not letters, digits and . + _ -; give one such as --version v1.2.3", version)
	}
	return version, nil
}
