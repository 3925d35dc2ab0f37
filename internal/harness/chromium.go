package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"cdpgateway/internal/chromium"
)

// A Chromium is a plain browser that serves CDP itself on loopback: the oracle for the gateway.
type Chromium struct {
	*daemon
	Executable string
	CDP        string // http://127.0.0.1:N
	Socket     string // ws://127.0.0.1:N/devtools/browser/…

	dir string
}

// Browser returns the browser that a gateway would run.
func Browser() (string, error) {
	return chromium.Find(os.Getenv(BrowserVariable))
}

// StartChromium launches the browser with the gateway's base flags and one blank page.
// ctx bounds only the start.
func StartChromium(ctx context.Context, flags ...string) (*Chromium, error) {
	executable, err := Browser()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "cr")
	if err != nil {
		return nil, err
	}
	own := []string{"--remote-debugging-port=0", "--user-data-dir=" + dir + "/profile", "about:blank"}
	cmd := exec.Command(executable, slices.Concat(chromium.Flags(executable), flags, own)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	d, err := startDaemon(cmd)
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	c := &Chromium{daemon: d, Executable: executable, dir: dir}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	const announcement = "DevTools listening on "
	line, err := d.WaitLog(ctx, announcement)
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("start %s: %w", executable, err)
	}
	_, c.Socket, _ = strings.Cut(strings.TrimSpace(line), announcement)
	origin, _, _ := strings.Cut(c.Socket, "/devtools/")
	c.CDP = "http" + strings.TrimPrefix(origin, "ws")
	if err := c.waitForPage(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("start %s: %w", executable, err)
	}
	return c, nil
}

// waitForPage covers the moment in which the port is open and the first page is not.
func (c *Chromium) waitForPage(ctx context.Context) error {
	for {
		list, err := Dialer{}.Get(ctx, c.CDP+"/json/list")
		if err != nil || list.Get(`#(type=="page")`).Exists() {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// Close kills the browser and removes its profile.
func (c *Chromium) Close() (err error) {
	c.Kill()
	// A child that is still dying can write one more file.
	for range 20 {
		if err = os.RemoveAll(c.dir); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}
