package export

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"bitlens/assets/prereq"
)

var cppFlags = strings.Fields("-std=c++17 -fno-exceptions -fno-rtti -Wall -Wextra -Wconversion -Werror")

// reflection lists each record's members for testdata/drivers/main.cpp, and returns the line that answers for the layout.
func reflection(g *generator, name string) (members, entry string) {
	for _, group := range g.groups() {
		members += fmt.Sprintf("namespace %s { inline Members members([[maybe_unused]] %s& r) { return {", name, group.typeName)
		for _, m := range group.members {
			members += fmt.Sprintf(`{"%s", any(r.%[1]s)}, `, m.name)
		}
		members += only(group == g.root && g.file.Columns > 0, `{"unresolved", counter(r.unresolved)}`) + "}; } }\n"
	}
	entry = fmt.Sprintf(`if (layout == "%s" && verb[0] >= 'd') return code<%[1]s::Packet%s>(verb);`, name, only(g.file.Columns > 0, ", "+name+"::History"))
	for _, c := range g.changeFunctions() {
		entry += only(c.Type == "Entity", fmt.Sprintf(`if (layout == "%s") return verb == "apply" ? applied<%[1]s::Entity>(%[1]s::apply) : chosen<%[1]s::Entity>(%[1]s::changes);`, name))
	}
	return members, entry + "\n"
}

func TestCppMatchesTheSchema(t *testing.T) {
	t.Parallel()
	w := newProject(t)
	var includes, members, entries string
	var layouts []*layout
	for i, l := range allLayouts(t) {
		if random := strings.ContainsAny(l.name[len(l.name)-1:], "0123456789"); random && i%3 != 0 && prereq.Long() {
			continue // the sanitizers are slow to compile
		}
		layouts = append(layouts, l)
		w.export(l.name+".h", l.schema, "cpp", Options{Package: l.name})
		if strings.HasPrefix(l.name, "random") { // from here on, expressions compare a field with itself and the like
			includes += "#pragma GCC diagnostic ignored \"-Wtautological-compare\"\n"
		}
		m, e := reflection(generatorOf(t, l.schema, cpp{}, Options{}), l.name)
		includes, members, entries = includes+`#include "`+l.name+".h\"\n", members+m, entries+e
	}
	w.write("layouts.h", []byte(includes))
	w.write("members.h", []byte(members))
	w.write("entries.h", []byte(entries))
	w.copyDriver("main.cpp")
	build := append([]string{"main.cpp", "-o", "main"}, cppFlags...)
	if prereq.Long() {
		build = append(build, "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
		w.write("headers.cpp", []byte(includes))
		w.run("", "g++", append([]string{"headers.cpp", "-fsyntax-only"}, cppFlags...)...)
	}
	w.run("", "clang++", build...)
	w.compare(layouts, cpp{}, filepath.Join(w.dir, "main"))
}

// BenchmarkCppAgainstHand reports the medians that testdata/drivers/hand.cpp finds.
func BenchmarkCppAgainstHand(b *testing.B) {
	w := newProject(b)
	w.export("snapshot.h", preset(b, "snapshot"), "cpp", Options{})
	w.copyDriver("hand.cpp")
	w.run("", "g++", append([]string{"-O2", "hand.cpp", "-o", "hand"}, cppFlags...)...)
	var exported, byHand float64
	if _, err := fmt.Sscan(w.run("", filepath.Join(w.dir, "hand")), &exported, &byHand); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(exported, "exported-ns/record")
	b.ReportMetric(byHand, "hand-ns/record")
	b.ReportMetric(exported/byHand, "ratio")
}
