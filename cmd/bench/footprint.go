package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"cdpgateway/internal/harness"
)

// openColdStart starts a fresh copy of the target in each round.
func openColdStart(_ context.Context, b *bench, of *target) (trial, error) {
	return trial{once: func(ctx context.Context) (measured values, err error) {
		t := &target{name: of.name, stop: func() error { return nil }}
		defer func() { err = errors.Join(err, t.stop()) }()
		measured, start := values{}, func() error { return t.start(ctx, nil) }
		if of.gateway != nil {
			// Minting the token is not part of the start.
			if err := t.prepareGateway(ctx, b.options.GatewayEnv); err != nil {
				return nil, err
			}
			start = func() error { return t.startGateway(ctx) }
			if measured["binary"], err = binarySize(); err != nil {
				return nil, err
			}
		}
		started := time.Now()
		if err := start(); err != nil {
			return nil, err
		}
		measured["ready"] = milliseconds(started)
		b.sampler.follow(t.tree)
		for _, key := range []string{"firstPage", "warmPage"} {
			page, err := t.openPage(ctx, harness.Dialer{})
			if err != nil {
				return nil, err
			}
			err = checkBlank(ctx, page)
			measured[key] = milliseconds(started)
			if page.Client.Close(); err != nil {
				return nil, err
			}
			b.settle(ctx, t.tree)
			started = time.Now()
		}
		if hasProc {
			if measured["idlePSS"], err = t.tree.pss(); err == nil && t.gateway != nil {
				measured["ownRSS"], err = t.tree.ownRSS()
			}
		}
		return measured, err
	}}, nil
}

func binarySize() (float64, error) {
	path, err := harness.Binary()
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return float64(info.Size()) / megabyte, nil
}

// checkBlank asks the page's renderer, which takes no script.
func checkBlank(ctx context.Context, page harness.Page) error {
	document, err := page.Call(ctx, "DOM.getDocument", nil)
	if url := document.Get("root.documentURL").Str; err == nil && url != "about:blank" {
		err = fmt.Errorf("a new page is at %q", url)
	}
	return err
}

// furtherSessions measures how much the process tree grows from one session with a loaded page to count more.
func furtherSessions(count int) func(context.Context, *bench, *target) (trial, error) {
	return func(_ context.Context, b *bench, t *target) (trial, error) {
		if t.tree.root == 0 {
			return trial{}, errFinished // nobody gave its process id
		}
		return trial{once: func(ctx context.Context) (_ values, err error) {
			var sizes [2]float64
			for i, more := range []int{1, count} {
				for range more {
					held, openErr := b.openClient(ctx, "hold", t, setup{})
					if openErr != nil {
						return nil, openErr
					}
					defer func() { err = errors.Join(err, held.close(ctx)) }()
				}
				b.settle(ctx)
				if sizes[i], err = t.tree.pss(); err != nil {
					return nil, err
				}
			}
			return values{"sessionPSS": (sizes[1] - sizes[0]) / float64(count)}, nil
		}}, nil
	}
}

// openIdleSessions measures a fresh gateway's own process with 100 sessions, of two principals since one may hold 64.
func openIdleSessions(_ context.Context, b *bench, _ *target) (trial, error) {
	return trial{once: func(ctx context.Context) (_ values, err error) {
		t := &target{name: gateway, stop: func() error { return nil }}
		defer func() { err = errors.Join(err, t.stop()) }()
		if err := t.start(ctx, b.options.GatewayEnv); err != nil {
			return nil, err
		}
		b.sampler.follow(t.tree)
		b.settle(ctx, t.tree)
		before, err := t.tree.ownRSS()
		if err != nil {
			return nil, err
		}
		for _, principal := range []string{"first", "second"} {
			token, err := t.gateway.Token(ctx, "--principal", principal)
			if err != nil {
				return nil, err
			}
			pages, err := openPages(ctx, t, token, 50)
			if err != nil {
				return nil, err
			}
			for _, page := range pages {
				defer page.Client.Abort()
				if err := checkBlank(ctx, page); err != nil {
					return nil, err
				}
			}
		}
		b.settle(ctx, t.tree)
		after, err := t.tree.ownRSS()
		return values{"sessionRSS": (after - before) / 100, "ownRSS": after}, err
	}}, nil
}
