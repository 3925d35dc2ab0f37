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

	"cdpgateway/internal/scratch"
)

// Destination is a host folder that finished downloads are copied to.
type Destination struct {
	host     *Host
	named    string // as the client wrote it
	root     string
	relative string
	// artifacts marks Playwright's own temporary folder, which is never made by us.
	artifacts bool
}

// Destination checks the folder that a client named for downloads. It returns nil
// for the temporary folder of a Playwright on another machine or account: that
// client must still connect, and can fetch its files over HTTP.
func (s *Store) Destination(path string) (*Destination, error) {
	if root, relative, ok := s.host.locate(s.host.settings.DownloadRoots, s.principal, path); ok {
		d := &Destination{host: s.host, named: path, root: root, relative: relative}
		folder, err := d.open()
		if err != nil {
			return nil, fmt.Errorf("the gateway cannot write to %q inside its [files].download_roots: %w", path, err)
		}
		return d, folder.Close()
	}
	if name := path[strings.LastIndexAny(path, `/\`)+1:]; !strings.HasPrefix(name, "playwright-artifacts-") {
		return nil, fmt.Errorf("%q is not inside [files].download_roots; add its folder there", path)
	}
	d := &Destination{host: s.host, named: path, root: path, relative: ".", artifacts: true}
	folder, err := d.open()
	if err != nil {
		return nil, nil
	}
	return d, folder.Close()
}

// Fixed reports whether files must be named by their guid, whatever the client asked.
func (d *Destination) Fixed() bool { return d.artifacts }

func (d *Destination) open() (*os.Root, error) {
	if !filepath.IsAbs(d.root) || d.host.isState(filepath.Join(d.root, d.relative)) {
		return nil, errors.New("the folder is closed to clients")
	}
	if !d.artifacts {
		if err := os.MkdirAll(d.root, 0o755); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if d.artifacts {
		opened, openedErr := root.Stat(".")
		entry, entryErr := os.Lstat(d.root)
		if errors.Join(openedErr, entryErr) != nil || !os.SameFile(opened, entry) || !scratch.OwnedByUs(opened) {
			return nil, errors.New("the folder is a link, or another user's")
		}
	} else if err := root.MkdirAll(d.relative, 0o755); err != nil {
		return nil, err
	}
	return root.OpenRoot(d.relative)
}

// Deliver copies a file in under name, or under a numbered name if that is taken,
// and returns its path. The name appears only once the file is whole.
func (d *Destination) Deliver(source, name string) (string, error) {
	folder, err := d.open()
	if err != nil {
		return "", err
	}
	defer folder.Close()
	from, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer from.Close()
	partial := rand.Text() + ".crdownload"
	to, err := folder.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", err
	}
	defer func() { _ = folder.Remove(partial) }()
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return "", err
	}
	name = filepath.Base(name)
	extension := filepath.Ext(name)
	for attempt, candidate := 1, name; attempt <= maxFiles; attempt++ {
		// Unlike a rename, a link never replaces what is there.
		if err = folder.Link(partial, candidate); !errors.Is(err, fs.ErrExist) || d.artifacts {
			return filepath.Join(d.named, candidate), err
		}
		candidate = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), attempt, extension)
	}
	return "", err
}
