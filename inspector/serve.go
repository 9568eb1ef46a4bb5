package inspector

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"bitlens/inspector/internal/site"
	"bitlens/inspector/internal/workspace"
)

var serveCommand = command{
	name:    "serve",
	summary: "Offer the inspector and its lessons in a browser.",
	examples: `
bitlens serve
bitlens serve my-lesson.yaml --listen 0.0.0.0:8080
bitlens serve --lesson lessons/ -o site`,
	flags: func() runner { return &serveFlags{} },
}

type serveFlags struct {
	Files  []string `arg:"" optional:"" name:"lesson-file" sep:"none" help:"Lessons of your own: files, or folders of them."`
	Lesson []string `placeholder:"FILE" sep:"none" help:"The same, as a flag. Repeatable."`
	Listen string   `placeholder:"ADDR" xor:"where" help:"HOST:PORT, or a port on loopback (8080)."`
	Output string   `short:"o" placeholder:"DIR" xor:"where" help:"Write a static site for any web host, in place of serving it."`
}

func (f *serveFlags) run(c *console) error {
	if f.Output == "-" {
		return errors.New("a site is several files; give -o a folder")
	}
	lessons, err := site.ReadLessons(slices.Concat(f.Files, f.Lesson), workspace.CheckLesson)
	if err != nil {
		return err
	}
	if f.Output != "" {
		return f.save(c, lessons)
	}
	return f.serve(c, lessons)
}

func loadSite(c *console, lessons map[string]string) (site.Files, error) {
	files, err := site.Load(".", func() { c.note("building the WebAssembly; the first time takes a minute or two") })
	if err != nil {
		return nil, err
	}
	return files.With(lessons), nil
}

func (f *serveFlags) save(c *console, lessons map[string]string) error {
	files, err := loadSite(c, lessons)
	if err != nil {
		return err
	}
	if err := files.Save(f.Output); err != nil {
		return err
	}
	c.note("wrote the site to %s; copy that folder to any web host", f.Output)
	printLessonLinks(c, "index.html", lessons)
	return nil
}

func (f *serveFlags) serve(c *console, lessons map[string]string) error {
	address := listenAddress(f.Listen)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w; give --listen another port, or HOST:PORT", address, cmp.Or(errors.Unwrap(err), err))
	}
	defer listener.Close()
	files, err := loadSite(c, lessons)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: files, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: time.Minute}
	c.onInterrupt(func() { server.Close() })

	at := *listener.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() {
		c.note("open to the whole network; for others, put this machine's name or address in the link")
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	c.note("serving; Ctrl+C stops")
	page := "http://" + at.String() + "/"
	fmt.Fprintln(c, page)
	printLessonLinks(c, page, lessons)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// listenAddress stays on loopback unless a host is named.
func listenAddress(given string) string {
	name, port, err := net.SplitHostPort(given)
	if err != nil {
		name, port = "", cmp.Or(given, "8080")
		if _, err := strconv.Atoi(port); err != nil {
			name, port = strings.Trim(given, "[]"), "8080"
		}
	}
	return net.JoinHostPort(cmp.Or(name, "127.0.0.1"), port)
}

func printLessonLinks(c *console, page string, lessons map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(lessons)) {
		fmt.Fprintf(c, "%s#lesson=%s\n", page, url.QueryEscape(name))
	}
}
