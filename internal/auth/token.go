// Package auth owns tokens: signing keys, verification and revocation. It knows
// nothing of HTTP or browsers.
package auth

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/config"
)

const (
	// LocalPrincipal is the operator, who gets a token without naming anyone.
	LocalPrincipal = "local"
	// DefaultTTL is how long a token lasts unless told otherwise.
	DefaultTTL = 12 * time.Hour
)

// Grant is what a token says.
type Grant struct {
	Principal    string
	TokenID      string
	Capabilities capability.Set
	IssuedAt     time.Time
	Expires      time.Time
	keyID        string
}

type claims struct {
	jwt.RegisteredClaims
	// Scope lists capabilities, in the claim that identity providers fill.
	Scope string `json:"scope"`
	// IssuedMicros tells a token from a revocation made in the same second.
	IssuedMicros int64 `json:"iat_us,omitempty"`
}

// CheckPrincipal refuses a name that could not be told apart in a log or a list.
func CheckPrincipal(name string) error {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if name == "" || len(name) > 255 || name != strings.TrimSpace(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unprintable) {
		return errors.New("a principal is 1 to 255 bytes of printable text, with no space at either end")
	}
	return nil
}

// Mint signs a token with the key in GATEWAY_HOME, which it makes on first use.
func Mint(c config.Config, principal string, capabilities capability.Set, expires time.Time) (string, Grant, error) {
	if c.Auth.VerifyOnly() {
		return "", Grant{}, ErrVerifyOnly
	}
	if err := CheckPrincipal(principal); err != nil {
		return "", Grant{}, err
	}
	ring, err := OpenKeyring(c.Home)
	if err != nil {
		return "", Grant{}, err
	}
	now := time.Now()
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, &claims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer: c.Auth.Issuer, Audience: jwt.ClaimStrings{c.Auth.Audience}, Subject: principal, ID: rand.Text(),
			IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expires),
		},
		Scope:        strings.Join(capabilities.Names(), " "),
		IssuedMicros: now.UnixMicro(),
	})
	id, key := ring.signer()
	token.Header["kid"] = id
	signed, err := token.SignedString(key)
	return signed, grantOf(token), err
}

// Inspect reads a token without verifying it.
func Inspect(text string) (Grant, error) {
	token, _, err := jwt.NewParser().ParseUnverified(text, &claims{})
	if err != nil {
		return Grant{}, ErrMalformed
	}
	return grantOf(token), nil
}

func grantOf(token *jwt.Token) Grant {
	c := token.Claims.(*claims)
	grant := Grant{Principal: c.Subject, TokenID: cmp.Or(c.ID, contentID(token.Raw))}
	grant.keyID, _ = token.Header["kid"].(string)
	for name := range strings.FieldsSeq(c.Scope) {
		grant.Capabilities |= capability.Named(name)
	}
	if c.ExpiresAt != nil {
		grant.Expires = c.ExpiresAt.Time
	}
	if c.IssuedMicros != 0 {
		grant.IssuedAt = time.UnixMicro(c.IssuedMicros)
	} else if c.IssuedAt != nil {
		grant.IssuedAt = c.IssuedAt.Time
	}
	return grant
}

// contentID names a token that has no id. It leaves out the signature, which
// for ECDSA the holder can vary.
func contentID(raw string) string {
	digest := sha256.Sum256([]byte(raw[:max(0, strings.LastIndexByte(raw, '.'))]))
	return hex.EncodeToString(digest[:16])
}

// Reasons for refusing a token. Each is safe to show to its sender, and short
// enough for a WebSocket close frame.
var (
	ErrMalformed   = errors.New("the bearer is not a token; get one with `gateway token`")
	ErrUntrusted   = errors.New("the token is not signed by a key that this gateway trusts; run `gateway token` with the gateway's GATEWAY_HOME")
	ErrNotForUs    = errors.New("the token's subject, issuer, audience or dates are missing or not this gateway's; see [auth] in its config")
	ErrExpired     = errors.New("the token has expired; get a new one with `gateway token`")
	ErrRevoked     = errors.New("the token was revoked; ask the operator for a new one")
	ErrUnavailable = errors.New("the gateway cannot check revocations, so it refuses all tokens; its log says why")
	ErrVerifyOnly  = errors.New("this gateway only verifies tokens ([auth].public_keys or jwks_url is set); mint them where the signing key is")
)

func explain(err error) error {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return ErrMalformed
	case errors.Is(err, jwt.ErrTokenExpired):
		return ErrExpired
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return ErrNotForUs
	}
	return ErrUntrusted
}

// formatVersion is the version of the key file and the revocation file.
const formatVersion = 1

func checkVersion(version int) error {
	if version != formatVersion {
		return fmt.Errorf("its format version is %d, and this gateway reads version %d", version, formatVersion)
	}
	return nil
}
