package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"cdpgateway/internal/harness"
)

// P holds nested parameters. A Value may stand anywhere in it.
type P = harness.P

// T is one running case. Its methods, and those of its sessions, end the case at the first
// failure, so they are for the case's own goroutine.
type T struct {
	env      *environment
	ctx      context.Context
	outcome  Outcome
	cleanups []func()
	sockets  []*socket
}

func (e *environment) runCase(ctx context.Context, c Case, timeout time.Duration) Outcome {
	started := time.Now()
	timeout = cmp.Or(timeout, defaultCaseTimeout) * time.Duration(e.Scale)
	caseCtx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the case ran for over %s", timeout))
	defer cancel()
	t := &T{env: e, ctx: caseCtx, outcome: Outcome{Name: c.Name, Status: Passed}}
	t.step(func() { c.Run(t) })
	for _, cleanup := range slices.Backward(t.cleanups) {
		t.step(cleanup)
	}
	for _, s := range t.sockets {
		t.step(func() { s.checkReplies(t) })
		if t.outcome.Status == Failed {
			s.logTail(e.Log)
		}
		s.Close()
	}
	t.step(func() { t.Must(e.reset(ctx)) })
	t.outcome.Seconds = time.Since(started).Seconds()
	return t.outcome
}

// step runs part of a case on a goroutine that Fatalf may end.
func (t *T) step(part func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				t.fail(fmt.Sprint("panic: ", cause))
			}
		}()
		part()
	}()
	<-done
}

func (t *T) fail(cause string) {
	if t.outcome.Status == Failed {
		return
	}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	var places []string
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if filepath.Base(filepath.Dir(frame.File)) == "groups" {
			places = append(places, fmt.Sprintf("%s:%d: ", filepath.Base(frame.File), frame.Line))
		}
	}
	slices.Reverse(places)
	t.outcome.Status, t.outcome.Cause = Failed, fmt.Sprintf("%s%.3000s", strings.Join(places, ""), cause)
}

// Fatalf ends the case as failed.
func (t *T) Fatalf(format string, args ...any) {
	t.fail(fmt.Sprintf(format, args...))
	runtime.Goexit()
}

// NotApplicable ends the case as one that says nothing about this target.
func (t *T) NotApplicable(reason string) {
	t.outcome.Status, t.outcome.Cause = NotApplicable, reason
	runtime.Goexit()
}

// Must fails the case on an error.
func (t *T) Must(err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Check fails the case unless ok.
func (t *T) Check(ok bool, format string, args ...any) {
	if !ok {
		t.Fatalf(format, args...)
	}
}

// Equal fails the case unless the two are the same as JSON.
func (t *T) Equal(got, want any) {
	if !Same(got, want) {
		t.Fatalf("got %.1200s, want %.1200s", encode(got), encode(want))
	}
}

// Contains fails the case unless text holds part.
func (t *T) Contains(text, part string) {
	t.Check(strings.Contains(text, part), "%.600q does not contain %q", text, part)
}

// Same reports whether two values are the same as JSON.
func Same(a, b any) bool {
	var x, y any
	return json.Unmarshal(encode(a), &x) == nil && json.Unmarshal(encode(b), &y) == nil && reflect.DeepEqual(x, y)
}

// Eventually polls a state that no event announces, until it holds.
func (t *T) Eventually(what string, holds func() bool) {
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-t.ctx.Done():
			t.Fatalf("waiting until %s: %v", what, context.Cause(t.ctx))
		case <-time.After(pause):
		}
	}
}

// Cleanup runs undo when the case ends, while its sockets are still open.
func (t *T) Cleanup(undo func()) { t.cleanups = append(t.cleanups, undo) }

// Logf writes to the group's log.
func (t *T) Logf(format string, args ...any) { fmt.Fprintf(t.env.Log, format+"\n", args...) }

// Context ends with the case.
func (t *T) Context() context.Context { return t.ctx }

// Settings returns the group's settings, with the endpoint and the bearer filled in.
func (t *T) Settings() Settings { return t.env.Settings }

// OnGateway reports whether the target is a gateway that the suite started.
func (t *T) OnGateway() bool { return t.env.Target == Gateway }

// NeedsOwnTarget ends the case on --endpoint, where it would need the target's disk, processes or
// tokens, or would change what its owner keeps there.
func (t *T) NeedsOwnTarget() {
	if t.env.Target == Endpoint {
		t.NotApplicable("needs a gateway or a browser that the suite started")
	}
}

// NeedsGateway ends the case on other targets.
func (t *T) NeedsGateway(reason string) {
	if !t.OnGateway() {
		t.NotApplicable(reason)
	}
}

// Gateway returns the gateway under test, or nil on other targets.
func (t *T) Gateway() *harness.Gateway { return t.env.gateway }

// PID returns the root of the target's process tree.
func (t *T) PID() int {
	t.NeedsOwnTarget()
	if t.OnGateway() {
		return t.env.gateway.PID()
	}
	return t.env.chromium.PID()
}

// URL returns the address of a path on the fixture site.
func (t *T) URL(path string) string { return t.env.site.URL + path }

// CrossSiteURL returns the address of a path on the fixture's second site.
func (t *T) CrossSiteURL(path string) string { return t.env.site.CrossSiteURL + path }

// SelfSignedURL returns the address of a page whose certificate no browser trusts.
func (t *T) SelfSignedURL() string { return t.env.tls.URL + "/" }

// Folder returns a new folder inside the gateway's download and upload roots.
func (t *T) Folder() string { return t.folder(t.env.files()) }

// OutsideFolder returns a new folder outside those roots.
func (t *T) OutsideFolder() string { return t.folder(t.env.outside()) }

func (t *T) folder(parent string) string {
	t.NeedsOwnTarget()
	dir, err := os.MkdirTemp(parent, "case")
	t.Must(err)
	return dir
}

// File writes a file into dir and returns its path.
func (t *T) File(dir, name, content string) string {
	path := filepath.Join(dir, name)
	t.Must(os.WriteFile(path, []byte(content), 0o600))
	return path
}
