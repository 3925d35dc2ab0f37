package broker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/chromium"
	"cdpgateway/internal/egress"
)

// process is one browser. Its goroutine, run, starts it, watches it and clears up.
type process struct {
	broker       *Broker
	number       int
	resolveNames bool
	life         context.Context // its cause says why the process ended
	stop         context.CancelCauseFunc
	workers      sync.WaitGroup
	received     atomic.Uint64 // messages so far, to tell a quiet browser from a busy one
	refill       chan struct{}

	// Set before ready is closed.
	ready     chan struct{}
	launchErr error
	browser   *chromium.Process
	proxy     *egress.Proxy
	version   cdp.Value

	lease

	mu         sync.Mutex
	lastID     int
	pending    map[int]pending
	channels   map[string]*channel // by Chromium's session id
	targets    map[string]*target
	contexts   map[string]*browserContext
	downloads  map[string]*download
	tabCatcher string // the CDP session that catches new tabs; the root one catches the rest
	warm       warmPages
	ended      error

	newestBrowserTarget cdp.Value // from the event before the reply to attachToBrowserTarget
}

func newProcess(b *Broker, number int, resolveNames bool) *process {
	p := &process{
		broker: b, number: number, resolveNames: resolveNames, ready: make(chan struct{}), refill: make(chan struct{}, 1),
		pending: map[int]pending{}, channels: map[string]*channel{}, targets: map[string]*target{},
		contexts: map[string]*browserContext{}, downloads: map[string]*download{},
	}
	p.life, p.stop = context.WithCancelCause(context.Background())
	return p
}

func (p *process) awaitReady(ctx context.Context) error {
	if err := await(ctx, p.ready); err != nil {
		return err
	}
	return p.launchErr
}

func (p *process) run() {
	b := p.broker
	err := p.launch()
	if err == nil {
		b.noteLaunch(p.version, nil)
		close(p.ready)
		b.log.Debug("browser.started", zap.Int("pid", p.browser.PID()))
		p.workers.Go(p.keepWarm)
		p.workers.Go(p.watch)
		<-p.life.Done()
	}
	p.stop(err)
	cause := context.Cause(p.life)
	stderr := ""
	if p.browser != nil {
		p.browser.Kill()
		stderr = p.browser.Stderr()
	}
	switch {
	case err != nil && errors.Is(cause, ErrDraining):
		p.launchErr = cause
	case err != nil:
		p.launchErr = fmt.Errorf("%w (%s): %w; run `gateway doctor`. Its last output:\n%s", ErrLaunch, b.executable, err, stderr)
		b.noteLaunch(nil, p.launchErr)
	case lostBrowser(cause):
		// Its output is left out: a browser that has shown pages logs their URLs.
		b.restarts.Add(1)
		b.log.Warn("browser.lost", zap.Int("pid", p.browser.PID()), zap.Error(cause))
	}
	p.failPending(cause)
	for _, s := range b.forget(p) {
		s.end(cause)
	}
	if err != nil {
		close(p.ready)
	}
	p.workers.Wait()
	if p.proxy != nil {
		p.proxy.Close()
	}
	// For a download that starts as its session ends, Chromium makes the session's folder again.
	_ = os.RemoveAll(p.sessionFiles())
}

func (p *process) dir() string          { return filepath.Join(p.broker.scratch.Path, strconv.Itoa(p.number)) }
func (p *process) sessionFiles() string { return p.dir() + "-sessions" }

func lostBrowser(err error) bool {
	return errors.Is(err, ErrBrowserExited) || errors.Is(err, ErrBrowserHung)
}

func (p *process) launch() (err error) {
	b := p.broker
	if p.proxy, err = b.egress.Listen(); err != nil {
		return err
	}
	p.browser, err = chromium.Launch(chromium.Options{
		Executable: b.executable, Dir: p.dir(), Proxy: p.proxy.Address(),
		ResolveNames: p.resolveNames, Headed: b.config.Browser.Headed, ExtraFlags: b.config.Browser.Flags,
	})
	if err != nil {
		return err
	}
	p.workers.Go(p.read)

	ctx, cancel := context.WithTimeoutCause(p.life, b.config.Browser.LaunchTimeout, errors.New("no answer within [browser].launch_timeout"))
	defer cancel()
	if p.version, err = p.call(ctx, "", "Browser.getVersion", nil); errors.Is(err, ErrBrowserExited) {
		return errors.New("it exited")
	} else if err != nil {
		return err
	}
	return p.catchTargets(ctx)
}

// watch ends the process if it hangs or stays unused. It runs apart from run,
// since a write to a frozen browser blocks until that is killed.
func (p *process) watch() {
	settings := p.broker.config.Browser
	for p.pause(min(settings.HangTimeout, settings.IdleTimeout) / 4) {
		p.broker.retireIfUnused(p)
		hung := time.AfterFunc(settings.HangTimeout, func() { p.stop(ErrBrowserHung) })
		_, _ = p.call(p.life, "", "Browser.getVersion", nil)
		hung.Stop()
	}
}

// pause waits, and reports whether the process still lives.
func (p *process) pause(duration time.Duration) bool {
	select {
	case <-p.life.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
