package harness

import (
	"context"
	"slices"
	"sync"
)

// A record is an append-only list that goroutines can wait on. The zero value is empty and open.
type record[T any] struct {
	mu      sync.Mutex
	items   []T
	ended   error
	changed chan struct{} // nil while nobody waits
}

func (r *record[T]) add(item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, item)
	r.wake()
}

// end makes every wait that finds no match fail with cause.
func (r *record[T]) end(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = cause
	r.wake()
}

func (r *record[T]) wake() {
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

func (r *record[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.items)
}

// wait returns the first matching item at index from or later.
func (r *record[T]) wait(ctx context.Context, from int, match func(T) bool) (T, error) {
	var none T
	for {
		r.mu.Lock()
		if r.changed == nil {
			r.changed = make(chan struct{})
		}
		items, ended, changed := r.items, r.ended, r.changed
		r.mu.Unlock()
		for ; from < len(items); from++ {
			if match(items[from]) {
				return items[from], nil
			}
		}
		if ended != nil {
			return none, ended
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return none, context.Cause(ctx)
		}
	}
}
