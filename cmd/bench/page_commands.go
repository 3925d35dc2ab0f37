package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
)

const (
	pageCommandSuite = "page-commands"
	// A large page's load varies by a third, so the dozen that fit in a budget would say little.
	navigations = 120
)

// A pageCommand is one call on the fixture's page of orders. e2e/bench/workloads.mjs has Playwright's equivalent.
type pageCommand struct {
	name, tool string
	params     harness.P
	want       string // in the answer
}

var pageCommands = []pageCommand{
	{"navigate", "navigate", nil, `"status":200`},
	{"activate", "page_activate", nil, "/portal/"},
	{"snapshot", "a11y_snapshot", nil, "Save"},
	{"text", "get_text", harness.P{"selector": "h1"}, "Orders"},
	{"wait-for", "wait_for", harness.P{"selector": "#result"}, "/portal/"},
	{"click", "click", harness.P{"role": "button", "name": "Save"}, "/portal/"},
	{"fill", "type_text", harness.P{"label": "Search", "text": "name"}, "/portal/"},
	{"select", "select_option", harness.P{"selector": "#order", "value": "Oldest"}, "Oldest"},
	{"press", "press_key", harness.P{"selector": "#search", "key": "a"}, "/portal/"},
	{"screenshot", "screenshot", nil, "PNG"},
	{"pdf", "pdf", nil, "%PDF-"},
	{"evaluate", "evaluate_javascript", harness.P{"expression": "document.title"}, "Orders"},
}

// timeInPage has script that says how long the page itself took over the latest such command. On a
// large page that time is long and uneven, and hides what differs between the targets: the rest.
var timeInPage = map[string]string{
	"navigate": `(entry => entry.loadEventStart - entry.responseStart)(performance.getEntriesByType("navigation")[0])`,
	"pdf":      `printing`,
}

func pageCommandWorkloads(p profile) (all []workload) {
	sizes := []struct {
		name string
		rows int
	}{{"small page", 4}, {"20,000 elements", 4000}}
	surfaces := []struct {
		name    string
		connect func(context.Context, *target) (api, error)
	}{{"HTTP", openHTTP}, {"MCP", openMCP}, {"stdio MCP", openStdio}}
	for _, size := range sizes[:p.size(1, 2)] {
		for _, surface := range surfaces {
			for _, command := range pageCommands {
				rounds := p.size(2, 0)
				if p.formal && command.name == navigate.tool {
					rounds = navigations
				}
				all = append(all, workload{
					suite: pageCommandSuite, name: fmt.Sprintf("%s %s, %s", surface.name, command.name, size.name),
					targets: []string{gatewayScript, direct}, warmUps: p.size(0, 1), rounds: rounds,
					open: command.opener(surface.connect, fmt.Sprint("/portal/rows/", size.rows)),
				})
			}
		}
	}
	return all
}

func (c pageCommand) opener(connect func(context.Context, *target) (api, error), path string) func(context.Context, *bench, *target) (trial, error) {
	return func(ctx context.Context, b *bench, t *target) (trial, error) {
		if t.gateway == nil {
			return client("playwright's "+c.name, setup{Count: 1, Path: path, InPage: timeInPage[c.name]})(ctx, b, t)
		}
		return b.onAPIPage(ctx, connect, t, b.site.URL+path, timeInPage[c.name], func(ctx context.Context, a api, page string) error {
			params := harness.P{"pageId": page}
			if maps.Copy(params, c.params); c.name == navigate.tool {
				params["url"] = b.site.URL + path
			}
			answer, err := a.call(ctx, operation{c.tool, http.MethodPost, "/v1/pages/{pageId}/" + c.name}, params)
			if err == nil && !strings.Contains(answer, c.want) {
				err = fmt.Errorf("the answer lacks %q: %.200q", c.want, answer)
			}
			return err
		})
	}
}

// onAPIPage opens a page at url, and times step on it. inPage is from timeInPage, or empty.
func (b *bench) onAPIPage(ctx context.Context, connect func(context.Context, *target) (api, error), t *target, url, inPage string,
	step func(ctx context.Context, a api, page string) error,
) (trial, error) {
	a, err := connect(ctx, t)
	if err != nil {
		return trial{}, err
	}
	page, end, err := a.open(ctx, url)
	if err != nil {
		return trial{}, errors.Join(err, a.close())
	}
	id := page.Get("id").Str
	once := func(ctx context.Context) (values, error) {
		b.sampler.follow(a.tree)
		started := time.Now()
		err := step(ctx, a, id)
		measured := values{"time": milliseconds(started)}
		if err == nil && inPage != "" {
			var answer string
			answer, err = a.call(ctx, evaluate, harness.P{"pageId": id, "expression": inPage})
			measured["outside"] = measured["time"] - gjson.Get(answer, "value").Num
		}
		return measured, err
	}
	return trial{once: once, close: func(ctx context.Context) error { return errors.Join(end(ctx), a.close()) }}, nil
}
