package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cdpgateway/internal/auth"
	"cdpgateway/internal/cdp"
)

// Sink takes a client's replies and events. Its methods are called from several
// goroutines, at times under the broker's locks: they must not block or call back.
type Sink interface {
	// Deliver gets a message, valid during the call, and for a reply its command's tag.
	Deliver(m *cdp.Message, tag any)
	// Refused says that one of the broker's rules refused a command, in words that are safe to log.
	Refused(method, why string)
	// Flush follows one or more calls of Deliver.
	Flush()
	// Closed says that the session has ended. Every command has been answered by then.
	Closed(reason error)
}

// Client is one connection to a session. It is safe for concurrent use.
type Client struct {
	session    *Session
	process    *process
	sink       Sink
	background bool

	// Guarded by process.mu.
	root               *channel
	channels           map[string]*channel // by the id that the client uses
	browserTarget      cdp.Value           // the info of its own browser target
	ignoreCertificates bool
	closed             bool
	closeReason        error
}

// Connect attaches a socket to the session with that id, `default` or `new`. The
// sink gets nothing before the first command.
func (b *Broker) Connect(ctx context.Context, grant auth.Grant, id string, sink Sink) (*Client, error) {
	for retried := false; ; retried = true {
		s, err := b.resolve(ctx, grant, id)
		if err != nil {
			return nil, err
		}
		c, err := s.attach(sink, false)
		if err != nil {
			s.release()
		}
		// Taking a warm page asks nothing of the browser, so its death may show only now.
		if retried || !lostBrowser(err) {
			return c, err
		}
	}
}

// Attach adds a client inside the gateway, which does not keep the session in use.
func (s *Session) Attach(sink Sink) (*Client, error) { return s.attach(sink, true) }

// attach gives the client a browser-level CDP session of its own, so that Chromium
// keeps its state apart and drops all of it on detach.
func (s *Session) attach(sink Sink, background bool) (*Client, error) {
	p := s.process
	c := &Client{session: s, process: p, sink: sink, background: background, channels: map[string]*channel{}}
	var unwelcome error
	_, err := p.callWith(p.life, "", "Target.attachToBrowserTarget", nil, func(result cdp.Value) {
		id := result.Get("sessionId").Text()
		if most := s.broker.config.Limits.SocketsPerSession; s.closing {
			unwelcome = ErrSessionClosed
		} else if !background && s.sockets() >= most {
			unwelcome = fmt.Errorf("%w: [limits].sockets_per_session (%d) is reached; connect to `new`, or raise the key", ErrBusy, most)
		}
		if unwelcome != nil {
			p.tell("", "Target.detachFromTarget", cdp.Object("sessionId", id))
			return
		}
		c.root, c.browserTarget = c.addChannel(id, "", nil), p.newestBrowserTarget
		c.root.browser = true
		s.clients = append(s.clients, c)
	})
	if err != nil {
		return nil, err
	}
	if unwelcome != nil {
		return nil, unwelcome
	}
	return c, nil
}

// Session returns the session that the client is attached to.
func (c *Client) Session() *Session { return c.session }

// Close detaches the client. Its sink gets no more than what was already on its way.
func (c *Client) Close() {
	c.process.mu.Lock()
	wasOpen := !c.closed
	if wasOpen {
		c.closed = true // it wants no answers
		c.detach(ErrSessionClosed)
	}
	c.process.mu.Unlock()
	if wasOpen && !c.background {
		c.session.release()
	}
}

func (c *Client) detach(reason error) {
	p := c.process
	for id, entry := range p.pending {
		if entry.from != nil && entry.from.client == c {
			// The hook must still see the real reply, or what the command made would leak.
			p.pending[id] = pending{via: entry.via, hook: entry.hook}
			p.settle(pending{from: entry.from, id: entry.id, tag: entry.tag}, (&cdp.Message{}).Fail(reason))
		}
	}
	c.closed, c.closeReason = true, reason
	c.root.drop()
	p.tell("", "Target.detachFromTarget", cdp.Object("sessionId", c.root.id))
	c.session.clients = remove(c.session.clients, c)
}

// deliver is for messages that do not come straight from the reader's loop.
func (c *Client) deliver(m *cdp.Message, tag any) {
	c.sink.Deliver(m, tag)
	c.sink.Flush()
}

// Send passes on a command that the allowlist has accepted. The sink gets exactly
// one reply to it, with the tag. Send keeps nothing of m.
func (c *Client) Send(m *cdp.Message, tag any) {
	cmd := command{method: m.Method, params: m.Params, pending: pending{id: m.ID, tag: tag}}
	id, err := c.prepare(&cmd, m.SessionID)
	switch {
	case err == errNoSuchSession: //nolint:errorlint // this very value, not an error of Chromium's
		c.deliver(NoSuchSession(m), tag)
	case err != nil:
		if why, refused := errors.AsType[*refusal](err); refused {
			c.sink.Refused(m.Method, why.logged)
			err = fmt.Errorf("%s is refused: %w", m.Method, err)
		}
		c.deliver(m.Fail(err), tag)
	case cmd.endsSession:
		c.deliver(m.Reply(nil), tag)
		c.session.Close()
	default:
		// Written outside the lock, since a command can be large.
		_ = c.process.browser.Send(&cdp.Message{ID: id, SessionID: cmd.via, Method: cmd.method, Params: cmd.params})
	}
}

// NoSuchSession returns the answer to a command for an unknown CDP session. Like
// Chromium's, it names none.
func NoSuchSession(m *cdp.Message) *cdp.Message {
	return (&cdp.Message{ID: m.ID}).Fail(errNoSuchSession)
}

// Knows reports whether the client has a CDP session with that id.
func (c *Client) Knows(sessionID string) bool {
	c.process.mu.Lock()
	defer c.process.mu.Unlock()
	return c.channels[sessionID] != nil
}

func (c *Client) prepare(cmd *command, sessionID string) (id int, err error) {
	rule, special := commandRules[cmd.method]
	if rule.disk != nil {
		if err := rule.disk(c.session, cmd); err != nil {
			return 0, err
		}
	}
	p := c.process
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := cmp.Or(c.closeReason, p.ended); err != nil {
		return 0, err
	}
	ch := c.channels[sessionID]
	if ch == nil {
		return 0, errNoSuchSession
	}
	cmd.from, cmd.via = ch, ch.id
	if special || ch.browser {
		if err := rule.apply(ch, cmd); err != nil || cmd.endsSession {
			return 0, err
		}
	}
	return p.register(cmd.pending), nil
}
