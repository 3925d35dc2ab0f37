// Package gateway owns the listeners: the bearer check, discovery, the CDP socket
// and the HTTP API. It decides nothing about commands, which it hands to the relay.
package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"go.uber.org/zap"

	"cdpgateway/broker"
	"cdpgateway/internal/app"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/config"
)

const (
	headerTimeout = 10 * time.Second
	keepAlive     = time.Minute
)

// Server is the CDP listener and the HTTP listener of one gateway.
type Server struct {
	app       *app.App
	authority *auth.Authority
	tls       *tls.Config // nil for plain listeners
	strangers *strangers
	output    *budget

	cdp, http *listener // cdp is nil while CDP is off
	failed    chan error
	life      context.Context // of every request and socket
	stop      context.CancelFunc
	serving   sync.WaitGroup
	sockets   census
}

type listener struct {
	net.Listener
	server *http.Server
	url    string
}

// Start binds both listeners and serves until Close.
func Start(a *app.App, authority *auth.Authority) (_ *Server, err error) {
	c := a.Config
	s := &Server{
		app: a, authority: authority, failed: make(chan error, 2),
		strangers: newStrangers(c.Limits.UnauthenticatedConnections), output: newBudget(c.Limits),
	}
	s.life, s.stop = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.tls, err = tlsConfig(c.TLS); err != nil {
		return nil, err
	}
	if c.CDP.Enabled {
		if s.cdp, err = s.listen("cdp", "--cdp-port", c.CDP.Host, c.CDP.Address()); err != nil {
			return nil, err
		}
	}
	if s.http, err = s.listen("server", "--port", c.Server.Host, c.Server.Address()); err != nil {
		return nil, err
	}
	s.serve(s.http, s.httpRoutes())
	if s.cdp != nil {
		s.serve(s.cdp, s.cdpRoutes())
	}
	return s, nil
}

func (s *Server) listen(section, flag, host, address string) (*listener, error) {
	if err := s.app.Config.TLS.CheckExposure("["+section+"].host", host); err != nil {
		return nil, err
	}
	bound, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is already in use; stop what holds it, or choose another port with %s", address, flag)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); check [%s].host and %s", address, err, section, flag)
	}
	s.app.Egress.Protect(bound)
	_, port, _ := net.SplitHostPort(bound.Addr().String())
	scheme := "http"
	if s.tls != nil {
		scheme, bound = "https", tls.NewListener(bound, s.tls)
	}
	return &listener{Listener: bound, url: scheme + "://" + net.JoinHostPort(config.Reachable(host), port)}, nil
}

func (s *Server) serve(l *listener, handler http.Handler) {
	errorLog, _ := zap.NewStdLogAt(s.app.Log, zap.DebugLevel)
	l.server = &http.Server{
		Handler: handler, ErrorLog: errorLog, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: headerTimeout, IdleTimeout: keepAlive,
		BaseContext: func(net.Listener) context.Context { return s.life },
		ConnContext: s.strangers.arrive, ConnState: s.strangers.track,
	}
	s.serving.Go(func() {
		if err := l.server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	})
}

func (s *Server) httpRoutes() http.Handler {
	router := chi.NewRouter()
	router.Use(middleware.StripSlashes, privateResponse)
	router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	s.mountAPI(router)
	return router
}

// CDPURL returns the CDP listener's base URL, or "" while CDP is off.
func (s *Server) CDPURL() string {
	if s.cdp == nil {
		return ""
	}
	return s.cdp.url
}

// HTTPURL returns the HTTP listener's base URL.
func (s *Server) HTTPURL() string { return s.http.url }

// Failed yields the error of a listener that has stopped by itself.
func (s *Server) Failed() <-chan error { return s.failed }

// Ready returns why the gateway should get no new clients, or nil. Anyone may
// hear the reason, so it names no path or address: the log does.
func (s *Server) Ready() error {
	if s.authority.Ready() != nil {
		return errors.New("the revocation store is down or damaged, so no token is accepted; see the log")
	}
	err := s.app.Broker.Ready()
	if errors.Is(err, broker.ErrLaunch) {
		return fmt.Errorf("%w; see the log", broker.ErrLaunch)
	}
	return err
}

// Drain opens no more sessions, and waits until the last client has left or ctx ends.
func (s *Server) Drain(ctx context.Context) {
	s.app.Broker.Drain()
	s.sockets.wait(ctx)
}

// Close ends every socket with a reason, and stops listening.
func (s *Server) Close() {
	s.stop()
	for _, l := range []*listener{s.cdp, s.http} {
		if l != nil && l.server != nil {
			l.server.Close()
		} else if l != nil {
			l.Close()
		}
	}
	s.serving.Wait()
	s.sockets.wait(context.Background())
}
