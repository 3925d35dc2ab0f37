// Package control owns what a caller without a CDP client can do: open and close sessions and
// pages, run the driver's commands, and move files. It checks the caller's capabilities on every
// call. HTTP and MCP are adapters over it, and it knows neither.
package control

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cdpgateway/broker"
	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/driver"
	"cdpgateway/internal/relay"
)

// Encoding has the options under which every result encodes as JSON. A page's text may hold half a
// surrogate pair, which becomes U+FFFD, and so two of an object's keys may become one name.
var Encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Caller is who makes a call.
type Caller struct {
	auth.Grant
	// SocketURL returns a session's CDP address as this caller would reach it; nil if CDP is off.
	SocketURL func(sessionID string) string
}

// Service is safe for concurrent use. What it holds for a session ends with that session.
type Service struct {
	hub *relay.Hub
	// OnCommand, unless nil, hears how long each page command took. Set it before the first call.
	OnCommand func(name string, took time.Duration)

	mu      sync.Mutex
	drivers map[*broker.Session]*sessionDrivers
}

// sessionDrivers are kept between calls, since references and attachments live in them.
type sessionDrivers struct {
	documents atomic.Int64
	mu        sync.Mutex
	byGrant   map[capability.Set]*driver.Browser
}

// driverUses are the capabilities of a caller that make a difference to its driver.
const driverUses = capability.SessionWrite | capability.PageWrite | capability.ArtifactCapture | capability.FileUpload | capability.FileDownload

// New returns a service on the hub's broker.
func New(hub *relay.Hub) *Service {
	return &Service{hub: hub, drivers: map[*broker.Session]*sessionDrivers{}}
}

// Require refuses, and records, a caller who lacks a capability.
func (s *Service) Require(caller Caller, needs capability.Set, what string) error {
	missing := needs &^ caller.Capabilities
	if missing == 0 {
		return nil
	}
	refusal := Errorf(MissingCapability, "%s %s", what, missing.Lacking())
	if caller.TokenID == "" {
		refusal = Errorf(MissingCapability, "%s needs the capability %s; start this server as `gateway mcp --allow %[2]s`", what, missing)
	}
	refusal.Capabilities = missing.Names()
	return s.refuse(caller, what, refusal)
}

func (s *Service) refuse(caller Caller, what string, refusal *Error) error {
	s.hub.Refuse(string(refusal.Code), audit.Entry{Event: "api.refused", Principal: caller.Principal, Token: caller.TokenID, Subject: what, Reason: refusal.Message})
	return refusal
}

// use returns one of the caller's sessions, which counts as in use until done is called.
func (s *Service) use(caller Caller, sessionID string, needs capability.Set, what string) (session *broker.Session, done func(), err error) {
	if err := s.Require(caller, needs, what); err != nil {
		return nil, nil, err
	}
	if sessionID == "" {
		return nil, nil, Errorf(driver.InvalidArgument, "sessionId is required")
	}
	if session, err = s.hub.Broker.Session(caller.Grant, sessionID); err != nil {
		return nil, nil, err
	}
	return session, session.Use(), nil
}

// driverFor returns the driver that callers with these capabilities share in a session.
func (s *Service) driverFor(caller Caller, session *broker.Session) (*driver.Browser, error) {
	s.mu.Lock()
	drivers := s.drivers[session]
	if drivers == nil {
		drivers = &sessionDrivers{byGrant: map[capability.Set]*driver.Browser{}}
		s.drivers[session] = drivers
		go s.dropWhenEnded(session, drivers)
	}
	s.mu.Unlock()

	drivers.mu.Lock()
	defer drivers.mu.Unlock()
	// The driver outlives the token that it was first needed for, so it carries none.
	grant := auth.Grant{Principal: caller.Principal, Capabilities: caller.Capabilities&driverUses | driver.OwnNeeds}
	if browser := drivers.byGrant[grant.Capabilities]; browser != nil {
		return browser, nil
	}
	browser, err := driver.Open(&drivers.documents, func(onEvent func(*cdp.Message)) (driver.Transport, error) {
		return s.hub.Attach(session, grant, onEvent)
	})
	if errors.Is(err, broker.ErrSessionClosed) {
		err = broker.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	if grant.Capabilities.Has(capability.FileDownload) {
		session.KeepDownloads()
	}
	drivers.byGrant[grant.Capabilities] = browser
	return browser, nil
}

func (s *Service) dropWhenEnded(session *broker.Session, drivers *sessionDrivers) {
	<-session.Done()
	s.mu.Lock()
	delete(s.drivers, session)
	s.mu.Unlock()
	drivers.mu.Lock()
	defer drivers.mu.Unlock()
	for _, browser := range drivers.byGrant {
		browser.Close()
	}
}
