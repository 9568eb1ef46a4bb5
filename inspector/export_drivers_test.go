package inspector

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec/export"
	"bitlens/codec/schema"
)

// A project is a directory in which exported code is compiled and run.
type project struct {
	t   testing.TB
	dir string
}

func (p project) write(name, text string) {
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) command(line string) *exec.Cmd {
	args := strings.Fields(line)
	if !strings.HasPrefix(args[0], "./") {
		args[0] = prereq.Program(p.t, args[0])
	}
	cmd := exec.CommandContext(p.t.Context(), args[0], args[1:]...)
	cmd.Dir = p.dir
	return cmd
}

func (p project) run(line string, input []byte) []byte {
	p.t.Helper()
	var stderr bytes.Buffer
	cmd := p.command(line)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s: %v\n%.3000s\n%.3000s", line, err, stderr.Bytes(), bytes.ToValidUTF8(output, nil))
	}
	return output
}

func replicationSource(t testing.TB, s *schema.Schema, lang, name string) string {
	t.Helper()
	source, err := export.Generate(s, lang, export.Options{Package: name, Replication: true})
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// stateMembers returns, for each member of EntityState, its field's path and the words that declare it.
func stateMembers(source string) (members [][]string) {
	for _, m := range regexp.MustCompile(`From (\S+): .*\n(.*)`).FindAllStringSubmatch(source, -1) {
		members = append(members, append([]string{m[1]}, regexp.MustCompile(`[\w:]*\w`).FindAllString(m[2], -1)...))
	}
	return members
}

const (
	strictCpp        = "-std=c++17 -fno-exceptions -fno-rtti -Wall -Wextra -Wconversion -Werror"
	strictTypeScript = "--strict --noUncheckedIndexedAccess --exactOptionalPropertyTypes --lib es2020 --target es2020 --module commonjs --skipLibCheck --noEmitOnError"
)

// A driver builds one of the programs in testdata/replication for some layouts, and returns the command that runs it.
type driver struct {
	lang, file string
	build      func(p project, layouts []*schema.Schema) string
}

var drivers = []driver{
	{"go", "main.go", func(p project, layouts []*schema.Schema) string {
		var imports, list string
		for i, s := range layouts {
			name := fmt.Sprint("l", i)
			p.write(name+"/packet.go", replicationSource(p.t, s, "go", name))
			imports += `import "game/` + name + "\"\n"
			list += fmt.Sprintf("func() { play[%s.EntityState](%[1]s.NewSender(), %[1]s.NewReceiver()) },\n", name)
		}
		p.write("go.mod", "module game\n\ngo 1.21\n")
		p.write("layouts.go", "package main\n"+imports+"var layouts = []func(){\n"+list+"}\n")
		p.run("go vet -trimpath ./...", nil)
		p.run("go build -trimpath -buildvcs=false -o main .", nil)
		return "./main"
	}},
	{"ts", "main.js", func(p project, layouts []*schema.Schema) string {
		var files, list string
		for i, s := range layouts {
			source := replicationSource(p.t, s, "ts", "")
			p.write(fmt.Sprint("l", i, ".ts"), source)
			files, list = fmt.Sprint(files, " l", i, ".ts"), fmt.Sprint(list, `[require("./l`, i, `.js"), [`)
			for _, m := range stateMembers(source) {
				list += fmt.Sprintf("[%q, %q],", m[1], m[2])
			}
			list += "]],\n"
		}
		p.write("layouts.js", "module.exports = [\n"+list+"];\n")
		p.run("tsc "+strictTypeScript+files, nil)
		return "node main.js"
	}},
	{"cs", "Main.cs", func(p project, layouts []*schema.Schema) string {
		var files, list string
		for i, s := range layouts {
			name := fmt.Sprint("L", i)
			p.write(name+".cs", replicationSource(p.t, s, "cs", name))
			files += " " + name + ".cs"
			list += fmt.Sprintf(`() => { var r = new %s.Receiver(); Play<%[1]s.EntityState>(() => { var s = new %[1]s.Sender();
				return new Tuple<Func<IList<%[1]s.EntityState>, List<ArraySegment<byte>>>, Action<uint>, Func<long[]>>(s.Tick, s.Ack, () => new[] { s.Clamped, s.Skipped });
				}, r.Receive, r.StatesAt); },`, name)
		}
		p.write("Layouts.cs", "using System; using System.Collections.Generic; static partial class Program { static Action[] Layouts = {"+list+"}; }")
		p.run("mcs -langversion:4 -optimize -warn:0 -out:main.exe Main.cs Layouts.cs"+files, nil)
		return "mono main.exe"
	}},
	{"cpp", "main.cpp", func(p project, layouts []*schema.Schema) string {
		var includes, list string
		for i, s := range layouts {
			name := fmt.Sprint("l", i)
			source := replicationSource(p.t, s, "cpp", name)
			p.write(name+".h", source)
			includes += `#include "` + name + ".h\"\n"
			list += fmt.Sprintf("[] { play<%s::Sender, %[1]s::Receiver, %[1]s::EntityState>([](auto& state, auto visit) {", name)
			for _, m := range stateMembers(source) {
				list += "visit(state." + m[2] + ");"
			}
			list += "}); },\n"
		}
		p.write("layouts.h", includes+"static void (*const layouts[])() = {\n"+list+"};\n")
		if _, timed := p.t.(*testing.B); timed {
			p.run("g++ -O2 main.cpp -o main "+strictCpp, nil)
		} else {
			p.run("g++ -fsyntax-only main.cpp "+strictCpp, nil)
			p.run("clang++ -fsanitize=address,undefined -fno-sanitize-recover=all main.cpp -o main "+strictCpp, nil)
		}
		return "./main"
	}},
}

// A script is numbers for a driver, and checks of the numbers that it answers with.
type script struct {
	layouts []*schema.Schema
	input   []float64
	checks  []func(next func() float64) error
}

// What a script can ask. Each layout's part begins with its index.
const (
	askEnd      = iota
	askTick     // states -> packets
	askAck      // seq
	askReceive  // now, packet -> seq or -1
	askStates   // now, delay -> states
	askCounters // -> clamped, skipped
	askCost     // ticks, lag, frames of states -> allocations, bytes held, nanoseconds a tick
)

func (s *script) ask(check func(next func() float64) error, values ...float64) {
	if s.input = append(s.input, values...); check != nil {
		s.checks = append(s.checks, check)
	}
}

func (s *script) play(t testing.TB, d driver) {
	p := project{t, t.TempDir()}
	text, err := os.ReadFile("testdata/replication/" + d.file)
	if err != nil {
		t.Fatal(err)
	}
	p.write(d.file, string(text))
	input, _ := binary.Append(nil, binary.LittleEndian, s.input) // numbers always can be
	output := p.run(d.build(p, s.layouts), input)
	answers := make([]float64, len(output)/8)
	_, _ = binary.Decode(output, binary.LittleEndian, answers) // they fit
	next := func() (v float64) {
		if len(answers) == 0 {
			t.Fatal("the answers end early")
		}
		v, answers = answers[0], answers[1:]
		return v
	}
	for _, check := range s.checks {
		if err := check(next); err != nil {
			t.Fatal(err)
		}
	}
}
