package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrName reports an upload's name that is not one plain file name.
var ErrName = errors.New("a file name is 1 to 255 bytes with no slash or NUL, and neither . nor .. alone")

// Upload stores content, and returns the path that a client may then give to a file input.
func (s *Store) Upload(name string, content io.Reader) (string, error) {
	if name == "" || name == "." || name == ".." || len(name) > 255 || strings.ContainsAny(name, "/\x00") {
		return "", ErrName
	}
	return s.stage(name, func(m *meter, path string) error { return m.save(path, content) })
}

// stage fills a fresh folder, so that the page sees the file under its own name.
func (s *Store) stage(name string, fill func(m *meter, path string) error) (string, error) {
	path := filepath.Join(s.dir, "uploads", rand.Text(), name)
	m := &meter{store: s}
	if err := fill(m, path); err != nil {
		_ = os.RemoveAll(filepath.Dir(path))
		_ = s.Charge(-m.files, -m.bytes)
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.staged[path] = true
	return path, nil
}

// Stage returns the path that the browser may be given for one that a client
// named. A host file is copied: Chromium reads it later, when it could be a link.
func (s *Store) Stage(path string) (string, error) {
	s.mu.Lock()
	staged := s.staged[path]
	s.mu.Unlock()
	if staged {
		return path, nil
	}
	dir, relative, ok := s.host.locate(s.host.settings.UploadRoots, s.principal, path)
	if !ok {
		return "", fmt.Errorf("%q is not inside [files].upload_roots; add its folder there, or send the file with "+
			"PUT /v1/sessions/{id}/uploads/{name} and use the path in the answer", path)
	}
	copied, err := s.stage(filepath.Base(path), func(m *meter, to string) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		return fs.WalkDir(root.FS(), relative, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			below, _ := filepath.Rel(relative, name)
			return s.copyIn(m, root, name, filepath.Join(to, below))
		})
	})
	if err != nil {
		return "", fmt.Errorf("the gateway cannot read %q inside its [files].upload_roots: %w", path, err)
	}
	return copied, nil
}

func (s *Store) copyIn(m *meter, root *os.Root, name, to string) error {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not block us
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || s.host.isState(filepath.Join(root.Name(), name)) {
		return fmt.Errorf("%q is not a plain file that clients may read", name)
	}
	if err := m.save(to, file); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
