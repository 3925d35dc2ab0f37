package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
)

// apiWorkloads measures the ways in that are not CDP. Chromium has none of them, so on the direct
// target the same steps go through Playwright.
func apiWorkloads(p profile) []workload {
	beside := []string{gateway, direct}
	return []workload{
		{suite: "api", name: "HTTP navigate + fill + read", targets: beside, warmUps: 1, open: apiFill(openHTTP)},
		{suite: "api", name: "MCP navigate + fill + read", targets: beside, warmUps: 1, open: apiFill(openMCP)},
		{suite: "api", name: "HTTP session to first title", targets: []string{gateway}, rounds: p.size(2, 10), settles: true, open: openHTTPSessions},
		{suite: "api", name: shortPlay, targets: []string{gateway, launch}, rounds: p.size(1, 11), settles: true, open: openPlay},
	}
}

// An operation has a name in each API.
type operation struct{ tool, method, path string }

var (
	openSession  = operation{"session_create", http.MethodPost, "/v1/sessions"}
	closeSession = operation{"session_close", http.MethodDelete, "/v1/sessions/{sessionId}"}
	openAPIPage  = operation{"page_open", http.MethodPost, "/v1/pages"}
	navigate     = operation{"navigate", http.MethodPost, "/v1/pages/{pageId}/navigate"}
	fill         = operation{"type_text", http.MethodPost, "/v1/pages/{pageId}/fill"}
	readText     = operation{"get_text", http.MethodPost, "/v1/pages/{pageId}/text"}
	evaluate     = operation{"evaluate_javascript", http.MethodPost, "/v1/pages/{pageId}/evaluate"}
)

// An api is a client of the HTTP API or of MCP. A call returns the answer's text.
type api struct {
	call  func(ctx context.Context, op operation, params harness.P) (string, error)
	close func() error
	tree  tree // of the process that answers
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func openHTTP(_ context.Context, t *target) (api, error) {
	client := &http.Client{Transport: bearer(t.Token)}
	return api{tree: t.tree, close: func() error { return nil }, call: func(ctx context.Context, op operation, params harness.P) (string, error) {
		path := []byte(op.path)
		for key, value := range params {
			if slot := []byte("{" + key + "}"); bytes.Contains(path, slot) {
				path = bytes.Replace(path, slot, fmt.Append(nil, value), 1)
				delete(params, key)
			}
		}
		body, err := json.Marshal(params)
		if err != nil {
			return "", err
		}
		request, err := http.NewRequestWithContext(ctx, op.method, t.gateway.HTTP+string(path), bytes.NewReader(body))
		if err != nil {
			return "", err
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if err == nil && response.StatusCode >= http.StatusMultipleChoices {
			err = fmt.Errorf("%s %s: %s: %s", op.method, op.path, response.Status, answer)
		}
		if op == readText {
			return gjson.GetBytes(answer, "text").Str, err
		}
		return string(answer), err
	}}, nil
}

func openMCP(ctx context.Context, t *target) (api, error) {
	client := &http.Client{Transport: bearer(t.Token)}
	a, err := connectMCP(ctx, &mcp.StreamableClientTransport{Endpoint: t.gateway.HTTP + "/v1/mcp", HTTPClient: client, DisableStandaloneSSE: true})
	a.tree = t.tree
	return a, err
}

// openStdio starts `gateway mcp`, which has a browser of its own.
func openStdio(ctx context.Context, t *target) (api, error) {
	command := t.gateway.Command(context.WithoutCancel(ctx), "mcp", "--allow", "javascript:evaluate")
	a, err := connectMCP(ctx, &mcp.CommandTransport{Command: command})
	if err == nil {
		a.tree = tree{root: command.Process.Pid}
	}
	return a, err
}

func connectMCP(ctx context.Context, transport mcp.Transport) (api, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return api{}, err
	}
	return api{close: session.Close, call: func(ctx context.Context, op operation, params harness.P) (answer string, err error) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: op.tool, Arguments: params})
		if err != nil {
			return "", err
		}
		for _, content := range result.Content {
			switch content := content.(type) {
			case *mcp.TextContent:
				answer += content.Text
			case *mcp.ImageContent:
				answer += string(content.Data)
			case *mcp.EmbeddedResource:
				answer += string(content.Resource.Blob)
			}
		}
		if result.IsError {
			err = fmt.Errorf("%s: %s", op.tool, answer)
		}
		return answer, err
	}}, nil
}

// open opens a session with a page at url, and returns the page and what ends the session.
func (a api) open(ctx context.Context, url string) (page gjson.Result, end func(context.Context) error, err error) {
	session, err := a.call(ctx, openSession, harness.P{"executionPolicy": harness.P{"javascriptEvaluation": true}})
	if err != nil {
		return page, nil, err
	}
	id := gjson.Get(session, "id").Str
	end = func(ctx context.Context) error {
		_, err := a.call(ctx, closeSession, harness.P{"sessionId": id})
		return err
	}
	opened, err := a.call(ctx, openAPIPage, harness.P{"sessionId": id, "url": url})
	if err != nil {
		return page, nil, errors.Join(err, end(ctx))
	}
	return gjson.Parse(opened), end, nil
}

func apiFill(connect func(context.Context, *target) (api, error)) func(context.Context, *bench, *target) (trial, error) {
	return func(ctx context.Context, b *bench, t *target) (trial, error) {
		if t.gateway == nil {
			return client("playwright fill", setup{Count: 1})(ctx, b, t)
		}
		url, round := b.site.URL+"/cases/form.html", 0
		return b.onAPIPage(ctx, connect, t, url, "", func(ctx context.Context, a api, page string) error {
			round++
			name := fmt.Sprint("name ", round)
			if _, err := a.call(ctx, navigate, harness.P{"pageId": page, "url": url}); err != nil {
				return err
			}
			if _, err := a.call(ctx, fill, harness.P{"pageId": page, "selector": "#name", "text": name}); err != nil {
				return err
			}
			got, err := a.call(ctx, readText, harness.P{"pageId": page, "selector": "#name"})
			if err == nil && got != name {
				err = fmt.Errorf("the field holds %q, not %q", got, name)
			}
			return err
		})
	}
}

func openHTTPSessions(ctx context.Context, b *bench, t *target) (trial, error) {
	a, err := openHTTP(ctx, t)
	return trial{once: func(ctx context.Context) (values, error) {
		started := time.Now()
		page, end, err := a.open(ctx, b.site.URL+"/cases/one.html")
		if err != nil {
			return nil, err
		}
		measured := values{"time": milliseconds(started)}
		if title := page.Get("title").Str; title != "Page one" {
			err = fmt.Errorf("the title is %q", title)
		}
		return measured, errors.Join(err, end(ctx))
	}}, err
}
