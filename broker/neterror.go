package broker

import (
	"cmp"
	"net"
	"net/url"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/egress"
)

// Behind the egress proxy every failed connection looks the same to Chromium.
// These handlers put back the error that it would have reported on its own.

const (
	maxOpenRequests = 2048
	originLength    = 300 // enough for a scheme, the longest host name and a port
)

func origin(rawURL cdp.Value) string {
	text := rawURL.Bytes()
	return string(text[:min(len(text), originLength)])
}

func (p *process) explain(origin string) (text, rule string) {
	destination := ""
	if parsed, err := url.Parse(origin); err == nil {
		defaultPort := map[string]string{"http": "80", "https": "443"}[parsed.Scheme]
		destination = net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), defaultPort))
	}
	return p.proxy.Explain(destination)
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
