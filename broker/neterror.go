package broker

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/egress"
)

// Behind the egress proxy every failed connection looks the same to Chromium, and
// every server has the proxy's address. These handlers put back what it would have
// reported on its own.

const (
	maxOpenRequests = 2048
	originLength    = 300 // enough for a scheme, the longest host name and a port
)

func origin(rawURL cdp.Value) string {
	text := rawURL.Bytes()
	return string(text[:min(len(text), originLength)])
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// destination returns the host:port that the proxy was asked for, or "".
func destination(origin string) string {
	scheme, rest, _ := strings.Cut(origin, "://")
	authority, _, _ := strings.Cut(rest, "/") // a path may be cut in the middle of an escape
	parsed, err := url.Parse("//" + authority)
	if err != nil {
		return ""
	}
	return net.JoinHostPort(strings.TrimRight(strings.ToLower(parsed.Hostname()), "."), cmp.Or(parsed.Port(), defaultPorts[strings.ToLower(scheme)]))
}

func (p *process) explain(origin string) (text, rule string) {
	return p.proxy.Explain(destination(origin))
}

// nameServer puts the server's address in the response at key, or none if it is not known.
func (p *process) nameServer(m *cdp.Message, key string) {
	response := m.Params.Get(key)
	if response.Get("remotePort").Int() != p.proxy.Port() || !response.Get("remoteIPAddress").Is("127.0.0.1") {
		return
	}
	if peer, known := p.proxy.Peer(destination(origin(response.Get("url")))); known {
		address := peer.String() // with IPv6 in brackets, as Chromium writes it
		response = response.With("remoteIPAddress", address[:strings.LastIndexByte(address, ':')]).With("remotePort", int(peer.Port()))
	} else {
		response = response.Without("remoteIPAddress", "remotePort")
	}
	m.Params = m.Params.With(key, response)
}

func (ch *channel) onResponse(m *cdp.Message) bool {
	ch.process().nameServer(m, "response")
	return true
}

func explainNavigation(ch *channel, cmd *command) error {
	asked := origin(cmd.params.Get("url"))
	cmd.onResult(func(result cdp.Value) cdp.Value {
		if !result.Get("errorText").Is(egress.ProxyFailure) {
			return result
		}
		text, rule := ch.process().explain(asked)
		if rule != "" {
			text += " (the gateway's egress rule: " + rule + ")"
		}
		return result.With("errorText", text)
	})
	return nil
}

func (ch *channel) onRequest(m *cdp.Message) bool {
	if ch.requests == nil || len(ch.requests) >= maxOpenRequests {
		ch.requests = map[string]string{}
	}
	ch.requests[m.Params.Get("requestId").Text()] = origin(m.Params.Get("request").Get("url"))
	ch.process().nameServer(m, "redirectResponse")
	return true
}

func (ch *channel) onRequestFinished(m *cdp.Message) bool {
	delete(ch.requests, string(m.Params.Get("requestId").Bytes()))
	return true
}

func (ch *channel) onRequestFailed(m *cdp.Message) bool {
	if m.Params.Get("errorText").Is(egress.ProxyFailure) {
		text, _ := ch.process().explain(ch.requests[m.Params.Get("requestId").Text()])
		m.Params = m.Params.With("errorText", text)
	}
	return ch.onRequestFinished(m)
}
