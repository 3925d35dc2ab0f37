package mcp

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdpgateway/internal/control"
)

const testMaxBody = 4096

// echoEndpoint has tools that need no browser, and counts the calls that went past the SDK.
func echoEndpoint() (e endpoint, plainCalls *atomic.Int64) {
	t, plainCalls := newTools(nil), new(atomic.Int64)
	t.server.RemoveTools(slices.Collect(maps.Keys(t.byName))...)
	clear(t.byName)
	for _, name := range []string{"echo", "fail"} {
		t.addTool(name, "", readOnly, &jsonschema.Schema{Type: "object"}, func(ctx context.Context, _ control.Caller, arguments []byte) (any, error) {
			if ctx.Value(callKey{}) == nil {
				plainCalls.Add(1)
			}
			return &mcp.CallToolResult{IsError: name == "fail", Content: []mcp.Content{
				&mcp.TextContent{Text: string(arguments)},
				&mcp.TextContent{Text: "<a>\u2028\"\xff"},
				&mcp.TextContent{},
				&mcp.ImageContent{MIMEType: "image/png", Data: []byte{0, 255}},
				&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "gateway:x", Blob: []byte{1}}},
			}}, nil
		})
	}
	return newEndpoint(t, testMaxBody), plainCalls
}

// sameAsSDK sends one request both ways. Each line of headers replaces one of a good request's,
// or with a leading + adds to it.
func sameAsSDK(t *testing.T, e endpoint, headers, body string) {
	t.Helper()
	ask := func(serve func(http.ResponseWriter, *http.Request, control.Caller)) []any {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body))
		r.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			versionHeader: {selfDescribing}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"echo"},
		}
		for line := range strings.SplitSeq(headers, "\n") {
			name, value, _ := strings.Cut(line, ": ")
			name, adds := strings.CutPrefix(name, "+")
			if !adds {
				r.Header.Del(name)
			}
			if value != "" {
				r.Header.Add(name, value)
			}
		}
		w := httptest.NewRecorder()
		serve(w, r, control.Caller{})
		var answer any
		if json.Unmarshal(w.Body.Bytes(), &answer) != nil {
			answer = w.Body.String()
		}
		return []any{w.Code, w.Header().Get("Content-Type"), answer}
	}
	bySDK := func(w http.ResponseWriter, r *http.Request, caller control.Caller) {
		e.serveBySDK(w, r, call{caller, r.Context()})
	}
	if got, want := ask(e.serve), ask(bySDK); !reflect.DeepEqual(got, want) {
		t.Errorf("%q %s\ngot     %v\nthe SDK %v", headers, body, got, want)
	}
}

const (
	handshakeCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"a": [1]}}}`
	describedCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"a": [1]},"_meta":{` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"c","version":"1"},` +
		`"io.modelcontextprotocol/clientCapabilities":{"roots":{}}}}}`
)

func edited(body, old, replacement string) string { return strings.Replace(body, old, replacement, 1) }

var requests = []struct {
	headers, body string
	plain         bool
}{
	{"", describedCall, true},
	{"", edited(describedCall, `"id":1`, `"id":"a\"b"`), true},
	{"", edited(describedCall, `"arguments":{"a": [1]},`, ``), true},
	{"", edited(describedCall, `{"a": [1]}`, `null`), true},
	{"Mcp-Name: fail", edited(describedCall, "echo", "fail"), true},
	{versionHeader + ": 2025-03-26", handshakeCall, true},
	{versionHeader + ": 2025-06-18", handshakeCall, true},
	{versionHeader + ": 2025-11-25", edited(handshakeCall, `"name"`, `"_meta":{"progressToken":7},"name"`), true},

	{versionHeader, handshakeCall, false},
	{versionHeader + ": 2999-01-01", edited(describedCall, selfDescribing, "2999-01-01"), false},
	{versionHeader + ": 2025-11-25", describedCall, false},
	{versionHeader + ": 2025-03-26", "[" + handshakeCall + "]", false},
	{"Mcp-Name: fail", describedCall, false},
	{"+Mcp-Name: fail", describedCall, false},
	{"Mcp-Name", describedCall, false},
	{"Mcp-Method: tools/list", describedCall, false},
	{"Content-Type: text/plain", describedCall, false},
	{"Accept: text/html", describedCall, false},
	{"Last-Event-Id: 1", describedCall, false},
	{"Mcp-Name: other", edited(describedCall, "echo", "other"), false},
	{"", handshakeCall, false},
	{"", describedCall[:50], false},
	{"", edited(describedCall, `"2.0"`, `"1.0"`), false},
	{"", edited(describedCall, `"id":1,`, ``), false},
	{"", edited(describedCall, `"id":1`, `"id":1.5`), false},
	{"", edited(describedCall, `"name":"echo"`, `"name":"echo","name":"fail"`), false},
	{"", edited(describedCall, `"name":"echo"`, `"name":"echo","requestState":"s"`), false},
	{"", edited(describedCall, `"name":"c"`, `"name":1`), false},
	{"", edited(describedCall, `{"name":"c","version":"1"}`, `null`), false},
	{"", edited(describedCall, `{"roots":{}}`, `null`), false},
	{"", edited(describedCall, "clientCapabilities", "other"), false},
	{"", edited(describedCall, "[1]", `"`+strings.Repeat("a", testMaxBody)+`"`), false},
}

func TestPlainCallsAreAnsweredAsTheSDKWould(t *testing.T) {
	e, plainCalls := echoEndpoint()
	for _, request := range requests {
		sameAsSDK(t, e, request.headers, request.body)
		if plain := plainCalls.Swap(0) == 1; plain != request.plain {
			t.Errorf("%q %.300s: plain is %v", request.headers, request.body, plain)
		}
	}
}

func TestOnlyAWholePostRunsATool(t *testing.T) {
	e, plainCalls := echoEndpoint()
	for _, request := range []struct {
		method, body string
		status       int
	}{
		{http.MethodGet, handshakeCall, http.StatusMethodNotAllowed},
		{http.MethodPost, handshakeCall + strings.Repeat(" ", testMaxBody), http.StatusRequestEntityTooLarge},
	} {
		r := httptest.NewRequestWithContext(t.Context(), request.method, "/", strings.NewReader(request.body))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, versionHeader: {"2025-11-25"}}
		w := httptest.NewRecorder()
		if e.serve(w, r, control.Caller{}); w.Code != request.status || plainCalls.Load() != 0 {
			t.Errorf("%s: status %d, and %d calls ran", request.method, w.Code, plainCalls.Load())
		}
	}
}

func FuzzPlainCall(f *testing.F) {
	for _, request := range requests {
		f.Add(request.headers, request.body)
	}
	e, _ := echoEndpoint()
	f.Fuzz(func(t *testing.T, headers, body string) {
		switch {
		case strings.Contains(body, "listen"): // a subscription stays open
		case strings.HasPrefix(strings.TrimSpace(body), "["): // a batch is answered in no fixed order
		case len(body) > 2000, errors.Is(json.Unmarshal([]byte(body), new(any)), strconv.ErrRange):
			// The SDK refuses deep nesting and huge numbers, which a plain call leaves to the tool.
		default:
			sameAsSDK(t, e, headers, body)
		}
	})
}

// A new SDK or protocol version that makes calls slow again fails here.
func TestTheSDKsClientWritesPlainCalls(t *testing.T) {
	e, plainCalls := echoEndpoint()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { e.serve(w, r, control.Caller{}) }))
	defer server.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: server.URL}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo"}); err != nil || plainCalls.Load() != 1 {
		t.Errorf("%d plain calls, %v", plainCalls.Load(), err)
	}
}
