package allowlist

import (
	"strings"

	"cdpgateway/internal/cdp"
)

// Without storage:read, cookies and what else logs a user in are cut from events.
// The events themselves still arrive, since clients wait for them.

func mayHoldCredentials(event string) bool {
	prefix, _, _ := strings.Cut(event, ".")
	return prefix == "Network" || prefix == "Fetch" || prefix == "Audits" || prefix == "WebAuthn"
}

// Fields are matched by name at any depth, so an event that Chromium extends stays safe.
var (
	headerFields  = set("headers", "requestHeaders", "responseHeaders")
	emptiedFields = set("associatedCookies", "blockedCookies", "exemptedCookies")
	droppedFields = set("headersText", "requestHeadersText", "rawCookieLine", "privateKey", "largeBlob")
	secretHeaders = set("cookie", "set-cookie", "cookie2", "set-cookie2", "authorization", "proxy-authorization")
)

func set(names ...string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}

func withoutCredentials(value cdp.Value) cdp.Value { return cut(value, false) }

// cut takes headers both as a map and as a list of {name, value}.
func cut(value cdp.Value, isHeaders bool) cdp.Value {
	switch value.Kind() {
	case cdp.Array:
		kept := []cdp.Value{}
		for item := range value.Items() {
			if !isHeaders || !secretHeaders[strings.ToLower(item.Get("name").Text())] {
				kept = append(kept, cut(item, false))
			}
		}
		return cdp.Of(kept)
	case cdp.Map:
		var kept []any
		for key, field := range value.Fields() {
			switch {
			case isHeaders && secretHeaders[strings.ToLower(key)], !isHeaders && droppedFields[key]:
			case !isHeaders && emptiedFields[key]:
				kept = append(kept, key, []cdp.Value{})
			default:
				kept = append(kept, key, cut(field, headerFields[key]))
			}
		}
		return cdp.Object(kept...)
	}
	return value
}
