package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"cdpgateway/internal/buffers"
	"cdpgateway/internal/rawio"
)

const (
	// burstSize is how much is gathered for one write before a flush is due.
	burstSize = 64 << 10
	chunkSize = 256 << 10
)

// outbox is a connection whose Write never blocks, so that the browser's reader
// writes to sockets itself, with no hand-off, and no client can delay another. What
// the kernel does not take at once is queued, and a goroutine lives while any is.
type outbox struct {
	net.Conn
	raw    *rawio.Conn // nil under TLS, where everything is queued
	in     io.Reader
	budget *budget
	failed func(error) // must not block
	alive  atomic.Bool // the peer has sent bytes, or taken some from the queue
	queued atomic.Int64

	mu       sync.Mutex
	corked   bool
	chunks   []*buffers.Buffer
	draining chan struct{} // set while the goroutine runs
	err      error
}

func (o *outbox) attach(conn net.Conn) {
	if o.Conn, o.in = conn, conn; rawConn(conn) == conn {
		o.raw = rawio.New(conn.(syscall.Conn))
		o.in = o.raw
	}
}

var errLinkLost = errors.New("the client left without a close frame")

// Read hides io.EOF, which the WebSocket library would take for the end of a
// fragmented message that was cut short.
func (o *outbox) Read(b []byte) (int, error) {
	n, err := o.in.Read(b)
	o.alive.Store(true)
	if errors.Is(err, io.EOF) {
		err = errLinkLost
	}
	return n, err
}

// cork gathers writes until uncork.
func (o *outbox) cork() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.corked = true
}

func (o *outbox) uncork() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.corked = false
	o.flush()
}

func (o *outbox) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	rest := b
	if len(b) >= burstSize {
		if o.flush(); o.draining == nil && o.err == nil {
			rest = b[o.tryWrite(b):]
		}
	}
	if o.err == nil {
		o.enqueue(rest)
	}
	if !o.corked || o.queued.Load() >= burstSize {
		o.flush()
	}
	return len(b), o.err
}

func (o *outbox) enqueue(b []byte) {
	if err := o.budget.spend(o, len(b)); err != nil {
		o.fail(err)
		return
	}
	for len(b) > 0 {
		last := len(o.chunks) - 1
		if last < 0 || len(o.chunks[last].B) == cap(o.chunks[last].B) {
			o.chunks, last = append(o.chunks, buffers.Get(min(max(len(b), burstSize), chunkSize))), last+1
		}
		chunk := o.chunks[last]
		n := min(len(b), cap(chunk.B)-len(chunk.B))
		chunk.B, b = append(chunk.B, b[:n]...), b[n:]
	}
}

// tryWrite writes what the kernel takes at once. An error shows again in drain.
func (o *outbox) tryWrite(b []byte) int {
	if o.raw == nil {
		return 0
	}
	return o.raw.TryWrite(b)
}

func (o *outbox) flush() {
	for o.draining == nil && len(o.chunks) > 0 {
		chunk := o.chunks[0]
		n := o.tryWrite(chunk.B)
		o.budget.refund(o, n)
		if n == len(chunk.B) {
			o.pop().Release()
			continue
		}
		chunk.B = chunk.B[:copy(chunk.B, chunk.B[n:])]
		o.draining = make(chan struct{})
		o.budget.backlogged(o, true)
		go o.drain()
	}
}

func (o *outbox) pop() *buffers.Buffer {
	chunk := o.chunks[0]
	if o.chunks[0] = nil; len(o.chunks) == 1 {
		o.chunks = o.chunks[:0] // keeps its room for the next message
	} else {
		o.chunks = o.chunks[1:]
	}
	return chunk
}

func (o *outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.chunks) > 0 {
		chunk := o.pop()
		o.mu.Unlock()
		err := o.writePatiently(chunk.B)
		o.budget.refund(o, len(chunk.B))
		chunk.Release()
		o.mu.Lock()
		if err != nil {
			o.fail(err)
		}
	}
	_ = o.SetWriteDeadline(time.Time{})
	o.budget.backlogged(o, false)
	close(o.draining)
	o.draining = nil
}

func (o *outbox) writePatiently(b []byte) error {
	patience := o.budget.limits.StalledReader
	for len(b) > 0 {
		_ = o.SetWriteDeadline(time.Now().Add(patience))
		n, err := o.Conn.Write(b[:min(len(b), burstSize)])
		if errors.Is(err, os.ErrDeadlineExceeded) && (n == 0 || o.raw == nil) {
			return fmt.Errorf("the client read nothing for [limits].stalled_reader (%s)", patience)
		} else if err != nil && n == 0 {
			return errLinkLost
		}
		o.alive.Store(true)
		b = b[n:]
	}
	return nil
}

// fail drops the queue and the link. No close frame can follow half a message.
func (o *outbox) fail(err error) {
	if o.err == nil {
		o.err = err
		o.failed(err)
	}
	for len(o.chunks) > 0 {
		chunk := o.pop()
		o.budget.refund(o, len(chunk.B))
		chunk.Release()
	}
	o.cut()
}

// cut ends the link at once. It is safe at any time.
func (o *outbox) cut() { rawConn(o.Conn).Close() }

// Close sends what is queued first. The socket's owner bounds that wait with cut.
func (o *outbox) Close() error {
	o.mu.Lock()
	o.flush()
	draining := o.draining
	o.mu.Unlock()
	if draining != nil {
		<-draining
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.err = cmp.Or(o.err, net.ErrClosed) // no failure, so the socket's reader gives the reason
	o.fail(o.err)
	return nil
}
