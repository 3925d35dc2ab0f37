// Package daemon_test drives `gateway cdp` from outside, with the real browser and real clients.
package daemon_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

type P = harness.P

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a running gateway with the operator's token, which here may run script.
type rig struct {
	*harness.Gateway
	t     *testing.T
	ctx   context.Context
	token string

	adminToken string // minted on first use
}

func start(t *testing.T, config string, env ...string) *rig {
	t.Helper()
	return startWith(t, harness.Options{Config: config, Env: env})
}

func startWith(t *testing.T, options harness.Options) *rig {
	t.Helper()
	r := &rig{Gateway: ht.Gateway(t, options), t: t, ctx: ht.Context(t)}
	r.token = r.mint("--allow", "javascript:evaluate")
	return r
}

func (r *rig) mint(flags ...string) string { return ht.Token(r.t, r.Gateway, flags...) }

func (r *rig) tenant(name string) string {
	return r.mint("--principal", name, "--allow", "javascript:evaluate,network:private")
}

func (r *rig) dial(id, token string) *harness.Client { return ht.Dial(r.t, r.Socket(id), token) }

func (r *rig) page(id, token, url string) harness.Page { return ht.Page(r.t, r.dial(id, token), url) }

func (r *rig) eval(page harness.Page, expression string) string {
	r.t.Helper()
	value, err := page.Evaluate(r.ctx, expression)
	if err != nil {
		r.t.Fatalf("%.80s: %v", expression, err)
	}
	return value.String()
}

// refusal dials, and returns the HTTP error that it must get.
func (r *rig) refusal(id, token string) *harness.StatusError {
	r.t.Helper()
	_, err := harness.Dial(r.ctx, r.Socket(id), token)
	refused, ok := errors.AsType[*harness.StatusError](err)
	if !ok {
		r.t.Fatalf("connecting to %s gave %v, want a refusal", id, err)
	}
	return refused
}

func (r *rig) wantClosed(c *harness.Client, code websocket.StatusCode, reason string) {
	r.t.Helper()
	if frame, err := c.WaitClosed(r.ctx); err != nil || frame.Code != code || !strings.Contains(frame.Reason, reason) {
		r.t.Errorf("closed with %v (%v), want %v and %q", frame, err, code, reason)
	}
}

func (r *rig) logged(parts ...string) string {
	r.t.Helper()
	line, err := r.WaitLog(r.ctx, parts...)
	if err != nil {
		r.t.Fatalf("no log line with %q: %v", parts, err)
	}
	return line
}

// node runs one case of clients.mjs.
func (r *rig) node(name, token string, args ...string) {
	r.t.Helper()
	ht.Node(r.t, harness.Script{Path: "daemon/clients.mjs", Args: append([]string{name}, args...), Endpoint: r.CDP, Token: token})
}

// until polls state that raises no event, such as the process table.
func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for !holds() {
		select {
		case <-r.ctx.Done():
			r.t.Fatalf("it never happened that %s", what)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// processes lists the gateway's descendants whose command line holds part.
func (r *rig) processes(part string) []harness.Process {
	return slices.DeleteFunc(must(harness.Tree(r.PID())), func(p harness.Process) bool {
		return p.PID == r.PID() || !strings.Contains(p.Command, part)
	})
}

// browsers lists the gateway's own children, each the leader of a process group.
func (r *rig) browsers() (pids []int) {
	for _, p := range r.processes("--remote-debugging-pipe") {
		if p.Parent == r.PID() {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

func signalGroup(pid int, signal syscall.Signal) { _ = syscall.Kill(-pid, signal) }

// survivors lists the processes anywhere that use this gateway's temporary folder.
func (r *rig) survivors() []harness.Process {
	return slices.DeleteFunc(must(harness.Processes()), func(p harness.Process) bool { return !strings.Contains(p.Command, r.TempDir+"/") })
}

func (r *rig) scratchFiles(nameOrPart string) (found []string) {
	_ = filepath.WalkDir(r.TempDir, func(path string, _ fs.DirEntry, _ error) error {
		if path != r.TempDir && strings.Contains(path[len(r.TempDir):], nameOrPart) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

// site is a loopback server that records what it was asked for.
type site struct {
	*httptest.Server
	mu   sync.Mutex
	hits []string
}

func newSite(t *testing.T) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits = append(s.hits, r.URL.Path)
		s.mu.Unlock()
		query := r.URL.Query()
		w.Header().Set("Access-Control-Allow-Origin", "*")
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, query.Get("to"), http.StatusFound)
		case "/script.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, query.Get("text"))
		case "/download":
			w.Header().Set("Content-Disposition", `attachment; filename="report.txt"`)
			_, _ = io.WriteString(w, "report"+strings.Repeat(" ", len(query.Get("big"))<<20))
		default:
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, `<title>Form</title><label>Name <input id=name></label><input id=file type=file>
				<button onclick="out.textContent = 'Hello ' + document.querySelector('#name').value">Greet</button>
				<p id=out></p><a id=download href=/download>Report</a>`, query.Get("html"))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) paths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.hits)
}

func (s *site) address() string { return s.Listener.Addr().String() }

// byName is the same server as another site, under a name that resolves to loopback.
func (s *site) byName() string { return strings.Replace(s.URL, "127.0.0.1", "localhost", 1) }
