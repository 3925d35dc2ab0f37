package gateway

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"cdpgateway/broker"
	"cdpgateway/internal/audit"
	"cdpgateway/internal/capability"
)

const socketPath = "/devtools/browser/"

func (s *Server) cdpRoutes() http.Handler {
	router := chi.NewRouter()
	router.Use(middleware.StripSlashes, privateResponse, refusePlaywrightProtocol, s.requireBearer(writePlain))
	router.Get("/json/version", s.needs(capability.SessionRead, s.serveVersion))
	router.Get("/json/list", s.needs(capability.SessionRead|capability.PageRead, s.serveList))
	router.Get("/json", s.needs(capability.SessionRead|capability.PageRead, s.serveList))
	router.Get(socketPath+"{id}", s.needs(capability.SessionRead, s.serveSocket))
	router.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this listener serves /json/version, /json/list, and a WebSocket at "+socketPath+
			"default, new or a session's id. There is no socket per page: use Target.attachToTarget", http.StatusNotFound)
	})
	return router
}

// needs adapts a handler of the CDP listener, and checks the token's capabilities.
func (s *Server) needs(capabilities capability.Set, handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		grant := grantOf(r)
		err := broker.Require(grant, capabilities, "this request")
		if err == nil {
			err = handle(w, r)
		}
		if err == nil || r.Context().Err() != nil {
			return
		}
		p := problemOf(w, err)
		firstLine, _, _ := strings.Cut(p.message, "\n")
		s.app.Refuse(p.code, audit.Entry{Event: "cdp.connect_refused", Principal: grant.Principal, Token: grant.TokenID, Reason: firstLine})
		writePlain(w, p)
	}
}

// refusePlaywrightProtocol answers browserType.connect(), which would otherwise
// wait for ever on a socket that speaks another protocol.
func refusePlaywrightProtocol(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Playwright-Browser") != "" {
			http.Error(w, "this endpoint speaks CDP: use chromium.connectOverCDP() in place of connect()", http.StatusBadRequest)
			return
		}
		// Older releases first ask here, with no bearer, and would show no error body.
		// This sends them on to the socket, and so to the message above.
		if r.URL.Path == "/json" && strings.HasPrefix(r.UserAgent(), "Playwright/") && r.Header["Accept"] == nil && r.Header["Authorization"] == nil {
			writeJSON(w, http.StatusOK, map[string]string{"wsEndpointPath": ""})
			return
		}
		next.ServeHTTP(w, r)
	})
}

var (
	forwardedProto = regexp.MustCompile(`(?i)^[^,]*\bproto="?(\w+)`)
	forwardedHost  = regexp.MustCompile(`(?i)^[^,]*\bhost="?([^";,]+)`)
)

// forwarded returns what the first proxy says of the client's own request. It is
// believed, since it shapes only that client's answer.
func forwarded(r *http.Request, header string, inForwarded *regexp.Regexp) string {
	if match := inForwarded.FindStringSubmatch(r.Header.Get("Forwarded")); match != nil {
		return match[1]
	}
	first, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(first)
}

// socketURL returns a session's socket as the sender of r, on either listener,
// can reach it. It is "" while CDP is off.
func (s *Server) socketURL(r *http.Request, session string) string {
	if s.cdp == nil {
		return ""
	}
	if public := s.app.Config.CDP.PublicURL; public != "" {
		scheme, rest, _ := strings.Cut(strings.TrimRight(public, "/"), "://")
		return strings.Replace(strings.ToLower(scheme), "http", "ws", 1) + "://" + rest + socketPath + session
	}
	scheme := "ws"
	if proto := strings.ToLower(forwarded(r, "X-Forwarded-Proto", forwardedProto)); proto == "https" || proto == "wss" ||
		proto == "" && (r.TLS != nil || s.app.Config.TLS.TerminatedByProxy) {
		scheme = "wss"
	}
	host := cmp.Or(forwarded(r, "X-Forwarded-Host", forwardedHost), r.Host, s.cdp.Addr().String())
	if r.Context().Value(http.ServerContextKey) != s.cdp.server {
		_, port, _ := net.SplitHostPort(s.cdp.Addr().String())
		host = net.JoinHostPort((&url.URL{Host: host}).Hostname(), port)
	}
	return scheme + "://" + host + socketPath + session
}

var blinkRevision = regexp.MustCompile(`AppleWebKit/(\S+)`)

func (s *Server) serveVersion(w http.ResponseWriter, r *http.Request) error {
	version, err := s.app.Broker.Version(r.Context())
	if err != nil {
		return err
	}
	userAgent, webKit := version.Get("userAgent").Text(), ""
	if match := blinkRevision.FindStringSubmatch(userAgent); match != nil {
		webKit = match[1] + " (" + version.Get("revision").Text() + ")"
	}
	writeJSON(w, http.StatusOK, map[string]string{
		"Browser": version.Get("product").Text(), "Protocol-Version": version.Get("protocolVersion").Text(),
		"User-Agent": userAgent, "V8-Version": version.Get("jsVersion").Text(), "WebKit-Version": webKit,
		"webSocketDebuggerUrl": s.socketURL(r, broker.DefaultSession),
	})
	return nil
}

func (s *Server) serveList(w http.ResponseWriter, r *http.Request) error {
	list := []map[string]string{}
	for _, session := range s.app.Broker.Sessions(grantOf(r)) {
		pages, _ := session.Pages(r.Context()) // one that ends meanwhile has none
		for _, page := range pages {
			list = append(list, map[string]string{
				"id": page.ID, "type": "page", "url": page.URL, "title": page.Title, "description": "",
				"sessionId": session.ID(), "webSocketDebuggerUrl": s.socketURL(r, session.ID()),
			})
		}
	}
	writeJSON(w, http.StatusOK, list)
	return nil
}
