package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// BrowserVariable picks the browser, for the gateway and for the plain Chromium alike.
const BrowserVariable = "GATEWAY_BROWSER_EXECUTABLE"

// Options say how to run a gateway. The zero value is `gateway cdp` with default settings on free ports.
type Options struct {
	Config  string   // the text of config.toml; "" writes no file
	Env     []string // further KEY=value pairs, for the daemon and for CLI commands
	Args    []string // the subcommand and its flags, in place of `cdp --cdp-port 0 --port 0`
	Wrapper []string // a command that runs the daemon, such as `unshare --pid --fork`
}

// A Gateway is a home folder, and the daemon that runs on it once started.
// The daemon's methods (PID, Log, WaitLog, Signal, Wait, Kill) speak of the latest start.
type Gateway struct {
	*daemon
	Options        // may be changed between starts
	Home    string // GATEWAY_HOME
	TempDir string // TMPDIR
	CDP     string // http://127.0.0.1:N, or "" when CDP is off
	HTTP    string // http://127.0.0.1:M

	binary  string
	dir     string
	checked bool // Stop has reported on this start
}

// NewGateway makes the folders and starts nothing, which is enough for Run and Token.
func NewGateway(options Options) (*Gateway, error) {
	binary, err := Binary()
	if err != nil {
		return nil, err
	}
	// The name is short because Chromium puts Unix sockets under TMPDIR.
	dir, err := os.MkdirTemp("", "gw")
	if err != nil {
		return nil, err
	}
	g := &Gateway{Options: options, Home: filepath.Join(dir, "home"), TempDir: filepath.Join(dir, "t"), binary: binary, dir: dir}
	if err := errors.Join(os.Mkdir(g.Home, 0o700), os.Mkdir(g.TempDir, 0o700), g.writeConfig()); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// StartGateway returns a gateway that is listening. ctx bounds only the start.
func StartGateway(ctx context.Context, options Options) (*Gateway, error) {
	g, err := NewGateway(options)
	if err != nil {
		return nil, err
	}
	if err := g.Start(ctx); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) writeConfig() error {
	if g.Config == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(g.Home, "config.toml"), []byte(g.Config), 0o600)
}

// Environ returns the environment of the gateway's commands. Of the caller's own GATEWAY_ settings
// it keeps only the browser and the log level.
func (g *Gateway) Environ() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(key, "GATEWAY_") && key != BrowserVariable && key != "GATEWAY_LOG_LEVEL"
	})
	return slices.Concat(inherited, []string{"GATEWAY_HOME=" + g.Home, "TMPDIR=" + g.TempDir}, g.Env)
}

// Start runs the daemon and waits until it listens. Its error holds the end of the log.
func (g *Gateway) Start(ctx context.Context) error {
	if err := g.writeConfig(); err != nil {
		return err
	}
	args := g.Args
	if args == nil {
		args = []string{"cdp", "--cdp-port", "0", "--port", "0"}
	}
	line := slices.Concat(g.Wrapper, []string{g.binary}, args)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Env = g.Environ()
	d, err := startDaemon(cmd)
	if err != nil {
		return err
	}
	g.daemon, g.checked = d, false
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	listening, err := d.WaitLog(ctx, `"gateway.listening"`)
	if err != nil {
		d.Kill()
		return fmt.Errorf("start the gateway: %w", err)
	}
	g.CDP, g.HTTP = gjson.Get(listening, "cdp").String(), gjson.Get(listening, "http").String()
	return nil
}

// Stop ends the daemon with SIGTERM and keeps its folders. It returns an error if the daemon
// does not then exit cleanly, or if its log shows a data race or a panic.
func (g *Gateway) Stop() error {
	if g.daemon == nil || g.checked {
		return nil
	}
	g.checked = true
	var err error
	if g.running() {
		err = g.terminate()
	}
	log := "\n" + g.Log()
	for _, sign := range []string{"DATA RACE", "\npanic: ", "\nfatal error: ", "http: panic serving", "\nSIGQUIT: "} {
		if at := strings.Index(log, sign); at >= 0 {
			return errors.Join(err, fmt.Errorf("the gateway's log holds %.20000s", strings.TrimSpace(log[at:])))
		}
	}
	if err != nil {
		return fmt.Errorf("stop the gateway: %w\n%s", err, Tail(log, 30))
	}
	return nil
}

// Restart stops the daemon if it still runs, and starts it on the same home. The ports change.
func (g *Gateway) Restart(ctx context.Context) error {
	if err := g.Stop(); err != nil {
		return err
	}
	return g.Start(ctx)
}

// Close stops the daemon and removes its folders.
func (g *Gateway) Close() error {
	return errors.Join(g.Stop(), os.RemoveAll(g.dir))
}

// Socket returns the WebSocket URL for id: "default", "new" or a session id.
func (g *Gateway) Socket(id string) string {
	return "ws" + strings.TrimPrefix(g.CDP, "http") + "/devtools/browser/" + id
}

// Command returns a CLI command on this home, not yet started.
func (g *Gateway) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.binary, args...)
	cmd.Env = g.Environ()
	return cmd
}

// Run runs a CLI command on this home. An exit status other than 0 is an error, and the output is still set.
func (g *Gateway) Run(ctx context.Context, stdin string, args ...string) (Output, error) {
	cmd := g.Command(ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Capture(cmd)
}

// Token mints a bearer with the flags of `gateway token`, such as "--allow", "javascript:evaluate".
func (g *Gateway) Token(ctx context.Context, flags ...string) (string, error) {
	out, err := g.Run(ctx, "", append([]string{"token"}, flags...)...)
	return strings.TrimSpace(out.Stdout), err
}
