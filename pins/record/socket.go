package record

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"cdpgateway/broker"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/relay"
)

const (
	maxMessage = 16 << 20
	// maxUnsent is far more than the catalogue's client ever leaves unread.
	maxUnsent = 1 << 16
)

// socketServer gives the catalogue a way to a hub for the length of one run. It
// listens on loopback, behind a bearer that only the catalogue's process is told.
type socketServer struct {
	hub    *relay.Hub
	caps   capability.Set
	newTap func(needs capability.Set) *tap // nil to record nothing

	url, token string
	http       http.Server
	running    sync.WaitGroup
}

func (s *socketServer) start(ctx context.Context) (stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	s.url, s.token = "ws://"+listener.Addr().String(), rand.Text()
	s.http = http.Server{Handler: s, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	s.running.Go(func() { _ = s.http.Serve(listener) }) // It ends only through stop.
	return func() {
		cancel()
		_ = s.http.Close()
		s.running.Wait()
	}, nil
}

func (s *socketServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	needs, err := capability.Parse(r.Header.Get("X-Pin-Needs"))
	if err != nil || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
		http.Error(w, "this socket serves `gateway pins add` alone", http.StatusUnauthorized)
		return
	}
	s.running.Add(1)
	defer s.running.Done()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	client := &peer{unsent: make(chan []byte, maxUnsent), end: cancel}
	if s.newTap != nil {
		client.tap = s.newTap(needs)
	}
	grant := auth.Grant{Principal: "pins", Capabilities: s.caps, IssuedAt: time.Now(), Expires: time.Now().Add(time.Hour)}
	path, err := s.hub.Connect(ctx, grant, broker.NewSession, client)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer path.Close()
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // The client may have closed it first.
	conn.SetReadLimit(maxMessage)
	s.running.Go(func() { client.write(ctx, conn) })
	for {
		_, text, err := conn.Read(ctx)
		if err != nil {
			return
		}
		var m cdp.Message
		if _, err := m.ParseCommand(text, nil, cdp.DefaultMaxDepth); err != nil {
			client.Deliver(m.Fail(err))
			continue
		}
		if client.tap != nil {
			client.tap.command(&m)
		}
		path.Send(&m)
	}
}

// peer is the catalogue's end of one relay.
type peer struct {
	tap    *tap
	unsent chan []byte
	end    context.CancelFunc
}

func (p *peer) Deliver(m *cdp.Message) {
	if p.tap != nil {
		p.tap.answer(m)
	}
	select {
	case p.unsent <- m.AppendJSON(nil):
	default:
		p.end()
	}
}

func (p *peer) Flush()       {}
func (p *peer) Closed(error) { p.end() }

func (p *peer) write(ctx context.Context, conn *websocket.Conn) {
	for {
		select {
		case text := <-p.unsent:
			if conn.Write(ctx, websocket.MessageText, text) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}
