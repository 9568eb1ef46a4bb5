package site

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bitlens/assets"
	"bitlens/inspector/internal/workspace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func textsIn(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	texts := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a folder is empty text
		texts[entry.Name()] = string(data)
	}
	return texts
}

// smallSite is the real page, with 1,000 zeros for a program.
func smallSite(t *testing.T, lessons map[string]string) Files {
	files, err := readFolder(assets.Web())
	must(t, err)
	files[programFile] = compress(make([]byte, 1000))
	return files.With(lessons)
}

func TestSavingAgainReplacesOnlyTheSite(t *testing.T) {
	dir := folderOf(t, map[string]string{"syllabus.html": "mine"})
	must(t, smallSite(t, map[string]string{"old": "a"}).Save(dir))
	must(t, smallSite(t, map[string]string{"new": "b"}).Save(dir))
	saved := textsIn(t, dir)
	var got contents
	must(t, json.Unmarshal([]byte(saved["bitlens.json"]), &got))
	if got.Unpacked != 1000 || got.Packed != len(saved["bitlens.wasm.gz"]) || !maps.Equal(got.Lessons, map[string]string{"new": "b"}) {
		t.Errorf("the contents are %+v", got)
	}
	if saved["syllabus.html"] != "mine" {
		t.Error("an unrelated file was changed")
	}
}

func TestSavingRefusesToReplaceOtherFiles(t *testing.T) {
	for _, name := range []string{"index.html", "bitlens.json"} {
		before := map[string]string{name: "mine"}
		dir := folderOf(t, before)
		wantError(t, smallSite(t, nil).Save(dir), name+" is not from a bitlens site")
		if after := textsIn(t, dir); !maps.Equal(after, before) {
			t.Errorf("the folder now holds %v", after)
		}
	}
}

func TestFailedSaveLeavesTheEarlierSite(t *testing.T) {
	dir := folderOf(t, map[string]string{"index.html": string(mark), "bitlens.json": "earlier", "bitlens-host.js/in-the-way": ""})
	before := textsIn(t, dir)
	wantError(t, smallSite(t, nil).Save(dir), "cannot write")
	if after := textsIn(t, dir); !maps.Equal(after, before) {
		t.Errorf("the folder now holds %v", after)
	}
}

func TestServerGivesOnlyTheSite(t *testing.T) {
	files := smallSite(t, nil)
	for request, want := range map[string]int{
		"GET /": 200, "HEAD /bitlens.wasm.gz": 200, "GET /site.go": 404, "GET /../go.mod": 404, "POST /": 405,
	} {
		method, path, _ := strings.Cut(request, " ")
		w := httptest.NewRecorder()
		if files.ServeHTTP(w, httptest.NewRequest(method, path, nil)); w.Code != want {
			t.Errorf("%s: status %d, want %d", request, w.Code, want)
		}
	}
}

func TestBrowserKeepsAFileUntilItChanges(t *testing.T) {
	get := func(lesson, kept string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/bitlens.json", nil)
		r.Header.Set("If-None-Match", kept)
		smallSite(t, map[string]string{"mine": lesson}).ServeHTTP(w, r)
		return w
	}
	kept := get("a", "").Header().Get("ETag")
	if same, changed := get("a", kept).Code, get("b", kept).Code; same != 304 || changed != 200 {
		t.Errorf("status %d for the same file and %d for a changed one", same, changed)
	}
}

func TestNoWebBuildSaysHowToGetOne(t *testing.T) {
	_, err := Load(folderOf(t, map[string]string{"go.mod": "module bitlens-game\n"}), func() { t.Error("it began to build") })
	if !errors.Is(err, errNoWebBuild) {
		t.Errorf("got %v", err)
	}
	t.Setenv("PATH", "")
	_, err = Load(".", func() {})
	wantError(t, err, "needs Go")
}

const lesson = "version: 1\ntitle: Größe\nsource: crawl\nschema: snapshot\npages:\n  - text: x has {x.bits} bits.\n"

func TestLessonsAreReadAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lesson)
	must(t, err)
	dir := folderOf(t, map[string]string{
		"plain.yaml": lesson, "week 1, wide.yaml": wide, "notepad.yaml": "\ufeff" + strings.ReplaceAll(lesson, "\n", "\r\n"),
		"._plain.yaml": "\x00\x05", "notes.txt": "not a lesson",
	})
	got, err := ReadLessons([]string{dir, filepath.Join(dir, "plain.yaml")}, workspace.CheckLesson)
	must(t, err)
	if want := map[string]string{"plain": lesson, "week 1, wide": lesson, "notepad": lesson}; !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFaultyLessonsAreRefused(t *testing.T) {
	many := map[string]string{}
	for i := range 201 {
		many["l"+strconv.Itoa(i)+".yaml"] = lesson
	}
	for words, files := range map[string]map[string]string{
		"mine, page 1":             {"mine.yaml": strings.Replace(lesson, "x.bits", "x.bats", 1)},
		"mine.yaml:7":              {"mine.yaml": lesson + "colour: red\n"},
		"hide the built-in lesson": {"1.yaml": lesson},
		"has no lessons":           {"notes.txt": ""},
		"limit of 200":             many,
	} {
		_, err := ReadLessons([]string{folderOf(t, files)}, workspace.CheckLesson)
		wantError(t, err, words)
	}
	_, err := ReadLessons([]string{folderOf(t, map[string]string{"a.yaml": lesson}), folderOf(t, map[string]string{"a.yaml": lesson + "class: true\n"})}, workspace.CheckLesson)
	wantError(t, err, `both be the lesson "a"`)
}

func TestNoticesCoverWhatIsLinkedAndNoMore(t *testing.T) {
	checkout, _ := FindCheckout(".")
	notices, err := checkout.Notices(Browser)
	must(t, err)
	for words, want := range map[string]bool{
		"The Go runtime": true, "hajimehoshi/ebiten/v2 v": true, "Apache License": true, "internal/snapref/LICENSE": true,
		"Bigelow & Holmes": true, "Baekmuk": true, "SIL OPEN FONT LICENSE": true,
		"pgregory.net/rapid": false, "atotto/clipboard": false, "gzhttp/LICENSE": false,
	} {
		if strings.Contains(string(notices), words) != want {
			t.Errorf("that the notices have %q should be %v", words, want)
		}
	}
	bare := dependency{path: "bare", dir: t.TempDir(), folders: map[string]bool{".": true}}
	wantError(t, bare.eachNotice(nil), "no licence file")
}
