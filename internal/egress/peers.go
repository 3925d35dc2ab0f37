package egress

import (
	"net"
	"net/netip"
	"sync"
)

// maxPeers bounds each of the two generations of a peers table.
const maxPeers = maxConnections

// peers remembers the address that each recent destination was reached at. Chromium
// sees only the proxy's, and would report that as every server's.
type peers struct {
	mu           sync.Mutex
	newer, older map[string]netip.AddrPort
}

func (p *peers) record(destination string, site net.Conn) {
	address, isTCP := site.RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.newer == nil || len(p.newer) >= maxPeers {
		p.newer, p.older = map[string]netip.AddrPort{}, p.newer
	}
	p.newer[destination] = netip.AddrPortFrom(address.AddrPort().Addr().Unmap(), address.AddrPort().Port())
}

// Peer returns the address that the latest connection to host:port went to. It knows
// none behind an upstream proxy.
func (p *Proxy) Peer(destination string) (address netip.AddrPort, known bool) {
	p.peers.mu.Lock()
	defer p.peers.mu.Unlock()
	if address, known = p.peers.newer[destination]; !known {
		address, known = p.peers.older[destination]
	}
	return address, known
}

// Port returns the proxy's own port.
func (p *Proxy) Port() int { return p.listener.Addr().(*net.TCPAddr).Port }
