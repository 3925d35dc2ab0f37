// Package record makes pins. It owns the operation catalogue, runs it with an
// installed client while noting every call, and lets the resulting signatures
// out only through a gate: each call decoded, the pages compiled nothing but the
// recorded texts, and under those pins alone each operation passes again while
// each one that carries caller script is refused.
package record

import (
	"context"
	"fmt"
	"os"
	"strings"

	"go.uber.org/zap"

	"cdpgateway/internal/app"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/config"
	"cdpgateway/pins"
)

// Result is a release that has passed the gate.
type Result struct {
	Release    pins.Release
	Signatures []pins.Signature
	Outcomes   []Outcome // of the run under the new pins
	Texts      []string  // the client's own, which the signatures stand for
}

// GateError lists why a recording makes no pins.
type GateError struct {
	Client   Client
	Problems []string
}

func (e *GateError) Error() string {
	const shown, width = 12, 300
	var b strings.Builder
	fmt.Fprintf(&b, "%s cannot be pinned:", e.Client)
	for _, problem := range e.Problems[:min(len(e.Problems), shown)] {
		fmt.Fprintf(&b, "\n  %.*s", width, strings.Join(strings.Fields(problem), " "))
	}
	if more := len(e.Problems) - shown; more > 0 {
		fmt.Fprintf(&b, "\n  and %d more", more)
	}
	b.WriteString("\nNothing was written. Use a release from `gateway pins list`, a newer gateway, or a token with javascript:evaluate")
	return b.String()
}

// Progress is told of each operation, in the stage "recording" and then "checking".
type Progress func(stage string, done, total int)

// Record cuts pins for client with a browser of its own. It needs no running gateway.
func Record(ctx context.Context, browser config.Browser, client Client, progress Progress) (*Result, error) {
	b := bench{clients: []Client{client}, progress: progress}
	var err error
	if client.Name == PlaywrightPython {
		driver, err := driverOf(ctx, client)
		if err != nil {
			return nil, err
		}
		b.clients = []Client{driver, client}
	}
	if b.scratch, err = os.MkdirTemp("", "gateway-pins-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.scratch)
	settings := config.Default()
	settings.Browser, settings.Files.UploadRoots = browser, []config.Path{config.Path(b.scratch)}
	if b.app, err = app.Start(settings, zap.NewNop()); err != nil {
		return nil, err
	}
	defer b.app.Close()

	calls := newRecording()
	outcomes, err := b.run(ctx, "recording", b.app.Pins, calls)
	if err != nil {
		return nil, err
	}
	signatures, problems := calls.cut()
	if problems = append(problems, failures(outcomes)...); len(problems) > 0 {
		return nil, &GateError{client, problems}
	}

	result := &Result{Release: pins.Release{Client: client.Name, Version: client.Version, Operations: len(outcomes)}, Signatures: signatures, Texts: calls.texts}
	var alone pins.Set
	alone.Add(result.Release, signatures)
	store, err := pins.OpenWith(&alone, "")
	if err != nil {
		return nil, err
	}
	if result.Outcomes, err = b.run(ctx, "checking", store, nil); err != nil {
		return nil, err
	}
	if problems := failures(result.Outcomes); len(problems) > 0 {
		return nil, &GateError{client, problems}
	}
	return result, nil
}

type bench struct {
	app      *app.App
	clients  []Client
	scratch  string
	progress Progress
}

// run runs the catalogue with any script allowed if calls are being recorded, and otherwise under store.
func (b *bench) run(ctx context.Context, stage string, store *pins.Store, calls *recording) ([]Outcome, error) {
	hub := *b.app.Hub
	hub.Pins = store
	server := socketServer{hub: &hub, caps: capability.Default | capability.NetworkPrivate}
	plan := Plan{Scratch: b.scratch, Scripts: RefuseScripts, Progress: func(done, total int) { b.progress(stage, done, total) }}
	if calls != nil {
		server.caps |= capability.JavaScriptEvaluate
		server.newTap = calls.tap
		plan.Scripts, plan.Watch = SkipScripts, true
	}
	stop, err := server.start(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	plan.Socket, plan.Token = server.url, server.token
	var all []Outcome
	for _, client := range b.clients {
		outcomes, err := Run(ctx, client, plan)
		if err != nil {
			return nil, err
		}
		all = append(all, outcomes...)
	}
	return all, nil
}

func failures(outcomes []Outcome) (problems []string) {
	for _, outcome := range outcomes {
		if outcome.Error != "" {
			problems = append(problems, outcome.String())
		}
	}
	return problems
}
