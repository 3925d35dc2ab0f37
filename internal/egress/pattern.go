package egress

import (
	"errors"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// pattern is one entry of [egress].allow or deny.
type pattern struct {
	text   string
	prefix netip.Prefix // valid for an address or a range
	host   string       // else a name, "*.suffix" or "*"
	port   uint16       // 0 is any
}

var hostForm = regexp.MustCompile(`^(\*|(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z_-][a-z0-9_-]*)$`)

func parsePattern(text string) (pattern, error) {
	p := pattern{text: text}
	wrong := errors.New(`write a host ("example.com"), a wildcard ("*.example.com"), an address or a range ("10.0.0.0/8"), with an optional :port and no scheme or path`)
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return p, wrong
		}
		text, p.port = host, uint16(number)
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		p.prefix = prefix.Masked()
		return p, nil
	}
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		address = canonical(address)
		p.prefix = netip.PrefixFrom(address, address.BitLen())
		return p, nil
	}
	// Chromium sends international names as punycode.
	if p.host, _ = idna.Punycode.ToASCII(normalHost(text)); !hostForm.MatchString(p.host) {
		return p, wrong
	}
	return p, nil
}

func normalHost(host string) string { return strings.TrimRight(strings.ToLower(host), ".") }

// matches takes an invalid address for a name that has not been resolved.
func (p pattern) matches(host string, address netip.Addr, port uint16) bool {
	switch {
	case p.port != 0 && p.port != port:
		return false
	case p.prefix.IsValid():
		return p.prefix.Contains(address) || p.prefix.Contains(canonical(address))
	case strings.HasPrefix(p.host, "*"):
		return strings.HasSuffix(host, p.host[1:])
	}
	return host == p.host
}

// opensPrivate reports whether the entry plainly means a private place. A name
// does not: whoever runs its DNS could point it anywhere.
func (p pattern) opensPrivate() bool {
	if !p.prefix.IsValid() {
		return isLocalhost(p.host)
	}
	class, _, bits := classify(p.prefix.Addr())
	return class == private && bits > 0 && p.prefix.Bits() >= bits
}

func isLocalhost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
