package inspector

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/alecthomas/kong"

	"bitlens/codec/export"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
)

// helpVariables are what a flag's help may name as ${...}.
func helpVariables() kong.Vars {
	return kong.Vars{
		"version":   "bitlens " + currentVersion(),
		"languages": strings.Join(export.Languages(), ","),
		"scenes":    strings.Join(input.SceneNames(), ", "),
		"formats":   strings.Join(capture.Formats(), ", "),
		"prefixes":  strings.Join(capture.Prefixes(), ", "),
	}
}

func (cmd command) printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	fmt.Fprintf(ctx.Stdout, "Examples:%s\n\n%s\n\n", strings.ReplaceAll(cmd.examples, "\n", "\n  "), cmd.summary)
	if cmd.name == "" {
		fmt.Fprintln(ctx.Stdout, "Commands, each with its own --help:")
		for _, other := range commands {
			fmt.Fprintf(ctx.Stdout, "  %-9s %s\n", other.name, other.summary)
		}
		fmt.Fprintln(ctx.Stdout)
	}
	options.WrapUpperBound = 100
	return kong.DefaultHelpPrinter(options, ctx)
}

// checkSpelling keeps a mistyped command from being taken for a missing file.
func checkSpelling(word string) error {
	if _, err := os.Stat(word); err == nil || slices.Contains(input.SceneNames(), word) || strings.ContainsAny(word, "-./") {
		return nil
	}
	for _, cmd := range commands {
		if levenshtein.ComputeDistance(strings.ToLower(word), cmd.name) <= len(cmd.name)/3 {
			return fmt.Errorf("there is no command %q; did you mean %q?", word, cmd.name)
		}
	}
	return nil
}
