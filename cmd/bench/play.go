package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
)

const (
	playApp      = `<!doctype html><title>Counter</title><button onclick="this.textContent++">0</button>`
	playScenario = `{"format": "molen/experience-play@1", "name": "counter", "probes": [{"name": "count", "selector": "button"}], "actions": [
		{"type": "click", "selector": "button"}, {"type": "screenshot", "name": "end"}]}`
)

// openPlay times a whole program that starts and ends a browser of its own: `gateway play`, or
// on the launch target the same steps in Node.
func openPlay(_ context.Context, _ *bench, t *target) (trial, error) {
	dir, err := os.MkdirTemp("", "play")
	if err != nil {
		return trial{}, err
	}
	app, scenario, out := filepath.Join(dir, "app"), filepath.Join(dir, "counter.play.json"), filepath.Join(dir, "out")
	play := func(ctx context.Context) (harness.Output, error) {
		if t.gateway != nil {
			return t.gateway.Run(ctx, "", "play", app, "--scenario", scenario, "--out-dir", out, "--json")
		}
		launching, _ := json.Marshal(t)
		return harness.Script{Path: "bench/play.mjs", Args: []string{string(launching), app, out}}.Run(ctx)
	}
	once := func(ctx context.Context) (values, error) {
		started := time.Now()
		printed, err := play(ctx)
		if count := gjson.Get(printed.Stdout, "frames.0.probes.count").Str; err == nil && count != "1" {
			err = fmt.Errorf("the counter shows %q after a click", count)
		}
		return values{"time": milliseconds(started)}, err
	}
	err = errors.Join(os.Mkdir(app, 0o700), os.WriteFile(filepath.Join(app, "index.html"), []byte(playApp), 0o600), os.WriteFile(scenario, []byte(playScenario), 0o600))
	return trial{once: once, close: func(context.Context) error { return os.RemoveAll(dir) }}, err
}
