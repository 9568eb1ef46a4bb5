package inspector

import (
	"cmp"
	"go/constant"
	"go/types"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A sourceConstant is a number that the source declares. A time.Duration is in seconds.
type sourceConstant struct {
	folder, name string
	value        float64
}

func sourceConstants(t *testing.T) (all []sourceConstant) {
	loaded, err := ownPackages()
	must(t, err)
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if c, ok := p.Types.Scope().Lookup(name).(*types.Const); ok && c.Type().Underlying().(*types.Basic).Info()&types.IsNumeric != 0 {
				value, _ := constant.Float64Val(c.Val())
				if c.Type().String() == "time.Duration" {
					value /= 1e9
				}
				all = append(all, sourceConstant{p.PkgPath, name, value})
			}
		}
	}
	scripts, _ := filepath.Glob("../assets/web/*.js")
	for _, script := range scripts {
		for _, match := range scriptConstant.FindAllStringSubmatch(readFile(t, script), -1) {
			all = append(all, sourceConstant{"assets/web", match[1] + match[2], quantity(t, match[3], match[2])})
		}
	}
	return all
}

var (
	scriptConstant = regexp.MustCompile(`const (\w+?)([KMG]iB)? = (\d+);`)
	// A figure is a number, its unit if it has one, and the comment that names its constants.
	figure = regexp.MustCompile(`(\d(?:[\d,.]*\d)?)(¹⁵|(?: [KMG]iB| million| minutes| hours)\b)?(?:[^\d<]*<!--(.*?)-->)?`)
	units  = map[string]float64{"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "million": 1e6, "minutes": 60, "hours": 3600}
)

func quantity(t *testing.T, number, unit string) float64 {
	value, err := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
	must(t, err)
	if unit == "¹⁵" {
		return math.Pow(value, 15)
	}
	return value * cmp.Or(units[strings.TrimSpace(unit)], 1)
}

// constantsNamed finds FOLDER.NAME. The folder may be any on the package's path
// and the case does not count, so a constant can move and become exported.
func constantsNamed(all []sourceConstant, reference string) []sourceConstant {
	folder, name, _ := strings.Cut(reference, ".")
	return slices.DeleteFunc(slices.Clone(all), func(c sourceConstant) bool {
		return !strings.EqualFold(c.name, name) || !slices.Contains(strings.Split(c.folder, "/"), folder)
	})
}

func TestLimitsPageGivesTheConstants(t *testing.T) {
	constants, rows := sourceConstants(t), 0
	for line := range strings.Lines(readFile(t, "../docs/limits.md")) {
		cells := strings.Split(line, "|")
		if len(cells) < 5 || cells[3] == " Limit " || cells[3] == "---" {
			continue
		}
		rows++
		what, figures := strings.TrimSpace(cells[2]), figure.FindAllStringSubmatch(cells[3], -1)
		if len(figures) == 0 {
			t.Errorf("%s: the limit has no figure", what)
		}
		for _, f := range figures {
			stated, references := quantity(t, f[1], f[2]), strings.Fields(f[3])
			if len(references) == 0 && stated != 0 {
				t.Errorf("%s: name the constant after %s, as in <!-- codec.maxFields -->", what, f[1]+f[2])
			}
			for _, reference := range references {
				found := constantsNamed(constants, reference)
				if len(found) == 0 {
					t.Errorf("%s: there is no constant %s; give docs/limits.md its FOLDER.NAME", what, reference)
				}
				for _, c := range found {
					if c.value != stated {
						t.Errorf("%s: docs/limits.md says %s, and %s in %s is %s", what, f[1]+f[2], c.name, c.folder, strconv.FormatFloat(c.value, 'f', -1, 64))
					}
				}
			}
		}
	}
	if rows == 0 {
		t.Error("docs/limits.md has no table")
	}
}
