package window

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// The tests drive the real window. Each starts an X server, and this test
// binary again as a child that shows the window. Input goes in through xdotool;
// the child only reports, over a pipe, what is on screen.

const childVariable = "BITLENS_TEST_WINDOW"

// launch is what the child opens.
type launch struct {
	Source string
	Start  workspace.Start
	Plays  bool // the rest start paused
	Shown  bool // every frame is painted on the screen, as for a user
	Empty  bool // a window with nothing in it, as the benchmark's peer
}

func TestMain(m *testing.M) {
	if request := os.Getenv(childVariable); request != "" {
		if err := child(request); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func child(request string) error {
	var l launch
	err := json.Unmarshal([]byte(request), &l)
	if err == nil {
		l.Start.Input, err = input.Open(l.Source, nil, false)
	}
	if err != nil {
		return err
	}
	p := &probe{window: newWindow(l.Start), launch: l, pixel: ebiten.NewImage(1, 1), questions: make(chan string)}
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			p.questions <- lines.Text()
		}
		os.Exit(0) // the test has gone
	}()
	return p.run(p)
}

// screen is what the child reports.
type screen struct {
	Frame, Batches, Packets, Index int
	Mallocs                        uint64
	Spots                          map[string][4]float64
	Mouse                          [2]float64
	Size                           [2]float64
	Down, Busy, Playing, Met       bool
	Data                           []byte
	Schema, Source, Status, Dialog string
	Editing, Dragging, Field       string
	Text, Error                    string
	Tabs                           int
	Entity, Entry                  int
}

type probe struct {
	*window
	launch    launch
	frame     int
	pixel     *ebiten.Image
	questions chan string // the path for a picture, or "" for none
}

func (p *probe) Update() error {
	if p.launch.Empty {
		ebiten.SetScreenClearedEveryFrame(true) // Ebitengine's default; without it, an empty window draws nothing at all
		return nil
	}
	err := p.window.Update()
	if p.frame == 0 && !p.launch.Plays && err == nil {
		p.Playing = false
	}
	return err
}

// Draw paints the screen only for a picture. Other frames go to an image of one
// pixel: they make the same calls, and spare the software renderer nearly all its work.
func (p *probe) Draw(canvas *ebiten.Image) {
	p.frame++
	path, asked := "", false
	select {
	case path, asked = <-p.questions:
	default:
	}
	if path == "" && !p.picture.wanted && !p.launch.Shown {
		canvas = p.pixel
	}
	p.window.Draw(canvas)
	if path != "" {
		shot := picture{wanted: true}
		shot.take(canvas)
		var file bytes.Buffer
		if png.Encode(&file, shot.taken) != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
			os.Exit(1)
		}
	}
	if asked {
		_ = json.NewEncoder(os.Stdout).Encode(p.report())
	}
}

func (p *probe) report() screen {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	s := screen{Frame: p.frame, Mallocs: memory.Mallocs, Spots: map[string][4]float64{}}
	w := p.window
	if w.Workspace == nil {
		return s
	}
	note := func(name string, b ui.Box) { s.Spots[name] = [4]float64{b.X, b.Y, b.W, b.H} }
	for name, b := range w.Places {
		note(name, b)
	}
	packet, _ := cmp.Or(w.tabs[w.Tab], &panels{}).made["packet"].(*packetPanel)
	for bit := 0; packet != nil && packet.grid.perRow > 0 && bit < min(w.View.Bits(), 256); bit++ {
		note(fmt.Sprint("bit ", bit), packet.grid.run(bit, 1))
	}
	s.Mouse, s.Size, s.Down = [2]float64{w.In.At.X, w.In.At.Y}, [2]float64{w.Size.X, w.Size.Y}, w.In.Down
	s.Busy, s.Playing, s.Met = w.Busy(), w.Playing, w.Lesson != nil && w.Lesson.Met
	s.Data, s.Source, s.Status = w.View.Data, w.Source, w.Status.Text
	s.Editing, s.Dragging, s.Field, s.Entity = w.Focused(), w.In.Dragging, w.Selection.Field, w.Selection.Entity
	s.Entry, s.Tabs, s.Text, s.Error = w.Selection.Entry, len(w.Tabs), w.Doc.Typed(), w.Error
	s.Batches = w.Batches()
	if w.Doc.Schema != nil {
		s.Schema = string(w.Doc.Schema.Text())
	}
	if w.Capture != nil {
		s.Packets, s.Index = w.Capture.Len(), w.Capture.Index()
	}
	if w.dialog != nil {
		s.Dialog = w.dialog.title
	}
	return s
}

// A user works one window.
type user struct {
	testing.TB
	folder, display, window string
	ask                     io.Writer
	answers                 *json.Decoder
	stderr                  bytes.Buffer
	process                 *exec.Cmd
}

