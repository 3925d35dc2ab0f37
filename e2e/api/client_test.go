// Package api tests the HTTP API and MCP from outside, against the built gateway.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/tidwall/gjson"

	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

type P = harness.P

var specification = sync.OnceValues(func() (*openapi3.T, routers.Router) {
	document, err := openapi3.NewLoader().LoadFromFile("../../docs/openapi.yaml")
	if err != nil {
		panic(err)
	}
	document.Servers = nil                    // the tests' ports differ
	router, err := legacy.NewRouter(document) // which also validates the document
	if err != nil {
		panic(err)
	}
	for _, binary := range []string{"image/png", "image/jpeg", "application/pdf"} {
		openapi3filter.RegisterBodyDecoder(binary, openapi3filter.FileBodyDecoder)
	}
	return document, router
})

// client calls the HTTP API, and holds every answer to docs/openapi.yaml.
type client struct {
	*testing.T
	gateway *harness.Gateway
	site    *fixture.Server
	token   string
	// succeeded collects the operations that have answered with success.
	succeeded *sync.Map
}

// start runs a gateway and the fixture site. The client has the operator's default token.
func start(t *testing.T, options harness.Options) client {
	t.Helper()
	return client{T: t, gateway: harnesstest.Gateway(t, options), site: startSite(t), succeeded: new(sync.Map)}.with()
}

func startSite(t *testing.T) *fixture.Server {
	site, err := fixture.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(site.Close)
	return site
}

// with returns the client with a token from these flags of `gateway token`.
func (c client) with(flags ...string) client {
	c.token = harnesstest.Token(c.T, c.gateway, flags...)
	return c
}

func (c client) in(t *testing.T) client {
	c.T = t
	return c
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) get(path string) gjson.Result { return gjson.GetBytes(a.body, path) }

// send makes a request such as "GET /v1/pages". A body is JSON, unless it is a reader.
func (c client) send(request string, body any, headers ...string) answer {
	c.Helper()
	method, path, _ := strings.Cut(request, " ")
	content, isRaw := body.(io.Reader)
	if body != nil && !isRaw {
		text, _ := json.Marshal(body)
		content = bytes.NewReader(text)
	}
	r, err := http.NewRequestWithContext(harnesstest.Context(c.T), method, c.gateway.HTTP+path, content)
	if err != nil {
		c.Fatal(err)
	}
	r.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		c.Fatal(err)
	}
	defer response.Body.Close()
	got := answer{status: response.StatusCode, header: response.Header}
	if got.body, err = io.ReadAll(response.Body); err != nil {
		c.Fatal(err)
	}
	c.conform(r, got, !isRaw)
	return got
}

func (c client) conform(r *http.Request, got answer, checkRequest bool) {
	c.Helper()
	document, router := specification()
	route, params, err := router.FindRoute(r)
	if err != nil {
		var body any
		_ = json.Unmarshal(got.body, &body)
		if err := document.Components.Schemas["Error"].Value.VisitJSON(body); err != nil {
			c.Errorf("%s %s is not in the specification, yet answers %s", r.Method, r.URL.Path, got.body)
		}
		return
	}
	input := &openapi3filter.RequestValidationInput{
		Request: r, PathParams: params, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, ExcludeRequestBody: !checkRequest},
	}
	if got.status < 300 {
		c.succeeded.Store(route.Operation.OperationID, true)
		if r.GetBody != nil {
			r.Body, _ = r.GetBody()
		}
		if err := openapi3filter.ValidateRequest(context.Background(), input); err != nil {
			c.Errorf("%s %s succeeded against the specification: %v", r.Method, r.URL.Path, err)
		}
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: got.status, Header: got.header}
	if err := openapi3filter.ValidateResponse(context.Background(), output.SetBodyBytes(got.body)); err != nil {
		c.Errorf("%s %s: %v", r.Method, r.URL.Path, err)
	}
}

func (c client) ok(request string, body any, headers ...string) answer {
	c.Helper()
	got := c.send(request, body, headers...)
	if got.status >= 300 {
		c.Fatalf("%s: %d %s", request, got.status, got.body)
	}
	return got
}

func (c client) fails(request string, body any, status int, code, phrase string) answer {
	c.Helper()
	got := c.send(request, body)
	if got.status != status || got.get("error.code").Str != code || !strings.Contains(got.get("error.message").Str, phrase) {
		c.Errorf("%s: got %d %.300s, want %d %s with %q", request, got.status, got.body, status, code, phrase)
	}
	return got
}

var scriptOn = P{"executionPolicy": P{"javascriptEvaluation": true}}

// open opens a session and a page at a path of the fixture, and returns their ids.
func (c client) open(options any, path string) (session, page string) {
	c.Helper()
	session = c.ok("POST /v1/sessions", options).get("id").Str
	return session, c.ok("POST /v1/pages", P{"sessionId": session, "url": c.site.URL + path}).get("id").Str
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}
