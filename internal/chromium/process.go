package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Options says how to launch one browser.
type Options struct {
	Executable   string
	Dir          string // made for this process alone, and removed with it
	Proxy        string // host:port of a SOCKS5 proxy for all traffic
	ResolveNames bool   // let the browser use DNS, to find a context's own proxy
	Headed       bool
	ExtraFlags   []string
}

// Process is a running browser and its pipe.
type Process struct {
	*Pipe
	command *exec.Cmd
	dir     string
	stderr  tail
	stop    sync.Once
}

// inherited lists the environment that a browser gets, by prefix. The rest may
// hold the operator's secrets.
var inherited = []string{
	"PATH=", "HOME=", "USER=", "LANG", "LC_", "TZ=", "DISPLAY=", "WAYLAND_DISPLAY=", "XAUTHORITY=", "XDG_",
	"FONTCONFIG_", "LD_LIBRARY_PATH=", "SSL_CERT_", "CHROME_DEVEL_SANDBOX=",
}

// Launch starts a browser. It does not wait for it to be ready.
func Launch(options Options) (*Process, error) {
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, err
	}
	pipe, childFiles, err := newPipe()
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(options.Dir))
	}
	flags := Flags(options.Executable)
	if options.Headed {
		flags = windowFlags()
	}
	flags = slices.Concat(options.ExtraFlags, flags, proxyFlags(options.Proxy, options.ResolveNames), []string{
		"--remote-debugging-pipe=cbor", "--no-startup-window", "--user-data-dir=" + filepath.Join(options.Dir, "profile"),
	})

	p := &Process{Pipe: pipe, dir: options.Dir, command: exec.Command(options.Executable, flags...)}
	p.command.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	}), "TMPDIR="+options.Dir, "XDG_CONFIG_HOME="+options.Dir)
	p.command.Dir = options.Dir
	p.command.Stderr = &p.stderr
	p.command.ExtraFiles = childFiles
	p.command.WaitDelay = time.Second
	// A launcher may be a script that does not exec, so we signal the whole group.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = p.command.Start()
	for _, file := range childFiles {
		file.Close()
	}
	if err != nil {
		pipe.close()
		return nil, errors.Join(fmt.Errorf("start %s: %w", options.Executable, err), os.RemoveAll(options.Dir))
	}
	return p, nil
}

// PID returns the id of the process and of its group.
func (p *Process) PID() int { return p.command.Process.Pid }

// Stderr returns the end of what the browser has logged.
func (p *Process) Stderr() string { return p.stderr.String() }

// Kill ends the browser and all its children, waits for them and removes their
// files. The profile is disposable, so nothing is gained by a gentle exit.
func (p *Process) Kill() {
	p.stop.Do(func() {
		_ = syscall.Kill(-p.PID(), syscall.SIGKILL)
		p.close()
		_ = p.command.Wait() // until the last child has let go of stderr
		_ = os.RemoveAll(p.dir)
	})
}

// tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	const keep = 2048
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b[max(0, len(b)-keep):]...)
	t.text = slices.Delete(t.text, 0, max(0, len(t.text)-keep))
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