func open(t testing.TB, l launch) *user {
	t.Helper()
	prereq.Program(t, "xdotool")
	u := &user{TB: t, folder: t.TempDir(), display: startDisplay(t)}
	request, _ := json.Marshal(l)
	self, err := os.Executable()
	u.check(err)
	u.process = exec.Command(self)
	u.process.Dir, u.process.Stderr = u.folder, &u.stderr
	u.process.Env = append(os.Environ(), "DISPLAY="+u.display, childVariable+"="+string(request), "HOME="+u.folder, "XDG_CONFIG_HOME="+u.folder, "MESA_SHADER_CACHE_DISABLE=true")
	u.ask, err = u.process.StdinPipe()
	u.check(err)
	answers, err := u.process.StdoutPipe()
	u.check(err)
	u.answers = json.NewDecoder(answers)
	u.check(u.process.Start())
	t.Cleanup(func() {
		_ = u.process.Process.Kill()
		_ = u.process.Wait()
	})
	u.look()
	u.window = strings.TrimSpace(u.xdotool("search", "--sync", "--onlyvisible", "--name", "bitlens"))
	u.xdotool("windowmove", u.window, 0, 0, "windowfocus", u.window)
	u.frames(3)
	return u
}

func startDisplay(t testing.TB) string {
	server := exec.Command(prereq.Program(t, "Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp")
	out, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("Xvfb does not start", err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal("Xvfb gave no display:", err)
	}
	return ":" + strings.TrimSpace(number)
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) xdotool(args ...any) string {
	u.Helper()
	command := exec.Command("xdotool")
	for _, arg := range args {
		command.Args = append(command.Args, fmt.Sprint(arg))
	}
	command.Env = append(os.Environ(), "DISPLAY="+u.display)
	out, err := command.Output()
	u.check(err)
	return string(out)
}

func (u *user) question(path string) (s screen) {
	u.Helper()
	stuck := time.AfterFunc(2*time.Minute, func() { _ = u.process.Process.Kill() })
	defer stuck.Stop()
	fmt.Fprintln(u.ask, path)
	if err := u.answers.Decode(&s); err != nil {
		u.Fatalf("the window has gone (%v):\n%s", u.process.Wait(), &u.stderr)
	}
	return s
}

// look waits for the next frame.
func (u *user) look() screen { u.Helper(); return u.question("") }

func (u *user) frames(n int) (s screen) {
	u.Helper()
	for range n {
		s = u.look()
	}
	return s
}

func (u *user) until(what string, holds func(screen) bool) screen {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		if s := u.look(); holds(s) {
			return s
		} else if time.Now().After(deadline) {
			u.Fatalf("waited in vain for %s; the status is %q", what, s.Status)
		}
	}
}

// settle waits for background work.
func (u *user) settle() screen {
	u.Helper()
	quiet := 0
	return u.until("background work to end", func(s screen) bool {
		if quiet++; s.Busy {
			quiet = 0
		}
		return quiet > 3
	})
}

func (u *user) picture() *image.RGBA {
	u.Helper()
	path := filepath.Join(u.folder, "look.png")
	u.question(path)
	file, err := os.ReadFile(path)
	u.check(err)
	decoded, err := png.Decode(bytes.NewReader(file))
	u.check(err)
	return decoded.(*image.RGBA)
}

func (u *user) place(name string) image.Rectangle {
	u.Helper()
	b := u.until(name, func(s screen) bool { return s.Spots[name][2] > 0 }).Spots[name]
	return image.Rect(int(b[0]), int(b[1]), int(b[0]+b[2]), int(b[1]+b[3]))
}

// along returns the point a share of the way across a named place.
func (u *user) along(name string, share float64) image.Point {
	u.Helper()
	r := u.place(name)
	return image.Pt(r.Min.X+int(share*float64(r.Dx())), r.Min.Y+r.Dy()/2)
}

func (u *user) move(to image.Point) {
	u.Helper()
	u.xdotool("mousemove", to.X, to.Y)
	u.until("the mouse", func(s screen) bool { return s.Mouse == [2]float64{float64(to.X), float64(to.Y)} })
}

func (u *user) hold(down bool) {
	u.Helper()
	u.xdotool(map[bool]string{true: "mousedown", false: "mouseup"}[down], 1)
	u.until("the button", func(s screen) bool { return s.Down == down })
	u.frames(2)
}

func (u *user) drag(from, to image.Point) screen {
	u.Helper()
	u.move(from)
	u.hold(true)
	u.move(to)
	u.hold(false)
	return u.look()
}

func (u *user) click(name string) screen {
	u.Helper()
	at := u.along(name, 0.5)
	return u.drag(at, at)
}

func (u *user) slide(name string, share float64) screen {
	u.Helper()
	return u.drag(u.along(name+" track", 0.5), u.along(name+" track", share))
}

// choose picks an option of a dropdown.
func (u *user) choose(name, option string) screen {
	u.Helper()
	u.click(name)
	return u.click("option " + option)
}

func (u *user) press(keys ...string) (s screen) {
	u.Helper()
	for _, key := range keys {
		u.xdotool("key", key)
		s = u.frames(4)
	}
	return s
}

// enter types over the text box that has the keyboard, and presses Enter.
func (u *user) enter(text string) screen {
	u.Helper()
	u.xdotool("type", "--", text)
	u.frames(3)
	return u.press("Return")
}

func (u *user) resize(width, height int) {
	u.Helper()
	u.xdotool("windowsize", u.window, width, height)
	u.until("the new size", func(s screen) bool { return s.Size == [2]float64{float64(width), float64(height)} })
}
