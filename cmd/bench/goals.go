package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A figure names one median. The zero value names none.
type figure struct{ workload, measure, target string }

// A goal bounds a figure, or the ratio of two.
type goal struct {
	name, beside string
	over, under  figure
	atLeast      bool // the bound is a floor, not a ceiling
	bound        float64
}

// A verdict is a goal beside what the run measured.
type verdict struct {
	Name     string    `json:"name"`
	Beside   string    `json:"beside,omitempty"`
	Headline bool      `json:"headline"` // false for the goals that every other workload has
	Goal     string    `json:"goal"`
	Status   string    `json:"status"` // met, missed or not measured
	Value    float64   `json:"value,omitempty"`
	Unit     string    `json:"unit,omitempty"`     // "" for a ratio
	Interval []float64 `json:"interval,omitempty"` // 95%, of a ratio
	Medians  string    `json:"medians,omitempty"`
	Before   float64   `json:"baselineValue,omitempty"`
}

// The statuses of a verdict.
const (
	met         = "met"
	missed      = "missed"
	notMeasured = "not measured"
)

func besideDirect(name, workload, target string, bound float64) goal {
	return goal{name: name, beside: direct, over: figure{workload, "time", target}, under: figure{workload, "time", direct}, bound: bound}
}

func headlineGoals() (goals []goal) {
	for _, g := range []struct {
		name, workload, measure string
		times                   float64
	}{
		{"Connect to usable page, times quicker", connect, "usable", 12},
		{"Connect to first title, times quicker", connect, "firstTitle", 5},
		{"Whole sessions a second with 4 clients, times more", wholeSessions, "rate", 3},
		{"Memory per further session, times less", furtherSession, "sessionPSS", 5},
	} {
		for _, rival := range []string{launch, browserless} {
			over, under := figure{g.workload, g.measure, rival}, figure{g.workload, g.measure, gateway}
			if g.measure == "rate" {
				over, under = under, over
			}
			goals = append(goals, goal{name: g.name, beside: rival, over: over, under: under, atLeast: true, bound: g.times})
		}
	}
	alone := figure{oneClient, "ownCPU", gatewayScript}
	return append(goals,
		besideDirect("Evaluate round trip, share of the time", evaluateTrip, gatewayScript, 1),
		besideDirect("goto + fill + read on a default token, share of the time", fillAndRead, gateway, 0.85),
		besideDirect("content() of a large page, share of the time", largeContent, gateway, 0.65),
		besideDirect("8 MB result, share of the time", largeResult, gatewayScript, 0.5),
		besideDirect("Page with 100 subresources, share of the time", subresources, gateway, 1.1),
		goal{name: "A short play, share of the time", beside: "a Node script", over: figure{shortPlay, "time", gateway}, under: figure{shortPlay, "time", launch}, bound: 0.5},
		goal{name: "Gateway's CPU per command, 64 busy sessions", beside: "1 session", over: figure{manyClients, "ownCPU", gatewayScript}, under: alone, bound: 1.2},
		goal{name: "Gateway's CPU per command, 1 busy of 64 sessions", beside: "1 session", over: figure{besideIdle, "ownCPU", gatewayScript}, under: alone, bound: 1.2},
		goal{name: "Gateway's own process when idle, MB", over: figure{coldStart, "ownRSS", gateway}, bound: 25},
		goal{name: "Gateway's own process per idle session at 100, MB", over: figure{idleSessions, "sessionRSS", gateway}, bound: 1},
	)
}

// The bounds on the ratios that no headline goal names.
const (
	pageCommandBound = 1.0
	otherBound       = 1.05
)

// judge holds the results to the headline goals, and then to those that every workload has: its
// time beside a direct connection, and a default token's time beside javascript:evaluate.
func judge(results []*result) (verdicts []verdict) {
	headlines := headlineGoals()
	var besidePlaywright, besideBrowser, besideScript []goal
	for _, r := range results {
		if r.Measure != "time" {
			continue
		}
		ours := cmp.Or(r.on(gateway), r.on(gatewayScript))
		named := slices.ContainsFunc(headlines, func(g goal) bool { return g.under == figure{r.Workload, "time", direct} })
		switch {
		case ours == nil || r.on(direct) == nil || named:
		case r.Suite == pageCommandSuite:
			besidePlaywright = append(besidePlaywright, besideDirect(r.Workload, r.Workload, ours.Target, pageCommandBound))
		default:
			besideBrowser = append(besideBrowser, besideDirect(r.Workload, r.Workload, ours.Target, otherBound))
		}
		if r.on(gateway) != nil && r.on(gatewayScript) != nil {
			besideScript = append(besideScript, goal{
				name: r.Workload + ", default token", beside: "javascript:evaluate",
				over: figure{r.Workload, "time", gateway}, under: figure{r.Workload, "time", gatewayScript}, bound: otherBound,
			})
		}
	}
	for _, g := range headlines {
		verdicts = append(verdicts, g.judge(results, true))
	}
	for _, family := range []struct {
		worst string
		bound float64
		goals []goal
	}{
		{"Page commands, the worst", pageCommandBound, besidePlaywright},
		{"Any other workload, the worst", otherBound, besideBrowser},
		{"Pinned operations, the worst", otherBound, besideScript},
	} {
		worst := verdict{Goal: fmt.Sprint("at most ", family.bound), Status: notMeasured}
		for _, g := range family.goals {
			v := g.judge(results, false)
			if verdicts = append(verdicts, v); v.Value > worst.Value {
				worst = v
			}
		}
		if worst.Name != "" {
			worst.Medians += " (" + worst.Name + ")"
		}
		worst.Name, worst.Headline = family.worst, true
		verdicts = append(verdicts, worst)
	}
	return verdicts
}

func (g goal) judge(results []*result, headline bool) verdict {
	v := verdict{Name: g.name, Beside: g.beside, Headline: headline, Goal: fmt.Sprint("at most ", g.bound), Status: notMeasured}
	if g.atLeast {
		v.Goal = fmt.Sprint("at least ", g.bound)
	}
	r := find(results, g.over.workload, g.over.measure)
	over, under := r.on(g.over.target), find(results, g.under.workload, g.under.measure).on(g.under.target)
	switch {
	case over == nil:
		return v
	case g.under == figure{}:
		v.Value, v.Unit = over.Median, r.Unit
	case under == nil || under.Median <= 0:
		return v
	default:
		v.Value, v.Medians = over.Median/under.Median, fmt.Sprintf("%s ÷ %s %s", short(over.Median), short(under.Median), r.Unit)
		if min(over.Rounds, under.Rounds) >= minFormalRounds && under.sorted[0] > 0 {
			v.Interval = ratioInterval(over.sorted, under.sorted)
		}
	}
	if v.Status = missed; g.atLeast && v.Value >= g.bound || !g.atLeast && v.Value <= g.bound {
		v.Status = met
	}
	return v
}
