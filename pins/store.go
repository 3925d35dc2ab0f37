package pins

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/renameio/v2"
)

// BuiltIn is the Source of a release whose pins are part of the binary.
const BuiltIn = "built in"

//go:embed releases.json
var shipped []byte

// Shipped returns a copy of the pins that are part of the binary.
func Shipped() (*Set, error) { return ParseSet(shipped) }

// Store holds the pins in force. It is safe for concurrent use.
type Store struct {
	base  *Set
	dir   string // "" when nothing can be added
	index atomic.Pointer[index]

	loading sync.Mutex
	listing string // the names, sizes and times of the files behind index
}

// Open returns the shipped pins and those added under dir, which may be "" or
// not exist yet. Files that appear there later are picked up.
func Open(dir string) (*Store, error) {
	base, err := Shipped()
	if err != nil {
		return nil, fmt.Errorf("the built-in pins are damaged: %w; run `make pins` and build again", err)
	}
	return OpenWith(base, dir)
}

// OpenWith is Open with base in place of the shipped pins.
func OpenWith(base *Set, dir string) (*Store, error) {
	s := &Store{base: base, dir: dir}
	if _, err := s.refresh(); err != nil {
		return nil, err
	}
	return s, nil
}

// Releases lists what is pinned, by client and version.
func (s *Store) Releases() []Release {
	return slices.Clone(s.current().releases)
}

// current is the index after a look at the folder. A file that has gone bad
// since Open pins nothing, and must not take the others with it.
func (s *Store) current() *index {
	ix, _ := s.refresh()
	return ix
}

func (s *Store) refresh() (*index, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	paths, listing, err := s.list()
	if ix := s.index.Load(); ix != nil && listing == s.listing {
		return ix, nil
	}
	builder := newIndexBuilder()
	err = errors.Join(err, builder.add(s.base, BuiltIn))
	for _, path := range paths {
		if cause := builder.addFile(path); cause != nil {
			err = errors.Join(err, fmt.Errorf("cannot use the pin file %s: %w; delete it and run `gateway pins add` again", path, cause))
		}
	}
	s.listing = listing
	s.index.Store(builder.finish())
	return s.index.Load(), err
}

func (s *Store) list() (paths []string, listing string, err error) {
	if s.dir == "" {
		return nil, "", nil
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("list added pins: %w", err)
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if info, err := entry.Info(); err == nil {
			paths = append(paths, filepath.Join(s.dir, entry.Name()))
			listing += fmt.Sprintln(entry.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return paths, listing, nil
}

var unsafeInFileName = regexp.MustCompile(`[^\w.@-]|^\.`)

// Save writes one release's pins under dir, whole or not at all, and returns the file's path.
func Save(dir string, release Release, signatures []Signature) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	var set Set
	set.Add(release, signatures)
	path := filepath.Join(dir, unsafeInFileName.ReplaceAllString(release.Client+"@"+release.Version, "_")+".json")
	return path, renameio.WriteFile(path, set.Encode(), 0o600)
}
