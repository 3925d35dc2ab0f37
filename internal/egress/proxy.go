package egress

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"cdpgateway/internal/buffers"
)

const (
	maxConnections   = 4096 // per browser
	handshakeTimeout = 10 * time.Second
	dialTimeout      = 25 * time.Second // under the 30 s after which Chromium gives up on us
	lingerTimeout    = 5 * time.Second
)

// Proxy is the SOCKS5 server of one browser. SOCKS leaves HTTP to Chromium, so
// sites see its own headers and TLS. It refuses everything until it is bound.
type Proxy struct {
	policy   *Policy
	listener net.Listener
	release  func()
	binding  atomic.Pointer[binding]
	failures failures
	peers    peers
	stop     context.CancelFunc
	workers  sync.WaitGroup
}

type binding struct {
	scope  Scope
	report func(destination string, err error)
}

// Listen starts a proxy on a loopback port.
func (p *Policy) Listen() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	proxy := &Proxy{policy: p, listener: listener, release: p.Protect(listener), stop: stop}
	proxy.workers.Go(func() { proxy.accept(ctx) })
	return proxy, nil
}

// Address returns the proxy's host:port.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Bind opens the proxy for a scope. report hears of each connection that a rule
// or the upstream proxy refused.
func (p *Proxy) Bind(scope Scope, report func(destination string, err error)) {
	p.binding.Store(&binding{scope, report})
}

// Close ends the proxy and its connections.
func (p *Proxy) Close() {
	p.stop()
	p.listener.Close()
	p.workers.Wait()
	p.release()
}

func (p *Proxy) accept(ctx context.Context) {
	places := make(chan struct{}, maxConnections)
	for ctx.Err() == nil {
		conn, err := p.listener.Accept()
		if err != nil {
			select { // out of descriptors, or closed
			case <-ctx.Done():
			case <-time.After(50 * time.Millisecond):
			}
			continue
		}
		select {
		case places <- struct{}{}:
			p.workers.Go(func() {
				p.serve(ctx, conn)
				<-places
			})
		default:
			conn.Close()
		}
	}
}

func (p *Proxy) serve(ctx context.Context, browser net.Conn) {
	defer browser.Close()
	defer context.AfterFunc(ctx, func() { browser.Close() })()
	_ = browser.SetDeadline(time.Now().Add(handshakeTimeout))
	host, port, err := readRequest(browser)
	bound := p.binding.Load()
	if err != nil || bound == nil {
		return
	}
	_ = browser.SetDeadline(time.Time{})

	dialCtx, cancel := context.WithTimeout(ctx, dialTimeout)
	site, err := p.policy.dial(dialCtx, bound.scope, host, port)
	cancel()
	destination := net.JoinHostPort(host, strconv.Itoa(int(port)))
	if err != nil {
		p.failures.record(destination, err)
		if _, blocked := errors.AsType[*Blocked](err); blocked || errors.Is(err, errUpstream) {
			bound.report(destination, err)
		}
		_, _ = browser.Write([]byte{5, 2, 0, 1, 0, 0, 0, 0, 0, 0})
		return
	}
	defer site.Close()
	if p.policy.upstream == nil {
		p.peers.record(destination, site)
	}
	defer context.AfterFunc(ctx, func() { site.Close() })()
	if _, err := browser.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0}); err != nil {
		return
	}
	var outbound sync.WaitGroup
	outbound.Go(func() { forward(site, browser) })
	forward(browser, site)
	outbound.Wait()
}

// readRequest does the server's side of RFC 1928, for CONNECT without authentication.
func readRequest(conn io.ReadWriter) (host string, port uint16, err error) {
	var scratch [257]byte
	read := func(n int) []byte {
		if err == nil {
			_, err = io.ReadFull(conn, scratch[:n])
		}
		return scratch[:n]
	}
	unsupported := errors.New("not a SOCKS5 CONNECT")
	greeting := read(2)
	if greeting[0] != 5 {
		return "", 0, unsupported
	}
	if read(int(greeting[1])); err == nil {
		_, err = conn.Write([]byte{5, 0})
	}
	// Chromium sends every host as a name, IP literals too.
	request := read(5)
	if string(request[:4]) != "\x05\x01\x00\x03" {
		return "", 0, unsupported
	}
	length := int(request[4])
	destination := read(length + 2)
	return normalHost(string(destination[:length])), binary.BigEndian.Uint16(destination[length:]), err
}

// forward copies one direction and passes on how it ended, so that the browser
// tells a reset from a close.
func forward(to, from net.Conn) {
	buffer := buffers.Get(32 << 10)
	defer buffer.Release()
	// The wrappers avoid splice, which holds two more descriptors per direction.
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer.B[:cap(buffer.B)])
	tcp, isTCP := to.(*net.TCPConn)
	if isTCP && err == nil {
		_ = tcp.CloseWrite()
		_ = tcp.SetDeadline(time.Now().Add(lingerTimeout))
		return
	}
	if failure, ok := errors.AsType[*net.OpError](err); isTCP && ok && failure.Op == "write" {
		return // its last bytes may still be unread, and the other direction will deliver them
	} else if isTCP {
		_ = tcp.SetLinger(0)
	}
	to.Close()
}
