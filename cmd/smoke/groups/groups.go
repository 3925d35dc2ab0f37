// Package groups holds the conformance cases, a group to a file. An expectation stands here only
// if a plain Chromium meets it too, or if it is a refusal that the gateway documents.
package groups

import (
	"time"

	"cdpgateway/cmd/smoke/suite"
)

// Short names for what every case uses.
type (
	T       = suite.T
	P       = suite.P
	Session = suite.Session
	Value   = suite.Value
)

// Pages of the fixture site.
const (
	pageOne    = "/cases/one.html"
	pageTwo    = "/cases/two.html"
	formPage   = "/cases/form.html"
	framesPage = "/cases/frames.html"
	scriptPage = "/cases/script.html"
)

// missingID has the form of a target, session, context or frame id, and names nothing.
const missingID = "0123456789ABCDEF0123456789ABCDEF"

// All returns every group, the slow ones first so that parallel jobs end together.
func All() []*suite.Group {
	return []*suite.Group{
		targetLifecycle(),
		catalogue("playwright"),
		catalogue("puppeteer"),
		client("playwright", "Playwright: pages, contexts, frames, popups, dialogs, history, handles and bindings"),
		client("puppeteer", "Puppeteer: pages, contexts, interception, streams and reconnecting"),
		client("emulation-and-storage", "Playwright: viewports, locale, permissions, cookies and storage state"),
		client("network", "Playwright: routes, response-stage interception, authentication and WebSockets"),
		client("files", "Downloads and uploads with Playwright and Puppeteer"),
		client("remote-interface", "chrome-remote-interface over a socket that carries the bearer"),
		differential(),
		multiClient(),
		targetSemantics(),
		protocol(),
		debugger(),
		workers(),
		tracingAndStreams(),
		navigationOutcomes(),
		urlPolicy(),
		domAndSnapshots(),
		input(),
		capture(),
		agentEpisode(),
		interception(),
		cookies(),
		parameterRules(),
	}
}

func client(name, about string) *suite.Group {
	return &suite.Group{Name: name, About: about, Script: "smoke/" + name + ".mjs"}
}

// longCase is the time limit of a case that opens hundreds of pages.
const longCase = 4 * time.Minute

// autoAttach turns on flat auto-attach.
func autoAttach(s *Session, waitForDebugger bool, params ...any) {
	s.Call("Target.setAutoAttach", append([]any{"autoAttach", true, "waitForDebuggerOnStart", waitForDebugger, "flatten", true}, params...)...)
}

// targetInfo returns a target's entry in Target.getTargets, which does not exist if it is not listed.
func targetInfo(s *Session, id string) Value {
	return s.Call("Target.getTargets").Get(`targetInfos.#(targetId=="` + id + `")`)
}
