package play

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// folder makes a folder with these files.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return root
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHost(t *testing.T) {
	root := folder(t, map[string]string{
		"secret": "secret", "secret.txt": "secret", "app-old/a.txt": "secret",
		"app/index.html": "home", "app/docs/index.html": "docs", "app/assets/tiles.bin2": "0123456789", "app/a b#.mjs": "module",
		"app/a.wasm": "", "app/a.GLB": "", "app/a.gltf": "",
	})
	app := filepath.Join(root, "app")
	for link, target := range map[string]string{
		"out.txt": "../secret.txt", "out": filepath.Join(root, "secret"), "up": "..", "old": "../app-old",
		"in.html": "docs/index.html", "absolute.html": filepath.Join(app, "index.html"),
	} {
		check(t, os.Symlink(target, filepath.Join(app, link)))
	}
	check(t, os.Symlink(app, filepath.Join(root, "dist")))
	check(t, syscall.Mkfifo(filepath.Join(app, "pipe.txt"), 0o644))
	h, err := startHost(filepath.Join(root, "dist"))
	check(t, err)
	defer h.close()

	for _, c := range []struct {
		path, send string
		status     int
		body, got  string
	}{
		{"/", "", 200, "home", "Cache-Control: no-store"},
		{"/index.html", "If-Modified-Since: Fri, 01 Jan 2100 00:00:00 GMT", 200, "home", "Content-Type: text/html; charset=utf-8"},
		{"/levels/2?a.b", "", 200, "home", "Content-Type: text/html; charset=utf-8"},
		{"/assets/", "", 200, "home", ""},
		{"/docs", "", 200, "docs", ""},
		{"/missing.js", "", 404, "", ""},
		{"/a%20b%23.mjs", "", 200, "module", "Content-Type: text/javascript; charset=utf-8"},
		{"/a.wasm", "", 200, "", "Content-Type: application/wasm"},
		{"/a.GLB", "", 200, "", "Content-Type: model/gltf-binary"},
		{"/a.gltf", "", 200, "", "Content-Type: model/gltf+json"},
		{"/assets/tiles.bin2", "Range: bytes=2-4", 206, "234", "Content-Range: bytes 2-4/10"},
		{"/assets/tiles.bin2", "Range: bytes=-3", 206, "789", "Content-Type: application/octet-stream"},
		{"/assets/tiles.bin2", "Range: bytes=8-99", 206, "89", "Accept-Ranges: bytes"},
		{"/assets/tiles.bin2", "Range: bytes=10-", 416, "", "Content-Range: bytes */10"},
		{"/in.html", "", 200, "docs", ""},
		{"/absolute.html", "", 200, "home", ""},
		{"/../secret.txt", "", 404, "", ""},
		{"/%2e%2e%2fsecret.txt", "", 404, "", ""},
		{"/out.txt", "", 404, "", ""},
		{"/out", "", 404, "", ""},
		{"/up/secret.txt", "", 404, "", ""},
		{"/old/a.txt", "", 404, "", ""},
		{"/pipe.txt", "", 404, "", ""},
		{"/a%00.txt", "", 404, "", ""},
		{"/", "Host: rebound.test:80", 421, "", ""},
	} {
		request, err := http.NewRequest(http.MethodGet, h.origin()+c.path, nil)
		check(t, err)
		if name, value, given := strings.Cut(c.send, ": "); name == "Host" {
			request.Host = value
		} else if given {
			request.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		name, value, _ := strings.Cut(c.got, ": ")
		if response.StatusCode != c.status || c.status < 300 && string(body) != c.body || response.Header.Get(name) != value {
			t.Errorf("%+v: got %d %q %v", c, response.StatusCode, body, response.Header)
		}
	}
}
