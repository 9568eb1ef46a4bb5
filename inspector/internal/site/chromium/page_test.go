// Package chromium tests the web site in a real browser.
package chromium

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"bitlens/assets/prereq"
)

func TestSite(t *testing.T) {
	prereq.LongOnly(t, "builds the site and drives a browser")
	prereq.Program(t, "chromium")
	dir := t.TempDir()
	build := exec.Command("go", "run", "-C", "../../../..", ".", "serve", "-o", dir, "inspector/internal/site/chromium/testdata/sharpen.yaml")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Run("a student takes a lesson and shares it", func(t *testing.T) { takeLesson(t, dir) })
	t.Run("a programmer inspects packets", func(t *testing.T) { inspectPackets(t, dir) })
	t.Run("a draft and its capture outlast a reload", func(t *testing.T) { editAndReload(t, dir) })
	t.Run("a student takes a lesson on a phone", func(t *testing.T) { useTouch(t, dir) })
	t.Run("the page says why it cannot start", func(t *testing.T) { explainFailures(t, dir) })
}

// carelessHost serves a site from a sub-path, with no lengths and the wrong
// types. alter may change the program or its headers. It returns the page's address.
func carelessHost(t *testing.T, dir string, alter func(w http.ResponseWriter, data []byte) []byte) string {
	const folder = "/~teacher/week%203/"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, kind := path.Base(r.URL.Path), "text/plain"
		if r.URL.EscapedPath() == folder {
			name, kind = "index.html", "text/html"
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || !strings.HasPrefix(r.URL.EscapedPath(), folder) {
			http.NotFound(w, r)
			return
		}
		if w.Header().Set("Content-Type", kind); alter != nil && name == "bitlens.wasm.gz" {
			data = alter(w, data)
		}
		_, _ = w.Write(data)
	}))
	t.Cleanup(server.Close)
	return server.URL + folder
}

func takeLesson(t *testing.T, dir string) {
	site, b := carelessHost(t, dir, nil), newTab(t)
	b.allowClipboard()
	b.do(chromedp.Navigate(site + "#lesson=sharpen"))
	b.awaitText("lesson", `x has 4 bits.*bits of x: 4,`)
	b.awaitText("status", `^Sharpen x, page 1 of 1\.`)
	b.picture("start")

	b.slide("x.bits", 0.6)
	b.awaitText("status", `^Sharpen x, page 1 of 1, done`)
	bits := b.awaitText("lesson", `x has (\d\d) bits.*That is sharp`)[1]
	b.picture("done")

	b.control('S')
	b.awaitDownload("*.yaml", `name: x, type: quantized, bits: `+bits+`,`)
	b.do(chromedp.KeyEvent("p"))
	b.awaitDownload("*.png", `^.PNG`)

	b.click("Copy link")
	b.awaitText("status", "Copied a link")
	link := b.eval("navigator.clipboard.readText()")
	if shown := b.eval("location.href"); link != shown {
		t.Errorf("copied %s, but the address is %s", link, shown)
	}
	b.wantOnlyDownloads(site)

	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	b.awaitText("status", `^Sharpen x, page 1 of 1, done`)
	b.awaitText("lesson", `x has `+bits+` bits`)

	b.eval(`location.hash = "lesson=sharpen&set=x.bits=7"`)
	b.awaitText("lesson", `x has 7 bits`)
	b.eval(`location.hash = "lesson=absent"`)
	b.awaitText("status", `this site has no lesson "absent"`)
}

func inspectPackets(t *testing.T, dir string) {
	// Some hosts take .gz for an encoding, and the browser then unpacks it on the way.
	site := carelessHost(t, dir, func(w http.ResponseWriter, data []byte) []byte {
		w.Header().Set("Content-Encoding", "gzip")
		return data
	})
	b := newUnpaintedTab(t)
	b.allowClipboard()
	b.do(chromedp.Navigate(site + "#scene=crawl&schema=snapshot"))
	b.awaitText("status", `^crawl\.`)

	b.eval(`navigator.clipboard.writeText("45f6f917905c04\n46f6f917905c04\n47f6f917905c04\n")`)
	b.control('V', "paste")
	b.awaitText("status", `^pasted text, 3 packets`)
	b.picture("pasted")

	capture := filepath.Join(t.TempDir(), "game.pcap")
	b.check(nil, os.WriteFile(capture, pcap(5000), 0o600))
	b.drop(capture)
	b.awaitText("status", `^game.pcap, 5,000 packets`)
	b.picture("dropped")
	b.drop(filepath.Dir(capture))
	b.awaitText("status", `if it is a folder`)

	lesson, err := filepath.Abs("testdata/sharpen.yaml")
	b.check(nil, err)
	b.choose(lesson, func() { b.click("Open") })
	b.awaitText("status", `^Sharpen x`)
	b.wantOnlyDownloads(site)
	if answer := b.eval(`fetch("bitlens.json").then(() => "sent", () => "refused")`); answer != "refused" {
		t.Error("the running page may still connect to its host")
	}

	b.eval(`location.hash = "scene=swarm&schema=delta"`)
	b.awaitText("status", `^swarm\.`)
	b.slide("x.bits", 0.6)
	b.await("the address", func() string { return b.eval("location.hash") }, `set=x.bits=\d\d`)
	b.do(chromedp.Navigate("about:blank"))
	if _, dialogs := b.seen(); !slices.Equal(dialogs, []page.DialogType{"chooser", "beforeunload"}) {
		t.Errorf("the page opened %v, want a question on leaving with unsaved changes", dialogs)
	}
}

