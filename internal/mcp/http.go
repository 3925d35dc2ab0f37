package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"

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

type endpoint struct {
	tools
	maxBody int64
	sdk     http.Handler
}

func newEndpoint(t tools, maxBody int64) endpoint {
	return endpoint{t, maxBody, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return t.server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody,
		// A rebound DNS name brings no bearer, while a reverse proxy brings its own Host.
		DisableLocalhostProtection: true,
	})}
}

// serve answers a plain tool call itself: the session that the SDK opens for each request takes
// longer than a quick command does. All else, and so every protocol error, is the SDK's.
func (e endpoint) serve(w http.ResponseWriter, r *http.Request, caller control.Caller) {
	if hasPlainHeaders(r) && r.ContentLength > 0 && r.ContentLength <= e.maxBody {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, "the request's body was cut short", http.StatusBadRequest)
			return
		}
		if plain, ok := readPlainCall(r.Header, body); ok && e.byName[plain.Params.Name] != nil {
			plain.answer(w, e.identity, e.byName[plain.Params.Name](r.Context(), caller, plain.Params.Arguments))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	e.serveBySDK(w, r, caller)
}

func (e endpoint) serveBySDK(w http.ResponseWriter, r *http.Request, caller control.Caller) {
	e.sdk.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callKey{}, call{caller, r.Context()})))
}
