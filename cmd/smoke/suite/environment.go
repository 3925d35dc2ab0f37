package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
)

// An environment is the target, the servers and the folders of one group.
type environment struct {
	Settings
	gateway  *harness.Gateway  // nil on other targets
	chromium *harness.Chromium // nil on other targets
	oracle   *harness.Chromium // a further browser, started on first use
	site     *fixture.Server
	tls      *httptest.Server
	dir      string // holds files/, the gateway's one download and upload root, and outside/
	product  string
	existing map[string]bool // the targets and contexts that were there before the group
	tokens   map[string]string

	mu      sync.Mutex
	methods map[string]bool
}

// open returns an environment that needs close, even along with an error.
func open(ctx context.Context, settings Settings, gatewayEnv []string) (*environment, error) {
	e := &environment{Settings: settings, existing: map[string]bool{}, tokens: map[string]string{}, methods: map[string]bool{}}
	var err error
	if e.site, err = fixture.Start(); err != nil {
		return e, err
	}
	e.tls = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<title>Self-signed</title>")
	}))
	e.tls.Config.ErrorLog = log.New(io.Discard, "", 0) // the browser is meant to reject the certificate
	e.tls.StartTLS()
	if e.dir, err = os.MkdirTemp("", "smoke"); err != nil {
		return e, err
	}
	if err := errors.Join(os.Mkdir(e.files(), 0o700), os.Mkdir(e.outside(), 0o700), e.startTarget(ctx, gatewayEnv)); err != nil {
		return e, err
	}
	client, err := harness.Dial(ctx, e.Endpoint, e.Token)
	if err != nil {
		return e, fmt.Errorf("connect to %s: %w", e.Endpoint, err)
	}
	defer client.Close()
	version, err := client.Call(ctx, "", "Browser.getVersion", nil)
	if err != nil {
		return e, err
	}
	e.product = version.Get("product").Str
	pages, contexts, err := e.leftovers(ctx, client)
	for _, id := range slices.Concat(pages, contexts) {
		e.existing[id] = true
	}
	return e, err
}

func (e *environment) files() string   { return filepath.Join(e.dir, "files") }
func (e *environment) outside() string { return filepath.Join(e.dir, "outside") }

func (e *environment) startTarget(ctx context.Context, gatewayEnv []string) (err error) {
	switch e.Target {
	case Chromium:
		if e.chromium, err = harness.StartChromium(ctx); err == nil {
			e.Endpoint = e.chromium.CDP
		}
	case Gateway:
		config := fmt.Sprintf("[files]\ndownload_roots = [%[1]q]\nupload_roots = [%[1]q]\n", e.files())
		if e.gateway, err = harness.StartGateway(ctx, harness.Options{Config: config, Env: gatewayEnv}); err == nil {
			e.Endpoint = e.gateway.CDP
			e.Token, err = e.token(ctx, "--allow", "javascript:evaluate")
		}
	}
	return err
}

// token mints a bearer once for each set of flags. Other targets have only the one that they came with.
func (e *environment) token(ctx context.Context, flags ...string) (string, error) {
	if e.gateway == nil {
		return e.Token, nil
	}
	key := strings.Join(flags, " ")
	if e.tokens[key] != "" {
		return e.tokens[key], nil
	}
	token, err := e.gateway.Token(ctx, flags...)
	e.tokens[key] = token
	return token, err
}

func (e *environment) sent(method string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.methods[method] = true
}

// leftovers lists the pages and contexts that were not there before the group.
func (e *environment) leftovers(ctx context.Context, client *harness.Client) (pages, contexts []string, err error) {
	added := func(ids gjson.Result) (list []string) {
		for _, id := range ids.Array() {
			if !e.existing[id.Str] {
				list = append(list, id.Str)
			}
		}
		return list
	}
	targets, err := client.Call(ctx, "", "Target.getTargets", nil)
	if err != nil {
		return nil, nil, err
	}
	listed, err := client.Call(ctx, "", "Target.getBrowserContexts", nil)
	return added(targets.Get(`targetInfos.#(type=="page")#.targetId`)), added(listed.Get("browserContextIds")), err
}

// reset closes what a case opened and left, and nothing that was there before the group.
func (e *environment) reset(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, defaultCaseTimeout)
	defer cancel()
	client, err := harness.Dial(ctx, e.Endpoint, e.Token)
	if err != nil {
		return fmt.Errorf("connect to clean up: %w", err)
	}
	defer client.Close()
	for pause := time.Millisecond; ; pause *= 2 {
		pages, contexts, err := e.leftovers(ctx, client)
		if err != nil {
			return fmt.Errorf("clean up: %w", err)
		}
		if len(pages)+len(contexts) == 0 {
			return nil
		}
		// These fail for what is closing already; the next listing is the judge.
		for _, id := range contexts {
			_, _ = client.Call(ctx, "", "Target.disposeBrowserContext", P{"browserContextId": id})
		}
		for _, id := range pages {
			_, _ = client.Call(ctx, "", "Target.closeTarget", P{"targetId": id})
		}
		time.Sleep(min(pause, time.Second))
	}
}

func (e *environment) close() error {
	var errs []error
	if e.gateway != nil {
		errs = append(errs, e.gateway.Close())
		fmt.Fprintf(e.Log, "=== the gateway's log\n%s\n", e.gateway.Log())
	}
	for _, browser := range []*harness.Chromium{e.chromium, e.oracle} {
		if browser != nil {
			errs = append(errs, browser.Close())
			fmt.Fprintf(e.Log, "=== Chromium's log\n%s\n", browser.Log())
		}
	}
	if e.site != nil {
		e.site.Close()
		e.tls.Close()
	}
	return errors.Join(append(errs, os.RemoveAll(e.dir))...)
}
