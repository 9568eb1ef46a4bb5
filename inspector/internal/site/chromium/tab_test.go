package chromium

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"bitlens/assets/prereq"
)

// patience only ends a test that has already failed. Software WebGL on a busy machine is slow.
const patience = 2 * time.Minute

// A tab is a page in a browser of its own, driven as a person would.
type tab struct {
	*testing.T
	ctx       context.Context
	downloads string

	mu       sync.Mutex
	requests []string
	dialogs  []page.DialogType
}

func newTab(t *testing.T, flags ...chromedp.ExecAllocatorOption) *tab {
	flags = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(prereq.Program(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("use-angle", "swiftshader"),
		chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("js-flags", "--liftoff-only"), // no page lives long enough to repay optimizing its WebAssembly
	}, flags)
	b := &tab{T: t, downloads: t.TempDir()}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(b.note))
	t.Cleanup(closeTab)
	b.ctx = ctx
	b.do(chromedp.EmulateViewport(1024, 640))
	b.check(chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads}))
	return b
}

// onEachPage runs a script before those of every page that the tab opens.
func (b *tab) onEachPage(script string) {
	b.Helper()
	b.check(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}))
}

// newUnpaintedTab is for tests that read no pixel. WebGL gets every call but fills
// in no triangle, which is most of a software renderer's work.
func newUnpaintedTab(t *testing.T) *tab {
	b := newTab(t)
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		b.onEachPage(`{
			const gl = WebGL2RenderingContext.prototype, draw = gl.drawElements;
			gl.drawElements = function (...args) { this.enable(this.RASTERIZER_DISCARD); draw.apply(this, args); };
		}`)
	}
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.Method+" "+event.Request.URL)
	case *page.EventFileChooserOpened:
		b.dialogs = append(b.dialogs, "chooser")
	case *page.EventJavascriptDialogOpening:
		b.dialogs = append(b.dialogs, event.Type)
		go chromedp.Call(b.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) //nolint:errcheck // a failure shows as a page that never leaves
	}
}

// seen returns the page's requests, and the dialogs that it opened.
func (b *tab) seen() ([]string, []page.DialogType) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests), slices.Clone(b.dialogs)
}

func (b *tab) check(_ any, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(nil, chromedp.Do(b.ctx, steps...))
}

func (b *tab) eval(script string) string {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
	b.check(nil, err)
	return result
}

// await returns once what read gives matches a pattern, with the pattern's groups.
func (b *tab) await(what string, read func() string, pattern string) []string {
	b.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		text := read()
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(text); groups != nil {
			return groups
		} else if time.Since(start) > patience {
			b.picture("failure")
			b.Fatalf("%s is %q, want %s. The page says: %s", what, text, pattern, b.eval("document.body.innerText"))
		}
	}
}

func (b *tab) awaitText(id, pattern string) []string {
	b.Helper()
	return b.await(id, func() string { return b.eval(fmt.Sprintf("document.getElementById(%q).textContent", id)) }, pattern)
}

func (b *tab) awaitDownload(glob, pattern string) {
	b.Helper()
	b.await("the download "+glob, func() string {
		paths, _ := filepath.Glob(filepath.Join(b.downloads, glob))
		if len(paths) == 0 {
			return ""
		}
		data, _ := os.ReadFile(paths[0])
		return string(data)
	}, pattern)
}

// frames waits until the program has seen what was just done.
func (b *tab) frames() {
	b.Helper()
	for range 3 {
		b.eval("new Promise(requestAnimationFrame)")
	}
}

func (b *tab) drag(x, y, toX, toY float64) {
	b.Helper()
	for _, step := range []chromedp.Action[chromedp.Void]{
		chromedp.MouseEvent("mouseMoved", x, y),
		chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", toX, toY, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", toX, toY, chromedp.ButtonLeft, chromedp.ClickCount(1)),
	} {
		b.do(step)
		b.frames()
	}
}

// at returns the point a share of the way across a control.
func (b *tab) at(name string, share float64) (x, y float64) {
	b.Helper()
	script := fmt.Sprintf("(p => p ? [(p[0] + p[2] * %g) * innerWidth, (p[1] + p[3] / 2) * innerHeight].join(' ') : '')(JSON.parse(globalThis.bitlens?.places || '{}')[%q])", share, name)
	time.Sleep(400 * time.Millisecond) // the page learns the places a few times a second
	b.frames()
	b.check(fmt.Sscan(b.await("the place of "+name, func() string { return b.eval(script) }, ".+")[0], &x, &y))
	return x, y
}

func (b *tab) click(name string) {
	b.Helper()
	x, y := b.at(name, 0.5)
	b.drag(x, y, x, y)
}

func (b *tab) slide(name string, share float64) {
	b.Helper()
	x, y := b.at(name+" track", 0.1)
	toX, _ := b.at(name+" track", share)
	b.drag(x, y, toX, y)
}

// touch puts a finger on a control, moves it along, and lifts it.
func (b *tab) touch(name string, from, to float64) {
	b.Helper()
	x, y := b.at(name, from)
	toX, _ := b.at(name, to)
	for _, event := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: toX, Y: y}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		b.check(chromedp.Call(b.ctx, input.DispatchTouchEvent, event))
		b.frames()
	}
}

// press sends one key, by what it types and by its place.
func (b *tab) press(key, code string, held chromedp.Modifier) {
	b.Helper()
	for _, kind := range []input.DispatchKeyEventType{"rawKeyDown", "keyUp"} {
		b.check(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: key, Code: code, Modifiers: int64(held)}))
	}
	if code != "" {
		b.frames()
	}
}

// control presses a letter with Ctrl held. commands are the editing commands
// that the key stands for, which a page can cancel by cancelling the key.
func (b *tab) control(letter rune, commands ...string) {
	b.Helper()
	const held = int64(chromedp.ModifierCtrl)
	ctrl := input.DispatchKeyEventParams{Key: "Control", Code: "ControlLeft", Modifiers: held}
	key := input.DispatchKeyEventParams{Key: string(letter - 'A' + 'a'), Code: "Key" + string(letter), Modifiers: held, Commands: commands}
	send := func(event input.DispatchKeyEventParams, kind input.DispatchKeyEventType) {
		event.Type = kind
		b.check(chromedp.Call(b.ctx, input.DispatchKeyEvent, event))
	}
	send(ctrl, "rawKeyDown")
	send(key, "rawKeyDown")
	b.frames()
	key.Commands, ctrl.Modifiers = nil, 0
	send(key, "keyUp")
	send(ctrl, "keyUp")
	b.frames()
}

func (b *tab) allowClipboard() {
	b.Helper()
	b.check(chromedp.Call(b.ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		b.check(chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: name}, Setting: "granted"}))
	}
}

func (b *tab) drop(path string) {
	b.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		b.check(chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 500, Y: 300, Data: data}))
	}
}

// choose answers the file chooser that open brings up.
func (b *tab) choose(path string, open func()) {
	b.Helper()
	b.check(chromedp.Call(b.ctx, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true}))
	open()
	b.await("what has opened", func() string { _, dialogs := b.seen(); return fmt.Sprint(dialogs) }, "chooser")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

// picture saves a screenshot, which go test -artifacts keeps.
func (b *tab) picture(name string) {
	b.Helper()
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	b.check(nil, err)
	b.check(nil, os.WriteFile(filepath.Join(b.ArtifactDir(), name+".png"), png, 0o600))
}
