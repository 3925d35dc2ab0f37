package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdpgateway/internal/control"
)

// Handler serves MCP over streamable HTTP. It keeps no MCP sessions, so that each request stands on
// its own bearer; callerOf says whose that is.
func Handler(service *control.Service, maxBody int64, callerOf func(*http.Request) control.Caller) http.Handler {
	// Most daemons never see an MCP request, and need not hold its schemas.
	endpoint := sync.OnceValue(func() endpoint { return newEndpoint(newTools(service), maxBody) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { endpoint().serve(w, r, callerOf(r)) })
}

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	callMethod    = "tools/call"
	// From this protocol version on there is no handshake, and each message says who sends it.
	selfDescribing = "2026-07-28"
)

// envelope is as much of a message as says what it is.
type envelope struct {
	ID     jsontext.Value `json:"id"`
	Method string         `json:"method"`
	Params struct {
		RequestID jsontext.Value `json:"requestId"` // of the call to cancel
	} `json:"params"`
}

type endpoint struct {
	tools
	maxBody int64
	sdk     http.Handler
	running *running
}

func newEndpoint(t tools, maxBody int64) endpoint {
	return endpoint{t, maxBody, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return t.server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody,
		// A rebound DNS name brings no bearer, while a reverse proxy brings its own Host.
		DisableLocalhostProtection: true,
	}), newRunning()}
}

// serve answers a plain tool call itself: the session that the SDK opens for each request takes
// longer than a quick command does. All else, and so every protocol error, is the SDK's.
func (e endpoint) serve(w http.ResponseWriter, r *http.Request, caller control.Caller) {
	limited := http.MaxBytesReader(w, r.Body, e.maxBody)
	body, err := io.ReadAll(limited)
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), limited)) // which repeats its error
	plain, isPlain := readPlainCall(r, body)
	message := envelope{ID: plain.ID, Method: plain.Method}
	if err != nil || !isPlain && json.Unmarshal(body, &message) != nil {
		e.serveBySDK(w, r, call{caller, r.Context()})
		return
	}

	life, done := e.running.track(w, r, caller, message)
	defer done()
	if run := e.byName[plain.Params.Name]; isPlain && run != nil {
		plain.answer(w, e.identity, run(life, caller, plain.Params.Arguments))
		return
	}
	if message.Method == callMethod {
		// The tool ends with life and says why. If the request ended too, the SDK would answer nothing.
		r = r.WithContext(context.WithoutCancel(life))
	}
	e.serveBySDK(w, r, call{caller, life})
}

func (e endpoint) serveBySDK(w http.ResponseWriter, r *http.Request, c call) {
	e.sdk.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callKey{}, c)))
}
