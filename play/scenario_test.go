package play

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cdpgateway/internal/driver"
)

const exampleScenario = "../examples/courier/delivery.play.json"

func document(actions string, more ...string) string {
	return `{"format": "molen/experience-play@1", "name": "test", ` + strings.Join(more, "") + ` "actions": [` + actions + `]}`
}

func parse(t *testing.T, text string) *Scenario {
	t.Helper()
	s, err := ParseScenario([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDefaults(t *testing.T) {
	got := parse(t, document(`{"type": "wait-for-stable", "selector": "a"}, {"type": "screenshot", "name": "b"},
		{"type": "drag", "selector": "c", "from": [0, 0.5], "to": [1, 1]}, {"type": "select", "selector": "d", "value": ""}`))
	want := &Scenario{name: "test", viewport: [2]int{1280, 720}, actions: []action{
		{kind: "wait-for-stable", selector: "a", stableMs: 750, timeoutMs: 15000},
		{kind: "screenshot", name: "b", timeoutMs: 30000},
		{kind: "drag", selector: "c", from: driver.Point{Y: 0.5}, to: driver.Point{X: 1, Y: 1}, steps: 12},
		{kind: "select", selector: "d"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	file, err := os.ReadFile(exampleScenario)
	if err != nil {
		t.Fatal(err)
	}
	clean := string(file)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, variant := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          wide,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"$schema":         strings.Replace(clean, "{", `{"$schema": "./play.schema.json",`, 1),
		"decimals":        strings.NewReplacer("200", "200.0", "640", "6.4e2").Replace(clean),
	} {
		if !reflect.DeepEqual(parse(t, variant), parse(t, clean)) {
			t.Errorf("%s changes the scenario", name)
		}
	}
}

func TestForeignFieldsOnlyWarn(t *testing.T) {
	s := parse(t, document(`{"type": "click", "selector": "a", "timeoutMs": 5, "comment": "x"}`, `"description": "mine",`))
	warnings := strings.Join(s.Warnings(), "\n")
	for _, place := range []string{"actions[0].comment:", "actions[0].timeoutMs:", "description:"} {
		if !strings.Contains(warnings, place) {
			t.Errorf("no %s in %s", place, warnings)
		}
	}
}

func TestProblemsNameTheirPlace(t *testing.T) {
	const wait = `{"type": "wait", "durationMs": 1}, `
	for text, want := range map[string]string{
		document(wait + `{"type": "waitFor", "selector": "a"}`):                        `actions[1].type: "waitFor" is not an action; did you mean "wait-for"?`,
		document(`{"type": "wait", "duration": 5}`):                                    `actions[0].duration: unknown field; did you mean "durationMs"?`,
		document(`{"type": "wait-for", "selector": "a", "txet": "b"}`):                 `actions[0].txet: unknown field; did you mean "text"?`,
		document(`{"type": "screenshot", "name": "a", "fullpage": true}`):              `actions[0].fullpage: unknown field; did you mean "fullPage"?`,
		document(`{"type": "key-down", "keys": ["w", "shift"]}`):                       `actions[0].keys[1]: "shift" is not a key; did you mean "Shift"?`,
		document(`{"type": "key-down", "keys": ["Up"]}`):                               `actions[0].keys[0]: "Up" is not a key; did you mean "ArrowUp"?`,
		document(`{"type": "key-up", "keys": "w"}`):                                    `actions[0].keys: must be an array of key names, such as ["Shift", "w"]`,
		document(`{"type": "wait", "durationMs": "5s"}`):                               `actions[0].durationMs: must be a whole number from 0 to 2147483647, without quotes or a unit`,
		document(`{"type": "wait", "durationMs": 1.5}`):                                `actions[0].durationMs: must be a whole number from 0 to 2147483647, without quotes or a unit`,
		document(`{"type": "drag", "selector": "a", "from": [0, 0], "to": [2, 0]}`):    `actions[0].to: must be [x, y], each from 0 to 1`,
		document(`{"type": "navigate", "path": "file:///"}`):                           `actions[0].path: must be a path in the app, such as /?level=2, or an http or https URL`,
		document(`{"type": "screenshot", "name": "../a"}`):                             `actions[0].name: must be up to 200 letters, digits, - and _, starting with a letter or digit (.png is added)`,
		document(strings.Repeat(`{"type": "screenshot", "name": "a"},`, 2) + `"wait"`): "actions[1].name: an earlier screenshot is already called \"a\"\nactions[2]: must be a JSON object",
		document(`{"type": "click"}`, `"veiwport": [1, 1],`):                           "actions[0].selector: is required\nveiwport: unknown field; did you mean \"viewport\"?",
		document(``, `"probes": [{"name": "a"}],`):                                     `probes[0].selector: is required`,
		`{"format": "molen/experience-play@2", "name": "a", "actions": []}`:            `format: must be "molen/experience-play@1", not "molen/experience-play@2"`,
		`[]`: `the scenario: must be a JSON object`,
	} {
		_, err := ParseScenario([]byte(text))
		if bad, ok := errors.AsType[*InputError](err); !ok || bad.Error() != want {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
	for _, broken := range []string{"{\n\"name\": \"a\",}", "{\n// why\n}", "{\"name\": 1,\n\"name\": 2}", "{\n\"name\": \"caf\xe9\"}"} {
		if _, err := ParseScenario([]byte(broken)); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q: %v", broken, err)
		}
	}
}

func TestPaths(t *testing.T) {
	for path, want := range map[string]string{
		"": "http://h/", "/a?b=c:d": "http://h/a?b=c:d", "a.html": "http://h/a.html", "?t=1:2": "http://h/?t=1:2",
		"#/route": "http://h/#/route", "//other/x": "http://other/x", "https://other/": "https://other/",
	} {
		if got := resolve("http://h", path); got != want {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
}

func FuzzParseScenario(f *testing.F) {
	file, err := os.ReadFile(exampleScenario)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := ParseScenario(data)
		if err != nil {
			if bad, ok := errors.AsType[*InputError](err); !ok || len(bad.Problems) == 0 {
				t.Fatalf("an error with no problem: %v", err)
			}
			return
		}
		for _, a := range s.actions {
			if actionTypes[a.kind].play == nil || strings.ContainsAny(a.name, "/.") || a.kind == "screenshot" && a.name == "" {
				t.Fatalf("accepted %+v", a)
			}
		}
	})
}
