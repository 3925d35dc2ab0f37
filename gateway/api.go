package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
	"cdpgateway/internal/mcp"
	"cdpgateway/internal/metrics"
)

// The codes that only HTTP has.
const (
	notFound         driver.Code = "not_found"
	methodNotAllowed driver.Code = "method_not_allowed"
)

// statuses give each error code its HTTP status.
var statuses = map[driver.Code]int{
	driver.InvalidArgument:    http.StatusBadRequest,
	control.Unauthorized:      http.StatusUnauthorized,
	control.MissingCapability: http.StatusForbidden,
	control.ScriptDisabled:    http.StatusForbidden,
	control.Forbidden:         http.StatusForbidden,
	control.Refused:           http.StatusForbidden,
	notFound:                  http.StatusNotFound,
	control.SessionNotFound:   http.StatusNotFound,
	control.DownloadNotFound:  http.StatusNotFound,
	driver.PageNotFound:       http.StatusNotFound,
	methodNotAllowed:          http.StatusMethodNotAllowed,
	driver.PageCrashed:        http.StatusConflict,
	driver.StaleReference:     http.StatusConflict,
	control.TooLarge:          http.StatusRequestEntityTooLarge,
	// These are not 408 or 5xx, which clients and proxies retry: a command may have had its effect.
	driver.ElementNotFound:   http.StatusUnprocessableEntity,
	driver.AmbiguousElement:  http.StatusUnprocessableEntity,
	driver.UnsuitableElement: http.StatusUnprocessableEntity,
	driver.Timeout:           http.StatusUnprocessableEntity,
	driver.NavigationFailed:  http.StatusUnprocessableEntity,
	driver.EvaluationFailed:  http.StatusUnprocessableEntity,
	control.BrowserError:     http.StatusUnprocessableEntity,
	control.Busy:             http.StatusTooManyRequests,
	control.Internal:         http.StatusInternalServerError,
	control.Unavailable:      http.StatusServiceUnavailable,
	driver.Interrupted:       http.StatusServiceUnavailable,
}

// api is /readyz, /metrics and /v1.
type api struct {
	*Server
	service *control.Service
	metrics *metrics.Metrics
}

// mountAPI must run before either listener serves, since it starts the measuring.
func (s *Server) mountAPI(router chi.Router) {
	a := api{s, control.New(s.app.Hub), metrics.New(s.app.Broker.Stats)}
	s.app.Observer, a.service.OnCommand = a.metrics, a.metrics.Ran

	router.Get("/readyz", a.serveReadiness)
	router.Group(func(router chi.Router) {
		router.Use(s.requireBearer(writeProblem), a.whileValid)
		router.Get("/metrics", a.handle(a.serveMetrics))
		router.Handle("/v1/mcp", mcp.Handler(a.service, int64(s.app.Config.Limits.MessageSize), a.callerOf))
		a.mountSessions(router)
		a.mountPages(router)
		a.mountTokens(router)
		router.NotFound(a.handle(func(http.ResponseWriter, *http.Request) error {
			return control.Errorf(notFound, "no such path; this listener serves /v1/sessions, /v1/pages, /v1/tokens, /v1/mcp and /metrics, and CDP has a port of its own")
		}))
		router.MethodNotAllowed(a.handle(func(w http.ResponseWriter, r *http.Request) error {
			for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
				if router.Match(chi.NewRouteContext(), method, r.URL.Path) {
					w.Header().Add("Allow", method)
				}
			}
			return control.Errorf(methodNotAllowed, "this path takes %v", w.Header().Values("Allow"))
		}))
	})
}

// whileValid ends a request when its token expires or is revoked, and has a drain wait for it.
func (a api) whileValid(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer a.sockets.enter()()
		ctx, cancel := context.WithCancelCause(r.Context())
		defer cancel(nil)
		defer a.authority.Watch(grantOf(r), cancel)()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (a api) callerOf(r *http.Request) control.Caller {
	return control.Caller{Grant: grantOf(r), SocketURL: func(id string) string { return a.socketURL(r, id) }}
}

func (a api) handle(serve func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		if err == nil {
			return
		}
		failure := a.service.Explain(r.Context(), err)
		status := statuses[failure.Code]
		setStatusHeaders(w, status)
		writeJSON(w, status, map[string]any{"error": failure})
	}
}

func writeProblem(w http.ResponseWriter, p problem) {
	writeJSON(w, p.status, map[string]any{"error": control.Error{Code: driver.Code(p.code), Message: p.message}})
}

// endpoint serves a call whose parameters come from the request as read says.
func endpoint[P, R any](a api, status int, read func(*http.Request) (P, error), call func(context.Context, control.Caller, P) (R, error)) http.HandlerFunc {
	return a.handle(func(w http.ResponseWriter, r *http.Request) error {
		params, err := read(r)
		if err != nil {
			return err
		}
		result, err := call(r.Context(), a.callerOf(r), params)
		switch {
		case err != nil:
		case status == http.StatusNoContent:
			w.WriteHeader(status)
		default:
			writeJSON(w, status, result)
		}
		return err
	})
}

// body reads a JSON body whatever its Content-Type, since `curl -d` calls it a form.
func (a api) body(r *http.Request) ([]byte, error) {
	most := int64(a.app.Config.Limits.MessageSize)
	tooLarge := func() error {
		return control.Errorf(control.TooLarge, "the body is over [limits].message_size (%d bytes)", most)
	}
	if r.ContentLength > most {
		return nil, tooLarge()
	}
	text, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, most))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	} else if err != nil {
		return nil, errCutShort
	}
	return text, nil
}

var errCutShort = control.Errorf(driver.InvalidArgument, "the request's body was cut short")

func fromBody[P any](a api) func(*http.Request) (P, error) {
	return func(r *http.Request) (params P, err error) {
		text, err := a.body(r)
		if err == nil {
			err = driver.DecodeParams(text, &params)
		}
		return params, err
	}
}

func countInQuery(r *http.Request, name string) (int, error) {
	count, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get(name), "0"), 10, 31)
	if err != nil {
		return 0, control.Errorf(driver.InvalidArgument, "%s must be a whole number", name)
	}
	return int(count), nil
}

// serveReadiness needs no token, so Ready keeps paths and addresses out of its reason.
func (a api) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if err := a.Ready(); err != nil {
		writeProblem(w, problem{http.StatusServiceUnavailable, string(control.Unavailable), err.Error()})
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

func (a api) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	if err := a.service.Require(a.callerOf(r), capability.AuthorityAdmin, "reading metrics"); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	a.metrics.Write(w)
	return nil
}
