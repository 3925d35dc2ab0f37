package allowlist

import (
	"sync/atomic"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

// Guard judges one client's commands and events. It is safe for concurrent use.
type Guard struct {
	granted      capability.Set
	scriptPolicy func() bool
	pinned       *pins.Tracker // nil for a client that may run any script
	dragged      atomic.Pointer[cdp.Value]
}

// NewGuard returns the guard for a token's capabilities. scriptPolicy is the
// session's say on caller script, which may turn on but never off.
func NewGuard(granted capability.Set, store *pins.Store, scriptPolicy func() bool) *Guard {
	g := &Guard{granted: granted, scriptPolicy: scriptPolicy}
	if !g.held().Has(script) {
		g.pinned = pins.NewTracker(store, granted)
	}
	return g
}

func (g *Guard) held() capability.Set {
	if g.scriptPolicy() {
		return g.granted
	}
	return g.granted &^ script
}

// Verdict is what to do with a command. The zero value passes it on.
type Verdict struct {
	// Reply, if set, goes to the client, and the command goes no further.
	Reply *cdp.Message
	// Refusal is set if that reply refuses the command.
	Refusal *Refusal
	// Instead, if set, goes to the browser in its place. Its reply is not the client's.
	Instead *cdp.Message
	// OnResult, if set, must see the browser's result, and returns what the client gets.
	OnResult func(cdp.Value) cdp.Value
}

func refuse(m *cdp.Message, why *Refusal) Verdict {
	return Verdict{Refusal: why, Reply: m.Fail(cdp.Errorf(cdp.CodeServer, "%s is refused: %s", m.Method, why.Why))}
}

// Command judges a command, and may change its parameters.
func (g *Guard) Command(m *cdp.Message) Verdict {
	verdict := g.judge(m)
	if verdict.Refusal != nil && answersPausedRequest[m.Method] {
		// Clients drop this error, and the page would wait for its request for ever.
		verdict.Instead = &cdp.Message{SessionID: m.SessionID, Method: "Fetch.failRequest", Params: cdp.Object(
			"requestId", m.Params.Get("requestId"), "errorReason", "BlockedByClient")}
	}
	return verdict
}

var answersPausedRequest = map[string]bool{"Fetch.continueRequest": true, "Fetch.continueResponse": true, "Fetch.fulfillRequest": true}

func (g *Guard) judge(m *cdp.Message) Verdict {
	entry, listed := lookup(m.Method)
	switch {
	case !listed:
		// Chromium's own words, by which clients tell that they must do without a feature.
		return Verdict{
			Refusal: &Refusal{Cause: UnknownMethod, Why: "it is not on the allowlist"},
			Reply: m.Fail(cdp.Errorf(cdp.CodeNoSuchMethod,
				"'%.200s' wasn't found on the gateway's allowlist; docs/cdp-support.json lists the methods to use", m.Method)),
		}
	case entry.refused != "":
		return refuse(m, &Refusal{Cause: UnsupportedMethod, Why: string(entry.refused) +
			"; no token allows it, and docs/cdp-support.json lists the methods to use"})
	}
	lacking := g.require(entry.needs, "it")
	switch {
	case lacking != nil && entry.pinned:
		return g.checkPinned(m)
	case lacking != nil && entry.acknowledged:
		return Verdict{Reply: m.Reply(nil)}
	case lacking != nil:
		return refuse(m, lacking)
	}
	if entry.check != nil {
		if why := entry.check(g, m); why != nil {
			return refuse(m, why)
		}
	}
	if entry.revealsCookies && !g.granted.Has(storage) {
		return Verdict{OnResult: withoutCredentials}
	}
	return Verdict{OnResult: g.observe(m)}
}

// Event reports whether the client may see an event, and may change its parameters.
func (g *Guard) Event(m *cdp.Message) bool {
	if needs, listed := events[m.Method]; !listed || !g.held().Has(needs) {
		return false
	}
	if !g.granted.Has(storage) && mayHoldCredentials(m.Method) {
		m.Params = withoutCredentials(m.Params)
	}
	if m.Method == "Input.dragIntercepted" {
		items := m.Params.Get("data").Get("items").Clone()
		g.dragged.Store(&items)
	}
	g.observe(m)
	return true
}
