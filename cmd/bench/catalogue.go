package main

import (
	"fmt"
	"math"
	"slices"

	"cdpgateway/internal/fixture"
)

var suites = []string{"startup", "commands", "synthetic", "matrix", "sessions", "agent-episode", "crawler", "stress", "api", pageCommandSuite, "sites"}

// The workloads that the goals name.
const (
	coldStart      = "cold start"
	evaluateTrip   = "Playwright evaluate round trip"
	fillAndRead    = "Playwright goto + fill + read"
	largeContent   = "Playwright content() of a large page"
	largeResult    = "Playwright 8 MB result"
	subresources   = "page with 100 subresources"
	oneClient      = "1 client"
	manyClients    = "64 clients"
	besideIdle     = "1 client beside 63 idle sessions"
	connect        = "connect"
	wholeSessions  = "whole sessions, 4 clients"
	furtherSession = "memory per further session"
	idleSessions   = "100 idle sessions"
	shortPlay      = "a short play, start to exit"
)

// Which targets a workload runs on.
var (
	scripted   = []string{gatewayScript, direct, browserless, endpoint} // it sends script of its own
	pinned     = []string{gateway, gatewayScript, direct, browserless, endpoint}
	long       = []string{gateway, direct, browserless, endpoint} // too long to run for both tokens
	concurrent = []string{gatewayScript, direct, endpoint}        // 64 browsers would not fit
	perSession = []string{gateway, direct, launch, browserless, endpoint}
)

// catalogue lists every workload, in the order of the suites.
func catalogue(p profile) []workload {
	const form, largePage, largeRows = "/cases/form.html", "/load/html/10000", "10000"
	warm := p.size(1, 3)
	load := func(path, want string) setup { return setup{Count: 1, Path: path, Want: want} }
	all := []workload{
		{suite: "startup", name: coldStart, targets: []string{gateway, direct}, rounds: p.size(1, 7), settles: true, open: openColdStart},

		{suite: "commands", name: "raw round trip", targets: scripted, warmUps: warm, open: raw(roundTrips)},
		{suite: "commands", name: "raw 1,000 pipelined", targets: scripted, warmUps: warm, open: raw(pipelined)},
		{suite: "commands", name: "raw 4 MB in", targets: scripted, warmUps: warm, open: raw(largeIn)},
		{suite: "commands", name: "raw 8 MB out", targets: scripted, warmUps: 1, open: raw(largeOut)},
		{suite: "commands", name: "raw 5,000 events", targets: scripted, warmUps: 1, open: raw(eventFlood)},
		{suite: "commands", name: "raw screenshot", targets: long, warmUps: warm, open: raw(screenshot)},
		{suite: "commands", name: evaluateTrip, targets: scripted, warmUps: 3 * warm, open: client("playwright evaluate", setup{Count: 25, Path: form})},
		{suite: "commands", name: largeResult, targets: scripted, warmUps: 1, open: client("playwright large result", setup{Count: 1, Path: form})},
		{suite: "commands", name: fillAndRead, targets: pinned, warmUps: warm, open: client("playwright fill", setup{Count: 1})},
		{suite: "commands", name: largeContent, targets: pinned, warmUps: warm, open: client("playwright content", load(largePage, largeRows))},
		{suite: "commands", name: "Playwright locator read", targets: pinned, warmUps: warm, open: client("playwright locator read", setup{Count: 10, Path: form})},
		{suite: "commands", name: "Playwright screenshot", targets: pinned, warmUps: warm, open: client("playwright screenshot", setup{Count: 1, Path: form})},
		{suite: "commands", name: "Playwright PDF", targets: pinned, warmUps: warm, open: client("playwright pdf", setup{Count: 1, Path: form})},
		{suite: "commands", name: "Puppeteer evaluate round trip", targets: scripted, warmUps: 3 * warm, open: client("puppeteer evaluate", setup{Count: 25, Path: form})},
		{suite: "commands", name: "Puppeteer 8 MB result", targets: scripted, warmUps: 1, open: client("puppeteer large result", setup{Count: 1, Path: form})},
		{suite: "commands", name: "Puppeteer content() of a large page", targets: pinned, warmUps: warm, open: client("puppeteer content", load(largePage, largeRows))},
		{suite: "commands", name: "Puppeteer screenshot", targets: pinned, warmUps: warm, open: client("puppeteer screenshot", setup{Count: 1, Path: form})},

		{suite: "synthetic", name: "HTML page", targets: pinned, warmUps: warm, open: client("playwright load", load("/load/html/1000", "1000"))},
		{suite: "synthetic", name: "script page", targets: pinned, warmUps: warm, open: client("playwright load", load("/load/script", "148933"))},
		{suite: "synthetic", name: "DOM page", targets: pinned, warmUps: warm, open: client("playwright load", load("/load/dom", "2000"))},
		{suite: "synthetic", name: "storage page", targets: pinned, warmUps: warm, open: client("playwright load", load("/load/storage", "300"))},
		{suite: "synthetic", name: subresources, targets: long, warmUps: warm, rounds: p.size(2, 30), open: client("playwright load", load("/load/subresources", "100"))},

		{suite: "matrix", name: oneClient, targets: concurrent, warmUps: 1, open: matrix(1, 0)},
		{suite: "matrix", name: "4 clients", targets: concurrent, warmUps: 1, open: matrix(4, 0)},
		{suite: "matrix", name: "16 clients", targets: concurrent, warmUps: 1, open: matrix(16, 0)},
		{suite: "matrix", name: manyClients, targets: concurrent, warmUps: 1, open: matrix(64, 0)},
		{suite: "matrix", name: besideIdle, targets: []string{gatewayScript}, warmUps: 1, open: matrix(1, 63)},

		{suite: "sessions", name: connect, targets: perSession, rounds: p.size(2, 40), warmUps: 2, settles: true, open: client("connect", setup{})},
		{suite: "sessions", name: wholeSessions, targets: perSession, rounds: p.size(1, 8), settles: true, open: client("throughput", setup{Count: p.size(8, 24)})},
		{suite: "sessions", name: furtherSession, targets: perSession, rounds: p.size(1, 3), settles: true, open: furtherSessions(p.size(4, 10))},
		{suite: "sessions", name: idleSessions, targets: []string{gateway}, rounds: p.size(1, 3), settles: true, open: openIdleSessions},

		{suite: "agent-episode", name: "Playwright episode", targets: pinned, warmUps: 1, open: client("playwright episode", setup{Count: 1})},
		{suite: "agent-episode", name: "Puppeteer episode", targets: pinned, warmUps: 1, open: client("puppeteer episode", setup{Count: 1})},

		{suite: "crawler", name: fmt.Sprintf("Puppeteer crawl of %d pages", 20*p.size(3, fixture.CrawlPages/20)), targets: long, rounds: p.size(3, fixture.CrawlPages/20), open: client("crawl", setup{Count: 20})},
		{suite: "stress", name: fmt.Sprintf("%d navigations of one page", 20*p.size(2, 30)), targets: long, rounds: p.size(2, 30), open: client("playwright navigate", setup{Count: 20})},
	}
	all = append(all, apiWorkloads(p)...)
	all = append(all, pageCommandWorkloads(p)...)
	all = append(all, workload{suite: "sites", name: "site load and visible text", targets: long, rounds: math.MaxInt, open: openSites})
	return slices.DeleteFunc(all, func(w workload) bool { return !hasProc && (w.name == furtherSession || w.name == idleSessions) })
}
