package driver_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"cdpgateway/broker"
	"cdpgateway/internal/app"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/config"
	"cdpgateway/internal/driver"
)

// All tests share one browser, reached through the allowlist and the broker.
var (
	browser   *driver.Browser
	session   *broker.Session
	transport driver.Transport
)

func TestMain(m *testing.M) {
	settings := config.Default()
	settings.Browser.Executable, settings.Browser.Spare, settings.Browser.WarmPages = os.Getenv("GATEWAY_BROWSER_EXECUTABLE"), false, 0
	gateway, err := app.Start(settings, zap.NewNop())
	if err != nil {
		log.Fatal(err)
	}
	defer gateway.Close()
	grant := auth.Grant{Principal: "test", Capabilities: capability.Default | capability.NetworkPrivate | driver.OwnNeeds}
	if session, err = gateway.Broker.Open(context.Background(), grant, broker.OpenOptions{}); err != nil {
		log.Panic(err)
	}
	session.KeepDownloads()
	browser, err = driver.Open(new(atomic.Int64), func(onEvent func(*cdp.Message)) (driver.Transport, error) {
		transport, err = gateway.Attach(session, grant, onEvent)
		return transport, err
	})
	if err != nil {
		log.Panic(err)
	}
	defer browser.Close()
	m.Run()
}

// stage is a page on a site of the test's own.
type stage struct {
	*testing.T
	page *driver.Page
	mux  *http.ServeMux
	url  string
}

// show opens a page with this markup, in which log(x) appends to window.seen.
func show(t *testing.T, markup string) *stage {
	t.Helper()
	s := &stage{T: t, mux: http.NewServeMux()}
	server := httptest.NewServer(s.mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.serve("/{$}", markup)
	var err error
	if s.page, err = browser.NewPage(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.ClosePage(context.Background(), s.page.ID()) })
	s.must("navigate", `{"url": "`+s.url+`"}`)
	return s
}

// serve adds a page. OTHER_SITE in it is the same server under another name.
func (s *stage) serve(pattern, markup string) {
	markup = strings.ReplaceAll(markup, "OTHER_SITE", strings.Replace(s.url, "127.0.0.1", "localhost", 1))
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><meta charset="utf-8"><script>seen = []; log = (x) => void seen.push(x)</script>`+markup)
	})
}

func (s *stage) run(name, params string) (any, error) {
	for _, command := range driver.Commands {
		if command.Name == name {
			run, err := command.Bind([]byte(params))
			if err != nil {
				return nil, err
			}
			ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
			defer cancel()
			return run(ctx, s.page)
		}
	}
	panic("no command " + name)
}

func (s *stage) must(name, params string) any {
	s.Helper()
	result, err := s.run(name, params)
	if err != nil {
		s.Fatalf("%s %s: %v", name, params, err)
	}
	return result
}

// fails runs a command that must fail with the code, and a message that has the phrase.
func (s *stage) fails(name, params string, code driver.Code, phrase string) driver.Error {
	s.Helper()
	_, err := s.run(name, params)
	failure, _ := errors.AsType[*driver.Error](err)
	if failure == nil || failure.Code != code || !strings.Contains(failure.Message, phrase) {
		s.Fatalf("%s %s: got %#v, want %s with %q", name, params, err, code, phrase)
	}
	return *failure
}

// eval returns an expression's value: a string as it is, anything else as JSON.
func (s *stage) eval(expression string) string {
	s.Helper()
	params, _ := json.Marshal(map[string]string{"expression": expression})
	value := s.must("evaluate", string(params)).(driver.Evaluation).Value
	if value.Kind() == cdp.String {
		return value.Text()
	}
	return value.String()
}

func (s *stage) wantSeen(want string) {
	s.Helper()
	equal(s.T, s.eval(`seen.splice(0).join(" ")`), want)
}

func (s *stage) snapshot() string {
	s.Helper()
	return s.must("snapshot", "").(driver.Snapshot).Snapshot
}

// ref returns the parameters that name the snapshot's line with this text.
func (s *stage) ref(line string) string {
	s.Helper()
	snapshot := s.snapshot()
	_, rest, found := strings.Cut(snapshot, line+" [ref=")
	if !found {
		s.Fatalf("no %s in\n%s", line, snapshot)
	}
	ref, _, _ := strings.Cut(rest, "]")
	return `"ref": "` + ref + `"`
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}
