package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"cdpgateway/internal/chromium"
	"cdpgateway/internal/harness"
)

// The targets.
const (
	gateway       = "gateway"
	gatewayScript = "gateway-script"
	direct        = "direct"
	launch        = "launch"
	browserless   = "browserless"
	endpoint      = "endpoint"
)

var targetNames = []string{gateway, gatewayScript, direct, launch, browserless, endpoint}

var targetAbout = map[string]string{
	gateway:       "the gateway with default settings and a default token",
	gatewayScript: "a second gateway, with a token that holds javascript:evaluate",
	direct:        "Chromium's own WebSocket, with a new context for each session",
	launch:        "a browser that Playwright launches for each session",
	browserless:   "browserless, which launches a browser for each connection",
	endpoint:      "the CDP endpoint given by --endpoint, with a new context for each session",
}

// A target is one way to reach a browser. Its exported fields are what the Node driver needs.
type target struct {
	Socket     string   `json:"socket,omitempty"` // each connection to it is to be a session
	Token      string   `json:"token,omitempty"`
	Shared     bool     `json:"shared,omitempty"` // connections share one browser, so each needs a context of its own
	Executable string   `json:"executable,omitempty"`
	Flags      []string `json:"flags,omitempty"`

	name    string
	missing string // why it is not in this run; "" if it is
	browser string // its product and version
	tree    tree
	gateway *harness.Gateway
	stop    func() error
}

// startTarget returns a target that is running, or one that says why it is missing.
func (b *bench) startTarget(ctx context.Context, name string) (*target, error) {
	t := &target{name: name, stop: func() error { return nil }}
	var err error
	switch o := b.options; {
	case len(o.Target) > 0 && !slices.Contains(o.Target, name):
		t.missing = "left out by --target"
	case !slices.ContainsFunc(b.workloads, func(w workload) bool { return slices.Contains(w.targets, name) }):
		t.missing = "no selected workload uses it"
	case name == browserless:
		t.reach(ctx, o.Browserless, o.BrowserlessPID)
	case name == endpoint:
		t.Shared, t.Token = true, os.Getenv("GATEWAY_TOKEN")
		t.reach(ctx, o.Endpoint, o.EndpointPID)
	case name == launch:
		t.Executable, err = harness.Browser()
		t.Flags, t.tree = chromium.Flags(t.Executable), tree{root: b.driver.pid(), childrenOnly: true}
	default:
		if err = t.start(ctx, o.GatewayEnv); err == nil {
			err = t.identify(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", name, err), t.stop())
	}
	return t, nil
}

// start launches the process of a gateway or of the direct target, and returns as soon as it listens.
func (t *target) start(ctx context.Context, gatewayEnv []string) error {
	if t.name == direct {
		browser, err := harness.StartChromium(ctx)
		if err == nil {
			t.Socket, t.Shared, t.tree, t.stop = browser.Socket, true, tree{root: browser.PID()}, browser.Close
		}
		return err
	}
	if err := t.prepareGateway(ctx, gatewayEnv); err != nil {
		return err
	}
	return t.startGateway(ctx)
}

func (t *target) prepareGateway(ctx context.Context, env []string) (err error) {
	if t.gateway, err = harness.NewGateway(harness.Options{Env: env}); err != nil {
		return err
	}
	t.stop = t.gateway.Close
	var flags []string
	if t.name == gatewayScript {
		flags = []string{"--allow", "javascript:evaluate"}
	}
	t.Token, err = t.gateway.Token(ctx, flags...)
	return err
}

func (t *target) startGateway(ctx context.Context) error {
	if err := t.gateway.Start(ctx); err != nil {
		return err
	}
	t.Socket, t.tree = t.gateway.Socket("new"), tree{root: t.gateway.PID()}
	return nil
}

// reach connects to a target that someone else runs.
func (t *target) reach(ctx context.Context, url string, pid int) {
	if url == "" {
		t.missing = "no --" + t.name + " URL was given"
		return
	}
	t.tree = tree{root: pid}
	var err error
	if t.Socket, err = (harness.Dialer{Token: t.Token}).Socket(ctx, url); err == nil {
		err = t.identify(ctx)
	}
	if err != nil {
		t.missing = "it did not answer: " + withoutSecrets(err.Error())
	}
}

func (t *target) identify(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	client, err := harness.Dial(ctx, t.Socket, t.Token)
	if err != nil {
		return err
	}
	defer client.Close()
	version, err := client.Call(ctx, "", "Browser.getVersion", nil)
	t.browser = version.Get("product").Str
	return err
}

// openPage opens a session with the raw client. Closing the page's client ends the session.
func (t *target) openPage(ctx context.Context, dialer harness.Dialer) (page harness.Page, err error) {
	if dialer.Token == "" {
		dialer.Token = t.Token
	}
	client, err := dialer.Dial(ctx, t.Socket)
	if err != nil {
		return page, err
	}
	defer func() {
		if err != nil {
			client.Abort()
		}
	}()
	if !t.Shared {
		return client.FirstPage(ctx)
	}
	made, err := client.Call(ctx, "", "Target.createBrowserContext", harness.P{"disposeOnDetach": true})
	if err != nil {
		return page, err
	}
	if made, err = client.Call(ctx, "", "Target.createTarget", harness.P{"url": "about:blank", "browserContextId": made.Get("browserContextId").Str}); err != nil {
		return page, err
	}
	return client.Attach(ctx, made.Get("targetId").Str)
}
