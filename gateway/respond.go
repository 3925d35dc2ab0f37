package gateway

import (
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"cdpgateway/broker"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/control"
)

// problem is an error as HTTP reports it.
type problem struct {
	status  int
	code    string
	message string
}

var problems = []struct {
	status int
	code   string
	causes []error
}{
	{http.StatusUnauthorized, "unauthorized", []error{
		errNoBearer, errManyBearers, auth.ErrMalformed, auth.ErrUntrusted, auth.ErrNotForUs, auth.ErrExpired, auth.ErrRevoked,
	}},
	{http.StatusForbidden, "forbidden", []error{broker.ErrForbidden}},
	{http.StatusNotFound, "not_found", []error{broker.ErrNotFound, broker.ErrSessionClosed, broker.ErrSessionIdle}},
	{http.StatusTooManyRequests, "busy", []error{broker.ErrBusy}},
	{http.StatusServiceUnavailable, "unavailable", []error{
		auth.ErrUnavailable, broker.ErrDraining, broker.ErrLaunch, broker.ErrBrowserExited, broker.ErrBrowserHung,
	}},
}

// problemOf classifies an error, and sets the headers that go with its status.
func problemOf(w http.ResponseWriter, err error) problem {
	p := problem{http.StatusInternalServerError, "internal", err.Error()}
	for _, kind := range problems {
		for _, cause := range kind.causes {
			if errors.Is(err, cause) {
				p.status, p.code = kind.status, kind.code
			}
		}
	}
	setStatusHeaders(w, p.status)
	return p
}

func setStatusHeaders(w http.ResponseWriter, status int) {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="cdp-gateway"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "5")
	}
}

// writePlain is the CDP listener's form: chromedp panics on a JSON error.
func writePlain(w http.ResponseWriter, p problem) { http.Error(w, p.message, p.status) }

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body, control.Encoding)
}

// privateResponse keeps answers out of caches, and browsers from guessing their type.
func privateResponse(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}
