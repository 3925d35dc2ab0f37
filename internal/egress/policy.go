package egress

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"cdpgateway/internal/config"
)

// Scope is how far one browser may reach beyond the public network.
type Scope struct {
	Private      bool   // loopback and private addresses
	OwnProxy     bool   // a context may name a proxy of its own
	LoopbackPort uint16 // one port on 127.0.0.1, for a server of the gateway's own; 0 is none
}

// Covers reports whether s reaches everything that other does.
func (s Scope) Covers(other Scope) bool {
	return (s.Private || !other.Private) && (s.OwnProxy || !other.OwnProxy) &&
		(other.LoopbackPort == 0 || s.Private || s.LoopbackPort == other.LoopbackPort)
}

func (s Scope) isOwnServer(to netip.AddrPort) bool {
	return to.Addr() == localhost4 && to.Port() == s.LoopbackPort && to.Port() != 0
}

var localhost4 = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Policy is the configured rules, shared by all browsers. It is safe for concurrent use.
type Policy struct {
	allow, deny []pattern
	upstream    *upstream // nil dials directly

	mu         sync.Mutex
	ownPorts   map[uint16]int
	interfaces []netip.Addr
	listedAt   time.Time
}

// NewPolicy reads the [egress] section.
func NewPolicy(c config.Egress) (*Policy, error) {
	p := &Policy{ownPorts: map[uint16]int{}}
	var err error
	if p.allow, err = parsePatterns("allow", c.Allow); err != nil {
		return nil, err
	}
	if p.deny, err = parsePatterns("deny", c.Deny); err != nil {
		return nil, err
	}
	p.upstream, err = parseUpstream(c)
	return p, err
}

func parsePatterns(key string, entries []string) (patterns []pattern, _ error) {
	for _, entry := range entries {
		parsed, err := parsePattern(entry)
		if err != nil {
			return nil, fmt.Errorf("[egress].%s: %q is not valid: %w", key, entry, err)
		}
		patterns = append(patterns, parsed)
	}
	return patterns, nil
}

// Protect keeps every browser away from one of the gateway's own listeners,
// until the returned function is called.
func (p *Policy) Protect(listener net.Listener) (release func()) {
	port := listener.Addr().(*net.TCPAddr).AddrPort().Port()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ownPorts[port]++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.ownPorts[port]--; p.ownPorts[port] == 0 {
			delete(p.ownPorts, port)
		}
	}
}

// locate reports whether an address is this machine's, and its port the gateway's.
func (p *Policy) locate(address netip.Addr, port uint16) (thisMachine, ownPort bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	thisMachine = address.IsLoopback() || address.IsUnspecified()
	if !thisMachine && time.Since(p.listedAt) > 10*time.Second {
		if listed, err := net.InterfaceAddrs(); err == nil {
			p.interfaces, p.listedAt = nil, time.Now()
			for _, entry := range listed {
				if prefix, err := netip.ParsePrefix(entry.String()); err == nil {
					p.interfaces = append(p.interfaces, canonical(prefix.Addr()))
				}
			}
		}
	}
	thisMachine = thisMachine || slices.Contains(p.interfaces, address)
	return thisMachine, thisMachine && p.ownPorts[port] > 0
}

// refusal returns the rule that forbids a connection, or "". With an invalid
// address it judges the name alone.
func (p *Policy) refusal(scope Scope, host string, to netip.AddrPort) string {
	if scope.isOwnServer(to) {
		return ""
	}
	class, rule := public, ""
	if address := canonical(to.Addr()); address.IsValid() {
		class, rule, _ = classify(address)
		switch thisMachine, ownPort := p.locate(address, to.Port()); {
		case ownPort:
			return "gateway-port"
		case class == forbidden:
			return rule
		case thisMachine && class == public:
			class, rule = private, "this-machine" // a firewall in front does not see this traffic
		}
	}
	for _, entry := range p.deny {
		if entry.matches(host, to.Addr(), to.Port()) {
			return "[egress].deny " + entry.text
		}
	}
	allowed, opened := len(p.allow) == 0, scope.Private
	for _, entry := range p.allow {
		if entry.matches(host, to.Addr(), to.Port()) {
			allowed, opened = true, opened || entry.opensPrivate()
		}
	}
	switch {
	case !allowed:
		return "not in [egress].allow"
	case class == private && !opened:
		return rule + " address without network:private or an entry in [egress].allow"
	}
	return ""
}

// refusesName reports whether no address could make the name acceptable. Such a
// name is not even looked up, since a look-up carries data out.
func (p *Policy) refusesName(scope Scope, host string, port uint16) string {
	rule := p.refusal(scope, host, netip.AddrPortFrom(netip.Addr{}, port))
	isRange := func(entry pattern) bool { return entry.prefix.IsValid() }
	isDenied := func(entry pattern) bool { return entry.matches(host, netip.Addr{}, port) }
	if slices.ContainsFunc(p.allow, isRange) && !slices.ContainsFunc(p.deny, isDenied) {
		return ""
	}
	return rule
}
