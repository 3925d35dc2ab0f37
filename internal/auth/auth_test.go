package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.uber.org/goleak"
	"go.uber.org/zap"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHome(t *testing.T) config.Config {
	c := config.Default()
	c.Home = filepath.Join(t.TempDir(), "home")
	return c
}

func open(t *testing.T, c config.Config) *Authority {
	a := must(Open(c, zap.NewNop()))
	t.Cleanup(a.Close)
	return a
}

func mint(c config.Config, principal string) (string, Grant) {
	token, grant, err := Mint(c, principal, capability.Default, time.Now().Add(time.Hour))
	return must(token, err), grant
}

func wantVerdict(t *testing.T, a *Authority, token string, want error) {
	t.Helper()
	if _, err := a.Verify(token); !errors.Is(err, want) {
		t.Errorf("Verify gave %v, want %v", err, want)
	}
}

func wantEnd(t *testing.T, a *Authority, grant Grant, cause func(), want error) {
	t.Helper()
	ended := make(chan error, 1)
	defer a.Watch(grant, func(reason error) { ended <- reason })()
	cause()
	select {
	case reason := <-ended:
		if !errors.Is(reason, want) {
			t.Errorf("the watch ended with %v, want %v", reason, want)
		}
	case <-time.After(30 * time.Second):
		t.Errorf("the watch did not end with %v", want)
	}
}

func TestRacingFirstUsesShareOnePrivateKey(t *testing.T) {
	c := newHome(t)
	tokens := make([]string, 16)
	var racers sync.WaitGroup
	for i := range tokens {
		racers.Go(func() { tokens[i], _ = mint(c, "p") })
	}
	racers.Wait()
	a := open(t, c)
	for _, token := range tokens {
		wantVerdict(t, a, token, nil)
	}
	if mode := must(os.Stat(KeyPath(c.Home))).Mode().Perm(); mode != 0o600 {
		t.Errorf("mode %o", mode)
	}
}

func TestDamagedKeyIsNeverReplaced(t *testing.T) {
	c := newHome(t)
	mint(c, "p")
	good := string(must(os.ReadFile(KeyPath(c.Home))))
	seed := good[strings.Index(good, `"seed": "`)+9:][:8]
	for _, damaged := range []string{"", good[:len(good)/2], strings.Replace(good, seed, "AAAAAAAA", 1), strings.Replace(good, `"version": 1`, `"version": 2`, 1)} {
		must(0, os.WriteFile(KeyPath(c.Home), []byte(damaged), 0o600))
		_, _, err := Mint(c, "p", 0, time.Now())
		if err == nil || !strings.Contains(err.Error(), KeyPath(c.Home)) || strings.Contains(err.Error(), seed) || Rotate(c.Home, false) == nil {
			t.Errorf("a damaged key gave %v", err)
		}
		if string(must(os.ReadFile(KeyPath(c.Home)))) != damaged {
			t.Error("the damaged key was replaced")
		}
	}
}

func TestOnlyOurTokensPass(t *testing.T) {
	c := newHome(t)
	a := open(t, c)
	id, key := must(OpenKeyring(c.Home)).signer()
	sign := func(method jwt.SigningMethod, key any, change func(jwt.MapClaims)) string {
		claims := jwt.MapClaims{"iss": c.Auth.Issuer, "aud": c.Auth.Audience, "sub": "p", "exp": time.Now().Add(time.Hour).Unix()}
		change(claims)
		token := jwt.NewWithClaims(method, claims)
		token.Header["kid"] = id
		return must(token.SignedString(key))
	}
	same := func(jwt.MapClaims) {}
	foreign, _ := mint(newHome(t), "p")
	for token, want := range map[string]error{
		sign(jwt.SigningMethodEdDSA, key, same): nil,
		"nonsense":                              ErrMalformed,
		foreign:                                 ErrUntrusted,
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, same):           ErrUntrusted,
		sign(jwt.SigningMethodHS256, []byte(key[32:]), same):                          ErrUntrusted,
		sign(jwt.SigningMethodEdDSA, key, func(c jwt.MapClaims) { c["exp"] = 1 }):     ErrExpired,
		sign(jwt.SigningMethodEdDSA, key, func(c jwt.MapClaims) { c["iss"] = "x" }):   ErrNotForUs,
		sign(jwt.SigningMethodEdDSA, key, func(c jwt.MapClaims) { c["aud"] = "x" }):   ErrNotForUs,
		sign(jwt.SigningMethodEdDSA, key, func(c jwt.MapClaims) { c["sub"] = "\n" }):  ErrNotForUs,
		sign(jwt.SigningMethodEdDSA, key, func(c jwt.MapClaims) { delete(c, "exp") }): ErrNotForUs,
	} {
		wantVerdict(t, a, token, want)
	}
}

