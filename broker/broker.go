// Package broker owns sessions: which browser serves them, who owns each id, and
// each client's view of a browser that seems to be its own. It trusts that a
// command has passed the allowlist, and knows nothing of sockets.
//
// Locks are taken in the order Broker.mu, process.mu.
package broker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/chromium"
	"cdpgateway/internal/config"
	"cdpgateway/internal/egress"
	"cdpgateway/internal/files"
	"cdpgateway/internal/scratch"
)

// Why a session cannot be had, or has ended. Those that end one fit a close frame.
var (
	ErrNotFound      = errors.New("no such session; list yours with GET /json/list, or connect to `default` or `new`")
	ErrForbidden     = errors.New("forbidden")
	ErrBusy          = errors.New("the gateway is full")
	ErrLaunch        = errors.New("the browser did not start")
	ErrDraining      = errors.New("the gateway is shutting down; connect again to reach another")
	ErrSessionClosed = errors.New("the session was closed")
	ErrSessionIdle   = errors.New("the session was unused for [session].idle_timeout")
	ErrBrowserExited = errors.New("the browser exited; connect again for a new session")
	ErrBrowserHung   = errors.New("the browser did not answer for [browser].hang_timeout and was ended; connect again")
)

// Broker opens sessions on managed browsers. It is safe for concurrent use.
type Broker struct {
	config     config.Config
	log        *zap.Logger
	audit      *audit.Log
	egress     *egress.Policy
	files      *files.Host
	scratch    *scratch.Dir
	executable string
	workers    sync.WaitGroup

	warmHits, warmMisses, restarts atomic.Int64

	mu       sync.Mutex
	sessions map[string]*Session
	tenants  map[tenantKey]*tenant
	places   places
	pool     pool
	draining bool
	closed   bool
}

// tenantKey is what a browser process serves, and is never shared across.
type tenantKey struct {
	principal string
	scope     egress.Scope
}

type tenant struct {
	processes []*process
	sessions  []*Session    // oldest first
	opening   chan struct{} // set while its default session is being opened
}

// New finds the browser and, unless configured otherwise, starts a spare one.
func New(c config.Config, policy *egress.Policy, log *zap.Logger, auditLog *audit.Log) (*Broker, error) {
	find := chromium.Find
	if c.Browser.Headed {
		find = chromium.FindHeaded
	}
	executable, err := find(c.Browser.Executable)
	if err != nil {
		return nil, err
	}
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	b := &Broker{
		config: c, log: log, audit: auditLog, egress: policy, files: files.NewHost(c), scratch: dir, executable: executable,
		sessions: map[string]*Session{}, tenants: map[tenantKey]*tenant{},
		places: places{held: map[string]int{}}, pool: pool{all: map[*process]struct{}{}},
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ensureSpare()
	return b, nil
}

// Executable returns the path of the browser in use.
func (b *Broker) Executable() string { return b.executable }

// Drain refuses new sessions from now on. Those that are open go on.
func (b *Broker) Drain() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.draining = true
	b.places.refuseAll(ErrDraining)
}

// Close ends every session and browser, and waits until nothing is left.
func (b *Broker) Close() {
	b.Drain()
	b.mu.Lock()
	if b.closed {
		b.mu.Unlock()
		return
	}
	b.closed = true
	for p := range b.pool.all {
		p.stop(ErrDraining)
	}
	b.mu.Unlock()
	b.workers.Wait()
	if err := b.scratch.Remove(); err != nil {
		b.log.Warn("broker.scratch_not_removed", zap.Error(err))
	}
}

// Ready returns why a new session would fail now, or nil. Being full is no reason.
func (b *Broker) Ready() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.draining {
		return ErrDraining
	}
	return b.pool.failure
}

// Stats is a snapshot of the broker's counts.
type Stats struct {
	Sessions, Queued, Browsers     int
	WarmHits, WarmMisses, Restarts int64 // since the start
}

// Stats returns the current counts. Sessions includes those still starting.
func (b *Broker) Stats() Stats {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Stats{
		Sessions: b.places.total, Queued: len(b.places.queue), Browsers: len(b.pool.all),
		WarmHits: b.warmHits.Load(), WarmMisses: b.warmMisses.Load(), Restarts: b.restarts.Load(),
	}
}

func scopeOf(grant auth.Grant) egress.Scope {
	return egress.Scope{
		Private:  grant.Capabilities.Has(capability.NetworkPrivate),
		OwnProxy: grant.Capabilities.Has(capability.NetworkProxy),
	}
}

// Session returns a session that the grant may use. Another's is not found.
func (b *Broker) Session(grant auth.Grant, id string) (*Session, error) {
	s := b.lookup(id)
	if s == nil || s.key.principal != grant.Principal {
		return nil, ErrNotFound
	}
	if !s.usableBy(grant) {
		return nil, forbidden("this session's browser may reach further than this token (network:private or network:proxy); use a token that holds the same")
	}
	return s, nil
}

// AnySession returns a session of any principal, for an administrator to see or close.
func (b *Broker) AnySession(id string) (*Session, error) {
	if s := b.lookup(id); s != nil {
		return s, nil
	}
	return nil, ErrNotFound
}

func (b *Broker) lookup(id string) *Session {
	b.mu.Lock()
	defer b.mu.Unlock()
	if s := b.sessions[id]; s != nil && !s.vacant.Load() {
		return s
	}
	return nil
}

// SessionOfPage returns the session that holds a page, if the grant may use it, or nil.
func (b *Broker) SessionOfPage(grant auth.Grant, pageID string) (found *Session) {
	var own []*process
	b.mu.Lock()
	for p := range b.pool.all {
		if p.key.principal == grant.Principal {
			own = append(own, p)
		}
	}
	b.mu.Unlock()
	for _, p := range own {
		p.mu.Lock()
		if t := p.targets[pageID]; t != nil && t.kind == "page" {
			if s := t.context.session; s != nil && !s.closing && s.usableBy(grant) {
				found = s
			}
		}
		p.mu.Unlock()
	}
	return found
}

// Sessions lists the sessions that the grant may use, oldest first.
func (b *Broker) Sessions(grant auth.Grant) []*Session {
	return slices.DeleteFunc(b.AllSessions(), func(s *Session) bool { return !s.usableBy(grant) })
}

// AllSessions lists every principal's sessions, oldest first.
func (b *Broker) AllSessions() []*Session {
	b.mu.Lock()
	defer b.mu.Unlock()
	var all []*Session
	for _, s := range b.sessions {
		if !s.vacant.Load() {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(x, y *Session) int { return x.created.Compare(y.created) })
	return all
}

// tenant returns the record for key, which tidy removes once it is empty.
func (b *Broker) tenant(key tenantKey) *tenant {
	if b.tenants[key] == nil {
		b.tenants[key] = &tenant{}
	}
	return b.tenants[key]
}

func (b *Broker) tidy(key tenantKey) {
	if t := b.tenants[key]; t != nil && len(t.processes) == 0 && len(t.sessions) == 0 && t.opening == nil {
		delete(b.tenants, key)
	}
}

// await waits for done, or until ctx ends.
func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
