package play

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// options plays a scenario on one page, with no config of the user's.
func options(t *testing.T, page, scenario string) Options {
	t.Setenv("GATEWAY_HOME", t.TempDir())
	app := folder(t, map[string]string{"index.html": `<!doctype html><meta charset="utf-8">` + page})
	return Options{AppDir: app, Scenario: parse(t, scenario), OutDir: t.TempDir()}
}

const statusProbe = `"viewport": [300, 200], "probes": [{"name": "status", "selector": "#status"}],`

func equal(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(content)
}

func listing(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestExample(t *testing.T) {
	t.Setenv("GATEWAY_HOME", t.TempDir())
	scenario, err := LoadScenario(exampleScenario)
	check(t, err)
	out, played := t.TempDir(), map[string]bool{}
	manifest, err := Run(t.Context(), Options{
		AppDir: "../examples/courier/app", Scenario: scenario, OutDir: out,
		Progress: func(step Step) { played[step.Type] = true },
	})
	check(t, err)
	equal(t, len(played), len(actionTypes)+1)
	equal(t, manifest.Frames, []Frame{
		{"01-ready", filepath.Join(out, "01-ready.png"), 1, map[string]string{"status": "level 1: ready", "view": "day, panned 0, 0"}},
		{"02-delivered", filepath.Join(out, "02-delivered.png"), 7, map[string]string{"status": "level 1: delivered", "view": "day, panned 0, 0"}},
		{"03-night", filepath.Join(out, "03-night.png"), 13, map[string]string{"status": "level 2: ready", "view": "night, panned -76, 38"}},
	})
	equal(t, read(t, out, ManifestFile), string(manifest.JSON()))

	// WebGL has drawn the courier on the door.
	picture, err := png.Decode(strings.NewReader(read(t, out, "02-delivered.png")))
	check(t, err)
	equal(t, picture.Bounds().Size(), "(640,400)")
	courier := color.RGBAModel.Convert(picture.At(16+14*38+19, 48+3*38+19)).(color.RGBA)
	if courier.B < 200 || courier.R > 60 {
		t.Errorf("the courier's colour is %v", courier)
	}
}

func TestStableTextCountsFrameTime(t *testing.T) {
	// After the click the old text stands for a few frames, the last of them far longer than stableMs.
	// The key then tells whether the wait went on to see the new text stand.
	const page = `<p id="status"></p><button onclick="left = 5">Load</button><script>
let left = -1, text = "0 loading, old", changedAt = Infinity;
onkeydown = () => document.querySelector("p").textContent = text = performance.now() - changedAt >= 500 ? "settled" : "too early";
requestAnimationFrame(function frame(time) {
  requestAnimationFrame(frame);
  if (left === 0) [text, changedAt] = ["0 loading, new", time];
  document.querySelector("p").textContent = text;
  if (left-- === 1) for (const end = performance.now() + 1200; performance.now() < end; );
});</script>`
	manifest, err := Run(t.Context(), options(t, page, document(`{"type": "click", "selector": "button"},
		{"type": "wait-for-stable", "selector": "#status", "text": "0 loading", "stableMs": 600},
		{"type": "key-down", "keys": ["a"]}, {"type": "screenshot", "name": "after"}`, statusProbe)))
	check(t, err)
	equal(t, manifest.Frames[0].Probes, "map[status:settled]")
}

func TestStableTextRestartsWithTheDocument(t *testing.T) {
	// The text never changes, but the first three documents each last less than stableMs.
	const page = `<p id="status">same</p><p id="loads"></p><script>
loads.textContent = sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;
if (sessionStorage.loads < 4) setTimeout(() => location.reload(), 250)</script>`
	manifest, err := Run(t.Context(), options(t, page, document(`{"type": "wait-for-stable", "selector": "#status", "stableMs": 600},
		{"type": "screenshot", "name": "after"}`, `"probes": [{"name": "loads", "selector": "#loads"}, {"name": "none", "selector": "#none"}],`)))
	check(t, err)
	equal(t, manifest.Frames[0].Probes, "map[loads:4 none:(missing)]")
}

func TestFailedPlayLeavesItsEvidence(t *testing.T) {
	const page = `<p id="status">&lt;img src=x onerror=alert(1)&gt;</p><script>onkeyup = (event) => console.warn("released", event.key)</script>`
	o := options(t, page, document(`{"type": "screenshot", "name": "before"}, {"type": "key-down", "keys": ["Shift", "a"], "note": "<b>note"},
		{"type": "wait-for-stable", "selector": "#status", "text": "ready", "timeoutMs": 700}, {"type": "screenshot", "name": "after"}`, statusProbe))
	o.OutDir = folder(t, map[string]string{
		"after.png": "stale", "renamed.png": "stale", "mine.png": "not a frame",
		ManifestFile: `{"frames": [{"name": "renamed"}, {"name": "./mine"}]}`,
	})
	manifest, err := Run(t.Context(), o)
	if !errors.Is(err, ErrFailed) {
		t.Fatal(err)
	}
	const text = "<img src=x onerror=alert(1)>"
	equal(t, manifest.Error, `action 2 (wait-for-stable #status): gave up after 700ms: the text "ready" is not there; last text: "`+text+`"`)
	equal(t, []any{manifest.FailedAction.Index, manifest.FailedAction.Type, *manifest.FailedAction.LastText}, []any{2, "wait-for-stable", text})
	equal(t, manifest.Frames[1], Frame{FailureFrame, filepath.Join(o.OutDir, "_failure.png"), 2, map[string]string{"status": text}})
	equal(t, manifest.Diagnostics, []Diagnostic{{"console", "warning", "released a", "", 2}, {"console", "warning", "released Shift", "", 2}})
	equal(t, listing(t, o.OutDir), []string{"_failure.png", "before.png", ManifestFile, ReportFile, "mine.png"})

	report := read(t, o.OutDir, ReportFile)
	equal(t, strings.Count(report, "<img"), 2)
	equal(t, strings.Count(report, `src="data:image/png;base64,iVBOR`), 2)
	equal(t, strings.Contains(report, "<b>"), false)
	equal(t, strings.Contains(report, "&lt;img src=x onerror=alert(1)&gt;"), true)
}

func TestDiagnosticsAndEgress(t *testing.T) {
	var reached atomic.Int32
	neighbour := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer neighbour.Close()
	page := `<p id="status"></p><button onclick="go()">Go</button><script>
console.log("chatter"); console.error("early", 1, {a: 2}, [3]);
async function go() {
  await fetch("` + neighbour.URL + `/x", {mode: "no-cors"}).catch(() => {});
  const worker = new Worker(URL.createObjectURL(new Blob(["console.warn('from a worker'); postMessage(1)"])));
  worker.onmessage = () => { document.querySelector("p").textContent = "done"; throw new TypeError("boom: twice") };
}</script>`
	o := options(t, page, document(`{"type": "click", "selector": "button"}, {"type": "wait-for", "selector": "#status", "text": "done"},
		{"type": "screenshot", "name": "end"}`, statusProbe))
	manifest, err := Run(t.Context(), o)
	if !errors.Is(err, ErrFailed) || !strings.HasSuffix(manifest.Error, ": boom: twice") || manifest.FailedAction != nil {
		t.Errorf("%v: %s", err, manifest.JSON())
	}
	equal(t, listing(t, o.OutDir), []string{"_failure.png", "end.png", ManifestFile, ReportFile})
	equal(t, manifest.Diagnostics[0], Diagnostic{"console", "error", "early 1 {a: 2} [3]", "", -1})
	var later []string
	for _, diagnostic := range manifest.Diagnostics[1:] {
		if diagnostic.Kind != "console" || diagnostic.URL == "" {
			later = append(later, diagnostic.Kind+" "+diagnostic.Text)
		}
	}
	slices.Sort(later)
	equal(t, later, []string{"console from a worker", "page-error boom: twice", "request-failed net::ERR_BLOCKED_BY_ADMINISTRATOR"})
	equal(t, reached.Load(), 0)

	allow := fmt.Sprintf("[egress]\nallow = [%q]\n", neighbour.Listener.Addr())
	o.ConfigFile = filepath.Join(folder(t, map[string]string{"config.toml": allow}), "config.toml")
	_, _ = Run(t.Context(), o)
	equal(t, reached.Load(), 1)
}

func TestHungPageDoesNotHangThePlay(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	o := options(t, `<script>onkeyup = () => setTimeout(() => { for (;;); }, 20)</script>`,
		document(`{"type": "keys", "keys": ["a"], "durationMs": 1}, {"type": "wait", "durationMs": 300}, {"type": "click", "selector": "body"}`))
	o.Progress = func(step Step) {
		if step.Type == "wait" {
			interrupt()
		}
	}
	manifest, err := Run(ctx, o)
	if !errors.Is(err, ErrFailed) || manifest.FailedAction.Index != 2 {
		t.Errorf("%v: %s", err, manifest.JSON())
	}
}

func TestUnfitInput(t *testing.T) {
	o := options(t, "mine", document(`{"type": "screenshot", "name": "a"}, {"type": "click", "selector": "text=Start"}`))
	o.Progress = func(step Step) { t.Errorf("%s ran", step.Type) }
	missing, intoApp, empty := o, o, o
	missing.AppDir, intoApp.OutDir, empty.AppDir = filepath.Join(o.AppDir, "dist"), o.AppDir, t.TempDir()
	for want, options := range map[string]Options{
		`actions[1].selector: "text=Start" is not a valid CSS selector`: o,
		"dist is not a folder": missing, "would be overwritten": intoApp, "has no index.html": empty,
	} {
		_, err := Run(t.Context(), options)
		if bad, ok := errors.AsType[*InputError](err); !ok || !strings.Contains(bad.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	equal(t, strings.HasSuffix(read(t, o.AppDir, "index.html"), "mine"), true)
}

func TestAnotherModuleCanUseIt(t *testing.T) {
	root, err := filepath.Abs("..")
	check(t, err)
	module := folder(t, map[string]string{
		"go.mod":  "module other\ngo 1.26.0\n",
		"go.work": fmt.Sprintf("go 1.26.0\nuse .\nuse %q\n", root),
		"use.go": `package other
import ("context"; "cdpgateway/play")
func Check(ctx context.Context, s *play.Scenario) ([]play.Frame, []play.Diagnostic, *play.FailedAction) {
	m, _ := play.Run(ctx, play.Options{Scenario: s, Progress: func(play.Step) {}})
	return m.Frames, m.Diagnostics, m.FailedAction
}`,
	})
	build := exec.CommandContext(t.Context(), "go", "build", ".")
	build.Dir = module
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestARejectionInTheLastActionFailsThePlay(t *testing.T) {
	o := options(t, `<button onclick="Promise.reject(Error('late'))">Go</button>`, document(`{"type": "click", "selector": "button"}`))
	for range 8 { // without the wait for it, about half of the plays pass
		if _, err := Run(t.Context(), o); !errors.Is(err, ErrFailed) || !strings.HasSuffix(err.Error(), ": late") {
			t.Fatal(err)
		}
	}
}
