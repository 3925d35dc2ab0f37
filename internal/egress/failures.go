package egress

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// ProxyFailure is all that Chromium reports when the proxy could not connect.
const ProxyFailure = "net::ERR_SOCKS_CONNECTION_FAILED"

// failures remembers why the latest connections failed, so that a client can be
// told what Chromium would have said without a proxy.
type failures struct {
	mu     sync.Mutex
	recent [64]failure
	next   int
}

type failure struct {
	destination string
	text        string
	rule        string
	at          time.Time
}

func (f *failures) record(destination string, err error) {
	entry := failure{destination: destination, text: netError(err), at: time.Now()}
	if blocked, ok := errors.AsType[*Blocked](err); ok {
		entry.rule = blocked.Rule
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent[f.next] = entry
	f.next = (f.next + 1) % len(f.recent)
}

func netError(err error) string {
	_, blocked := errors.AsType[*Blocked](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case blocked:
		return "net::ERR_BLOCKED_BY_ADMINISTRATOR"
	case errors.Is(err, errUpstream):
		return "net::ERR_TUNNEL_CONNECTION_FAILED"
	case unresolved:
		return "net::ERR_NAME_NOT_RESOLVED"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "net::ERR_CONNECTION_REFUSED"
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "net::ERR_ADDRESS_UNREACHABLE"
	case os.IsTimeout(err):
		return "net::ERR_CONNECTION_TIMED_OUT"
	}
	return "net::ERR_CONNECTION_FAILED"
}

// Explain returns the error text that stands for a ProxyFailure at host:port, and
// the rule if one blocked it. Without a match, as after a redirect, it is specific
// only if all recent failures agree.
func (p *Proxy) Explain(destination string) (text, rule string) {
	f := &p.failures
	f.mu.Lock()
	defer f.mu.Unlock()
	var common failure
	agree := true
	for age := 1; age <= len(f.recent); age++ {
		entry := f.recent[(f.next+len(f.recent)-age)%len(f.recent)]
		if time.Since(entry.at) > 5*time.Second {
			break
		}
		if entry.destination == destination {
			return entry.text, entry.rule
		}
		agree = agree && (age == 1 || entry.text == common.text)
		common = entry
	}
	if !agree || common.text == "" {
		return "net::ERR_CONNECTION_FAILED", ""
	}
	return common.text, common.rule
}
