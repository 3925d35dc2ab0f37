package broker

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"cdpgateway/internal/audit"
	"cdpgateway/internal/cdp"
)

const (
	// spareDelay keeps the next launch from competing with the client that took the last.
	spareDelay = time.Second
	// maxIdleBrowsers bounds those kept for principals who may come back.
	maxIdleBrowsers = 8
	firstBackoff    = 500 * time.Millisecond
	longestBackoff  = 30 * time.Second
)

// pool is the set of browser processes. Broker.mu guards it.
type pool struct {
	all      map[*process]struct{}
	spare    *process   // not yet any principal's
	idle     []*process // with no session, longest idle first
	launched int
	version  cdp.Value

	failure error // of the last launch, until one succeeds
	backoff time.Duration
	retryAt time.Time
}

// lease is a process's place in the pool. Broker.mu guards it.
type lease struct {
	key       tenantKey
	live      int // sessions, also those still starting
	served    int
	idleSince time.Time
}

var errRetired = errors.New("no longer needed")

func (b *Broker) ensureSpare() {
	if b.config.Browser.Spare && b.pool.spare == nil && !b.draining {
		b.pool.spare, _ = b.launch(false)
	}
}

// ensureSpareAfter needs no owner: once the broker is closed it does nothing.
func (b *Broker) ensureSpareAfter(delay time.Duration) {
	time.AfterFunc(delay, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.ensureSpare()
	})
}

func (b *Broker) launch(resolveNames bool) (*process, error) {
	if b.closed {
		return nil, ErrDraining
	}
	if time.Now().Before(b.pool.retryAt) {
		return nil, b.pool.failure
	}
	b.pool.launched++
	p := newProcess(b, b.pool.launched, resolveNames)
	b.pool.all[p] = struct{}{}
	b.workers.Go(p.run)
	return p, nil
}

// assign finds a process with room for one more of a tenant's sessions.
func (b *Broker) assign(key tenantKey) (*process, error) {
	t := b.tenant(key)
	defer b.tidy(key)
	at := slices.IndexFunc(t.processes, func(p *process) bool {
		return p.life.Err() == nil && p.live < b.config.Limits.SessionsPerProcess && p.served < b.config.Browser.RetireAfter
	})
	if at < 0 {
		p, err := b.unused(key)
		if err != nil {
			return nil, err
		}
		p.key, at = key, len(t.processes)
		t.processes = append(t.processes, p)
	}
	p := t.processes[at]
	p.live++
	p.served++
	b.pool.idle = remove(b.pool.idle, p)
	return p, nil
}

// unused returns a process that has served nobody.
func (b *Broker) unused(key tenantKey) (*process, error) {
	// A spare cannot look up the name of a context's own proxy.
	if p := b.pool.spare; p != nil && p.life.Err() == nil && !key.scope.OwnProxy {
		b.pool.spare = nil
		b.ensureSpareAfter(spareDelay)
		return p, nil
	}
	return b.launch(key.scope.OwnProxy)
}

// unassign gives back a session's room in a process.
func (b *Broker) unassign(p *process) {
	if p.live--; p.live > 0 || p.life.Err() != nil {
		return
	}
	if p.served >= b.config.Browser.RetireAfter {
		p.stop(errRetired)
		return
	}
	p.idleSince = time.Now()
	if b.pool.idle = append(b.pool.idle, p); len(b.pool.idle) > maxIdleBrowsers {
		b.pool.idle[0].stop(errRetired)
		b.pool.idle = slices.Delete(b.pool.idle, 0, 1)
	}
}

func (b *Broker) retireIfUnused(p *process) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.Contains(b.pool.idle, p) && time.Since(p.idleSince) >= b.config.Browser.IdleTimeout {
		p.stop(errRetired)
	}
}

// noteLaunch records how a launch went.
func (b *Broker) noteLaunch(version cdp.Value, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	pool := &b.pool
	if pool.failure = err; err == nil {
		pool.version, pool.backoff, pool.retryAt = version, 0, time.Time{}
		return
	}
	// One failure may be a kill from outside, so the first retry is immediate.
	pool.retryAt = time.Now().Add(pool.backoff)
	b.log.Error("browser.launch_failed", zap.Error(err), zap.Duration("retryIn", pool.backoff))
	pool.backoff = min(max(2*pool.backoff, firstBackoff), longestBackoff)
}

// forget removes a process that has ended, and returns the sessions that it had.
func (b *Broker) forget(p *process) (sessions []*Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.pool.all, p)
	b.pool.idle = remove(b.pool.idle, p)
	if b.pool.spare == p {
		b.pool.spare = nil
	}
	if b.pool.spare == nil && !b.closed {
		b.ensureSpareAfter(max(time.Until(b.pool.retryAt), firstBackoff))
	}
	if t := b.tenants[p.key]; t != nil {
		t.processes = remove(t.processes, p)
		for _, s := range t.sessions {
			if s.process == p {
				sessions = append(sessions, s)
			}
		}
		b.tidy(p.key)
	}
	return sessions
}

// bind opens a process's egress for the tenant that it now serves.
func (b *Broker) bind(p *process, key tenantKey) {
	p.proxy.Bind(key.scope, func(destination string, err error) {
		b.audit.Record(audit.Entry{Event: "egress.blocked", Principal: key.principal, Subject: destination, Reason: err.Error()})
	})
}

// Version returns the browser's answer to Browser.getVersion. It opens no session.
func (b *Broker) Version(ctx context.Context) (cdp.Value, error) {
	b.mu.Lock()
	version, p := b.pool.version, b.pool.spare
	var err error
	if version == nil && p == nil {
		p, err = b.launch(false)
		b.pool.spare = p
	}
	b.mu.Unlock()
	if version != nil || err != nil {
		return version, err
	}
	if err := p.awaitReady(ctx); err != nil {
		return nil, err
	}
	return p.version, nil
}

func remove[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
