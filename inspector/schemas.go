package inspector

import (
	"fmt"
	"text/tabwriter"

	"bitlens/assets"
	"bitlens/inspector/internal/input"
)

var schemasCommand = command{
	name:    "schemas",
	summary: "List the preset layouts, or print one to start from.",
	examples: `
bitlens schemas
bitlens schemas delta > game.yaml
bitlens schemas snapshot --set x.bits=10 --set y.bits=10`,
	flags: func() runner { return &schemasFlags{} },
}

type schemasFlags struct {
	Name string   `arg:"" optional:"" help:"The preset or file to check and print."`
	Set  []string `sep:"none" placeholder:"x.bits=10" help:"Change one key before printing. Repeatable."`
}

func (f *schemasFlags) run(c *console) error {
	if f.Name == "" && len(f.Set) == 0 {
		return listPresets(c)
	}
	s, err := input.Schema(f.Name, f.Set)
	if err != nil {
		return err
	}
	_, err = c.Write(s.Text())
	return err
}

func listPresets(c *console) error {
	table := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	for _, name := range assets.Presets() {
		s, err := input.Schema(name, nil)
		if err != nil {
			return err
		}
		about := s.About
		if name == assets.DefaultPreset {
			about += " The default."
		}
		fmt.Fprintf(table, "%s\t%s\n", name, about)
	}
	return table.Flush()
}
