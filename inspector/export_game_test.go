//go:build unix

package inspector

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"bitlens/assets/prereq"
)

// nodeTypes is as much of @types/node as the client uses.
const nodeTypes = `declare module "dgram" {
  export function createSocket(kind: string): {
    send(data: Uint8Array, port: number, host: string): void;
    on(event: "message", listener: (data: Uint8Array) => void): void;
  };
}
declare module "process" {
  export const argv: string[];
  export function exit(status: number): never;
}`

// loopbackPort starts a program, and returns the port that it first names on its standard error.
func loopbackPort(t *testing.T, cmd *exec.Cmd) (port string, rest io.Reader) {
	cmd.Stderr = nil
	pipe, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // it may have ended
	lines := bufio.NewReader(pipe)
	line, _ := lines.ReadString('\n')
	match := regexp.MustCompile(`127\.0\.0\.1:(\d+)`).FindStringSubmatch(line)
	if match == nil {
		t.Fatalf("%s said %q", cmd.Path, line)
	}
	return match[1], lines
}

func TestTinyGameRunsThroughTheTap(t *testing.T) {
	prereq.LongOnly(t, "it needs four compilers")
	t.Parallel()
	p, page := project{t, t.TempDir()}, readFile(t, "../docs/examples/game.md")
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
	}
	own := func(line string) *exec.Cmd {
		cmd, _ := bitlens(t, strings.Fields(line)...)
		cmd.Dir = p.dir
		return cmd
	}
	for _, file := range regexp.MustCompile("(?s)\n`([\\w/.]+)`\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(page, -1) {
		p.write(file[1], file[2])
	}
	p.write("node.d.ts", nodeTypes)
	p.write("game/doc.go", "package game\n")
	for line := range strings.Lines(block("sh")) {
		if args, ok := strings.CutPrefix(line, "bitlens "); ok {
			must(t, own(args).Run())
		} else {
			p.run(strings.NewReplacer("client.ts", "client.ts node.d.ts --skipLibCheck", "go build", "go build -buildvcs=false").Replace(line), nil)
		}
	}

	server, _ := loopbackPort(t, p.command("./bin/server 0"))
	tap := own("tap --no-window --listen 127.0.0.1:0 --to 127.0.0.1:" + server + " --schema game.yaml --record game.pcapng")
	port, notes := loopbackPort(t, tap)
	var clients sync.WaitGroup
	for _, line := range []string{"./bin/client", "node client.js", "mono client.exe", "./bin/client-cpp"} {
		cmd := p.command(line + " " + port)
		clients.Go(func() {
			var said strings.Builder
			cmd.Stdout, cmd.Stderr = &said, &said
			err := cmd.Start()
			if err == nil {
				defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
				err = cmd.Wait()
			}
			if err != nil || said.String() != block("text") {
				t.Errorf("%s: %v\n%s", line, err, &said)
			}
		})
	}
	clients.Wait()
	must(t, tap.Process.Signal(os.Interrupt))
	_, _ = io.Copy(io.Discard, notes) // until it ends
	must(t, tap.Wait())

	// Every packet fits, and each client's acknowledgements stopped its removal from being sent for ever.
	decoded, err := own("decode game.pcapng --schema game.yaml --format json").Output()
	must(t, err)
	if hellos, removals := strings.Count(string(decoded), `"kind":1`), strings.Count(string(decoded), `"removed":true`); hellos != 4 || removals < 4 || removals > 60 {
		t.Errorf("the tap saw %d clients and %d removals", hellos, removals)
	}
}
