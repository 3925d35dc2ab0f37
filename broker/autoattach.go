package broker

import (
	"context"
	"fmt"
	"maps"

	"cdpgateway/internal/cdp"
)

// Browser-level auto-attach is not passed on: each client's would catch and pause
// every session's targets. The broker catches each new target once, attaches the
// clients that asked for it, and lets it run when those that wait have resumed it.

// autoAttach is a browser-level channel's Target.setAutoAttach state.
type autoAttach struct {
	wait     bool
	filter   filter
	attached map[*target]*attachment
}

type attachment struct {
	channel *channel // nil until Chromium has announced it
	holds   bool
}

// hold is the broker's own CDP session on a new target, which keeps it paused.
type hold struct {
	catcher, id string
	holders     int
}

// catchTargets uses two CDP sessions, since one may not catch both pages and tabs.
func (p *process) catchTargets(ctx context.Context) error {
	everything := []cdp.Value{cdp.Object("type", "browser", "exclude", true), cdp.Object()}
	if _, err := p.call(ctx, "", "Target.setDiscoverTargets", cdp.Object("discover", true, "filter", everything)); err != nil {
		return err
	}
	catch := cdp.Object("autoAttach", true, "waitForDebuggerOnStart", true, "flatten", true)
	_, err := p.callWith(ctx, "", "Target.attachToBrowserTarget", nil, func(result cdp.Value) {
		p.tabCatcher = result.Get("sessionId").Text()
		p.tell(p.tabCatcher, "Target.setAutoAttach", catch.With("filter", []cdp.Value{cdp.Object("type", "tab")}))
	})
	if err == nil {
		_, err = p.call(ctx, "", "Target.setAutoAttach", catch)
	}
	return err
}

func (p *process) onCaught(m *cdp.Message) {
	id, info := m.Params.Get("sessionId").Text(), m.Params.Get("targetInfo")
	if info.Get("type").Is("browser") {
		p.newestBrowserTarget = info.Clone()
		return
	}
	t := p.learn(info)
	if t == nil || t.context.session == nil || t.hold != nil {
		if t != nil {
			t.topLevel = true
		}
		p.resumeAndDetach(m.SessionID, id)
		return
	}
	s := t.context.session
	t.topLevel, t.hold = true, &hold{catcher: m.SessionID, id: id, holders: 1}
	if most := p.broker.config.Limits.PagesPerSession; t.kind == "page" && s.pageCount() > most {
		s.record("cdp.refused", fmt.Sprintf("a popup was closed at [limits].pages_per_session (%d)", most))
		p.tell("", "Target.closeTarget", cdp.Object("targetId", t.id))
	}
	for _, ch := range s.watchers {
		ch.attachTo(t, m.Params.Get("waitingForDebugger").True())
	}
	p.release(t)
}

func (p *process) onHoldDetached(m *cdp.Message) {
	id := m.Params.Get("sessionId").Text()
	p.abandon(errNoSuchSession, func(entry pending) bool { return entry.via == id })
}

// release lets the target run once its last holder has let go.
func (p *process) release(t *target) {
	if t.hold.holders--; t.hold.holders == 0 {
		p.resumeAndDetach(t.hold.catcher, t.hold.id)
		t.hold = nil
	}
}

// resumeAndDetach detaches only after the reply, or a worker could stay paused.
func (p *process) resumeAndDetach(parent, id string) {
	p.send(pending{via: id, hook: func(*cdp.Message) {
		p.tell(parent, "Target.detachFromTarget", cdp.Object("sessionId", id))
	}}, "Runtime.runIfWaitingForDebugger", nil)
}

// attachTo attaches the channel to t, if its auto-attach asks for that.
func (ch *channel) attachTo(t *target, paused bool) {
	auto, p := ch.autoAttach, ch.process()
	if auto == nil || !t.topLevel || !auto.filter.matches(t.kind) || auto.attached[t] != nil {
		return
	}
	entry := &attachment{holds: paused && auto.wait}
	if auto.attached[t] = entry; entry.holds {
		t.hold.holders++
	}
	p.send(pending{via: ch.id, hook: func(*cdp.Message) {
		if entry.channel == nil && entry.holds {
			p.release(t)
		}
	}}, "Target.attachToTarget", cdp.Object("targetId", t.id, "flatten", true))
}

// claim ties a newly announced channel to the attachTo that asked for it, if any.
func (auto *autoAttach) claim(t *target, child *channel) {
	if auto == nil {
		return
	}
	if entry := auto.attached[t]; entry != nil && entry.channel == nil {
		entry.channel, child.holds = child, entry.holds
	}
}

func (ch *channel) resume() {
	if ch.holds {
		ch.holds = false
		ch.process().release(ch.target)
	}
}

func runIfWaitingForDebugger(ch *channel, _ *command) error {
	ch.resume()
	return nil
}

// onWorkerRestarted resumes a service worker for a client that never asked for
// pauses. It starts paused only because the broker once caught it.
func (ch *channel) onWorkerRestarted(*cdp.Message) bool {
	if auto := ch.parent.autoAttach; ch.kind == "service_worker" && ch.parent.browser && (auto == nil || !auto.wait) {
		ch.process().tell(ch.id, "Runtime.runIfWaitingForDebugger", nil)
	}
	return true
}

func setAutoAttach(ch *channel, cmd *command) error {
	if !ch.browser {
		return nil // below a page it reaches only that page's frames and workers
	}
	on, wait, wanted := cmd.params.Get("autoAttach"), cmd.params.Get("waitForDebuggerOnStart"), cmd.params.Get("filter")
	parsed := parseFilter(wanted)
	switch {
	case on.Kind() != cdp.Bool || wait.Kind() != cdp.Bool:
		return cdp.Errorf(cdp.CodeInvalidParams, "Invalid parameters")
	case !cmd.params.Get("flatten").True():
		return cdp.Errorf(cdp.CodeInvalidParams, "Only flatten protocol is supported with browser level auto-attach")
	case !on.True() && wanted.Len() > 0:
		return cdp.Errorf(cdp.CodeInvalidParams, "Target filter should be empty when disabling auto-attach")
	case on.True() && parsed.matches("tab") && parsed.matches("page"):
		return cdp.Errorf(cdp.CodeInvalidParams, `Filter should not simultaneously allow "tab" and "page", page targets are attached via tab targets`)
	case on.True():
		ch.startAutoAttach(wait.True(), parsed)
	default:
		ch.stopAutoAttach()
	}
	cmd.answer(func() cdp.Value { return nil })
	return nil
}

func (ch *channel) startAutoAttach(wait bool, wanted filter) {
	if ch.autoAttach == nil {
		ch.autoAttach = &autoAttach{attached: map[*target]*attachment{}}
	}
	ch.autoAttach.wait, ch.autoAttach.filter = wait, wanted
	maps.DeleteFunc(ch.autoAttach.attached, func(_ *target, entry *attachment) bool { return entry.channel != nil && entry.channel.dropped })
	ch.watch()
	for t := range ch.session().targets {
		ch.attachTo(t, false)
	}
}

func (ch *channel) stopAutoAttach() {
	if ch.autoAttach == nil {
		return
	}
	for _, entry := range ch.autoAttach.attached {
		if entry.channel != nil && !entry.channel.dropped {
			ch.process().tell(ch.id, "Target.detachFromTarget", cdp.Object("sessionId", entry.channel.id))
		}
	}
	ch.autoAttach = nil
}
