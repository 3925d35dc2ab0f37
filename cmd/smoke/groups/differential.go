package groups

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
)

const (
	sequences        = 8 // times --scale
	stepsPerSequence = 120
)

// differential plays the same random commands on a plain Chromium and on the target. With
// Chromium as the target it compares two browsers, which shows that a transcript is stable.
func differential() *suite.Group {
	g := &suite.Group{Name: "differential", About: "Seeded random commands give the same replies and events as on Chromium", CaseTimeout: longCase}
	for n := range sequences {
		g.Add(fmt.Sprint("sequence ", n+1), func(t *T) {
			t.NeedsOwnTarget()
			for round := range t.Settings().Scale {
				seed := t.Settings().Seed + uint64(round*sequences+n)
				compare(t, seed, play(t, t.Connect(), seed), play(t, t.ConnectOracle(), seed))
			}
		})
	}
	return g
}

func compare(t *T, seed uint64, got, want []string) {
	for i := range max(len(got), len(want)) {
		line := func(lines []string) string { return strings.Join(lines[min(i, len(lines)):min(i+1, len(lines))], "") }
		if line(got) != line(want) {
			t.Logf("--- the target\n%s\n--- Chromium\n%s", strings.Join(got[:min(i+5, len(got))], "\n"), strings.Join(want[:min(i+5, len(want))], "\n"))
			t.Fatalf("seed %d differs at line %d, after %.200s\n  target: %.1000s\nChromium: %.1000s", seed, i, want[max(0, i-1)], line(got), line(want))
		}
	}
	t.Logf("seed %d: %d lines agree", seed, len(got))
}

// A player runs one sequence on one browser.
type player struct {
	*rand.Rand
	t        *T
	browser  *Session
	contexts []string   // every one made, disposed of or not; the first is never disposed of
	targets  []string   // every one made, closed or not
	pages    []*Session // every CDP session opened, detached or not
	owner    map[string]string
	closed   map[string]bool // targets and CDP sessions
	from     int             // the first message that the transcript has not taken
	quiet    map[int]bool    // the ids of replies to leave out
	names    map[string]string
	lines    []string
}

// play returns the transcript of a sequence: for each step its commands, and then each CDP
// session's replies and events in their order of arrival.
func play(t *T, browser *Session, seed uint64) []string {
	p := &player{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, browser: browser, owner: map[string]string{}, closed: map[string]bool{}, quiet: map[int]bool{}, names: map[string]string{}}
	browser.Call("Target.setDiscoverTargets", "discover", true)
	p.contexts = []string{browser.NewContext("disposeOnDetach", true)}
	p.open(p.contexts[0])
	p.attach(p.targets[0])
	for range stepsPerSequence {
		pick(p, steps)(p)
		p.transcribe()
	}
	for _, target := range p.targets {
		p.closeTarget(target)
	}
	p.transcribe()
	browser.Client().Close()
	return p.lines
}

func pick[E any](p *player, choices []E) E { return choices[p.IntN(len(choices))] }

// do sends a command and waits for its reply, which may be an error.
func (p *player) do(s *Session, method string, params ...any) harness.Message {
	p.lines = append(p.lines, p.normalise(fmt.Sprintf("→ %s %s %v", s.ID, method, params)))
	return s.Send(method, params...).Message()
}

// quietly sends a command whose reply stays out of the transcript.
func (p *player) quietly(s *Session, method string, params ...any) harness.Message {
	reply := s.Send(method, params...).Message()
	p.quiet[reply.ID] = true
	return reply
}

// transcribe takes the messages of the last step. A round trip on each live CDP session first
// flushes what the step's renderer still had to say.
func (p *player) transcribe() {
	for _, page := range p.pages {
		if !p.closed[page.ID] {
			p.quietly(page, "Runtime.getIsolateId")
		}
	}
	messages := p.browser.Client().Messages()[p.from:]
	p.from += len(messages)
	for _, s := range append([]*Session{p.browser}, p.pages...) {
		for _, m := range messages {
			if m.SessionID == s.ID && !p.quiet[m.ID] && p.comparable(m) {
				p.lines = append(p.lines, p.normalise(fmt.Sprintf("← %s %s %s", m.SessionID, m.Method, canonical(m.Params, m.Result, m.Error))))
			}
		}
	}
}

// racing are the events whose place or number differs between two runs of Chromium itself:
// they come from another process than their neighbours, or on a timer.
var racing = regexp.MustCompile(`^(Target\.targetInfoChanged|Page\.(lifecycleEvent|frameResized|frameStartedNavigating|frameStartedLoading|frameStoppedLoading)|DOM\.(scrollableFlagUpdated|topLayerElementsUpdated))$`)

func (p *player) comparable(m harness.Message) bool {
	switch m.Method {
	case "Target.targetCreated":
		return p.owner[m.Params.Get("targetInfo.targetId").Str] != ""
	case "Target.targetDestroyed":
		return p.owner[m.Params.Get("targetId").Str] != ""
	}
	return !racing.MatchString(m.Method)
}

func canonical(parts ...Value) (text string) {
	for _, part := range parts {
		if part.Exists() {
			text += fmt.Sprint(part.Value()) // prints maps in key order, whatever their order and escapes on the wire
		}
	}
	return text
}

var (
	opaqueID = regexp.MustCompile(`\b[0-9A-F]{32}\b|-?\d{10,}\.-?\d+(\.\d+)?\b`)
	// Clocks, and counters that run on across a renderer process or the whole browser.
	unstable = regexp.MustCompile(`\b(timestamp|scriptId|backendNodeId|backendDOMNodeId|executionContextId|windowId|pid|id):[-\d.e+]+([ \]])`)
)

// normalise names each id by its first appearance, and blanks times.
func (p *player) normalise(line string) string {
	return opaqueID.ReplaceAllStringFunc(unstable.ReplaceAllString(line, "$1:_$2"), func(id string) string {
		if p.names[id] == "" {
			p.names[id] = fmt.Sprint("#", len(p.names)+1)
		}
		return p.names[id]
	})
}
