package allowlist

import (
	"regexp"
	"strings"

	"cdpgateway/internal/cdp"
)

// URLs are judged by a literal prefix, which leaves no room for our parser and
// Chromium's to disagree about the scheme.

func hasPrefix(url []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(url) >= len(prefix) && strings.EqualFold(string(url[:len(prefix)]), prefix) {
			return true
		}
	}
	return false
}

func isWeb(url []byte) bool { return hasPrefix(url, "http://", "https://") }

func isBlank(url []byte) bool {
	return string(url) == "about:blank" || hasPrefix(url, "about:blank#", "about:blank?")
}

func webURL(key string) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		if url := m.Params.Get(key); given(url) && !isWeb(url.Bytes()) {
			return badParameter("%s must start with http:// or https://", key)
		}
		return nil
	}
}

func checkPageURL(g *Guard, m *cdp.Message) *Refusal {
	switch url := m.Params.Get("url").Bytes(); {
	case len(url) == 0, isWeb(url), isBlank(url):
		return nil
	case hasPrefix(url, "data:", "javascript:", "blob:http://", "blob:https://", "blob:null/"):
		return g.require(script, "a data:, blob: or javascript: URL")
	}
	return badParameter("url must start with http:// or https://, or be about:blank; serve local files over HTTP")
}

func checkFirstPage(g *Guard, m *cdp.Message) *Refusal {
	if url := m.Params.Get("url").Bytes(); len(url) > 0 && !isBlank(url) {
		if why := g.require(pageWrite, "opening a page at a URL"); why != nil {
			return why
		}
	}
	return checkPageURL(g, m)
}

// headers yields lower-case names and values, from a map or a list of {name, value}.
func headers(list cdp.Value) func(yield func(name, value string) bool) {
	normal := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	return func(yield func(name, value string) bool) {
		for name, value := range list.Fields() {
			if !yield(normal(name), value.Text()) {
				return
			}
		}
		for entry := range list.Items() {
			if !yield(normal(entry.Get("name").Text()), entry.Get("value").Text()) {
				return
			}
		}
	}
}

func checkRequestHeaders(_ *Guard, m *cdp.Message) *Refusal {
	for name := range headers(m.Params.Get("headers")) {
		if name == "host" || strings.HasPrefix(name, "proxy-") {
			return badParameter("Host and Proxy-* headers could steer a request past the egress policy; leave them out")
		}
	}
	return nil
}

// anyScheme is generous: Chromium skips white space and controls within a scheme.
var anyScheme = regexp.MustCompile(`^[^/?#\\]*:`)

func checkResponseHeaders(_ *Guard, m *cdp.Message) *Refusal {
	if m.Params.Get("binaryResponseHeaders") != nil {
		return badParameter("binaryResponseHeaders cannot be checked; use responseHeaders")
	}
	if strings.ContainsAny(m.Params.Get("responsePhrase").Text(), "\r\n\x00") {
		return badParameter("responsePhrase holds a line break; use one line")
	}
	for name, value := range headers(m.Params.Get("responseHeaders")) {
		if value = strings.TrimSpace(value); name == "location" && anyScheme.MatchString(value) && !isWeb([]byte(value)) {
			return badParameter("a Location header must be relative, or start with http:// or https://")
		}
	}
	return nil
}
