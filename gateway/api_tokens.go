package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
)

func (a api) mountTokens(router chi.Router) {
	router.Post("/v1/tokens", endpoint(a, http.StatusCreated, fromBody[mintRequest](a), a.mint))
	router.Post("/v1/tokens/revoke", endpoint(a, http.StatusNoContent, fromBody[revokeRequest](a), a.revoke))
}

type mintRequest struct {
	Principal    string   `json:"principal"`
	Capabilities []string `json:"capabilities"`
	TTLSeconds   *int64   `json:"ttlSeconds"`
}

type mintedToken struct {
	Token        string    `json:"token"`
	ID           string    `json:"id"`
	Principal    string    `json:"principal"`
	Capabilities []string  `json:"capabilities"`
	ExpiresAt    time.Time `json:"expiresAt"`
}

// mint signs a token that can do no more, and lasts no longer, than the caller's.
func (a api) mint(_ context.Context, caller control.Caller, request mintRequest) (mintedToken, error) {
	if err := a.service.Require(caller, capability.AuthorityAdmin, "minting a token"); err != nil {
		return mintedToken{}, err
	}
	if err := auth.CheckPrincipal(request.Principal); err != nil {
		return mintedToken{}, control.Errorf(driver.InvalidArgument, "principal: %v", err)
	}
	capabilities := capability.Default & caller.Capabilities
	if request.Capabilities != nil {
		var err error
		if capabilities, err = capability.Parse(strings.Join(request.Capabilities, ",")); err != nil {
			return mintedToken{}, control.Errorf(driver.InvalidArgument, "capabilities: %v", err)
		}
		if err := a.service.Require(caller, capabilities, "minting this token"); err != nil {
			return mintedToken{}, err
		}
	}
	now := time.Now()
	left := caller.Expires.Sub(now)
	ttl := min(auth.DefaultTTL, left)
	switch asked := request.TTLSeconds; {
	case asked == nil:
	case *asked < 1:
		return mintedToken{}, control.Errorf(driver.InvalidArgument, "ttlSeconds must be at least 1")
	case *asked > int64(left.Seconds()):
		return mintedToken{}, control.Errorf(control.Forbidden, "a token cannot outlast the one that mints it, which has %d seconds left; lower ttlSeconds", int64(left.Seconds()))
	default:
		ttl = time.Duration(*asked) * time.Second
	}
	token, grant, err := auth.Mint(a.app.Config, request.Principal, capabilities, now.Add(ttl))
	if err != nil {
		return mintedToken{}, err
	}
	a.app.Audit.Record(audit.Entry{Event: "token.minted", Principal: caller.Principal, Token: caller.TokenID, Subject: grant.Principal + " " + grant.TokenID, Reason: capabilities.String()})
	return mintedToken{token, grant.TokenID, grant.Principal, grant.Capabilities.Names(), grant.Expires.UTC()}, nil
}

type revokeRequest struct {
	Token     string `json:"token"`
	Principal string `json:"principal"`
}

func (a api) revoke(ctx context.Context, caller control.Caller, request revokeRequest) (none control.None, err error) {
	if err := a.service.Require(caller, capability.AuthorityAdmin, "revoking a token"); err != nil {
		return none, err
	}
	// Revoking the caller's own token ends its request, which must not stop the write.
	ctx = context.WithoutCancel(ctx)
	subject := request.Principal
	switch {
	case (request.Token == "") == (request.Principal == ""):
		return none, control.Errorf(driver.InvalidArgument, "give exactly one of token and principal")
	case request.Token == "":
		if err := auth.CheckPrincipal(request.Principal); err != nil {
			return none, control.Errorf(driver.InvalidArgument, "principal: %v", err)
		}
		err = a.authority.RevokePrincipal(ctx, request.Principal)
	default:
		grant, problem := a.authority.Verify(request.Token)
		if errors.Is(problem, auth.ErrExpired) || errors.Is(problem, auth.ErrRevoked) {
			return none, nil
		} else if problem != nil {
			return none, control.Errorf(driver.InvalidArgument, "nothing was revoked: %v", problem)
		}
		subject, err = grant.Principal+" "+grant.TokenID, a.authority.RevokeToken(ctx, grant.TokenID, grant.Expires)
	}
	if err == nil {
		a.app.Audit.Record(audit.Entry{Event: "token.revoked", Principal: caller.Principal, Token: caller.TokenID, Subject: subject})
	}
	return none, err
}
