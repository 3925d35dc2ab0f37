package play

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cdpgateway/internal/driver"
)

const (
	// A page that logs in its render loop would otherwise fill the disk.
	maxDiagnostics    = 5000
	maxDiagnosticText = 8192
	// lastLookTimeout bounds each thing asked of a page after a failure, since it may be hung.
	lastLookTimeout = 3 * time.Second
	firstLoad       = -1
)

// player plays one scenario on one page and keeps its record.
type player struct {
	scenario *Scenario
	out      outputFolder
	origin   string
	progress func(Step)
	page     *driver.Page

	steps []Step // the first load, then each action
	ran   int    // how many of steps have been played

	mu       sync.Mutex // the browser's goroutine adds diagnostics
	manifest Manifest
	current  int // the index of the running action
	dropped  int
	thrown   *Diagnostic // the first page error
}

func newPlayer(options Options, origin string) *player {
	s := options.Scenario
	p := &player{
		scenario: s, out: outputFolder(options.OutDir), origin: origin, progress: options.Progress, current: firstLoad,
		manifest: Manifest{Format: manifestFormat, Scenario: s.name, Viewport: s.viewport},
		steps:    []Step{{Index: firstLoad, Total: len(s.actions), Type: "load", Subject: resolve("", s.path)}},
	}
	for i, a := range s.actions {
		p.steps = append(p.steps, Step{Index: i, Total: len(s.actions), Type: a.kind, Subject: a.subject(), Note: a.note})
	}
	return p
}

// prepare readies the blank page.
func (p *player) prepare(ctx context.Context) error {
	var all errgroup.Group
	all.Go(func() error { return p.page.SetViewport(ctx, p.scenario.viewport[0], p.scenario.viewport[1]) })
	all.Go(func() error { return p.page.Watch(ctx, p.onTrouble) })
	all.Go(func() error { return p.checkSelectors(ctx) })
	return all.Wait()
}

// checkSelectors has the browser parse every selector, before the app is loaded.
func (p *player) checkSelectors(ctx context.Context) error {
	var places, selectors []string
	for i, probe := range p.scenario.probes {
		places, selectors = append(places, fmt.Sprintf("probes[%d]", i)), append(selectors, probe.selector)
	}
	for i, a := range p.scenario.actions {
		if a.selector != "" {
			places, selectors = append(places, fmt.Sprintf("actions[%d]", i)), append(selectors, a.selector)
		}
	}
	invalid, err := p.page.InvalidSelectors(ctx, selectors)
	if err != nil || len(invalid) == 0 {
		return err
	}
	bad := &InputError{}
	for _, i := range invalid {
		bad.Problems = append(bad.Problems, fmt.Sprintf("%s.selector: %q is not a valid CSS selector", places[i], selectors[i]))
	}
	return bad
}

// play runs the steps until one fails. As in molen, a page error fails the play but does not stop it.
func (p *player) play(ctx context.Context) (failure error) {
	pictured := false
	for i := range p.steps {
		step := &p.steps[i]
		p.playStep(ctx, step)
		if step.Err != nil {
			failure = p.blame(step)
			p.captureFailure(ctx)
			break
		}
		if i == len(p.steps)-1 {
			_ = p.lastLook(ctx, p.page.Flush)
		}
		if !pictured && p.pageError() != nil {
			pictured = true
			p.captureFailure(ctx)
		}
	}
	// The page is about to close, so a failure to release costs nothing.
	_ = p.lastLook(ctx, p.page.ReleaseKeys)
	if failure == nil {
		failure = p.pageError()
	}
	return failure
}

func (p *player) playStep(ctx context.Context, step *Step) {
	p.mu.Lock()
	p.current = step.Index
	p.mu.Unlock()
	began := time.Now()
	if step.Index == firstLoad {
		step.Err = p.open(ctx, p.scenario.path)
	} else {
		step.Err = actionTypes[step.Type].play(ctx, p, &p.scenario.actions[step.Index])
	}
	step.Elapsed = time.Since(began)
	p.ran++
	if p.progress != nil {
		p.progress(*step)
	}
}

