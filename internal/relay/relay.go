// Package relay is one client's checked path to the browser: each command goes to
// the allowlist and then to the broker. Sockets and in-process callers both use it.
package relay

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"cdpgateway/allowlist"
	"cdpgateway/broker"
	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

// Hub is what all relays share. Set its fields before the first use.
type Hub struct {
	Broker      *broker.Broker
	Pins        *pins.Store
	Log         *zap.Logger
	Audit       *audit.Log
	MaxInFlight int
	Observer    Observer // nil measures nothing
}

// Observer takes measurements. Its methods must be quick.
type Observer interface {
	Connected(took time.Duration)
	Answered(took time.Duration)
	Refused(cause string) // one of a fixed set
}

// Refuse records that a client was refused something.
func (h *Hub) Refuse(cause string, entry audit.Entry) {
	if h.Observer != nil {
		h.Observer.Refused(cause)
	}
	h.Audit.Record(entry, zap.String("cause", cause))
}

// Peer is the client's end. See broker.Sink for how its methods are called.
type Peer interface {
	Deliver(m *cdp.Message)
	Flush()
	Closed(reason error)
}

// Relay carries one client's messages. It is safe for concurrent use.
type Relay struct {
	hub      *Hub
	grant    auth.Grant
	peer     Peer
	guard    *allowlist.Guard
	client   *broker.Client
	inFlight chan struct{}
	closed   chan struct{}
	close    sync.Once
}

// ticket follows a client's command through the broker.
type ticket struct {
	sent     time.Time
	onResult func(cdp.Value) cdp.Value
}

func (h *Hub) newRelay(grant auth.Grant, peer Peer) *Relay {
	return &Relay{hub: h, grant: grant, peer: peer, inFlight: make(chan struct{}, h.MaxInFlight), closed: make(chan struct{})}
}

// Connect attaches a socket to the session with that id, `default` or `new`.
func (h *Hub) Connect(ctx context.Context, grant auth.Grant, id string, peer Peer) (*Relay, error) {
	r, started := h.newRelay(grant, peer), time.Now()
	var err error
	if r.client, err = h.Broker.Connect(ctx, grant, id, sink{r}); err != nil {
		return nil, err
	}
	r.guard = allowlist.NewGuard(grant.Capabilities, h.Pins, r.client.Session().AllowsScript)
	if h.Observer != nil {
		h.Observer.Connected(time.Since(started))
	}
	return r, nil
}

// Entry returns an audit entry that names this client.
func (r *Relay) Entry(event string) audit.Entry {
	return audit.Entry{Event: event, Principal: r.grant.Principal, Token: r.grant.TokenID, Session: r.client.Session().ID()}
}

// Saturated reports whether Send would wait for replies.
func (r *Relay) Saturated() bool { return len(r.inFlight) == cap(r.inFlight) }

// Close detaches the client, and wakes a Send that waits.
func (r *Relay) Close() {
	r.close.Do(func() { close(r.closed) })
	r.client.Close()
}

// Send checks a command and passes it on. The peer gets exactly one reply. Send
// waits while too many commands are in flight, and keeps nothing of m.
func (r *Relay) Send(m *cdp.Message) {
	verdict := r.guard.Command(m)
	if verdict.Reply != nil {
		r.answer(m, verdict)
	} else if r.reserve() {
		r.client.Send(m, &ticket{sent: time.Now(), onResult: verdict.OnResult})
	}
}

func (r *Relay) reserve() bool {
	select {
	case r.inFlight <- struct{}{}:
		return true
	case <-r.closed:
		return false
	}
}

func (r *Relay) answer(m *cdp.Message, verdict allowlist.Verdict) {
	if !r.client.Knows(m.SessionID) {
		verdict = allowlist.Verdict{Reply: broker.NoSuchSession(m)}
	}
	if why := verdict.Refusal; why != nil {
		entry := r.Entry("cdp.refused")
		if allowlist.Lists(m.Method) { // any other name is the client's own text
			entry.Subject = m.Method
		}
		if why.Cause == allowlist.UnpinnedScript {
			r.hub.Log.Debug("cdp.runtime.bootstrap_rejected", zap.String("session", entry.Session),
				zap.String("method", m.Method), zap.Int("length", why.Length), zap.String("digest", why.Digest))
		} else {
			entry.Reason = why.Why
		}
		r.hub.Refuse(string(why.Cause), entry)
	}
	r.peer.Deliver(verdict.Reply)
	r.peer.Flush()
	if verdict.Instead != nil && r.reserve() {
		r.client.Send(verdict.Instead, nil)
	}
}

// sink is the way back, kept apart so that its methods are not the Relay's.
type sink struct{ *Relay }

func (s sink) Deliver(m *cdp.Message, tag any) {
	if m.Method != "" {
		if s.guard.Event(m) {
			s.peer.Deliver(m)
		}
		return
	}
	<-s.inFlight
	ticket, theirs := tag.(*ticket)
	if !theirs {
		return
	}
	if ticket.onResult != nil && m.Result != nil {
		m.Result = ticket.onResult(m.Result)
	}
	s.peer.Deliver(m)
	if s.hub.Observer != nil {
		s.hub.Observer.Answered(time.Since(ticket.sent))
	}
}

func (s sink) Refused(method, why string) {
	entry := s.Entry("cdp.refused")
	entry.Subject, entry.Reason = method, why
	s.hub.Refuse("session_rule", entry)
}

func (s sink) Flush()              { s.peer.Flush() }
func (s sink) Closed(reason error) { s.peer.Closed(reason) }
