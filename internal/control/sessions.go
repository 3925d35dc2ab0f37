package control

import (
	"context"
	"errors"
	"time"

	"cdpgateway/broker"
	"cdpgateway/internal/capability"
)

// ExecutionPolicy says what a session allows, whatever the token.
type ExecutionPolicy struct {
	JavaScriptEvaluation bool `json:"javascriptEvaluation" jsonschema:"Let tokens that hold javascript:evaluate run script in this session"`
}

// Session describes a session.
type Session struct {
	ID              string          `json:"id"`
	Principal       string          `json:"principal"`
	CreatedAt       time.Time       `json:"createdAt"`
	ExecutionPolicy ExecutionPolicy `json:"executionPolicy"`
	// Ephemeral sessions end with their last socket.
	Ephemeral            bool   `json:"ephemeral"`
	PrivateNetwork       bool   `json:"privateNetwork"`
	Sockets              int    `json:"sockets"`
	Pages                int    `json:"pages"`
	WebSocketDebuggerURL string `json:"webSocketDebuggerUrl,omitzero"`
}

// Sessions is a list of sessions, oldest first.
type Sessions struct {
	Sessions []Session `json:"sessions"`
}

// None is the parameters, or the result, of a call that has none.
type None struct{}

// SessionID names a session.
type SessionID struct {
	SessionID string `json:"sessionId"`
}

// OpenSessionParams are the parameters of OpenSession.
type OpenSessionParams struct {
	ExecutionPolicy ExecutionPolicy `json:"executionPolicy,omitzero"`
}

func describe(caller Caller, session *broker.Session) Session {
	info := session.Info()
	described := Session{
		ID: info.ID, Principal: info.Principal, CreatedAt: info.Created.UTC().Truncate(time.Millisecond), ExecutionPolicy: ExecutionPolicy{info.Script},
		Ephemeral: info.Ephemeral, PrivateNetwork: info.Egress.Private, Sockets: info.Sockets, Pages: info.Pages,
	}
	if caller.SocketURL != nil {
		described.WebSocketDebuggerURL = caller.SocketURL(info.ID)
	}
	return described
}

// OpenSession opens a session with no page.
func (s *Service) OpenSession(ctx context.Context, caller Caller, params OpenSessionParams) (Session, error) {
	if err := s.Require(caller, capability.SessionWrite, "opening a session"); err != nil {
		return Session{}, err
	}
	session, err := s.hub.Broker.Open(ctx, caller.Grant, broker.OpenOptions{Script: params.ExecutionPolicy.JavaScriptEvaluation})
	if errors.Is(err, broker.ErrBusy) {
		err = s.refuse(caller, "opening a session", s.Explain(ctx, err))
	}
	if err != nil {
		return Session{}, err
	}
	return describe(caller, session), nil
}

// ListSessions lists the sessions that the caller may use; for an administrator, everyone's.
// Listing is no activity, or a monitor would keep every session alive.
func (s *Service) ListSessions(_ context.Context, caller Caller, _ None) (Sessions, error) {
	if err := s.Require(caller, capability.SessionRead, "listing sessions"); err != nil {
		return Sessions{}, err
	}
	sessions := s.hub.Broker.Sessions(caller.Grant)
	if caller.Capabilities.Has(capability.AuthorityAdmin) {
		sessions = s.hub.Broker.AllSessions()
	}
	var list Sessions
	for _, session := range sessions {
		list.Sessions = append(list.Sessions, describe(caller, session))
	}
	return list, nil
}

// GetSession describes one session. For its owner, that counts as activity.
func (s *Service) GetSession(_ context.Context, caller Caller, params SessionID) (Session, error) {
	session, err := s.oversee(caller, params.SessionID, capability.SessionRead, "reading a session")
	if err != nil {
		return Session{}, err
	}
	described := describe(caller, session)
	if described.Principal == caller.Principal {
		session.Use()()
	}
	return described, nil
}

// CloseSession ends a session and closes its CDP clients.
func (s *Service) CloseSession(_ context.Context, caller Caller, params SessionID) (None, error) {
	session, err := s.oversee(caller, params.SessionID, capability.SessionWrite, "closing a session")
	if err == nil {
		session.Close()
	}
	return None{}, err
}

// oversee finds a session to describe or close, which an administrator may do to anyone's.
func (s *Service) oversee(caller Caller, id string, needs capability.Set, what string) (*broker.Session, error) {
	if err := s.Require(caller, needs, what); err != nil {
		return nil, err
	}
	if caller.Capabilities.Has(capability.AuthorityAdmin) {
		return s.hub.Broker.AnySession(id)
	}
	return s.hub.Broker.Session(caller.Grant, id)
}
