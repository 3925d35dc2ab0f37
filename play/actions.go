package play

import (
	"cmp"
	"context"
	"strings"
	"time"

	"cdpgateway/internal/driver"
)

const (
	waitTimeoutMs = 15_000
	// actionTimeoutMs applies to the actions that have no timeoutMs, and by default to a screenshot.
	actionTimeoutMs = 30_000
)

var acting = driver.Acting{Limit: driver.Limit{TimeoutMs: actionTimeoutMs}}

// actionTypes gives each type of action its fields, with their defaults, and its effect.
var actionTypes = map[string]struct {
	read func(*object, *action)
	play func(context.Context, *player, *action) error
}{
	"wait": {
		func(o *object, a *action) { a.durationMs = o.whole("durationMs", required, 0, 0) },
		func(ctx context.Context, _ *player, a *action) error { return pause(ctx, a.durationMs) },
	},
	"wait-for": {
		readWait,
		func(ctx context.Context, p *player, a *action) error {
			return errorOf(p.page.WaitFor(ctx, driver.WaitParams{Target: driver.Target{Selector: a.selector}, Text: a.text, Acting: driver.Acting{Limit: a.limit()}}))
		},
	},
	"wait-for-stable": {
		func(o *object, a *action) {
			readWait(o, a)
			a.stableMs = o.whole("stableMs", optional, 1, 750)
		},
		func(ctx context.Context, p *player, a *action) error {
			return p.page.WaitForStable(ctx, driver.StableParams{Target: driver.First(a.selector), Text: a.text, StableMs: a.stableMs, Limit: a.limit()})
		},
	},
	"keys": {
		func(o *object, a *action) { a.keys, a.durationMs = o.keys(), o.whole("durationMs", required, 0, 0) },
		func(ctx context.Context, p *player, a *action) error {
			if err := p.page.KeysDown(ctx, a.keys); err != nil {
				return err
			}
			if err := pause(ctx, a.durationMs); err != nil {
				return err // the end of the play releases them
			}
			return p.page.KeysUp(ctx, a.keys)
		},
	},
	"key-down": {
		func(o *object, a *action) { a.keys = o.keys() },
		func(ctx context.Context, p *player, a *action) error { return p.page.KeysDown(ctx, a.keys) },
	},
	"key-up": {
		func(o *object, a *action) { a.keys = o.keys() },
		func(ctx context.Context, p *player, a *action) error { return p.page.KeysUp(ctx, a.keys) },
	},
	"drag": {
		func(o *object, a *action) {
			a.selector, a.from, a.to = o.name("selector"), o.fraction("from"), o.fraction("to")
			a.steps, a.durationMs = o.whole("steps", optional, 1, 12), o.whole("durationMs", optional, 0, 0)
		},
		func(ctx context.Context, p *player, a *action) error {
			// Each step waits for a frame, and a scene drawn in software has slow ones.
			patient := driver.Acting{Limit: driver.Limit{TimeoutMs: actionTimeoutMs + 1000*a.steps}}
			if _, err := p.page.Drag(ctx, driver.DragParams{Target: driver.First(a.selector), From: a.from, To: a.to, Steps: a.steps, Acting: patient}); err != nil {
				return err
			}
			return pause(ctx, a.durationMs)
		},
	},
	"click": {
		func(o *object, a *action) { a.selector = o.name("selector") },
		func(ctx context.Context, p *player, a *action) error {
			return errorOf(p.page.Click(ctx, driver.ClickParams{Target: driver.First(a.selector), Acting: acting}))
		},
	},
	"select": {
		func(o *object, a *action) {
			a.selector = o.name("selector")
			a.value, _ = get[string](o, "value", required, "a string", nil)
		},
		func(ctx context.Context, p *player, a *action) error {
			return errorOf(p.page.Select(ctx, driver.SelectParams{Target: driver.First(a.selector), Value: &a.value, Acting: acting}))
		},
	},
	"navigate": {
		func(o *object, a *action) { a.path = o.pagePath("path", o.name("path")) },
		func(ctx context.Context, p *player, a *action) error { return p.open(ctx, a.path) },
	},
	"screenshot": {
		func(o *object, a *action) {
			a.name, _ = get(o, "name", required, "up to 200 letters, digits, - and _, starting with a letter or digit (.png is added)", isFrameName)
			a.settleMs, a.timeoutMs = o.whole("settleMs", optional, 0, 0), o.whole("timeoutMs", optional, 1, actionTimeoutMs)
			a.fullPage, _ = get[bool](o, "fullPage", optional, "true or false", nil)
		},
		func(ctx context.Context, p *player, a *action) error {
			if err := pause(ctx, a.settleMs); err != nil {
				return err
			}
			return p.capture(ctx, a.name, driver.ScreenshotParams{FullPage: a.fullPage, Limit: a.limit()})
		},
	},
}

func readWait(o *object, a *action) {
	a.selector, a.text, a.timeoutMs = o.name("selector"), o.optionalText("text"), o.whole("timeoutMs", optional, 1, waitTimeoutMs)
}

func (a *action) limit() driver.Limit { return driver.Limit{TimeoutMs: a.timeoutMs} }

// subject is what the action is about, for progress lines and errors.
func (a *action) subject() string {
	return cmp.Or(a.selector, a.name, a.path, strings.Join(a.keys, " "), milliseconds(a.durationMs).String())
}

func milliseconds(count int) time.Duration { return time.Duration(count) * time.Millisecond }

func pause(ctx context.Context, ms int) error { return driver.Sleep(ctx, milliseconds(ms)) }

func errorOf[T any](_ T, err error) error { return err }
