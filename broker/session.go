package broker

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/egress"
	"cdpgateway/internal/files"
)

// Session is a browser context, plus those that its clients create.
type Session struct {
	broker    *Broker
	process   *process
	key       tenantKey
	id        string
	created   time.Time
	ephemeral bool
	primary   *browserContext // what clients see as the default context
	store     *files.Store
	done      chan struct{}

	// These change when a vacant session is opened for real.
	vacant   atomic.Bool
	script   atomic.Bool
	openedBy atomic.Pointer[string]

	// Guarded by Broker.mu.
	users    int // sockets, and calls under way
	lastUsed time.Time
	idle     *time.Timer
	ended    bool

	// Guarded by process.mu.
	contexts      []*browserContext
	clients       []*Client
	watchers      []*channel // those with discovery or browser-level auto-attach
	newPages      int        // asked for and not yet answered
	newContexts   int
	downloads     []*download
	keepDownloads bool // downloads are allowed though no client has asked
	closing       bool
}

// Info describes a session.
type Info struct {
	ID, Principal string
	Created       time.Time
	Egress        egress.Scope
	Script        bool // executionPolicy.javascriptEvaluation
	Ephemeral     bool // a `new` session
	Sockets       int
	Pages         int
}

// Page describes one of a session's pages. Its ID is its target id.
type Page struct{ ID, URL, Title string }

// ID returns the session's id.
func (s *Session) ID() string { return s.id }

// AllowsScript reports whether the session's execution policy allows caller script.
func (s *Session) AllowsScript() bool { return s.script.Load() }

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.done }

// Info returns the session's current facts.
func (s *Session) Info() Info {
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	return Info{
		ID: s.id, Principal: s.key.principal, Created: s.created, Egress: s.key.scope, Script: s.AllowsScript(),
		Ephemeral: s.ephemeral, Sockets: s.sockets(), Pages: s.pageCount(),
	}
}

// Pages lists the session's pages, oldest first, with their live URL and title.
func (s *Session) Pages(ctx context.Context) ([]Page, error) {
	p := s.process
	p.mu.Lock()
	s.refreshTargets()
	p.mu.Unlock()
	pages := []Page{}
	_, err := p.callWith(ctx, "", barrier, nil, func(cdp.Value) {
		for t := range s.targets {
			if t.kind == "page" && t.topLevel {
				pages = append(pages, Page{ID: t.id, URL: t.info.Get("url").Text(), Title: t.info.Get("title").Text()})
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return pages, nil
}

// Use keeps the session from timing out until done is called, and restarts its idle time.
func (s *Session) Use() (done func()) {
	if !s.hold() {
		return func() {}
	}
	return s.release
}

// Close ends the session and closes its clients.
func (s *Session) Close() { s.end(ErrSessionClosed) }

func (s *Session) usableBy(grant auth.Grant) bool {
	scope := scopeOf(grant)
	scope.LoopbackPort = s.key.scope.LoopbackPort // only a caller inside the gateway can ask for one
	return s.key.principal == grant.Principal && scope.Covers(s.key.scope)
}

func (s *Session) record(event, reason string) {
	s.broker.audit.Record(audit.Entry{Event: event, Principal: s.key.principal, Token: *s.openedBy.Load(), Session: s.id, Reason: reason})
}

func (s *Session) hold() bool {
	s.broker.mu.Lock()
	defer s.broker.mu.Unlock()
	if !s.ended {
		s.users++
	}
	return !s.ended
}

func (s *Session) release() {
	s.broker.mu.Lock()
	s.users--
	s.lastUsed = time.Now()
	if timeout := s.broker.config.Session.IdleTimeout; s.idle == nil && !s.ended {
		s.idle = time.AfterFunc(timeout, s.endIfIdle)
	} else if !s.ended {
		s.idle.Reset(timeout)
	}
	s.broker.mu.Unlock()
	s.endIf(ErrSessionClosed, func() bool { return s.users == 0 && (s.ephemeral || s.vacant.Load()) })
}

func (s *Session) endIfIdle() {
	s.endIf(ErrSessionIdle, func() bool { return s.users == 0 && time.Since(s.lastUsed) >= s.broker.config.Session.IdleTimeout })
}

func (s *Session) end(reason error) { s.endIf(reason, func() bool { return true }) }

// endIf ends the session if due, which is asked under Broker.mu. Its contexts
// and files go in the background, off the client's path.
func (s *Session) endIf(reason error, due func() bool) {
	b, p := s.broker, s.process
	b.mu.Lock()
	if s.ended || !due() {
		b.mu.Unlock()
		return
	}
	s.ended = true
	if s.idle != nil {
		s.idle.Stop()
	}
	delete(b.sessions, s.id)
	b.tenants[s.key].sessions = remove(b.tenants[s.key].sessions, s)
	b.tidy(s.key)
	p.workers.Add(1)
	b.mu.Unlock()

	p.mu.Lock()
	s.closing = true
	clients := slices.Clone(s.clients)
	for _, c := range clients {
		c.detach(reason)
	}
	for _, d := range s.downloads {
		delete(p.downloads, d.GUID)
	}
	for _, bc := range slices.Clone(s.contexts[1:]) {
		p.dispose(bc, nil)
	}
	p.dispose(s.primary, func() {
		go func() {
			defer p.workers.Done()
			s.store.Remove()
		}()
	})
	p.mu.Unlock()

	b.mu.Lock()
	b.unassign(p)
	b.freePlace(s.key.principal)
	b.mu.Unlock()
	if !s.vacant.Load() {
		s.record("session.close", reason.Error())
	}
	close(s.done)
	for _, c := range clients {
		c.sink.Closed(reason)
	}
}

func (s *Session) sockets() (count int) {
	for _, c := range s.clients {
		if !c.background {
			count++
		}
	}
	return count
}

func (s *Session) pageCount() (count int) {
	for t := range s.targets {
		if t.kind == "page" && t.topLevel {
			count++
		}
	}
	return count
}

// targets yields the session's targets, context by context.
func (s *Session) targets(yield func(*target) bool) {
	for _, bc := range s.contexts {
		for _, t := range bc.targets {
			if !yield(t) {
				return
			}
		}
	}
}

// target returns the session's target with that id, or nil.
func (s *Session) target(id string) *target {
	if t := s.process.targets[id]; t != nil && t.context.session == s {
		return t
	}
	return nil
}

// context returns the session's context with that id, or nil.
func (s *Session) context(id string) *browserContext {
	if bc := s.process.contexts[id]; bc != nil && bc.session == s {
		return bc
	}
	return nil
}
