package egress

import (
	"net/netip"
	"strings"
	"testing"

	"cdpgateway/internal/config"
)

// These tests only judge addresses. None is ever dialled.

func TestAddressClasses(t *testing.T) {
	for want, addresses := range map[class]string{
		public: "1.1.1.1 9.255.255.255 100.63.255.255 100.128.0.0 172.32.0.1 223.255.255.255 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101 2002:101:101::",
		private: `127.0.0.1 127.9.9.9 ::1 0.0.0.0 :: 10.0.0.1 172.31.255.255 192.168.0.1 100.64.0.1 198.19.0.1 192.0.0.8 203.0.113.1 255.255.255.255
			fd12::1 fec0::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 100::1 ::1%lo`,
		forbidden: "169.254.0.1 169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe fe80::1 fe80::1%eth0 fd00:ec2::254 100.100.100.200 224.0.0.1 ff02::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got, _, _ := classify(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s has class %d, want %d", address, got, want)
			}
		}
	}
}

func TestRules(t *testing.T) {
	none, wide := Scope{}, Scope{Private: true}
	for _, c := range []struct {
		allow, deny string
		scope       Scope
		host, to    string
		want        string // in the rule; "" is allowed
	}{
		{"", "", none, "a.test", "1.1.1.1:443", ""},
		{"", "", none, "a.test", "127.0.0.1:80", "network:private"},
		{"", "", wide, "a.test", "10.0.0.1:80", ""},
		{"169.254.0.0/16", "", wide, "a.test", "169.254.169.254:80", "link-local"},
		{"127.0.0.1", "", wide, "localhost", "127.0.0.1:9222", "gateway-port"},
		{"", "", wide, "a.test", "0.0.0.0:9222", "gateway-port"},
		{"", "", wide, "a.test", "[::ffff:127.0.0.2]:9222", "gateway-port"},
		{"", "", none, "a.test", "1.1.1.1:9222", ""},
		{"", "", Scope{LoopbackPort: 81}, "127.0.0.1", "127.0.0.1:81", ""},
		{"", "", Scope{LoopbackPort: 81}, "127.0.0.1", "127.0.0.1:82", "network:private"},
		{"", "*.a.test", wide, "x.y.a.test", "1.1.1.1:443", "[egress].deny *.a.test"},
		{"", "*.a.test", wide, "xa.test", "1.1.1.1:443", ""},
		{"", "A.Test.", wide, "a.test", "1.1.1.1:443", "[egress].deny"},
		{"", "bücher.test", wide, "xn--bcher-kva.test", "1.1.1.1:443", "[egress].deny"},
		{"", "1.1.0.0/16", wide, "a.test", "[64:ff9b::101:101]:443", "[egress].deny"},
		{"", "*:25", wide, "a.test", "1.1.1.1:25", "[egress].deny"},
		{"a.test", "a.test", wide, "a.test", "1.1.1.1:443", "[egress].deny"},
		{"a.test:443", "", wide, "a.test", "1.1.1.1:80", "not in [egress].allow"},
		{"a.test", "", none, "a.test", "10.0.0.1:80", "network:private"},
		{"* 10.1.0.0/16", "", none, "a.test", "10.1.0.1:80", ""},
		{"* 10.1.0.0/16", "", none, "a.test", "10.2.0.1:80", "network:private"},
		{"0.0.0.0/0", "", none, "a.test", "10.0.0.1:80", "network:private"},
		{"::/0", "", none, "a.test", "[::1]:80", "network:private"},
		{"localhost:3000", "", none, "localhost", "127.0.0.1:3000", ""},
	} {
		policy, err := NewPolicy(config.Egress{Allow: strings.Fields(c.allow), Deny: strings.Fields(c.deny)})
		if err != nil {
			t.Fatal(err)
		}
		policy.ownPorts[9222] = 1
		if got := policy.refusal(c.scope, c.host, netip.MustParseAddrPort(c.to)); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestAForbiddenNameIsNotLookedUp(t *testing.T) {
	policy, _ := NewPolicy(config.Egress{Allow: []string{"*.a.test"}, Deny: []string{"x.a.test"}})
	for host, refused := range map[string]bool{"y.a.test": false, "x.a.test": true, "secret.b.test": true} {
		if rule := policy.refusesName(Scope{}, host, 443); (rule != "") != refused {
			t.Errorf("%s gave %q", host, rule)
		}
	}
}

func TestBadEntriesNameTheKey(t *testing.T) {
	for _, entry := range []string{"https://a.test", "a.test/path", "a.*.test", "*a.test", "10.0.0.0/33", "10.0.0", "a.test:http", "a b"} {
		if _, err := NewPolicy(config.Egress{Deny: []string{entry}}); err == nil || !strings.Contains(err.Error(), "[egress].deny") {
			t.Errorf("%q gave %v", entry, err)
		}
	}
	if _, err := NewPolicy(config.Egress{Upstream: "ftp://user:secret@a.test"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a bad upstream gave %v", err)
	}
}
