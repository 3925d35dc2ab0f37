// Package scratch owns a gateway's temporary folder, and clears away those of
// gateways that were killed.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Prefix starts the name of every gateway's folder. It is short because Chromium
// puts a Unix socket below it, and such a path holds about 100 bytes.
const Prefix = "cdpgw-"

// Dir is a private folder, locked for as long as its process lives.
type Dir struct {
	Path string
	lock *os.File
}

// New makes a folder in the system's temporary directory.
func New() (*Dir, error) {
	sweep()
	for range 3 {
		path, err := os.MkdirTemp("", Prefix)
		if err != nil {
			return nil, fmt.Errorf("%w; set TMPDIR to a folder that you can write", err)
		}
		// Another gateway's sweep may take the folder before we lock it.
		if lock, err := lockDir(path); err == nil {
			path, err = filepath.Abs(path)
			return &Dir{Path: path, lock: lock}, err
		}
	}
	return nil, errors.New("cannot lock a temporary folder; set TMPDIR to one on a local disk")
}

// Remove deletes the folder.
func (d *Dir) Remove() error { return errors.Join(os.RemoveAll(d.Path), d.lock.Close()) }

// OwnedByUs reports whether a file belongs to the user that we run as.
func OwnedByUs(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func lockDir(path string) (*os.File, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		_, err = os.Lstat(path)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// sweep removes our user's folders whose lock nobody holds.
func sweep() {
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), Prefix+"[0-9]*"))
	for _, path := range paths {
		lock, err := lockDir(path)
		if err != nil {
			continue
		}
		if info, err := lock.Stat(); err == nil && OwnedByUs(info) {
			_ = os.RemoveAll(path)
		}
		lock.Close()
	}
}
