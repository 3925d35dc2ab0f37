package broker

import (
	"bytes"
	"slices"

	"cdpgateway/internal/cdp"
)

// target is a page, tab, frame or worker in one of the broker's contexts.
// process.mu guards it.
type target struct {
	id       string
	kind     string
	context  *browserContext
	info     cdp.Value // as clients were last told
	topLevel bool      // browser-level auto-attach applies to it
	crashed  bool
	gone     bool
	channels int // clients' CDP sessions on it
	windowID int // 0 until a client has asked
	hold     *hold
}

// filter is a Target.TargetFilter: the first entry that matches a type decides.
type filter []filterEntry

type filterEntry struct {
	kind    string // "" matches any
	exclude bool
}

// wellFormedFilter refuses what Chromium would, for the commands that never reach it.
func wellFormedFilter(_ *channel, cmd *command) error {
	absentOr := func(value cdp.Value, kind cdp.Kind) bool { return value == nil || value.Kind() == kind }
	given := cmd.params.Get("filter")
	valid := absentOr(given, cdp.Array)
	for entry := range given.Items() {
		valid = valid && entry.Kind() == cdp.Map && absentOr(entry.Get("type"), cdp.String) && absentOr(entry.Get("exclude"), cdp.Bool)
	}
	if !valid {
		return cdp.Errorf(cdp.CodeInvalidParams, "Invalid parameters")
	}
	return nil
}

func parseFilter(value cdp.Value) filter {
	if value.Kind() != cdp.Array {
		return filter{{"browser", true}, {"tab", true}, {}}
	}
	parsed := filter{}
	for entry := range value.Items() {
		// A repeat can never match first, so dropping it bounds the filter's cost.
		kind := entry.Get("type").Text()
		if len(parsed) < 64 && !slices.ContainsFunc(parsed, func(e filterEntry) bool { return e.kind == kind }) {
			parsed = append(parsed, filterEntry{kind, entry.Get("exclude").True()})
		}
	}
	return parsed
}

func (f filter) matches(kind string) bool {
	for _, entry := range f {
		if entry.kind == "" || entry.kind == kind {
			return !entry.exclude
		}
	}
	return false
}

// learn records what Chromium says of a target. It returns nil for one that is in
// none of the broker's contexts.
func (p *process) learn(info cdp.Value) *target {
	id := info.Get("targetId").Text()
	if t := p.targets[id]; t != nil {
		t.update(info)
		return t
	}
	bc := p.contexts[info.Get("browserContextId").Text()]
	if bc == nil {
		return nil
	}
	t := &target{id: id, kind: info.Get("type").Text(), context: bc, info: info.With("attached", false)}
	p.targets[id], bc.targets = t, append(bc.targets, t)
	t.announce("Target.targetCreated", cdp.Object("targetInfo", t.info))
	return t
}

// update hides the broker's own attachments, which are no news to a client.
func (t *target) update(info cdp.Value) {
	if info = info.With("attached", t.channels > 0); !t.gone && !bytes.Equal(info, t.info) {
		t.info, t.kind = info, info.Get("type").Text()
		t.announce("Target.targetInfoChanged", cdp.Object("targetInfo", info))
	}
}

// announce tells the session's clients that discover targets of this kind.
func (t *target) announce(method string, params cdp.Value) {
	if s := t.context.session; s != nil {
		for _, ch := range s.watchers {
			if ch.discovery.matches(t.kind) {
				ch.emit(method, params)
			}
		}
	}
}

func (p *process) onTargetInfo(m *cdp.Message) {
	info := m.Params.Get("targetInfo")
	// A last change can follow a target's end, and must not bring it back.
	if m.Method == "Target.targetCreated" || p.targets[info.Get("targetId").Text()] != nil {
		p.learn(info)
	}
}

func (p *process) onTargetDestroyed(m *cdp.Message) {
	t := p.targets[m.Params.Get("targetId").Text()]
	if t == nil {
		return
	}
	t.gone = true
	delete(p.targets, t.id)
	t.context.targets = remove(t.context.targets, t)
	if s := t.context.session; s != nil {
		for _, ch := range s.watchers {
			if ch.autoAttach != nil {
				delete(ch.autoAttach.attached, t)
			}
		}
	}
	t.announce(m.Method, m.Params)
}

func (p *process) onTargetCrashed(m *cdp.Message) {
	if t := p.targets[m.Params.Get("targetId").Text()]; t != nil {
		t.crashed = true
		t.announce(m.Method, m.Params)
	}
}

// refreshTargets asks for each target's info, since a new title raises no event.
// The answers are in by the next barrier.
func (s *Session) refreshTargets() {
	for t := range s.targets {
		s.process.send(pending{hook: func(reply *cdp.Message) {
			if reply.Error == nil {
				t.update(reply.Result.Get("targetInfo"))
			}
		}}, "Target.getTargetInfo", cdp.Object("targetId", t.id))
	}
}

// watch adds a channel to those that hear of the session's targets.
func (ch *channel) watch() {
	if s := ch.session(); !slices.Contains(s.watchers, ch) {
		s.watchers = append(s.watchers, ch)
	}
}

func setDiscoverTargets(ch *channel, cmd *command) error {
	discover, wanted := cmd.params.Get("discover"), cmd.params.Get("filter")
	if discover.Kind() != cdp.Bool || !discover.True() && wanted.Len() > 0 {
		// Chromium refuses these, in its own words.
		return nil
	}
	var next filter
	if discover.True() {
		next = parseFilter(wanted)
	}
	cmd.answer(func() cdp.Value {
		wasOn := ch.discovery != nil
		if ch.dropped {
			return nil
		}
		if ch.discovery = next; wasOn {
			return nil
		}
		ch.watch()
		for t := range ch.session().targets {
			if next.matches(t.kind) {
				ch.emit("Target.targetCreated", cdp.Object("targetInfo", t.info))
			}
		}
		if next.matches("browser") {
			ch.emit("Target.targetCreated", cdp.Object("targetInfo", ch.client.browserTarget))
		}
		return nil
	})
	return nil
}

func getTargets(ch *channel, cmd *command) error {
	wanted := parseFilter(cmd.params.Get("filter"))
	if cmd.params.Get("filter") == nil && ch.discovery != nil {
		wanted = ch.discovery
	}
	ch.session().refreshTargets()
	cmd.answer(func() cdp.Value {
		infos := []cdp.Value{}
		for t := range ch.session().targets {
			if wanted.matches(t.kind) {
				infos = append(infos, t.info)
			}
		}
		return cdp.Object("targetInfos", infos)
	})
	return nil
}

func getTargetInfo(ch *channel, cmd *command) error {
	cmd.onResult(func(result cdp.Value) cdp.Value {
		if t := ch.session().target(result.Get("targetInfo").Get("targetId").Text()); t != nil {
			t.update(result.Get("targetInfo"))
			return result.With("targetInfo", t.info)
		}
		return result
	})
	return nil
}
