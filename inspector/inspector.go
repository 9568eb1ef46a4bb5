// Package inspector is the bitlens program. Each command has a file here that
// holds its flags and examples, and calls the packages that the window calls.
package inspector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/workspace"
)

// A command is one way to run bitlens.
type command struct {
	name     string // empty for the window
	summary  string
	examples string
	// flags returns an empty struct, which kong fills in from its tags.
	flags func() runner
}

type runner interface {
	run(c *console) error
}

// commands are in the order that help lists them.
var commands = []command{
	decodeCommand,
	encodeCommand,
	measureCommand,
	tuneCommand,
	doctorCommand,
	inferCommand,
	tapCommand,
	exportCommand,
	schemasCommand,
	learnCommand,
	serveCommand,
}

// Main runs a command line, given without the program's name, and returns the
// exit status: 0 if all is well, 1 if a packet failed or a budget was missed,
// and 2 if the command or a file could not be used. It must be called on the
// main goroutine, and it ends the process if that is interrupted.
func Main(args []string) int {
	c := newConsole()
	if host.Browser { // a page has no command line, and asking about signals there panics
		return c.status(openWindow(workspace.Start{}))
	}
	defer c.catchInterrupts()()
	return c.status(dispatch(c, args))
}

func dispatch(c *console, args []string) error {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	cmd := openCommand
	if len(args) > 0 {
		if named, ok := commandNamed(args[0]); ok {
			cmd, args = named, args[1:]
		} else if err := checkSpelling(args[0]); err != nil {
			return err
		}
	}
	flags := cmd.flags()
	answered := false // by --help or --version
	parser, err := cmd.parser(flags, kong.Writers(c, c.stderr), kong.Exit(func(int) { answered = true }))
	if err != nil {
		return err
	}
	if _, err = parser.Parse(args); answered {
		return nil
	} else if err != nil {
		return cmd.misuse(args, err)
	}
	return flags.run(c)
}

func commandNamed(name string) (command, bool) {
	at := slices.IndexFunc(commands, func(cmd command) bool { return cmd.name == name })
	if at < 0 {
		return command{}, false
	}
	return commands[at], true
}

func (cmd command) title() string { return strings.TrimSpace("bitlens " + cmd.name) }

func (cmd command) parser(flags runner, options ...kong.Option) (*kong.Kong, error) {
	return kong.New(flags, append(options, kong.Name(cmd.title()), kong.Help(cmd.printHelp), helpVariables())...)
}

func (cmd command) misuse(args []string, err error) error {
	for _, arg := range args {
		if _, ok := commandNamed(arg); ok && cmd.name == "" {
			return fmt.Errorf("put the command before its flags, as in: bitlens %s --help", arg)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.title())
}

// A failure is an error after the input was read: a packet that did not fit,
// or a budget that was missed.
type failure struct{ error }

// isFatal tells an error that left nothing to report from a failure, or none.
func isFatal(err error) bool { return err != nil && !errors.As(err, new(failure)) }

// status reports how a command ended.
func (c *console) status(err error) int {
	if c.writeErr != nil && !errors.Is(err, c.writeErr) && !isClosedPipe(c.writeErr) {
		err = c.writeErr
	}
	if err == nil || isClosedPipe(err) {
		return 0
	}
	c.note("%v", err)
	if isFatal(err) {
		return 2
	}
	return 1
}
