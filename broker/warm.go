package broker

import (
	"context"
	"slices"
	"time"

	"cdpgateway/internal/cdp"
)

const (
	// Making a page takes most of a core for a while, so it waits for the browser
	// to fall quiet, but not for ever.
	quietFor     = 40 * time.Millisecond
	longestDelay = time.Second
	// demandMemory is how long the pool stays enlarged after it last ran dry.
	demandMemory = 2 * time.Minute
)

// warmPages holds never-used contexts with a blank page each. process.mu guards it.
type warmPages struct {
	ready    []*browserContext
	making   chan struct{} // set while one is being made that nobody waits for yet
	extra    int           // beyond the one that is always kept
	lastMiss time.Time
}

// browserContext is a context that the broker made.
type browserContext struct {
	id       string
	session  *Session  // nil while it is warm
	targets  []*target // oldest first
	owner    *channel  // it goes when this detaches; nil if it stays
	delivery *delivery // nil while no client has asked for downloads
}

// adopt records a context that the browser has just made.
func (p *process) adopt(result cdp.Value) *browserContext {
	bc := &browserContext{id: result.Get("browserContextId").Text()}
	p.contexts[bc.id] = bc
	p.applyDownloads(bc) // left alone, full Chromium would save to the user's Downloads folder
	return bc
}

func (p *process) newContext(withPage bool) (*browserContext, error) {
	var bc *browserContext
	_, err := p.callWith(p.life, "", "Target.createBrowserContext", nil, func(result cdp.Value) { bc = p.adopt(result) })
	if err != nil {
		return nil, err
	}
	if withPage {
		if err := p.openBlankPage(bc); err != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.dispose(bc, nil)
			return nil, err
		}
	}
	return bc, nil
}

func (p *process) openBlankPage(bc *browserContext) error {
	_, err := p.call(p.life, "", "Target.createTarget", cdp.Object("url", "about:blank", "browserContextId", bc.id))
	return err
}

// dispose discards a context. Its targets stay known until Chromium reports them gone.
func (p *process) dispose(bc *browserContext, done func()) {
	p.send(pending{hook: func(*cdp.Message) {
		p.forgetContext(bc)
		if done != nil {
			done()
		}
	}}, "Target.disposeBrowserContext", cdp.Object("browserContextId", bc.id))
}

func (p *process) forgetContext(bc *browserContext) {
	delete(p.contexts, bc.id)
	if bc.session != nil {
		bc.session.contexts = remove(bc.session.contexts, bc)
	}
}

// takeWarm returns a context with a blank page, from the pool if it can.
func (p *process) takeWarm(ctx context.Context) (*browserContext, error) {
	defer p.wakeRefill()
	p.mu.Lock()
	if making := p.warm.making; len(p.warm.ready) == 0 && making != nil {
		p.warm.making = nil
		p.mu.Unlock()
		_ = await(ctx, making) // it has a head start on any that we could make
		p.mu.Lock()
	}
	for len(p.warm.ready) > 0 {
		bc := p.warm.ready[0]
		p.warm.ready = slices.Delete(p.warm.ready, 0, 1)
		if slices.ContainsFunc(bc.targets, func(t *target) bool { return t.kind == "page" && !t.crashed }) {
			p.mu.Unlock()
			p.broker.warmHits.Add(1)
			return bc, nil
		}
		p.dispose(bc, nil)
	}
	p.warm.extra, p.warm.lastMiss = min(p.warm.extra+1, int(p.broker.config.Browser.WarmPages)), time.Now()
	p.mu.Unlock()
	p.broker.warmMisses.Add(1)
	return p.newContext(true)
}

func (p *process) wakeRefill() {
	select {
	case p.refill <- struct{}{}:
	default:
	}
}

// keepWarm keeps as many pages ready as recent demand calls for.
func (p *process) keepWarm() {
	for first := true; p.life.Err() == nil; first = false {
		if !p.trimWarm() {
			select {
			case <-p.life.Done():
			case <-p.refill:
			case <-time.After(demandMemory):
			}
			continue
		}
		if !first {
			p.awaitQuiet()
		}
		making := make(chan struct{})
		p.mu.Lock()
		p.warm.making = making
		p.mu.Unlock()
		bc, err := p.newContext(true)
		p.mu.Lock()
		if p.warm.making = nil; err == nil {
			p.warm.ready = append(p.warm.ready, bc)
		}
		p.mu.Unlock()
		close(making)
		if err != nil {
			p.pause(longestDelay)
		}
	}
}

// trimWarm drops pages beyond the demand, and reports whether one is lacking.
func (p *process) trimWarm() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.warm.lastMiss) >= demandMemory {
		p.warm.extra = 0
	}
	wanted := min(1+p.warm.extra, int(p.broker.config.Browser.WarmPages))
	for len(p.warm.ready) > wanted {
		p.dispose(p.warm.ready[0], nil)
		p.warm.ready = slices.Delete(p.warm.ready, 0, 1)
	}
	return len(p.warm.ready) < wanted
}

func (p *process) awaitQuiet() {
	for deadline := time.Now().Add(longestDelay); time.Now().Before(deadline); {
		if before := p.received.Load(); !p.pause(quietFor) || p.received.Load() == before {
			return
		}
	}
}