func editAndReload(t *testing.T, dir string) {
	b := newUnpaintedTab(t)
	b.do(chromedp.Navigate(carelessHost(t, dir, nil)))
	b.awaitText("status", `^orbits\.`)
	capture := filepath.Join(t.TempDir(), "game.pcap")
	b.check(nil, os.WriteFile(capture, pcap(50), 0o600))
	b.choose(capture, func() { b.click("Open") })
	b.awaitText("status", `^game.pcap, 50 packets`)
	b.click("tab orbits")
	b.awaitText("status", `^orbits\.`)
	b.click("tab game.pcap")

	b.press("F2", "F2", 0)
	b.press("a", "KeyQ", chromedp.ModifierCtrl) // where a French keyboard has it
	const broken = "fields: [{name: kind, type: uint, bits: 8"
	for _, r := range broken {
		b.press(string(r), "", 0)
	}
	b.await("the draft", func() string { return b.eval("bitlens.draft()") }, regexp.QuoteMeta(broken)+"$")
	b.do(chromedp.Reload())
	b.awaitText("status", `^game.pcap, 50 packets.*unsaved schema is back`)
	b.press("F2", "F2", 0)
	b.press("End", "End", 0)
	b.press("}", "", 0)
	b.press("]", "", 0)
	b.picture("editor")
	b.control('S')
	b.awaitDownload("*.yaml", "^"+regexp.QuoteMeta(broken+"}]")+"$")
	b.click("Copy link")
	b.awaitText("status", "leaves out your capture")
}

func useTouch(t *testing.T, dir string) {
	b := newUnpaintedTab(t)
	b.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch), chromedp.Navigate(carelessHost(t, dir, nil)+"#lesson=1"))
	b.touch("answer", 0.5, 0.5)
	if focused := b.eval("document.activeElement.id"); focused != "typing" {
		t.Errorf("a tap on a text box focuses %q, so no keyboard would come", focused)
	}
	b.check(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: "10"}))
	b.press("Enter", "Enter", 0)
	b.awaitText("status", `page 1 of 3, done`)
	b.picture("phone")

	b.eval(`location.hash = "lesson=sharpen"`)
	b.awaitText("lesson", `x has 4 bits`)
	b.touch("x.bits track", 0.1, 0.6)
	b.awaitText("status", `^Sharpen x, page 1 of 1, done`)
	b.frames()
	b.awaitText("lesson", `x has (19|20) bits`) // and not the minimum, once the finger has lifted
}

// pcap returns a capture of raw IPv4, with one snapshot record in each datagram.
func pcap(packets int) []byte {
	const (
		header = "\xd4\xc3\xb2\xa1\x02\x00\x04\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x65\x00\x00\x00"
		record = "\x00\x00\x00\x00\x00\x00\x00\x00\x23\x00\x00\x00\x23\x00\x00\x00"
		ip     = "\x45\x00\x00\x23\x00\x00\x00\x00\x40\x11\x00\x00\x0a\x00\x00\x01\x0a\x00\x00\x02"
		udp    = "\x1e\x61\x13\x88\x00\x0f\x00\x00"
	)
	return []byte(header + strings.Repeat(record+ip+udp+"\x45\xf6\xf9\x17\x90\x5c\x04", packets))
}

// wantOnlyDownloads checks that the page has asked for its own files, and for nothing else.
func (b *tab) wantOnlyDownloads(site string) {
	b.Helper()
	var want []string
	for _, name := range []string{"", "bitlens-go.js", "bitlens-host.js", "bitlens-load.js", "bitlens.json", "bitlens.wasm.gz"} {
		want = append(want, "GET "+site+name)
	}
	got, _ := b.seen()
	got = slices.DeleteFunc(got, func(request string) bool { return strings.HasPrefix(request, "GET data:") })
	if slices.Sort(got); !slices.Equal(got, want) {
		b.Errorf("the page requested\n%v\nwant\n%v", got, want)
	}
}

func explainFailures(t *testing.T, dir string) {
	b := newTab(t)
	b.do(chromedp.Navigate("file://" + filepath.ToSlash(filepath.Join(dir, "index.html"))))
	b.awaitText("message", "straight from a folder")

	resume := make(chan struct{})
	b.do(chromedp.Navigate(carelessHost(t, dir, func(w http.ResponseWriter, data []byte) []byte {
		_, _ = w.Write(data[:len(data)*405/1000])
		_ = http.NewResponseController(w).Flush()
		select {
		case <-resume:
		case <-t.Context().Done():
		}
		return nil
	})))
	b.awaitText("detail", `^40% of [\d.]+ MB`)
	b.picture("loading")
	close(resume)
	b.awaitText("message", "missing or damaged")

	site := carelessHost(t, dir, nil)
	b.onEachPage("delete globalThis.WebAssembly")
	b.do(chromedp.Navigate(site))
	b.awaitText("message", "needs WebAssembly")

	b = newTab(t, chromedp.Flag("disable-3d-apis", true))
	b.do(chromedp.Navigate(site))
	b.awaitText("message", "WebGL 2")
}
