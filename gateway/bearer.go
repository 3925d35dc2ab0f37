package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
)

var (
	errNoBearer = errors.New("send the header `Authorization: Bearer <token>`, with a token from `gateway token`; " +
		"a token in the URL is never accepted")
	errManyBearers = errors.New("the request has more than one Authorization header; send exactly one")
)

type grantKey struct{}

// grantOf returns the grant of a request that has passed requireBearer.
func grantOf(r *http.Request) auth.Grant { return r.Context().Value(grantKey{}).(auth.Grant) }

// requireBearer lets through requests with exactly one valid token. write answers
// the others, in the listener's own form.
func (s *Server) requireBearer(write func(http.ResponseWriter, problem)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			grant, err := s.verify(r.Header.Values("Authorization"))
			if err != nil {
				// Neither the path nor the query is logged: a misplaced token could be in them.
				s.app.Refuse("token", audit.Entry{Event: "auth.refused", Principal: grant.Principal, Token: grant.TokenID, Reason: err.Error()})
				w.Header().Set("Connection", "close") // so that no body is read on a stranger's behalf
				write(w, problemOf(w, err))
				return
			}
			s.strangers.welcome(r)
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), grantKey{}, grant)))
		})
	}
}

func (s *Server) verify(headers []string) (auth.Grant, error) {
	if len(headers) > 1 {
		return auth.Grant{}, errManyBearers
	}
	scheme, token, _ := strings.Cut(strings.Join(headers, ""), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return auth.Grant{}, errNoBearer
	}
	return s.authority.Verify(token)
}
