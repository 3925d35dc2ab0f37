package gateway

import (
	"context"
	"sync"
)

// census counts the clients being served. Unlike a WaitGroup, it may grow from
// zero while someone waits.
type census struct {
	mu    sync.Mutex
	count int
	empty chan struct{} // closed when count returns to zero
}

// enter counts a client until leave is called.
func (c *census) enter() (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count++; c.count == 1 {
		c.empty = make(chan struct{})
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.count--; c.count == 0 {
			close(c.empty)
			c.empty = nil
		}
	}
}

func (c *census) wait(ctx context.Context) {
	c.mu.Lock()
	empty := c.empty
	c.mu.Unlock()
	if empty != nil {
		select {
		case <-empty:
		case <-ctx.Done():
		}
	}
}
