package broker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
)

// The session ids that a client may connect to without knowing one.
const (
	DefaultSession = "default"
	NewSession     = "new"
)

// OpenOptions describes a session to open.
type OpenOptions struct {
	Script       bool   // its execution policy lets tokens with javascript:evaluate use that
	BlankPage    bool   // it starts with a page, from the warm pool
	LoopbackPort uint16 // its browser may also reach this port on 127.0.0.1

	ephemeral bool // it ends with its last socket
	vacant    bool // it only gives clients an empty browser to look at
}

const opensSessions = capability.SessionWrite | capability.PageWrite

func forbidden(why string) error { return fmt.Errorf("%w: %s", ErrForbidden, why) }

// Require returns an ErrForbidden that names what the grant lacks of needs, or nil.
func Require(grant auth.Grant, needs capability.Set, what string) error {
	if missing := needs &^ grant.Capabilities; missing != 0 {
		return forbidden(what + " " + missing.Lacking())
	}
	return nil
}

// Open opens a session that lasts until it is closed or has been idle. Clients
// that were looking at an empty `default` browser find themselves in it.
func (b *Broker) Open(ctx context.Context, grant auth.Grant, options OpenOptions) (*Session, error) {
	key := tenantKey{grant.Principal, scopeOf(grant)}
	key.scope.LoopbackPort = options.LoopbackPort
	b.mu.Lock()
	var vacant *Session
	if t := b.tenants[key]; t != nil && !b.draining {
		if at := slices.IndexFunc(t.sessions, func(s *Session) bool { return s.vacant.Load() }); at >= 0 {
			vacant = t.sessions[at]
			vacant.occupy(grant, options)
		}
	}
	b.mu.Unlock()
	s, err := vacant, error(nil)
	if s == nil {
		s, err = b.open(ctx, key, grant, options)
	} else {
		err = s.furnish(options)
	}
	if err != nil {
		return nil, err
	}
	s.release()
	return s, nil
}

// resolve finds or opens the session that a connect names, and holds it in use.
func (b *Broker) resolve(ctx context.Context, grant auth.Grant, id string) (*Session, error) {
	key := tenantKey{grant.Principal, scopeOf(grant)}
	switch id {
	case DefaultSession:
		return b.defaultSession(ctx, key, grant)
	case NewSession:
		if err := Require(grant, opensSessions, "a `new` session"); err != nil {
			return nil, err
		}
		return b.open(ctx, key, grant, OpenOptions{Script: true, BlankPage: true, ephemeral: true})
	}
	s, err := b.Session(grant, id)
	if err == nil && !s.hold() {
		return nil, ErrNotFound
	}
	return s, err
}

func (b *Broker) defaultSession(ctx context.Context, key tenantKey, grant auth.Grant) (*Session, error) {
	options := OpenOptions{Script: true, BlankPage: true}
	if !b.config.CDP.AutoSession || !grant.Capabilities.Has(opensSessions) {
		options = OpenOptions{vacant: true}
	}
	b.mu.Lock()
	t := b.tenant(key)
	// Clients that connect at the same moment must end up in one session.
	for ; t.opening != nil; t = b.tenant(key) {
		opening := t.opening
		b.mu.Unlock()
		if err := await(ctx, opening); err != nil {
			return nil, err
		}
		b.mu.Lock()
	}
	s := t.oldestLasting()
	occupies := s != nil && s.vacant.Load() && !options.vacant && !b.draining
	if occupies {
		s.occupy(grant, options)
	} else if s != nil {
		s.users++
	}
	if s != nil && !occupies {
		b.mu.Unlock()
		return s, nil
	}
	opening := make(chan struct{})
	t.opening = opening
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		t.opening = nil
		close(opening)
		b.tidy(key)
	}()
	if occupies {
		return s, s.furnish(options)
	}
	return b.open(ctx, key, grant, options)
}

// oldestLasting returns the session that `default` means: a vacant one only if
// there is no other.
func (t *tenant) oldestLasting() (found *Session) {
	for _, s := range t.sessions {
		if !s.ephemeral && s.process.life.Err() == nil && (found == nil || found.vacant.Load()) {
			found = s
		}
	}
	return found
}

// open returns a new session, held in use.
func (b *Broker) open(ctx context.Context, key tenantKey, grant auth.Grant, options OpenOptions) (s *Session, err error) {
	if err := b.takePlace(ctx, key.principal); err != nil {
		return nil, err
	}
	// A browser may have died unnoticed while it waited as a spare or stood idle.
	for range 3 {
		if s, err = b.place(ctx, key, grant, options); !lostBrowser(err) && !errors.Is(err, ErrLaunch) {
			break
		}
	}
	if err != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.freePlace(key.principal)
		return nil, err
	}
	if !options.vacant {
		s.record("session.open", "")
	}
	return s, nil
}

func (b *Broker) place(ctx context.Context, key tenantKey, grant auth.Grant, options OpenOptions) (*Session, error) {
	b.mu.Lock()
	p, err := b.assign(key)
	b.mu.Unlock()
	if err != nil {
		return nil, err
	}
	var bc *browserContext
	if err = p.awaitReady(ctx); err == nil {
		b.bind(p, key)
		if options.BlankPage {
			bc, err = p.takeWarm(ctx)
		} else {
			bc, err = p.newContext(false)
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		err = context.Cause(p.life) // once it has ended, nobody would clear this session away
	}
	if err != nil {
		b.unassign(p)
		return nil, err
	}
	id := strings.ToLower(rand.Text())
	s := &Session{
		broker: b, process: p, key: key, id: id, created: time.Now(), ephemeral: options.ephemeral, primary: bc,
		store: b.files.NewStore(filepath.Join(p.sessionFiles(), id), key.principal), done: make(chan struct{}),
	}
	if node := b.config.Server.Node; node != "" {
		s.id = node + "." + id
	}
	s.occupy(grant, options)
	b.sessions[s.id] = s
	t := b.tenant(key)
	t.sessions = append(t.sessions, s)
	p.mu.Lock()
	defer p.mu.Unlock()
	bc.session, s.contexts = s, []*browserContext{bc}
	return s, nil
}

// occupy gives a new or vacant session its opener's settings, and holds it in use.
func (s *Session) occupy(grant auth.Grant, options OpenOptions) {
	s.users++
	s.openedBy.Store(&grant.TokenID)
	s.script.Store(options.Script)
	s.vacant.Store(options.vacant)
}

// furnish finishes opening a session that was vacant.
func (s *Session) furnish(options OpenOptions) error {
	s.record("session.open", "")
	if options.BlankPage {
		if err := s.process.openBlankPage(s.primary); err != nil {
			s.release()
			return err
		}
	}
	return nil
}
