package auth

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"
)

// Keyring is the key file: the signing key, and the public halves of earlier
// keys, whose tokens stay valid until they expire.
type Keyring struct {
	Version int         `json:"version"`
	Keys    []storedKey `json:"keys"` // the first one signs
}

type storedKey struct {
	Public  []byte    `json:"public"`
	Seed    []byte    `json:"seed,omitempty"`
	Created time.Time `json:"created"`
}

func (k storedKey) id() string {
	digest := sha256.Sum256(k.Public)
	return base64.RawURLEncoding.EncodeToString(digest[:12])
}

// KeyPath returns where the key file lives.
func KeyPath(home string) string { return filepath.Join(home, "signing-key.json") }

// OpenKeyring reads the key file, making it only if there is none.
func OpenKeyring(home string) (*Keyring, error) {
	path := KeyPath(home)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		err = locked(path, func() error {
			if _, err := os.Lstat(path); err == nil {
				return nil // another command made it first
			}
			return writeKeyring(path, nil)
		})
		if err != nil {
			return nil, fmt.Errorf("make the signing key: %w; GATEWAY_HOME must be a folder that you can write", err)
		}
	}
	return ReadKeyring(home)
}

// ReadKeyring reads the key file and changes nothing.
func ReadKeyring(home string) (*Keyring, error) {
	text, err := os.ReadFile(KeyPath(home))
	if err != nil {
		return nil, fmt.Errorf("read the signing key: %w", err)
	}
	ring := &Keyring{}
	if err = ring.parse(text); err != nil {
		return nil, fmt.Errorf("the key file %s is damaged (%w); restore it from a backup, or delete it to start anew, which voids every token", KeyPath(home), err)
	}
	return ring, nil
}

func (r *Keyring) parse(text []byte) error {
	if json.Unmarshal(text, r) != nil {
		return errors.New("it is not the JSON of a key file") // the parser's message could quote the key
	}
	if err := checkVersion(r.Version); err != nil {
		return err
	}
	if len(r.Keys) == 0 || len(r.Keys[0].Seed) != ed25519.SeedSize {
		return errors.New("it holds no private key")
	}
	for _, key := range r.Keys {
		if len(key.Public) != ed25519.PublicKeySize {
			return errors.New("a public key has the wrong length")
		}
	}
	if _, private := r.signer(); !ed25519.PublicKey(r.Keys[0].Public).Equal(private.Public()) {
		return errors.New("its private and public halves do not match")
	}
	return nil
}

// Rotate starts signing with a new key. With dropEarlier, all tokens so far become void.
func Rotate(home string, dropEarlier bool) error {
	if _, err := OpenKeyring(home); err != nil {
		return err
	}
	return locked(KeyPath(home), func() error {
		ring, err := ReadKeyring(home)
		if err != nil {
			return err
		}
		if ring.Keys[0].Seed = nil; dropEarlier {
			ring.Keys = nil
		}
		return writeKeyring(KeyPath(home), ring.Keys)
	})
}

func writeKeyring(path string, earlier []storedKey) error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	fresh := storedKey{Public: public, Seed: private.Seed(), Created: time.Now().UTC().Truncate(time.Second)}
	ring := Keyring{Version: formatVersion, Keys: append([]storedKey{fresh}, earlier...)}
	return writeDurably(path, ring, renameio.WithStaticPermissions(0o600))
}

func (r *Keyring) signer() (id string, key ed25519.PrivateKey) {
	return r.Keys[0].id(), ed25519.NewKeyFromSeed(r.Keys[0].Seed)
}

// JWKS returns the public keys as a JSON Web Key Set, for verify-only nodes.
func (r *Keyring) JWKS() ([]byte, error) {
	var keys []map[string]string
	for _, key := range r.Keys {
		keys = append(keys, map[string]string{
			"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "use": "sig",
			"kid": key.id(), "x": base64.RawURLEncoding.EncodeToString(key.Public),
		})
	}
	return json.Marshal(map[string]any{"keys": keys}, jsontext.WithIndent("  "), json.Deterministic(true))
}
