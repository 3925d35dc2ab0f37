// Package egress decides where browsers may connect, and carries their traffic
// there. It knows nothing of CDP.
package egress

import "net/netip"

// class says who may reach an address.
type class int

const (
	public    class = iota
	private         // only with network:private
	forbidden       // nobody
)

// ranges follows IANA's special-purpose registries. The first match wins.
var ranges = []struct {
	prefix netip.Prefix
	class  class
	name   string
}{
	{netip.MustParsePrefix("169.254.0.0/16"), forbidden, "link-local"},
	{netip.MustParsePrefix("fe80::/10"), forbidden, "link-local"},
	{netip.MustParsePrefix("fd00:ec2::/32"), forbidden, "cloud-metadata"},
	{netip.MustParsePrefix("fd20:ce::254/128"), forbidden, "cloud-metadata"},
	{netip.MustParsePrefix("100.100.100.200/32"), forbidden, "cloud-metadata"},
	{netip.MustParsePrefix("168.63.129.16/32"), forbidden, "cloud-metadata"},
	{netip.MustParsePrefix("224.0.0.0/4"), forbidden, "multicast"},
	{netip.MustParsePrefix("ff00::/8"), forbidden, "multicast"},
	{netip.MustParsePrefix("127.0.0.0/8"), private, "loopback"},
	{netip.MustParsePrefix("::1/128"), private, "loopback"},
	{netip.MustParsePrefix("10.0.0.0/8"), private, "private"},
	{netip.MustParsePrefix("172.16.0.0/12"), private, "private"},
	{netip.MustParsePrefix("192.168.0.0/16"), private, "private"},
	{netip.MustParsePrefix("100.64.0.0/10"), private, "private"},
	{netip.MustParsePrefix("fc00::/7"), private, "private"},
	{netip.MustParsePrefix("0.0.0.0/8"), private, "special-purpose"},
	{netip.MustParsePrefix("192.0.0.0/24"), private, "special-purpose"},
	{netip.MustParsePrefix("192.0.2.0/24"), private, "special-purpose"},
	{netip.MustParsePrefix("192.88.99.0/24"), private, "special-purpose"},
	{netip.MustParsePrefix("198.18.0.0/15"), private, "special-purpose"},
	{netip.MustParsePrefix("198.51.100.0/24"), private, "special-purpose"},
	{netip.MustParsePrefix("203.0.113.0/24"), private, "special-purpose"},
	{netip.MustParsePrefix("240.0.0.0/4"), private, "special-purpose"},
	{netip.MustParsePrefix("2001::/23"), private, "special-purpose"},
	{netip.MustParsePrefix("2001:db8::/32"), private, "special-purpose"},
	{netip.MustParsePrefix("3fff::/20"), private, "special-purpose"},
	{netip.MustParsePrefix("2000::/3"), public, ""},
	{netip.MustParsePrefix("::/0"), private, "special-purpose"},
}

var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

// canonical returns the address that traffic ends up at: the IPv4 address inside
// an IPv6 wrapper, without a zone.
func canonical(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap()
	switch bytes := address.As16(); {
	case nat64.Contains(address):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(address):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address
}

// classify also returns the length of the range that decided.
func classify(address netip.Addr) (c class, name string, bits int) {
	address = canonical(address)
	for _, r := range ranges {
		if r.prefix.Contains(address) {
			return r.class, r.name, r.prefix.Bits()
		}
	}
	return public, "", 0
}
