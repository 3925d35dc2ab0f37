package record

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"

	"cdpgateway/internal/app"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/config"
	"cdpgateway/pins"
)

const installedClients = "../../e2e/node_modules"

func TestLocate(t *testing.T) {
	for dir, want := range map[string]string{
		installedClients + "/playwright-core":        "playwright-core 1.66.1",
		installedClients + "/playwright-core-1.62.1": "playwright-core 1.62.1",
		installedClients + "/@playwright/test/":      "playwright-core 1.66.1",
		installedClients + "/ws":                     "no Playwright or Puppeteer package",
		installedClients + "/..":                     filepath.Join("e2e", "node_modules", "playwright-core"),
		installedClients + "/absent":                 "no such file",
	} {
		if client, err := Locate(dir); !strings.Contains(fmt.Sprint(client, err), want) {
			t.Errorf("%s: got %v, %v; want %q", dir, client, err, want)
		}
	}
}

func TestRecordingProblems(t *testing.T) {
	call := func(text string, arguments ...cdp.Value) *cdp.Message {
		return &cdp.Message{SessionID: "S", Method: "Runtime.callFunctionOn", Params: cdp.Object("functionDeclaration", text, "arguments", arguments)}
	}
	onObject := call("(utility, ...args) => utility.run(...args)")
	onObject.Params = onObject.Params.With("objectId", "1.1.1")
	for want, m := range map[string]*cdp.Message{
		"it writes markup":       call("html => { document.body.innerHTML = html; }", cdp.Object("value", "<b>")),
		"which changes the page": call("node => node.focus()"),
		"wire format is unknown": onObject,
		"unserializableValue":    call("n => n", cdp.Object("unserializableValue", "1n")),
		"reported no script":     call("() => 1"),
	} {
		calls := newRecording()
		socket := calls.tap(capability.PageRead)
		socket.answer(&cdp.Message{Method: "Target.attachedToTarget", Params: cdp.Object("sessionId", "S")})
		socket.handles.Expect("S", pins.Result)(cdp.Object("result", cdp.Object("type", "object", "objectId", "1.1.1")))
		socket.command(m)
		if _, problems := calls.cut(); !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("got %q, want %q", problems, want)
		}
	}
}

// The tap sees what the socket's own tracker sees, and keeps the same table.
func TestHandleTableDoesNotGrowOver10000Operations(t *testing.T) {
	settings := config.Default()
	settings.Browser.Executable = os.Getenv("GATEWAY_BROWSER_EXECUTABLE")
	running, err := app.Start(settings, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	for _, name := range []string{Playwright, Puppeteer} {
		var mu sync.Mutex
		var socket *tap
		server := socketServer{hub: running.Hub, caps: capability.Default | capability.NetworkPrivate, newTap: func(needs capability.Set) *tap {
			mu.Lock()
			defer mu.Unlock()
			socket = newRecording().tap(needs)
			return socket
		}}
		stop, err := server.start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		client, _ := Locate(filepath.Join(installedClients, name))
		module, _ := filepath.Abs("testdata/rounds.mjs")
		var sizes []int
		outcomes, err := Run(t.Context(), client, Plan{Socket: server.url, Token: server.token, Scratch: t.TempDir(), Scripts: SkipScripts, Sections: module,
			Progress: func(int, int) {
				mu.Lock()
				defer mu.Unlock()
				sizes = append(sizes, socket.handles.Len())
			}})
		stop()
		if err != nil || len(outcomes) != 10 || failures(outcomes) != nil {
			t.Fatal(name, err, failures(outcomes))
		}
		// One sample may catch calls in flight, but a leak raises them all.
		if slices.Min(sizes[5:]) > slices.Max(sizes[:2]) || sizes[0] == 0 {
			t.Errorf("%s: the table holds %v handles after each 500 operations", name, sizes)
		}
		t.Log(name, sizes)
	}
}
