package auth

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"

	"cdpgateway/internal/config"
)

// publicKeys holds verification keys by id. Keys without one stand under "".
type publicKeys map[string][]jwt.VerificationKey

func (k publicKeys) matching(id string) []jwt.VerificationKey {
	if keys, ok := k[id]; ok {
		return keys
	}
	return k[""]
}

// trust is the set of keys whose tokens count. A failed refresh keeps the last set.
type trust struct {
	keys atomic.Pointer[publicKeys]

	mu      sync.Mutex
	read    func(context.Context) ([]byte, error)
	file    *fileWatch // nil for a URL
	fetched time.Time
}

const (
	jwksLifetime = 5 * time.Minute
	// jwksCooldown keeps made-up key ids from turning into traffic to the provider.
	jwksCooldown = 5 * time.Second
)

func newTrust(c config.Config) (*trust, error) {
	t := &trust{}
	switch {
	case c.Auth.JWKSURL != "":
		t.read = func(ctx context.Context) ([]byte, error) { return fetchJWKS(ctx, c.Auth.JWKSURL) }
	case c.Auth.PublicKeys != "":
		t.file = &fileWatch{path: string(c.Auth.PublicKeys)}
		t.read = func(context.Context) ([]byte, error) { return os.ReadFile(t.file.path) }
	default:
		if _, err := OpenKeyring(c.Home); err != nil {
			return nil, err
		}
		t.file = &fileWatch{path: KeyPath(c.Home)}
		t.read = func(context.Context) ([]byte, error) {
			ring, err := ReadKeyring(c.Home)
			if err != nil {
				return nil, err
			}
			return ring.JWKS()
		}
	}
	if err := t.refresh(context.Background(), 0); err != nil {
		return nil, fmt.Errorf("%w; check [auth].public_keys or [auth].jwks_url", err)
	}
	return t, nil
}

// refresh rereads a file that changed, or a URL last fetched over maxAge ago.
func (t *trust) refresh(ctx context.Context, maxAge time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	load := func() error {
		text, err := t.read(ctx)
		if err != nil {
			return err
		}
		keys, err := parsePublicKeys(text)
		if err == nil {
			t.keys.Store(&keys)
		}
		return err
	}
	if t.file != nil {
		return t.file.reload(load)
	}
	if time.Since(t.fetched) < maxAge {
		return nil
	}
	defer func() { t.fetched = time.Now() }()
	return load()
}

func (t *trust) has(id string) bool { return t.keys.Load().matching(id) != nil }

func (t *trust) keysFor(token *jwt.Token) (any, error) {
	id, _ := token.Header["kid"].(string)
	if !t.has(id) {
		_ = t.refresh(context.Background(), jwksCooldown) // the issuer may just have rotated
	}
	return jwt.VerificationKeySet{Keys: t.keys.Load().matching(id)}, nil
}

func fetchJWKS(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{
		Timeout: 5 * time.Second,
		// A redirect could lead from https to http.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	request.Close = true
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the key set's URL answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<20))
}

// parsePublicKeys reads PEM public keys or a JSON Web Key Set.
func parsePublicKeys(text []byte) (publicKeys, error) {
	text = withoutBOM(text)
	keys := publicKeys{}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		key, err := x509.ParsePKIXPublicKey(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("a PEM block of type %q is not a public key", block.Type)
		}
		keys[""] = append(keys[""], key)
	}
	var set jwkset.JWKSMarshal
	if json.Unmarshal(text, &set) == nil {
		for _, entry := range set.Keys {
			// A provider's set also holds keys for encryption, and kinds that we do not use.
			key, err := jwkset.NewJWKFromMarshal(entry, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
			if err == nil && entry.USE != jwkset.UseEnc {
				keys[entry.KID] = append(keys[entry.KID], key.Key())
			}
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("no public key found: expected PEM, or a JSON Web Key Set as `gateway keys public` prints")
	}
	return keys, nil
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }
