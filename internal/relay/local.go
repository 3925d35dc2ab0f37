package relay

import (
	"context"
	"math"
	"sync"

	"cdpgateway/allowlist"
	"cdpgateway/broker"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/cdp"
)

// Local is a client inside the gateway. It is safe for concurrent use.
type Local struct {
	relay   *Relay
	onEvent func(*cdp.Message)
	done    chan struct{}

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan *cdp.Message
	err     error
}

// Attach opens a Local on a session, which it does not keep from timing out: see
// Session.Use. The grant alone decides on script, so a caller that passes on a
// user's script must itself ask Session.AllowsScript. onEvent, unless nil, runs on
// the browser's reader: it must not block or call back, and must Clone what it keeps.
func (h *Hub) Attach(session *broker.Session, grant auth.Grant, onEvent func(*cdp.Message)) (*Local, error) {
	l := &Local{onEvent: onEvent, done: make(chan struct{}), waiting: map[int]chan *cdp.Message{}}
	l.relay = h.newRelay(grant, localPeer{l})
	l.relay.guard = allowlist.NewGuard(grant.Capabilities, h.Pins, func() bool { return true })
	var err error
	if l.relay.client, err = session.Attach(sink{l.relay}); err != nil {
		return nil, err
	}
	return l, nil
}

// Call sends a command and waits for its result. A protocol error is a *cdp.Error.
func (l *Local) Call(ctx context.Context, sessionID, method string, params cdp.Value) (cdp.Value, error) {
	return l.Start(sessionID, method, params)(ctx)
}

// Start sends a command, and returns the function that waits for its result.
// Commands started by one goroutine reach the browser in order.
func (l *Local) Start(sessionID, method string, params cdp.Value) (wait func(context.Context) (cdp.Value, error)) {
	answer := make(chan *cdp.Message, 1)
	l.mu.Lock()
	l.lastID = l.lastID%math.MaxInt32 + 1
	id := l.lastID
	l.waiting[id] = answer
	l.mu.Unlock()
	l.relay.Send(&cdp.Message{ID: id, SessionID: sessionID, Method: method, Params: params})
	return func(ctx context.Context) (cdp.Value, error) {
		select {
		case reply := <-answer:
			return reply.Result, reply.Err()
		case <-l.done:
			return nil, l.Err()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Done is closed when the session has ended or Close was called.
func (l *Local) Done() <-chan struct{} { return l.done }

// Err says why Done is closed, and is nil before.
func (l *Local) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Close detaches from the session.
func (l *Local) Close() {
	l.relay.Close()
	localPeer{l}.Closed(broker.ErrSessionClosed)
}

type localPeer struct{ *Local }

func (l localPeer) Deliver(m *cdp.Message) {
	if m.Method != "" {
		if l.onEvent != nil {
			l.onEvent(m)
		}
		return
	}
	l.mu.Lock()
	answer := l.waiting[m.ID]
	delete(l.waiting, m.ID)
	l.mu.Unlock()
	answer <- &cdp.Message{Result: m.Result.Clone(), Error: m.Error.Clone()}
}

func (localPeer) Flush() {}

func (l localPeer) Closed(reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = reason
		close(l.done)
	}
}
