package egress

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"time"
)

// Blocked is the error for a connection that a rule forbids.
type Blocked struct{ Rule string }

func (b *Blocked) Error() string { return "blocked by the egress rule: " + b.Rule }

func resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if isLocalhost(host) { // Chromium never asks DNS for these either
		return []netip.Addr{localhost4, netip.IPv6Loopback()}, nil
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// dial resolves the host once, and connects only to addresses that it checked.
func (p *Policy) dial(ctx context.Context, scope Scope, host string, port uint16) (net.Conn, error) {
	if scope.isOwnServer(netip.AddrPortFrom(localhost4, port)) && host == localhost4.String() {
		return dialDirect(ctx, netip.AddrPortFrom(localhost4, port).String())
	}
	if rule := p.refusesName(scope, host, port); rule != "" {
		return nil, &Blocked{rule}
	}
	byName := p.upstream != nil && p.upstream.resolves
	addresses, err := resolve(ctx, host)
	if err != nil && !byName {
		return nil, err
	} else if err != nil {
		addresses = []netip.Addr{{}} // only the upstream knows the name, so judge that alone
	}
	var targets []string
	var blocked error
	for _, address := range addresses {
		to := netip.AddrPortFrom(address.Unmap(), port)
		if rule := p.refusal(scope, host, to); rule != "" {
			blocked = &Blocked{rule}
		} else {
			targets = append(targets, to.String())
		}
	}
	switch {
	case blocked != nil && (byName || len(targets) == 0):
		return nil, blocked
	case byName:
		return p.upstream.dial(ctx, net.JoinHostPort(host, strconv.Itoa(int(port))))
	case p.upstream != nil:
		return dialFirst(ctx, targets, p.upstream.dial)
	}
	return dialFirst(ctx, targets, dialDirect)
}

func dialDirect(ctx context.Context, target string) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, "tcp", target)
}

// dialFirst gives each target a head start on the next, so that a dead address
// or a broken IPv6 route costs little.
func dialFirst(ctx context.Context, targets []string, dial func(context.Context, string) (net.Conn, error)) (net.Conn, error) {
	if len(targets) == 1 {
		return dial(ctx, targets[0])
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	winner, failed := make(chan net.Conn), make(chan error, len(targets))
	failures := []error{}
	for started := 0; len(failures) < len(targets); {
		var headStart <-chan time.Time
		if started < len(targets) {
			go func(target string) {
				conn, err := dial(ctx, target)
				if err != nil {
					failed <- err
					return
				}
				select {
				case winner <- conn:
				case <-ctx.Done():
					conn.Close()
					failed <- ctx.Err()
				}
			}(targets[started])
			started, headStart = started+1, time.After(250*time.Millisecond)
		}
		select {
		case conn := <-winner:
			return conn, nil
		case err := <-failed:
			failures = append(failures, err)
		case <-headStart:
		}
	}
	return nil, errors.Join(failures...)
}
