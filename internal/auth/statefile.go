package auth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// locked runs change while no other process may change the file at path.
func locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return change()
}

// writeDurably replaces the file in one step that survives a power cut.
func writeDurably(path string, content any, mode renameio.Option) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // replacing a link would hide the change from others who share its target
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), mode)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := json.MarshalWrite(file, content, jsontext.WithIndent("  "), json.Deterministic(true)); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// fileWatch notices that a file changed, also by a swap of symbolic links.
type fileWatch struct {
	path string
	last fs.FileInfo
}

// reload calls load if the file differs from when load last succeeded.
func (w *fileWatch) reload(load func() error) error {
	info, err := os.Stat(w.path)
	if err == nil && w.last != nil && os.SameFile(info, w.last) && info.ModTime().Equal(w.last.ModTime()) && info.Size() == w.last.Size() {
		return nil
	}
	w.last = nil
	if err = load(); err == nil {
		w.last = info
	}
	return err
}