func TestRevocationIsDurableAndExact(t *testing.T) {
	c := newHome(t)
	a := open(t, c)
	revoked, grant := mint(c, "a")
	sibling, _ := mint(c, "a")
	earlier, _ := mint(c, "b")
	wantVerdict(t, a, revoked, nil) // having passed once must not save them
	wantVerdict(t, a, earlier, nil)
	wantEnd(t, a, grant, func() { must(0, open(t, c).RevokeToken(t.Context(), grant.TokenID, grant.Expires)) }, ErrRevoked)
	must(0, a.RevokePrincipal(t.Context(), "b"))
	later, _ := mint(c, "b") // within the same second
	for _, a := range []*Authority{a, open(t, c)} {
		for token, want := range map[string]error{revoked: ErrRevoked, sibling: nil, earlier: ErrRevoked, later: nil} {
			wantVerdict(t, a, token, want)
		}
	}
}

func TestConcurrentRevocationsAreAllKept(t *testing.T) {
	c := newHome(t)
	var racers sync.WaitGroup
	for i := range 12 {
		a := open(t, c)
		racers.Go(func() { must(0, a.RevokeToken(t.Context(), fmt.Sprint(i), time.Now().Add(time.Hour))) })
	}
	racers.Wait()
	if kept := len(open(t, c).state.Load().revoked.Tokens); kept != 12 {
		t.Errorf("%d of 12 were kept", kept)
	}
}

func TestDamagedRevocationsFailClosed(t *testing.T) {
	c := newHome(t)
	a := open(t, c)
	token, grant := mint(c, "p")
	path := filepath.Join(c.Home, "revocations.json")
	for _, damaged := range []string{"", "{}", `{"version":1,"tokens":{"a":`, `{"version":2}`, `{"version":1,"token":{}}`} {
		wantEnd(t, a, grant, func() { must(0, os.WriteFile(path, []byte(damaged), 0o600)) }, ErrUnavailable)
		wantVerdict(t, a, token, ErrUnavailable)
		if err := a.RevokePrincipal(t.Context(), "q"); err == nil || !strings.Contains(a.Ready().Error(), path) {
			t.Errorf("%q was overwritten, or not named: %v", damaged, a.Ready())
		}
	}
	must(0, os.WriteFile(path, []byte("\ufeff{\"version\": 1}\r\n"), 0o600))
	wantVerdict(t, a, token, nil)
}

// Kubernetes updates a mounted Secret by pointing the link ..data at a new folder.
func TestSharedFileFollowsASymlinkSwap(t *testing.T) {
	c, mount := newHome(t), t.TempDir()
	c.Auth.Revocations = config.Path(filepath.Join(mount, "revocations.json"))
	token, grant := mint(c, "p")
	a := open(t, c)
	wantVerdict(t, a, token, ErrUnavailable)
	publish := func(folder, text string) {
		must(0, os.Mkdir(filepath.Join(mount, folder), 0o700))
		must(0, os.WriteFile(filepath.Join(mount, folder, "revocations.json"), []byte(text), 0o600))
		must(0, os.Symlink(folder, filepath.Join(mount, "..next")))
		must(0, os.Rename(filepath.Join(mount, "..next"), filepath.Join(mount, "..data")))
	}
	publish("one", `{"version":1}`)
	must(0, os.Symlink("..data/revocations.json", string(c.Auth.Revocations)))
	wantVerdict(t, a, token, nil)
	wantEnd(t, a, grant, func() { publish("two", `{"version":1,"principals":{"p":"2999-01-01T00:00:00Z"}}`) }, ErrRevoked)
}

