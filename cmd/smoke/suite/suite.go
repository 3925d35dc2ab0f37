// Package suite is what a conformance case is written with, and runs one group of cases against
// one target. It knows no case, and nothing of how groups are scheduled or reported.
package suite

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Target is what a group runs against.
type Target string

// The targets.
const (
	Chromium Target = "chromium" // a plain browser: the oracle
	Gateway  Target = "gateway"
	Endpoint Target = "endpoint" // whatever runs at --endpoint
)

// A Group is a set of cases that share one gateway or browser.
type Group struct {
	Name, About string
	Cases       []Case
	Script      string             // a node:test file under e2e/, in place of Cases
	Batch       func(*T) []Outcome // runs cases that another program defines, in place of Cases
	GatewayEnv  []string           // settings that differ from the defaults
	CaseTimeout time.Duration      // 0 is defaultCaseTimeout
}

const defaultCaseTimeout = 20 * time.Second

// A Case is one expectation.
type Case struct {
	Name string
	Run  func(*T)
}

// Add appends a case.
func (g *Group) Add(name string, run func(*T)) { g.Cases = append(g.Cases, Case{name, run}) }

// A Status is how a case ended.
type Status string

// The statuses.
const (
	Passed        Status = "passed"
	Failed        Status = "failed"
	NotApplicable Status = "not-applicable"
)

// An Outcome is the result of one case.
type Outcome struct {
	Name    string  `json:"name"`
	Status  Status  `json:"status"`
	Cause   string  `json:"cause,omitempty"` // why it failed or does not apply
	Seconds float64 `json:"seconds"`
}

// A Result is the result of one group on one target.
type Result struct {
	Group   string    `json:"group"`
	Target  Target    `json:"target"`
	Browser string    `json:"browser,omitempty"`
	Error   string    `json:"error,omitempty"` // a failure outside any case
	Seconds float64   `json:"seconds"`
	Cases   []Outcome `json:"cases"`
	Methods []string  `json:"methods,omitempty"` // the commands that its cases sent
}

// Count returns the number of cases with a status.
func (r Result) Count(status Status) (n int) {
	for _, c := range r.Cases {
		if c.Status == status {
			n++
		}
	}
	return n
}

// OK reports whether nothing failed.
func (r Result) OK() bool { return r.Error == "" && r.Count(Failed) == 0 }

// Settings say where and how hard a group runs.
type Settings struct {
	Target   Target
	Endpoint string // for the Endpoint target
	Token    string // for the Endpoint target
	Case     string // run only the cases whose name holds this
	Seed     uint64
	Scale    int // multiplies the counts of the long groups
	Log      io.Writer
}

// runBatch reports the batch's own outcome only if it did not pass, since it is no case in itself.
func (e *environment) runBatch(ctx context.Context, g *Group, report func(Outcome)) {
	if e.Case != "" {
		return // its cases cannot be picked by name
	}
	whole := e.runCase(ctx, Case{Name: g.Name, Run: func(t *T) {
		for _, outcome := range g.Batch(t) {
			report(outcome)
		}
	}}, g.CaseTimeout)
	if whole.Status != Passed {
		report(whole)
	}
}

// Run runs every case, whatever became of the one before, and gives report each outcome as it is known.
func (g *Group) Run(ctx context.Context, settings Settings, report func(Outcome)) (result Result) {
	result = Result{Group: g.Name, Target: settings.Target}
	done := func(outcome Outcome) {
		result.Cases = append(result.Cases, outcome)
		report(outcome)
	}
	e, err := open(ctx, settings, g.GatewayEnv)
	if err == nil {
		result.Browser = e.product
		if g.Script != "" {
			err = errors.Join(e.runScript(ctx, g.Script, done), e.reset(ctx))
		}
		if g.Batch != nil {
			e.runBatch(ctx, g, done)
		}
		for _, c := range g.Cases {
			if strings.Contains(c.Name, settings.Case) {
				done(e.runCase(ctx, c, g.CaseTimeout))
			}
		}
		result.Methods = slices.Sorted(maps.Keys(e.methods))
	}
	if err = errors.Join(err, e.close()); err != nil {
		result.Error = err.Error()
	}
	return result
}