// blame records a failed step and returns the play's error.
func (p *player) blame(step *Step) error {
	if step.Index == firstLoad {
		return fmt.Errorf("loading %s: %w", step.Subject, step.Err)
	}
	failed := &FailedAction{Index: step.Index, Type: step.Type}
	if cause, ok := errors.AsType[*driver.Error](step.Err); ok {
		failed.LastText = cause.LastText
	}
	p.mu.Lock()
	p.manifest.FailedAction = failed
	p.mu.Unlock()
	return fmt.Errorf("action %d (%s %s): %w", step.Index, step.Type, step.Subject, step.Err)
}

func (p *player) pageError() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.thrown == nil:
		return nil
	case p.thrown.ActionIndex == firstLoad:
		return fmt.Errorf("the page threw while loading: %s", p.thrown.Text)
	}
	return fmt.Errorf("the page threw during action %d: %s", p.thrown.ActionIndex, p.thrown.Text)
}

// lastLook asks something of the page even if the play was interrupted.
func (p *player) lastLook(ctx context.Context, ask func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
	defer cancel()
	return ask(ctx)
}

// captureFailure adds the frame of a failure, unless the page can no longer draw one.
func (p *player) captureFailure(ctx context.Context) {
	_ = p.lastLook(ctx, func(ctx context.Context) error { return p.capture(ctx, FailureFrame, driver.ScreenshotParams{}) })
}

func (p *player) open(ctx context.Context, path string) error {
	return errorOf(p.page.Navigate(ctx, driver.NavigateParams{URL: resolve(p.origin, path), WaitUntil: "domcontentloaded"}))
}

func (p *player) capture(ctx context.Context, name string, params driver.ScreenshotParams) error {
	image, err := p.page.Screenshot(ctx, params)
	if err != nil {
		return err
	}
	probes, err := p.readProbes(ctx)
	if err != nil {
		return err
	}
	frame := Frame{Name: name, Path: p.out.frame(name), ActionIndex: p.current, Probes: probes}
	if err := os.WriteFile(frame.Path, image.Data, 0o666); err != nil {
		return err
	}
	p.mu.Lock()
	// A failed action's frame replaces that of an earlier page error.
	p.manifest.Frames = append(slices.DeleteFunc(p.manifest.Frames, func(f Frame) bool { return f.Name == name }), frame)
	p.mu.Unlock()
	return p.checkpoint()
}

func (p *player) readProbes(ctx context.Context) (map[string]string, error) {
	probes := map[string]string{}
	if len(p.scenario.probes) == 0 {
		return probes, nil
	}
	var selectors []string
	for _, probe := range p.scenario.probes {
		selectors = append(selectors, probe.selector)
	}
	texts, err := p.page.Probe(ctx, selectors)
	for i, text := range texts {
		if text == nil {
			text = new("(missing)")
		}
		probes[p.scenario.probes[i].name] = *text
	}
	return probes, err
}

func (p *player) onTrouble(trouble driver.Trouble) {
	if len(trouble.Text) > maxDiagnosticText {
		trouble.Text = strings.ToValidUTF8(trouble.Text[:maxDiagnosticText], "") + "…"
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	diagnostic := Diagnostic{Kind: trouble.Kind, Level: trouble.Level, Text: trouble.Text, URL: trouble.URL, ActionIndex: p.current}
	firstError := trouble.Kind == driver.PageError && p.thrown == nil
	if firstError {
		p.thrown = &diagnostic
	}
	if firstError || len(p.manifest.Diagnostics) < maxDiagnostics {
		p.manifest.Diagnostics = append(p.manifest.Diagnostics, diagnostic)
	} else {
		p.dropped++
	}
}

// record returns the manifest as it stands.
func (p *player) record(failure error) *Manifest {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.manifest
	m.Frames, m.Diagnostics = append([]Frame{}, m.Frames...), append([]Diagnostic{}, m.Diagnostics...)
	if p.dropped > 0 {
		text := fmt.Sprintf("gateway play left out %d further diagnostics", p.dropped)
		m.Diagnostics = append(m.Diagnostics, Diagnostic{Kind: driver.ConsoleMessage, Level: "warning", Text: text, ActionIndex: p.current})
	}
	if failure != nil {
		m.Error = failure.Error()
	}
	return &m
}

// checkpoint writes the manifest that stays if this process is killed.
func (p *player) checkpoint() error {
	return p.out.writeManifest(p.record(errors.New("the play did not finish")))
}
