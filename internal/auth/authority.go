package auth

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.uber.org/zap"

	"cdpgateway/internal/config"
)

const (
	pollInterval = 200 * time.Millisecond
	storeTimeout = 700 * time.Millisecond
)

// Authority verifies tokens, and tells those who watch one when it stops being valid.
type Authority struct {
	log     *zap.Logger
	parser  *jwt.Parser
	trust   *trust
	store   store
	state   atomic.Pointer[storeState]
	stop    context.CancelFunc
	workers sync.WaitGroup

	verified verified

	reading sync.Mutex // held while the store is read

	mu       sync.Mutex
	watchers map[*watcher]struct{}
}

type storeState struct {
	revoked *revocations // all ever seen, so that a store that loses its data frees no token
	err     error
	polled  bool // the store has been read at least once
}

type watcher struct {
	grant Grant
	ended func(reason error)
}

// Open starts an Authority. A store that is down is no error here: see Ready.
func Open(c config.Config, log *zap.Logger) (*Authority, error) {
	methods := []string{"EdDSA"}
	if c.Auth.VerifyOnly() {
		methods = append(methods, "RS256", "PS256", "ES256", "ES384")
	}
	a := &Authority{log: log, watchers: map[*watcher]struct{}{}, parser: jwt.NewParser(
		jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithStrictDecoding(),
		jwt.WithIssuer(c.Auth.Issuer), jwt.WithAudience(c.Auth.Audience),
	)}
	var err error
	if a.trust, err = newTrust(c); err != nil {
		return nil, err
	}
	if a.store, err = openStore(c); err != nil {
		return nil, err
	}
	a.state.Store(&storeState{revoked: noRevocations()})
	ctx, stop := context.WithCancel(context.Background())
	a.stop = stop
	a.readStore(ctx)
	a.workers.Go(func() { a.followStore(ctx) })
	a.workers.Go(func() { a.followKeys(ctx) })
	return a, nil
}

// Close ends the background work.
func (a *Authority) Close() {
	a.stop()
	a.workers.Wait()
	a.store.close()
}

// Ready returns why no token can be accepted now, or nil.
func (a *Authority) Ready() error { return a.state.Load().err }

// Verify returns what a valid token grants, or one of this package's reasons.
func (a *Authority) Verify(text string) (Grant, error) {
	grant, err := a.verified.grant(text, a.trust.keys.Load(), a.parse)
	if err != nil {
		return Grant{}, err
	}
	if _, local := a.store.(*fileStore); local {
		a.readStore(context.Background()) // one stat, and a revocation counts at once
	}
	if a.Ready() != nil {
		return grant, ErrUnavailable
	}
	return grant, a.check(grant)
}

func (a *Authority) parse(text string) (Grant, error) {
	token, err := a.parser.ParseWithClaims(text, &claims{}, a.trust.keysFor)
	if err != nil {
		return Grant{}, explain(err)
	}
	grant := grantOf(token)
	if CheckPrincipal(grant.Principal) != nil {
		return Grant{}, ErrNotForUs
	}
	return grant, nil
}

func (a *Authority) check(grant Grant) error {
	switch {
	case a.state.Load().revoked.covers(grant):
		return ErrRevoked
	case !time.Now().Before(grant.Expires):
		return ErrExpired
	case !a.trust.has(grant.keyID):
		return ErrUntrusted
	}
	return nil
}

// Watch calls ended once, when the grant expires or is revoked, unless stop is
// called first. ended must not block.
func (a *Authority) Watch(grant Grant, ended func(reason error)) (stop func()) {
	w := &watcher{grant: grant, ended: ended}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watchers[w] = struct{}{}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.watchers, w)
	}
}

// RevokeToken durably revokes one token.
func (a *Authority) RevokeToken(ctx context.Context, id string, expires time.Time) error {
	return a.revoke(ctx, &revocations{Tokens: map[string]time.Time{id: expires.UTC()}})
}

// RevokePrincipal durably revokes every token issued to a principal so far.
func (a *Authority) RevokePrincipal(ctx context.Context, principal string) error {
	if err := CheckPrincipal(principal); err != nil {
		return err
	}
	return a.revoke(ctx, &revocations{Principals: map[string]time.Time{principal: time.Now().UTC()}})
}

func (a *Authority) revoke(ctx context.Context, added *revocations) error {
	if err := a.store.add(ctx, added); err != nil {
		return err
	}
	a.readStore(context.WithoutCancel(ctx))
	return nil
}

func (a *Authority) readStore(ctx context.Context) {
	a.reading.Lock()
	defer a.reading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	before := a.state.Load()
	list, err := a.store.changed(ctx)
	after := &storeState{revoked: before.revoked, err: err}
	switch {
	case errors.Is(err, context.Canceled):
		return
	case err != nil && before.err == nil:
		a.log.Error("auth.revocations_unavailable", zap.Error(err))
	case err == nil && before.err != nil:
		a.log.Info("auth.revocations_available")
	}
	if err == nil && list != nil {
		after.revoked = before.revoked.merged(list)
		if before.polled {
			a.logAdded(before.revoked, after.revoked)
		}
		// Redis without persistence comes back empty, and a new node would then know nothing.
		if _, remote := a.store.(*redisStore); remote && !list.includes(after.revoked) {
			a.log.Warn("auth.revocations_restored", zap.Error(a.store.add(ctx, after.revoked)))
		}
	}
	after.polled = before.polled || err == nil
	a.state.Store(after)
}

func (a *Authority) logAdded(before, after *revocations) {
	for id := range after.Tokens {
		if _, known := before.Tokens[id]; !known {
			a.log.Info("auth.revoked", zap.String("token", id))
		}
	}
	for principal, until := range after.Principals {
		if until.After(before.Principals[principal]) {
			a.log.Info("auth.revoked", zap.String("principal", principal))
		}
	}
}

// every calls step at each poll until ctx ends.
func every(ctx context.Context, step func()) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			step()
		}
	}
}

func (a *Authority) followStore(ctx context.Context) {
	wasDamaged := false
	every(ctx, func() {
		a.readStore(ctx)
		// Nobody can add to a damaged list, so sockets could not be revoked: end
		// them. Seeing it twice spares them an editor's save in two steps.
		damaged := errors.Is(a.Ready(), errDamaged)
		a.sweep(damaged && wasDamaged)
		wasDamaged = damaged
	})
}

func (a *Authority) followKeys(ctx context.Context) {
	reported := false
	every(ctx, func() {
		err := a.trust.refresh(ctx, jwksLifetime)
		if err != nil && !reported && ctx.Err() == nil {
			a.log.Error("auth.keys_not_refreshed", zap.Error(err))
		}
		reported = err != nil
	})
}

func (a *Authority) sweep(endAll bool) {
	ended := map[*watcher]error{}
	a.mu.Lock()
	for w := range a.watchers {
		reason := a.check(w.grant)
		if reason == nil && endAll {
			reason = ErrUnavailable
		}
		if reason != nil {
			ended[w] = reason
			delete(a.watchers, w)
		}
	}
	a.mu.Unlock()
	for w, reason := range ended {
		w.ended(reason)
	}
}

// CheckPublicKeys reports whether a verify-only node can load its keys.
func CheckPublicKeys(c config.Config) error {
	_, err := newTrust(c)
	return err
}

// CheckRevocations reports whether the revocations can be read. It writes nothing.
func CheckRevocations(c config.Config) error {
	store, err := openStore(c)
	if err != nil {
		return err
	}
	defer store.close()
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	_, err = store.changed(ctx)
	return err
}
