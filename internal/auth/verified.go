package auth

import (
	"crypto/sha256"
	"sync"
	"time"
)

// maxVerified bounds the tokens whose signature is remembered.
const maxVerified = 1024

// verified remembers tokens whose signature and claims were good, since an HTTP client sends the
// same one with every request. It knows nothing of revocation, which is checked on each.
type verified struct {
	mu     sync.Mutex
	keys   *publicKeys                 // that vouched for the grants
	grants map[[sha256.Size]byte]Grant // by digest, so that no bearer is kept
}

// grant returns what parse makes of the token. It calls parse unless that has accepted this very
// text under these keys, and the token has not expired since.
func (v *verified) grant(token string, keys *publicKeys, parse func(string) (Grant, error)) (Grant, error) {
	digest := sha256.Sum256([]byte(token))
	v.mu.Lock()
	grant, known := v.grants[digest]
	known = known && v.keys == keys
	v.mu.Unlock()
	if known && time.Now().Before(grant.Expires) {
		return grant, nil
	}

	grant, err := parse(token)
	if err != nil {
		return Grant{}, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.keys != keys || len(v.grants) >= maxVerified {
		v.keys, v.grants = keys, map[[sha256.Size]byte]Grant{}
	}
	v.grants[digest] = grant
	return grant, nil
}
