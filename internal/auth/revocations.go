package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"cdpgateway/internal/config"
)

// revocations lists what has been revoked. Entries are only ever added, and
// dropped once they cannot matter.
type revocations struct {
	Version    int                  `json:"version"`
	Tokens     map[string]time.Time `json:"tokens"`     // token id → its expiry
	Principals map[string]time.Time `json:"principals"` // tokens issued up to then are void
}

func noRevocations() *revocations {
	return &revocations{Version: formatVersion, Tokens: map[string]time.Time{}, Principals: map[string]time.Time{}}
}

func (r *revocations) parse(text []byte, source string) error {
	r.Version = 0
	err := json.Unmarshal(withoutBOM(text), r, json.RejectUnknownMembers(true))
	if err == nil {
		err = checkVersion(r.Version)
	}
	if err != nil {
		return fmt.Errorf("%s is %w (%w); repair or restore it", source, errDamaged, err)
	}
	return nil
}

// includes reports whether r revokes all that other does.
func (r *revocations) includes(other *revocations) bool {
	for id := range other.Tokens {
		if _, listed := r.Tokens[id]; !listed {
			return false
		}
	}
	for principal, until := range other.Principals {
		if until.After(r.Principals[principal]) {
			return false
		}
	}
	return true
}

func (r *revocations) covers(grant Grant) bool {
	_, revoked := r.Tokens[grant.TokenID]
	until, listed := r.Principals[grant.Principal]
	return revoked || listed && !grant.IssuedAt.After(until)
}

// clockSlack keeps an expired token listed for nodes whose clocks run behind.
const clockSlack = time.Hour

func (r *revocations) merged(other *revocations) *revocations {
	all := noRevocations()
	for _, list := range []*revocations{r, other} {
		maps.Copy(all.Tokens, list.Tokens)
		for principal, until := range list.Principals {
			if until.After(all.Principals[principal]) {
				all.Principals[principal] = until
			}
		}
	}
	maps.DeleteFunc(all.Tokens, func(_ string, expires time.Time) bool { return time.Since(expires) > clockSlack })
	return all
}

// store is where revocations are kept and shared.
type store interface {
	// changed returns the whole list, or nil if it is as it was at the last call.
	changed(context.Context) (*revocations, error)
	add(context.Context, *revocations) error
	close()
}

func openStore(c config.Config) (store, error) {
	if c.Auth.RedisURL != "" {
		return openRedis(c.Auth.RedisURL)
	}
	path := cmp.Or(string(c.Auth.Revocations), filepath.Join(c.Home, "revocations.json"))
	return &fileStore{fileWatch: fileWatch{path: path}, shared: c.Auth.Revocations != ""}, nil
}

// errDamaged marks a list that is there but cannot be believed.
var errDamaged = errors.New("damaged")

type fileStore struct {
	fileWatch
	shared bool // a shared file that is missing is a lost mount, not an empty list
}

func (s *fileStore) read() (*revocations, error) {
	text, err := os.ReadFile(s.path)
	if err != nil {
		return nil, fmt.Errorf(`read revocations: %w; [auth].revocations must name a file, which may start as {"version": 1}`, err)
	}
	list := noRevocations()
	return list, list.parse(text, "the revocation file "+s.path)
}

func (s *fileStore) changed(context.Context) (list *revocations, err error) {
	err = s.reload(func() error {
		list, err = s.read()
		return err
	})
	if !s.shared && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

func (s *fileStore) add(_ context.Context, added *revocations) error {
	return locked(s.path, func() error {
		list, err := s.read()
		if errors.Is(err, fs.ErrNotExist) {
			list = noRevocations()
		} else if err != nil {
			return err
		}
		return writeDurably(s.path, list.merged(added), renameio.WithExistingPermissions())
	})
}

func (s *fileStore) close() {}
