package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// maxFiles bounds a store's tables, which empty files would fill at no charge.
const maxFiles = 10000

// ErrQuota reports a store that is full.
var ErrQuota = errors.New("the session's files would exceed [files].quota; use a new session, or raise the key")

// ErrClosed reports a store whose session has ended.
var ErrClosed = errors.New("the session has ended")

// Store holds one session's downloads and uploads. It is safe for concurrent use.
type Store struct {
	host      *Host
	principal string
	dir       string

	mu      sync.Mutex
	used    int64
	count   int
	staged  map[string]bool // the paths that Upload gave out
	removed bool
	writers sync.WaitGroup
}

// NewStore returns a store in dir, which is made only when needed.
func (h *Host) NewStore(dir, principal string) *Store {
	return &Store{host: h, principal: principal, dir: dir, staged: map[string]bool{}}
}

// DownloadDir is where the browser writes, naming each file by its guid.
func (s *Store) DownloadDir() string { return filepath.Join(s.dir, "downloads") }

// Charge counts more files and bytes, or fewer, against the quota.
func (s *Store) Charge(files int, bytes int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.removed {
		return ErrClosed
	}
	if s.count+files > maxFiles {
		return fmt.Errorf("%w (a session holds at most %d files)", ErrQuota, maxFiles)
	}
	if s.used+bytes > int64(s.host.settings.Quota) {
		return fmt.Errorf("%w (now %s)", ErrQuota, s.host.settings.Quota)
	}
	s.count, s.used = s.count+files, s.used+bytes
	return nil
}

// Remove deletes every file. Uploads under way fail at their next write.
func (s *Store) Remove() {
	s.mu.Lock()
	s.removed = true
	s.mu.Unlock()
	s.writers.Wait()
	_ = os.RemoveAll(s.dir)
}

// create runs a step that adds names to the store's folder, unless it is being removed.
func (s *Store) create(step func() error) error {
	s.mu.Lock()
	if s.removed {
		s.mu.Unlock()
		return ErrClosed
	}
	s.writers.Add(1)
	s.mu.Unlock()
	defer s.writers.Done()
	return step()
}

// meter charges what is written through it, so that a failure can be refunded.
type meter struct {
	store *Store
	files int
	bytes int64
	to    io.Writer
}

func (m *meter) Write(b []byte) (int, error) {
	if err := m.store.Charge(0, int64(len(b))); err != nil {
		return 0, err
	}
	m.bytes += int64(len(b))
	return m.to.Write(b)
}

func (m *meter) save(path string, content io.Reader) error {
	if err := m.store.Charge(1, 0); err != nil {
		return err
	}
	m.files++
	var file *os.File
	err := m.store.create(func() (err error) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		}
		return err
	})
	if err != nil {
		return err
	}
	m.to = file
	_, err = io.Copy(m, content)
	return errors.Join(err, file.Close())
}
