package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/go-chi/chi/v5"
	"go.uber.org/zap"

	"cdpgateway/broker"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/buffers"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/config"
	"cdpgateway/internal/relay"
)

const (
	// How long a closing socket may take to send what is queued and hear the peer's answer.
	closeGrace  = 5 * time.Second
	urgentGrace = 500 * time.Millisecond
	// maxCloseReason is all that a close frame holds.
	maxCloseReason = 123
)

var (
	errClientLeft = errors.New("the client closed the socket")
	errNoPong     = errors.New("the client answered no ping for twice [limits].ping_interval")
)

// socket is one CDP client. The request's goroutine reads it, the browser's reader
// writes it, and one more goroutine pings and closes it.
type socket struct {
	limits config.Limits
	grant  auth.Grant
	// dataOnly sends no ping and no close frame. TCP keep-alive still finds a dead link.
	dataOnly bool
	out      *outbox
	conn     *websocket.Conn
	relay    *relay.Relay
	life     context.Context // its cause is why the socket ended
	end      context.CancelCauseFunc
}

// tooLarge is the reason for closing a socket whose message was over the limit.
type tooLarge config.Size

func (t tooLarge) Error() string {
	return fmt.Sprintf("a message is larger than [limits].message_size (%s); send less at once", config.Size(t))
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) error {
	if !wantsWebSocket(r) {
		w.Header().Set("Upgrade", "websocket")
		http.Error(w, "this is a WebSocket; connect with a CDP client", http.StatusUpgradeRequired)
		return nil
	}
	defer s.sockets.enter()()
	k := &socket{limits: s.app.Config.Limits, grant: grantOf(r), dataOnly: isRod(r)}
	k.life, k.end = context.WithCancelCause(context.Background())
	defer k.end(nil)
	defer context.AfterFunc(s.life, func() { k.end(broker.ErrDraining) })()
	defer s.authority.Watch(k.grant, k.end)()
	k.out = &outbox{budget: s.output, failed: k.end}

	// A client that leaves, or whose token is revoked, gives up its place in the queue.
	stopWatching := context.AfterFunc(r.Context(), func() {
		if s.life.Err() == nil {
			k.end(errClientLeft)
		}
	})
	var err error
	k.relay, err = s.app.Connect(k.life, k.grant, chi.URLParam(r, "id"), k)
	if stopWatching(); err != nil {
		return err
	}
	defer k.relay.Close()
	if k.conn, err = upgrade(w, r, k.out); err != nil {
		return nil // the library has answered
	}
	k.conn.SetReadLimit(-1)

	opened := time.Now()
	s.app.Audit.Record(k.relay.Entry("cdp.connect"), zap.String("remote", r.RemoteAddr))
	var supervisor sync.WaitGroup
	supervisor.Go(k.supervise)
	k.end(k.read())
	supervisor.Wait()
	closed := k.relay.Entry("cdp.close")
	closed.Reason = context.Cause(k.life).Error()
	s.app.Audit.Record(closed, zap.Duration("lasted", time.Since(opened).Round(time.Millisecond)))
	return nil
}

// read handles commands until the socket ends, and returns why it did.
func (k *socket) read() error {
	var m cdp.Message
	for {
		// No context: one that can be canceled costs allocations on every message.
		_, reader, err := k.conn.Reader(context.Background())
		if err == nil {
			err = k.handle(reader, &m)
		}
		if websocket.CloseStatus(err) != -1 {
			return errClientLeft
		} else if errors.Is(err, errLinkLost) {
			return errLinkLost
		} else if err != nil {
			return err
		}
		m = cdp.Message{} // an idle socket holds no buffer
	}
}

func (k *socket) handle(reader io.Reader, m *cdp.Message) (err error) {
	text := buffers.Get(0)
	defer text.Release()
	most := int(k.limits.MessageSize)
	for err == nil {
		// Growing fourfold keeps the copying of a large message to a third of its size.
		if len(text.B) == cap(text.B) {
			text.Grow(min(3*len(text.B), most+1-len(text.B)))
		}
		var n int
		n, err = reader.Read(text.B[len(text.B):cap(text.B)])
		if text.B = text.B[:len(text.B)+n]; len(text.B) > most {
			return tooLarge(most)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if !time.Now().Before(k.grant.Expires) {
		return auth.ErrExpired
	}
	if k.life.Err() != nil {
		return nil // it is being closed: read on, for the peer's close frame
	}

	encoded := buffers.Get(len(text.B) + 256)
	defer encoded.Release()
	encoded.B, err = m.ParseCommand(text.B, encoded.B, k.limits.MessageDepth)
	if errors.Is(err, cdp.ErrTooDeep) {
		err = fmt.Errorf("%w; [limits].message_depth is %d", err, k.limits.MessageDepth)
	} else if err == nil && len(encoded.B) > most {
		err = fmt.Errorf("once encoded for the browser, %w", tooLarge(most))
	}
	if err != nil {
		k.Deliver(m.Fail(err))
		k.Flush()
		return nil
	}
	k.relay.Send(m)
	return nil
}

// Deliver implements relay.Peer. A failed write has already ended the socket.
func (k *socket) Deliver(m *cdp.Message) {
	text := buffers.Get(m.Size())
	defer text.Release()
	text.B = m.AppendJSON(text.B)
	k.out.cork()
	_ = k.conn.Write(context.Background(), websocket.MessageText, text.B)
}

// Flush implements relay.Peer.
func (k *socket) Flush() { k.out.uncork() }

// Closed implements relay.Peer.
func (k *socket) Closed(reason error) { k.end(reason) }

func (k *socket) supervise() {
	if k.dataOnly {
		<-k.life.Done()
	}
	k.ping()
	k.relay.Close()

	reason := context.Cause(k.life)
	code, grace := closeCode(reason)
	// Close can block for good on a peer that stalls in the middle of a frame.
	defer time.AfterFunc(grace, k.out.cut).Stop()
	k.out.uncork()
	if text := reason.Error(); !k.dataOnly {
		_ = k.conn.Close(code, strings.ToValidUTF8(text[:min(len(text), maxCloseReason)], ""))
	}
	_ = k.out.Close()
	_ = k.conn.CloseNow()
}

// ping returns when the socket ends. Any sign of life counts as an answer, since a
// pong waits its turn behind queued output, or behind commands that we do not read yet.
func (k *socket) ping() {
	ticker := time.NewTicker(k.limits.PingInterval)
	defer ticker.Stop()
	for unanswered := 0; ; unanswered++ {
		select {
		case <-k.life.Done():
			return
		case <-ticker.C:
		}
		if k.out.alive.Swap(false) || k.relay.Saturated() {
			unanswered = 0
		} else if unanswered >= 2 {
			k.end(errNoPong)
			return
		}
		ctx, cancel := context.WithTimeout(k.life, k.limits.PingInterval)
		_ = k.conn.Ping(ctx)
		cancel()
	}
}

func closeCode(reason error) (websocket.StatusCode, time.Duration) {
	_, oversized := errors.AsType[tooLarge](reason)
	switch {
	case errors.Is(reason, broker.ErrSessionClosed), errors.Is(reason, errClientLeft):
		return websocket.StatusNormalClosure, closeGrace
	case oversized:
		return websocket.StatusMessageTooBig, closeGrace
	case errors.Is(reason, broker.ErrBrowserExited), errors.Is(reason, broker.ErrBrowserHung):
		return websocket.StatusInternalError, closeGrace
	case errors.Is(reason, broker.ErrDraining):
		return websocket.StatusGoingAway, urgentGrace
	}
	return websocket.StatusPolicyViolation, urgentGrace
}
