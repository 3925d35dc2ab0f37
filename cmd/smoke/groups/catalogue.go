package groups

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
	"cdpgateway/pins/record"
)

// catalogue runs the operations that pins are recorded from. On the gateway they have a default
// token, so passing on both targets shows that the pins change no result.
func catalogue(client string) *suite.Group {
	about := "The pin catalogue's script-free operations for " + client + "-core, on a default token"
	return &suite.Group{Name: client + "-catalogue", About: about, CaseTimeout: longCase, Batch: func(t *T) (outcomes []suite.Outcome) {
		plan := record.Plan{Scratch: t.Folder(), Scripts: record.SkipScripts}
		root, err := harness.Root()
		t.Must(err)
		installed, err := record.Locate(filepath.Join(root, "e2e", "node_modules", client+"-core"))
		t.Must(err)
		if t.OnGateway() {
			plan.Socket = t.Gateway().Socket("new")
			plan.Token, err = t.Gateway().Token(t.Context())
			t.Must(err)
		} else {
			plan.Socket = browserPerSocket(t)
		}
		ran, err := record.Run(t.Context(), installed, plan)
		t.Must(err)
		for _, operation := range ran {
			outcome := suite.Outcome{Name: operation.Area + ": " + operation.Name, Status: suite.Passed, Seconds: float64(operation.Milliseconds) / 1000}
			if operation.Error != "" {
				outcome.Status, outcome.Cause = suite.Failed, operation.Error
			}
			outcomes = append(outcomes, outcome)
		}
		return outcomes
	}}
}

// browserPerSocket returns a socket URL that redirects each client to a plain Chromium of its own,
// as the gateway's `new` gives each a session of its own.
func browserPerSocket(t *T) string {
	var mu sync.Mutex
	var browsers []*harness.Chromium
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		browser, err := harness.StartChromium(r.Context())
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		browsers = append(browsers, browser)
		http.Redirect(w, r, browser.Socket, http.StatusFound)
	}))
	t.Cleanup(func() {
		server.Close()
		for _, browser := range browsers {
			t.Must(browser.Close())
		}
	})
	return "ws" + strings.TrimPrefix(server.URL, "http")
}
