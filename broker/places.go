package broker

import (
	"context"
	"fmt"
	"slices"
)

// places counts sessions against their limits, and queues those who must wait.
// Broker.mu guards it.
type places struct {
	total int
	held  map[string]int // by principal
	queue []*waiter      // oldest first
}

type waiter struct {
	principal string
	done      chan struct{}
	err       error // nil means that it was given a place
}

// limitReached names the key that keeps a principal from a further session, or "".
func (b *Broker) limitReached(principal string) string {
	switch limits := b.config.Limits; {
	case b.places.held[principal] >= limits.SessionsPerPrincipal:
		return fmt.Sprintf("[limits].sessions_per_principal (%d)", limits.SessionsPerPrincipal)
	case b.places.total >= limits.Sessions:
		return fmt.Sprintf("[limits].sessions (%d)", limits.Sessions)
	}
	return ""
}

func busy(limit string) error {
	return fmt.Errorf("%w: %s is reached; close a session, try again later, or raise the key", ErrBusy, limit)
}

// takePlace waits for a place, which the caller must give back with freePlace.
func (b *Broker) takePlace(ctx context.Context, principal string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.draining {
		return ErrDraining
	}
	limit := b.limitReached(principal)
	if limit == "" {
		b.places.take(principal)
		return nil
	}
	if most := b.config.Limits.QueuePerPrincipal; b.places.waiting(principal) >= most {
		return busy(fmt.Sprintf("%s, and [limits].queue_per_principal (%d)", limit, most))
	}
	w := &waiter{principal: principal, done: make(chan struct{})}
	b.places.queue = append(b.places.queue, w)

	b.mu.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, b.config.Limits.QueueWait, busy(limit))
	defer cancel()
	err := await(ctx, w.done)
	b.mu.Lock()

	if at := slices.Index(b.places.queue, w); at >= 0 {
		b.places.queue = slices.Delete(b.places.queue, at, at+1)
		return err
	}
	return w.err
}

// freePlace passes a place on to the waiting principal that holds the fewest, so
// that one with a long queue cannot starve the others.
func (b *Broker) freePlace(principal string) {
	p := &b.places
	p.total--
	if p.held[principal]--; p.held[principal] == 0 {
		delete(p.held, principal)
	}
	next := -1
	for at, w := range p.queue {
		if b.limitReached(w.principal) == "" && (next < 0 || p.before(w.principal, p.queue[next].principal, principal)) {
			next = at
		}
	}
	if next >= 0 {
		w := p.queue[next]
		p.queue = slices.Delete(p.queue, next, next+1)
		p.take(w.principal)
		close(w.done)
	}
}

// before reports whether a later waiter goes ahead of an earlier one. Among
// equals, the principal that just had the place goes last.
func (p *places) before(later, earlier, justServed string) bool {
	if p.held[later] != p.held[earlier] {
		return p.held[later] < p.held[earlier]
	}
	return earlier == justServed && later != justServed
}

func (p *places) take(principal string) {
	p.total++
	p.held[principal]++
}

func (p *places) waiting(principal string) (count int) {
	for _, w := range p.queue {
		if w.principal == principal {
			count++
		}
	}
	return count
}

func (p *places) refuseAll(err error) {
	for _, w := range p.queue {
		w.err = err
		close(w.done)
	}
	p.queue = nil
}
