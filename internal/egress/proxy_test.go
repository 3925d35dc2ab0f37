package egress

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/net/proxy"

	"cdpgateway/internal/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t *testing.T, c config.Egress, scope *Scope) *Proxy {
	policy, err := NewPolicy(c)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Listen()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	if scope != nil {
		p.Bind(*scope, func(string, error) {})
	}
	return p
}

// fetch asks for a loopback server by name, as Chromium does. It returns the body or the explanation.
func fetch(p *Proxy, server net.Listener) string {
	_, port, _ := net.SplitHostPort(server.Addr().String())
	dialer, _ := proxy.SOCKS5("tcp", p.Address(), nil, proxy.Direct)
	client := http.Client{Transport: &http.Transport{DialContext: dialer.(proxy.ContextDialer).DialContext, DisableKeepAlives: true}}
	response, err := client.Get("http://app.localhost:" + port)
	if err != nil {
		text, rule := p.Explain("app.localhost:" + port)
		return strings.TrimSpace(text + " " + rule)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func site(t *testing.T) net.Listener {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }))
	t.Cleanup(server.Close)
	return server.Listener
}

func TestProxyAppliesItsScope(t *testing.T) {
	server, wide := site(t), listen(t, config.Egress{}, &Scope{Private: true})
	for want, got := range map[string]string{
		"hello":                      fetch(wide, server),
		"net::ERR_CONNECTION_FAILED": fetch(listen(t, config.Egress{}, nil), server),
		"net::ERR_BLOCKED_BY_ADMINISTRATOR gateway-port":                                                           fetch(wide, wide.listener),
		"net::ERR_BLOCKED_BY_ADMINISTRATOR loopback address without network:private or an entry in [egress].allow": fetch(listen(t, config.Egress{}, &Scope{}), server),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUpstreamGetsTheCheckedAddressOrTheName(t *testing.T) {
	server, asked := site(t), make(chan string, 8)
	company := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dXNlcjpwQHNz" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		asked <- r.Host
		to, _ := net.Dial("tcp", server.Addr().String())
		from, _, _ := http.NewResponseController(w).Hijack()
		defer from.Close()
		defer to.Close()
		_, _ = io.WriteString(from, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(to, from) }()
		_, _ = io.Copy(from, to)
	}))
	defer company.Close()
	withPassword := (&url.URL{Scheme: "http", User: url.UserPassword("user", "p@ss"), Host: company.Listener.Addr().String()}).String()
	for resolves, want := range map[bool]string{false: "127.0.0.1:", true: "app.localhost:"} {
		c := config.Egress{Upstream: withPassword, UpstreamResolves: resolves, Deny: []string{"::1"}}
		if resolves {
			c.Deny = nil
		}
		if got := fetch(listen(t, c, &Scope{Private: true}), server); got != "hello" || !strings.HasPrefix(<-asked, want) {
			t.Errorf("upstream_resolves=%v gave %q", resolves, got)
		}
		if got := fetch(listen(t, c, &Scope{}), server); !strings.Contains(got, "BLOCKED") || len(asked) > 0 {
			t.Errorf("the policy did not hold before the upstream: %q", got)
		}
	}
	if got := fetch(listen(t, config.Egress{Upstream: company.URL}, &Scope{Private: true}), server); got != "net::ERR_TUNNEL_CONNECTION_FAILED" {
		t.Errorf("without its password the upstream gave %q", got)
	}
}

func FuzzReadRequest(f *testing.F) {
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x03\x06A.Test\x01\xbb"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		host, _, err := readRequest(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(sent), io.Discard})
		if err == nil && host != normalHost(host) {
			t.Errorf("the host %q would slip past a pattern", host)
		}
	})
}