func TestExpiryEndsAWatch(t *testing.T) {
	c := newHome(t)
	_, grant := mint(c, "p")
	grant.Expires = time.Now().Add(50 * time.Millisecond)
	wantEnd(t, open(t, c), grant, func() {}, ErrExpired)
}

func TestRotationKeepsEarlierTokensOnEveryKindOfNode(t *testing.T) {
	signer, fromFile, fromURL := newHome(t), newHome(t), newHome(t)
	published := filepath.Join(t.TempDir(), "keys.json")
	publish := func() { must(0, os.WriteFile(published, must(must(OpenKeyring(signer.Home)).JWKS()), 0o600)) }
	publish()
	provider := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(published))))
	defer provider.Close()
	fromFile.Auth.PublicKeys, fromURL.Auth.JWKSURL = config.Path(published), provider.URL+"/keys.json"
	nodes := []*Authority{open(t, signer), open(t, fromFile), open(t, fromURL)}

	before, grant := mint(signer, "p")
	must(0, Rotate(signer.Home, false))
	publish()
	after, _ := mint(signer, "p")
	nodes[2].trust.mu.Lock()
	nodes[2].trust.fetched = time.Now().Add(-jwksCooldown)
	nodes[2].trust.mu.Unlock()
	for _, node := range nodes {
		wantVerdict(t, node, before, nil)
		wantVerdict(t, node, after, nil)
	}
	wantEnd(t, nodes[0], grant, func() { must(0, Rotate(signer.Home, true)) }, ErrUntrusted)
	wantVerdict(t, nodes[0], before, ErrUntrusted)

	if _, _, err := Mint(fromFile, "p", 0, time.Now()); !errors.Is(err, ErrVerifyOnly) {
		t.Errorf("a verify-only node minted: %v", err)
	}
	fromURL.Auth.JWKSURL = provider.URL + "/missing"
	if _, err := Open(fromURL, zap.NewNop()); err == nil || !strings.Contains(err.Error(), "[auth].jwks_url") {
		t.Errorf("a failed first fetch gave %v", err)
	}
}

func TestAnIdentityProvidersTokenWorksAndCanBeRevoked(t *testing.T) {
	c, key := newHome(t), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	c.Auth.Issuer, c.Auth.PublicKeys = "https://id.example.com", config.Path(filepath.Join(t.TempDir(), "key.pem"))
	must(0, os.WriteFile(string(c.Auth.PublicKeys), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))}), 0o600))
	token := must(jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{
		"iss": c.Auth.Issuer, "aud": []string{"other", c.Auth.Audience}, "sub": "idp|1", "exp": time.Now().Add(time.Hour).Unix(), "scope": "openid page:read",
	}).SignedString(key))
	a := open(t, c)
	grant := must(a.Verify(token))
	if grant.Principal != "idp|1" || grant.Capabilities != capability.PageRead {
		t.Errorf("%+v", grant)
	}
	must(0, a.RevokeToken(t.Context(), grant.TokenID, grant.Expires))
	wantVerdict(t, a, token, ErrRevoked)
}

// What a release has stored must open in every later one.
func TestVersion1FilesStillOpen(t *testing.T) {
	c := newHome(t)
	must(0, os.CopyFS(c.Home, os.DirFS("testdata/v1")))
	tokens := strings.Fields(string(must(os.ReadFile("testdata/v1/tokens.txt"))))
	a := open(t, c)
	for i, want := range []error{nil, ErrRevoked, ErrRevoked} {
		wantVerdict(t, a, tokens[i], want)
	}
}
