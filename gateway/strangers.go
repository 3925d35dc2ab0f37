package gateway

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"sync"
)

// strangers bounds the connections that have shown no valid token. At the bound
// the oldest makes way, so that holding them open cannot lock real clients out.
type strangers struct {
	most int

	mu    sync.Mutex
	conns []net.Conn // oldest first
}

type connKey struct{}

func newStrangers(most int) *strangers { return &strangers{most: most} }

func (s *strangers) arrive(ctx context.Context, conn net.Conn) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) >= s.most {
		rawConn(s.conns[0]).Close()
		s.conns = slices.Delete(s.conns, 0, 1)
	}
	s.conns = append(s.conns, conn)
	return context.WithValue(ctx, connKey{}, conn)
}

func (s *strangers) track(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		s.forget(conn)
	}
}

// welcome notes that a request's connection has shown a valid token.
func (s *strangers) welcome(r *http.Request) {
	conn, _ := r.Context().Value(connKey{}).(net.Conn)
	s.forget(conn)
}

func (s *strangers) forget(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.conns, conn); at >= 0 {
		s.conns = slices.Delete(s.conns, at, at+1)
	}
}

// rawConn returns what lies below TLS, whose own Close can block on a write.
func rawConn(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}
