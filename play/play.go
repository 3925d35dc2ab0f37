// Package play runs a scripted walkthrough of a built web app in a real browser, and leaves
// evidence: PNG frames, a manifest and a report. It needs Chromium, but no daemon, token or Node.
//
// Scenarios are in the molen/experience-play@1 format.
package play

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"cdpgateway/broker"
	"cdpgateway/internal/app"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/config"
	"cdpgateway/internal/driver"
)

// Options say what to play and where to leave the evidence.
type Options struct {
	// AppDir is the built app: the folder that holds index.html.
	AppDir   string
	Scenario *Scenario
	// OutDir is made if need be. An earlier play's files in it are removed.
	OutDir string
	Headed bool
	// ConfigFile names the gateway config whose [browser] and [egress] sections apply.
	// Empty means config.toml in GATEWAY_HOME, if there is one.
	ConfigFile string
	// Progress, unless nil, is called after each step, on Run's goroutine.
	Progress func(Step)
}

// Step is the first load, with Index -1, or one action.
type Step struct {
	Index, Total        int
	Type, Subject, Note string
	Elapsed             time.Duration
	Err                 error // why it failed
}

// ErrFailed is matched by the error of a play that ran and did not pass: an action failed, the page
// threw, or the context ended.
var ErrFailed = errors.New("the play failed")

// Run plays a scenario and returns the manifest that it wrote. No process outlives it.
//
// The error is nil if the play passed. It matches ErrFailed if the play ran, and is an *InputError
// if the scenario or a folder is unfit. Any other error is the machine's, such as a missing browser.
// The manifest is nil only if nothing was written.
func Run(ctx context.Context, options Options) (*Manifest, error) {
	if options.Scenario == nil || options.AppDir == "" || options.OutDir == "" {
		return nil, badInput("a play needs an app folder, a scenario and an output folder")
	}
	settings, err := config.Load(options.ConfigFile)
	if err != nil {
		return nil, err
	}
	settings.Browser.Headed = options.Headed
	site, err := startHost(options.AppDir)
	if err != nil {
		return nil, err
	}
	defer site.close()
	if first := resolve("", options.Scenario.path); strings.HasPrefix(first, "/") && !site.serves(first) {
		return nil, badInput("%s has no index.html, nor a file for %s; name the built app's folder, and build it first", options.AppDir, first)
	}
	p := newPlayer(options, site.origin())
	if err := p.out.prepare(p.scenario); err != nil {
		return nil, err
	}
	if err := p.checkpoint(); err != nil {
		return nil, err
	}

	var failure error
	err = withPage(ctx, settings, site.address.Port(), func(page *driver.Page) error {
		p.page = page
		if err := p.prepare(ctx); err != nil {
			return err
		}
		failure = p.play(ctx)
		return nil
	})
	if err != nil && ctx.Err() != nil {
		failure, err = context.Cause(ctx), nil
	}
	manifest := p.record(errors.Join(failure, err))
	if failure != nil {
		err = fmt.Errorf("%w: %w", ErrFailed, failure)
	}
	return manifest, errors.Join(err, p.out.writeManifest(manifest), p.out.writeReport(manifest, p.steps, p.ran))
}

// withPage lends use a page in a browser of its own, which may reach the public network and one loopback port.
func withPage(ctx context.Context, settings config.Config, port uint16, use func(*driver.Page) error) error {
	// There will be one session, so a spare browser or page would only compete with it.
	settings.Browser.Spare, settings.Browser.WarmPages, settings.Home = false, 0, ""
	gateway, err := app.Start(settings, zap.NewNop())
	if err != nil {
		return err
	}
	defer gateway.Close()
	grant := auth.Grant{Principal: "play", Capabilities: capability.Default | driver.OwnNeeds}
	session, err := gateway.Broker.Open(ctx, grant, broker.OpenOptions{LoopbackPort: port})
	if err != nil {
		return err
	}
	defer session.Use()()
	browser, err := driver.Open(new(atomic.Int64), func(onEvent func(*cdp.Message)) (driver.Transport, error) {
		return gateway.Attach(session, grant, onEvent)
	})
	if err != nil {
		return err
	}
	defer browser.Close()
	page, err := browser.NewPage(ctx)
	if err != nil {
		return err
	}
	return use(page)
}
