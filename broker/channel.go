package broker

import (
	"slices"

	"cdpgateway/internal/cdp"
)

// channel is one of a client's CDP sessions. process.mu guards it.
type channel struct {
	id       string // Chromium's
	publicID string // the client's: the same, but "" for its root
	client   *Client
	parent   *channel
	children []*channel
	browser  bool // attached to the browser, where commands reach every context
	kind     string
	target   *target // nil for the browser, and for a worklet that discovery does not report
	dropped  bool

	discovery      filter // nil while off
	autoAttach     *autoAttach
	holds          bool // its target stays paused until it resumes or detaches
	downloadEvents bool
	streams        map[string]bool
	requests       map[string]string // request id → the start of its URL
}

func (c *Client) addChannel(id, publicID string, parent *channel) *channel {
	ch := &channel{id: id, publicID: publicID, client: c, parent: parent}
	c.channels[publicID], c.process.channels[id] = ch, ch
	if parent != nil {
		parent.children = append(parent.children, ch)
	}
	return ch
}

func (ch *channel) process() *process { return ch.client.process }
func (ch *channel) session() *Session { return ch.client.session }

// emit sends the client an event of the broker's making.
func (ch *channel) emit(method string, params cdp.Value) {
	if !ch.client.closed {
		ch.client.deliver(&cdp.Message{SessionID: ch.publicID, Method: method, Params: params}, nil)
	}
}

// onAttached records a CDP session that Chromium made below this one.
func (ch *channel) onAttached(m *cdp.Message) bool {
	c, p := ch.client, ch.process()
	id, info := m.Params.Get("sessionId").Text(), m.Params.Get("targetInfo")
	t := p.learn(info)
	if t != nil && t.context.session != c.session || len(c.channels) > c.session.broker.config.Limits.CDPSessionsPerSocket {
		p.resumeAndDetach(ch.id, id)
		return false
	}
	child := c.addChannel(id, id, ch)
	child.kind, child.target = info.Get("type").Text(), t
	child.browser = child.kind == "browser"
	if t != nil {
		if ch.autoAttach.claim(t, child); child.holds {
			m.Params = m.Params.With("waitingForDebugger", true)
		}
		t.channels++
		t.update(t.info)
	}
	if c.ignoreCertificates {
		child.applyCertificatePolicy()
	}
	return true
}

func (ch *channel) onDetached(m *cdp.Message) bool {
	child := ch.process().channels[m.Params.Get("sessionId").Text()]
	if child == nil || child.parent != ch {
		return false
	}
	child.leaveTarget()
	ch.client.deliver(m, nil) // before the answers to its pending commands, which clients then ignore
	child.drop()
	return false
}

func (ch *channel) leaveTarget() {
	ch.resume()
	if t := ch.target; t != nil {
		ch.target = nil
		t.channels--
		t.update(t.info)
	}
}

// drop forgets the channel and those below it.
func (ch *channel) drop() {
	p := ch.process()
	ch.dropped = true
	ch.session().watchers = remove(ch.session().watchers, ch)
	for _, child := range slices.Clone(ch.children) {
		child.drop()
	}
	if ch.parent != nil {
		ch.parent.children = remove(ch.parent.children, ch)
	}
	delete(ch.client.channels, ch.publicID)
	delete(p.channels, ch.id)
	ch.leaveTarget()
	p.abandon(errNoSuchSession, func(entry pending) bool { return entry.via == ch.id })
	for _, bc := range slices.Clone(ch.session().contexts) {
		if bc.owner == ch && !ch.session().closing {
			p.dispose(bc, nil)
		}
	}
}

func (ch *channel) applyCertificatePolicy() {
	if ch.kind == "page" || ch.kind == "iframe" {
		ch.process().tell(ch.id, "Security.setIgnoreCertificateErrors", cdp.Object("ignore", ch.client.ignoreCertificates))
	}
}
