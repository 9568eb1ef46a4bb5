// Bench measures bitlens against its peers, and prints the table in
// docs/performance.md. It is a module of its own, so that the peers are no
// dependency of bitlens. From the top of the checkout:
//
//	go -C codec/bench run . [codec] [export] [decode] [layers] [traces] [tune] [growth]
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
)

// root is the top of the checkout, from the folder that go run starts in.
const root = "../.."

// A section measures some rows of the table.
type section struct {
	name    string
	measure func(*scratch) ([]row, error)
}

var sections = []section{
	{"codec", measureCodecs},
	{"export", measureExport},
	{"decode", measureDecode},
	{"layers", measureLayers},
	{"traces", measureTraces},
	{"tune", measureTune},
	{"growth", measureGrowth},
}

// A row is one figure beside its target.
type row struct {
	what, target, result, basis string
	met                         bool
}

func (r row) String() string {
	if !r.met {
		r.result += ", **missed**"
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", r.what, r.target, r.result, r.basis)
}

// faster is the row for a time that should be a fraction of a peer's.
func faster(what string, target, ours, theirs float64, basis string) row {
	return row{what, fmt.Sprintf("%g× as fast", target), fmt.Sprintf("%.2f×", theirs/ours), basis, theirs/ours >= target}
}

// within is the row for a ratio that should stay low.
func within(what string, target, ratio float64, basis string) row {
	return row{what, fmt.Sprintf("at most %g×", target), fmt.Sprintf("%.2f×", ratio), basis, ratio <= target}
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("there is no section %q; use codec, export, decode, layers, traces, tune or growth", name)
		}
	}
	w, err := newScratch()
	if err != nil {
		return err
	}
	defer w.close()
	fmt.Printf("%s, %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| What | Target | Result | From |\n|---|---|---|---|")
	for _, s := range sections {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		rows, err := s.measure(w)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return nil
}
