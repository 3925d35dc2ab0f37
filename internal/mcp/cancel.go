package mcp

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"

	"cdpgateway/internal/control"
)

// running holds the tool calls under way over HTTP. Before protocol version selfDescribing, a client
// cancels one by a second request, which a stateless SDK cannot connect with the first.
type running struct {
	mu    sync.Mutex
	calls map[callName]context.CancelFunc
}

// callName has a session because clients that share a token all number their calls alike.
type callName struct{ principal, session, id string }

func newRunning() *running { return &running{calls: map[callName]context.CancelFunc{}} }

// track returns the context in which to serve a request, and the function to call after it.
func (c *running) track(w http.ResponseWriter, r *http.Request, caller control.Caller, message envelope) (_ context.Context, done func()) {
	session := r.Header.Get(sessionHeader)
	switch {
	case r.Header.Get(versionHeader) >= selfDescribing: // it cancels by hanging up
	case message.Method == "initialize":
		w.Header().Set(sessionHeader, rand.Text()) // only a name: nothing is kept for it
	case session == "":
	case message.Method == "notifications/cancelled":
		c.cancel(callName{caller.Principal, session, string(message.Params.RequestID)})
	case message.Method == callMethod:
		return c.add(r.Context(), callName{caller.Principal, session, string(message.ID)})
	}
	return r.Context(), func() {}
}

func (c *running) add(ctx context.Context, name callName) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[name] = cancel
	return ctx, func() {
		cancel()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, name)
	}
}

func (c *running) cancel(name callName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.calls[name]; cancel != nil {
		cancel()
	}
}
