package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"image/png"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"cdpgateway/internal/harness"
)

// A rawPage is a session of the raw client, with a count of its console events.
type rawPage struct {
	harness.Page
	logged *atomic.Int64
}

// A rawStep does a round's work, checks it, and says how many operations that was.
type rawStep func(ctx context.Context, page rawPage) (operations int, err error)

func milliseconds(since time.Time) float64 {
	return float64(time.Since(since)) / float64(time.Millisecond)
}

func raw(step rawStep) func(context.Context, *bench, *target) (trial, error) {
	return func(ctx context.Context, b *bench, t *target) (_ trial, err error) {
		page := rawPage{logged: new(atomic.Int64)}
		page.Page, err = t.openPage(ctx, harness.Dialer{NoRecord: true, OnEvent: func(m harness.Message) {
			if m.Method == "Runtime.consoleAPICalled" {
				page.logged.Add(1)
			}
		}})
		if err != nil {
			return trial{}, err
		}
		if _, err = page.Call(ctx, "Emulation.setDeviceMetricsOverride", harness.P{"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false}); err == nil {
			_, err = page.Call(ctx, "Page.navigate", harness.P{"url": b.site.URL + "/cases/form.html"})
		}
		if err != nil {
			page.Client.Abort()
			return trial{}, err
		}
		return trial{close: closing(page.Page), once: func(ctx context.Context) (values, error) {
			started := time.Now()
			operations, err := step(ctx, page)
			return values{"time": milliseconds(started) / float64(operations)}, err
		}}, nil
	}
}

func closing(pages ...harness.Page) func(context.Context) error {
	return func(context.Context) error {
		for _, page := range pages {
			page.Client.Close()
		}
		return nil
	}
}

func evaluation(expression string) harness.P { return harness.P{"expression": expression} }

// expect evaluates an expression whose value must be want.
func expect(ctx context.Context, page harness.Page, expression, want string) error {
	result, err := page.Call(ctx, "Runtime.evaluate", evaluation(expression))
	if got := result.Get("result.value").String(); err == nil && got != want {
		return fmt.Errorf("%.40s gave %.40q, not %.40q", expression, got, want)
	}
	return err
}

func addOnes(ctx context.Context, page harness.Page, count int) error {
	for n := range count {
		if err := expect(ctx, page, strconv.Itoa(n)+"+1", strconv.Itoa(n+1)); err != nil {
			return err
		}
	}
	return nil
}

func roundTrips(ctx context.Context, page rawPage) (int, error) {
	return 100, addOnes(ctx, page.Page, 100)
}

func pipelined(ctx context.Context, page rawPage) (int, error) {
	sent := make([]*harness.Pending, 1000)
	for n := range sent {
		sent[n] = page.Client.Send(ctx, page.SessionID, "Runtime.evaluate", evaluation(strconv.Itoa(n)+"+1"))
	}
	for n, pending := range sent {
		reply, err := pending.Reply(ctx)
		if err != nil {
			return 0, err
		}
		if reply.Result.Get("result.value").Int() != int64(n+1) {
			return 0, fmt.Errorf("command %d got %s", n, reply.Raw)
		}
	}
	return 1, nil
}

var (
	largeExpression = "'" + strings.Repeat("0123456789", 400_000) + "'.length"
	largeText       = strings.Repeat("0123456789", 800_000)
)

func largeIn(ctx context.Context, page rawPage) (int, error) {
	return 1, expect(ctx, page.Page, largeExpression, "4000000")
}

func largeOut(ctx context.Context, page rawPage) (int, error) {
	return 1, expect(ctx, page.Page, "'0123456789'.repeat(800000)", largeText)
}

func eventFlood(ctx context.Context, page rawPage) (int, error) {
	page.Client.Send(ctx, page.SessionID, "Runtime.discardConsoleEntries", nil)
	page.Client.Send(ctx, page.SessionID, "Runtime.enable", nil)
	page.logged.Store(0)
	err := expect(ctx, page.Page, "for (let i = 0; i < 5000; i++) console.log(i); 'done'", "done")
	if got := page.logged.Load(); err == nil && got != 5000 {
		err = fmt.Errorf("%d of 5,000 events came before the reply", got)
	}
	return 1, err
}

func screenshot(ctx context.Context, page rawPage) (int, error) {
	result, err := page.Call(ctx, "Page.captureScreenshot", nil)
	if err != nil {
		return 0, err
	}
	return 1, checkPNG(result.Get("data").Str)
}

func checkPNG(encoded string) error {
	header, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err == nil && (header.Width != 1280 || header.Height != 720) {
		err = fmt.Errorf("the screenshot is %d by %d", header.Width, header.Height)
	}
	return err
}

// matrixCommands is shared out among a round's clients.
const matrixCommands = 640

// matrix has several clients, each in a session of its own, send commands at once.
func matrix(active, idle int) func(context.Context, *bench, *target) (trial, error) {
	return func(ctx context.Context, _ *bench, t *target) (trial, error) {
		pages, err := openPages(ctx, t, "", active+idle)
		if err != nil {
			return trial{}, err
		}
		return trial{close: closing(pages...), once: func(ctx context.Context) (values, error) {
			cpu, started := t.tree.ownCPU(), time.Now()
			var clients errgroup.Group
			for _, page := range pages[:active] {
				clients.Go(func() error { return addOnes(ctx, page, matrixCommands/active) })
			}
			err := clients.Wait()
			measured := values{"time": milliseconds(started) / matrixCommands}
			if t.gateway != nil && hasProc {
				measured["ownCPU"] = float64((t.tree.ownCPU() - cpu).Microseconds()) / matrixCommands
			}
			return measured, err
		}}, nil
	}
}

// openPages opens sessions one after another, with the target's own bearer if token is "".
func openPages(ctx context.Context, t *target, token string, count int) (pages []harness.Page, err error) {
	for range count {
		page, err := t.openPage(ctx, harness.Dialer{Token: token, NoRecord: true})
		if err != nil {
			_ = closing(pages...)(ctx)
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}
