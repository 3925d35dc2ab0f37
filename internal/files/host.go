// Package files owns what crosses between a session and the host's disk: which
// folders a client may name, and each session's own store under its quota.
package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdpgateway/internal/config"
	"cdpgateway/internal/scratch"
)

// Host is the configured folders.
type Host struct {
	settings config.Files
	state    []string // the gateway's own files, closed even inside a root
}

// NewHost reads the [files] section.
func NewHost(c config.Config) *Host {
	host := &Host{settings: c.Files}
	for _, path := range []string{c.Home, c.File, string(c.TLS.Key), string(c.Auth.Revocations), string(c.Auth.PublicKeys)} {
		if path != "" {
			absolute, _ := filepath.Abs(path)
			host.state = append(host.state, absolute)
		}
	}
	return host
}

// isState reports whether path, or a folder above it, is the gateway's own. It
// compares files, not names, so links and letter case make no difference.
func (h *Host) isState(path string) bool {
	var state []os.FileInfo
	for _, own := range h.state {
		if info, err := os.Stat(own); err == nil {
			state = append(state, info)
		}
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		info, err := os.Stat(path)
		if strings.HasPrefix(strings.ToLower(filepath.Base(path)), scratch.Prefix) ||
			err == nil && slices.ContainsFunc(state, func(own os.FileInfo) bool { return os.SameFile(own, info) }) {
			return true
		}
	}
	return false
}

// folderName turns a principal into one path element that no other shares, on a
// disk that ignores letter case too.
func folderName(principal string) string {
	var name strings.Builder
	for i, c := range []byte(principal) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-_@", c) >= 0 || c == '.' && i > 0 {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	return name.String()
}

// locate finds the root that holds path, and the path from there.
func (h *Host) locate(roots []config.Path, principal, path string) (root, relative string, ok bool) {
	if !filepath.IsAbs(path) {
		return "", "", false
	}
	for _, pattern := range roots {
		root = strings.ReplaceAll(string(pattern), "{principal}", folderName(principal))
		resolved, _ := filepath.EvalSymlinks(root)
		for _, spelling := range []string{root, resolved} {
			if relative, err := filepath.Rel(spelling, path); err == nil && filepath.IsLocal(relative) {
				return root, relative, !h.isState(filepath.Join(root, relative))
			}
		}
	}
	return "", "", false
}
