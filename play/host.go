package play

import (
	"cmp"
	"errors"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// contentTypes are those that a browser insists on, so they do not depend on the machine's own table.
var contentTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".glb": "model/gltf-binary", ".gltf": "model/gltf+json",
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".json": "application/json",
	".mjs": "text/javascript; charset=utf-8", ".svg": "image/svg+xml", ".wasm": "application/wasm",
}

// host serves one folder on a loopback port.
type host struct {
	folder  string // with no symbolic link in it
	root    *os.Root
	address netip.AddrPort
	server  *http.Server
	stopped chan struct{}
}

func startHost(folder string) (*host, error) {
	absolute, err := filepath.Abs(folder)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	h := &host{folder: absolute, stopped: make(chan struct{})}
	if err == nil {
		h.root, err = os.OpenRoot(absolute)
	}
	if err != nil {
		return nil, badInput("%s is not a folder that can be read (%v); name the built app's folder, which holds index.html", folder, errors.Unwrap(err))
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		h.root.Close()
		return nil, err
	}
	h.address = netip.MustParseAddrPort(listener.Addr().String())
	h.server = &http.Server{Handler: h, ReadHeaderTimeout: time.Minute}
	go func() {
		defer close(h.stopped)
		_ = h.server.Serve(listener)
	}()
	return h, nil
}

func (h *host) origin() string { return "http://" + h.address.String() }

// serves reports whether the folder could hold the page at a path: it has that file, or an index.html.
func (h *host) serves(page string) bool {
	if parsed, err := url.Parse(page); err == nil {
		page = path.Clean(parsed.Path)
	}
	return slices.ContainsFunc([]string{"index.html", page, path.Join(page, "index.html")}, func(name string) bool {
		file, err := h.open(name)
		return err == nil && file.Close() == nil
	})
}

func (h *host) close() {
	h.server.Close()
	<-h.stopped
	h.root.Close()
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	// Another name is a site that pointed its DNS here to read the folder.
	if name, _, _ := net.SplitHostPort(r.Host); name != "127.0.0.1" && name != "localhost" {
		http.Error(w, "unknown host", http.StatusMisdirectedRequest)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this host only serves files", http.StatusMethodNotAllowed)
		return
	}
	name := path.Clean("/" + r.URL.Path)
	file, err := h.open(name)
	if errors.Is(err, syscall.EISDIR) {
		file, err = h.open(path.Join(name, "index.html"))
		if err == nil && !strings.HasSuffix(r.URL.Path, "/") {
			// The page's relative links need the slash.
			file.Close()
			slashed := *r.URL
			slashed.Path = strings.TrimSuffix(name, "/") + "/"
			http.Redirect(w, r, slashed.RequestURI(), http.StatusFound)
			return
		}
		if err == nil {
			name = "index.html"
		}
	}
	if (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) && path.Ext(name) == "" {
		name = "index.html"
		file, err = h.open(name)
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	extension := strings.ToLower(path.Ext(name))
	contentType := contentTypes[extension]
	if contentType == "" {
		contentType = cmp.Or(mime.TypeByExtension(extension), "application/octet-stream")
	}
	w.Header().Set("Content-Type", contentType)
	http.ServeContent(w, r, "", time.Time{}, file)
}

// open opens a regular file in the folder. Links are resolved first, because os.Root refuses an
// absolute one even if it points inside; os.Root then refuses whatever lies outside.
func (h *host) open(name string) (*os.File, error) {
	resolved, err := filepath.EvalSymlinks(filepath.Join(h.folder, name))
	if err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(h.folder, resolved)
	if err != nil {
		return nil, err
	}
	info, err := h.root.Stat(inside)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, syscall.EISDIR
	case !info.Mode().IsRegular():
		return nil, fs.ErrInvalid
	}
	return h.root.Open(inside)
}
