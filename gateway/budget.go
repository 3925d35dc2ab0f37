package gateway

import (
	"fmt"
	"sync"
	"sync/atomic"

	"cdpgateway/internal/config"
)

// budget bounds the output queued for each socket, and for all together.
type budget struct {
	limits config.Limits
	total  atomic.Int64

	mu     sync.Mutex
	behind map[*outbox]bool // those with a backlog; false once evicted
}

func newBudget(limits config.Limits) *budget {
	return &budget{limits: limits, behind: map[*outbox]bool{}}
}

// spend counts n more bytes for o, or says why it may not queue them.
func (b *budget) spend(o *outbox, n int) error {
	own, total := o.queued.Add(int64(n)), b.total.Add(int64(n))
	var err error
	if own > int64(b.limits.SocketOutput) {
		err = fmt.Errorf("the client fell behind by more than [limits].socket_output (%s)", b.limits.SocketOutput)
	} else if total > int64(b.limits.TotalOutput) {
		err = b.evict(o, total)
	}
	if err != nil {
		b.refund(o, n)
	}
	return err
}

// evict ends the sockets that are furthest behind, not the one that happens to write.
func (b *budget) evict(writer *outbox, total int64) error {
	err := fmt.Errorf("the client was furthest behind when all queues reached [limits].total_output (%s)", b.limits.TotalOutput)
	b.mu.Lock()
	defer b.mu.Unlock()
	for o, live := range b.behind {
		if !live {
			total -= o.queued.Load() // about to be freed
		}
	}
	for total > int64(b.limits.TotalOutput) {
		worst := writer
		for o, live := range b.behind {
			if live && o.queued.Load() > worst.queued.Load() {
				worst = o
			}
		}
		if worst == writer {
			return err
		}
		total -= worst.queued.Load()
		b.behind[worst] = false
		worst.failed(err)
		worst.cut()
	}
	return nil
}

func (b *budget) refund(o *outbox, n int) {
	o.queued.Add(int64(-n))
	b.total.Add(int64(-n))
}

func (b *budget) backlogged(o *outbox, is bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if is {
		b.behind[o] = true
	} else {
		delete(b.behind, o)
	}
}
