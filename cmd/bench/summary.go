package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const summaryFormat = "cdp-gateway/bench@1"

// A measure is one kind of number that workloads report.
type measure struct {
	Key, Label, Unit string
	HigherIsBetter   bool
}

var measures = []measure{
	{Key: "time", Label: "time", Unit: "ms"},
	{Key: "outside", Label: "time outside the page's own loading or printing", Unit: "ms"},
	{Key: "ready", Label: "start to listening", Unit: "ms"},
	{Key: "firstPage", Label: "start to first page", Unit: "ms"},
	{Key: "warmPage", Label: "a later page", Unit: "ms"},
	{Key: "usable", Label: "to usable page", Unit: "ms"},
	{Key: "firstTitle", Label: "to first title", Unit: "ms"},
	{Key: "rate", Label: "rate", Unit: "/s", HigherIsBetter: true},
	{Key: "ownCPU", Label: "gateway's own CPU per command", Unit: "µs"},
	{Key: "binary", Label: "binary size", Unit: "MB"},
	{Key: "idlePSS", Label: "idle process tree (PSS)", Unit: "MB"},
	{Key: "sessionPSS", Label: "process tree (PSS)", Unit: "MB"},
	{Key: "sessionRSS", Label: "gateway's own process per session (RSS)", Unit: "MB"},
	{Key: "ownRSS", Label: "gateway's own process (RSS)", Unit: "MB"},
}

// A summary is the content of summary.json.
type summary struct {
	Format       string    `json:"format"`
	Profile      string    `json:"profile"`
	Started      time.Time `json:"started"`
	Seconds      float64   `json:"seconds"`
	FitToPublish bool      `json:"fitToPublish"`
	Unfit        []string  `json:"unfitBecause,omitempty"`
	Notes        []string  `json:"notes,omitempty"`
	Baseline     string    `json:"baseline,omitempty"` // when the report compared with was started
	Targets      []listing `json:"targets"`
	Goals        []verdict `json:"goals"`
	Results      []*result `json:"results"`
	Failures     []row     `json:"failures"`
}

// A listing is a target as the report shows it.
type listing struct {
	Name    string `json:"name"`
	About   string `json:"about"`
	Browser string `json:"browser,omitempty"`
	Missing string `json:"missing,omitempty"`
}

// A result is one measure of one workload, on each target that it ran on.
type result struct {
	Suite    string    `json:"suite"`
	Workload string    `json:"workload"`
	Measure  string    `json:"measure"`
	Label    string    `json:"label"`
	Unit     string    `json:"unit"`
	Series   []*series `json:"targets"`
}

// A series is the correct rounds of one target.
type series struct {
	Target   string  `json:"target"`
	Rounds   int     `json:"rounds"`
	Median   float64 `json:"median"`
	P10      float64 `json:"p10"`
	P90      float64 `json:"p90"`
	ToDirect float64 `json:"toDirect,omitempty"`       // its median over the direct target's
	Before   float64 `json:"baselineMedian,omitempty"` // in --baseline-report

	sorted []float64
}

// Change is the percentage by which the median differs from the baseline's.
func (s *series) Change() float64 { return 100 * (s.Median/s.Before - 1) }

func (r *result) on(target string) *series {
	if r != nil {
		for _, s := range r.Series {
			if s.Target == target {
				return s
			}
		}
	}
	return nil
}

func find(results []*result, workload, measure string) *result {
	for _, r := range results {
		if r.Workload == workload && r.Measure == measure {
			return r
		}
	}
	return nil
}

// quantile interpolates between the two nearest of the sorted values.
func quantile(sorted []float64, q float64) float64 {
	at := q * float64(len(sorted)-1)
	below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
	return below + (above-below)*(at-math.Floor(at))
}

// ratioInterval is the 95% bootstrap interval of the ratio of two medians.
func ratioInterval(over, under []float64) []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	median := func(from []float64) float64 {
		drawn := make([]float64, len(from))
		for i := range drawn {
			drawn[i] = from[random.IntN(len(from))]
		}
		slices.Sort(drawn)
		return quantile(drawn, 0.5)
	}
	ratios := make([]float64, 1000)
	for i := range ratios {
		ratios[i] = median(over) / median(under)
	}
	slices.Sort(ratios)
	return []float64{quantile(ratios, 0.025), quantile(ratios, 0.975)}
}

// tabulate groups the correct rounds, which are in the order of their workloads.
func tabulate(rows []row) (results []*result) {
	for len(rows) > 0 {
		end := slices.IndexFunc(rows, func(r row) bool { return r.Workload != rows[0].Workload })
		if end < 0 {
			end = len(rows)
		}
		for _, m := range measures {
			r := &result{Suite: rows[0].Suite, Workload: rows[0].Workload, Measure: m.Key, Label: m.Label, Unit: m.Unit}
			for _, name := range targetNames {
				s := &series{Target: name}
				for _, each := range rows[:end] {
					if value, measured := each.Values[m.Key]; measured && each.Target == name {
						s.sorted = append(s.sorted, value)
					}
				}
				if s.Rounds = len(s.sorted); s.Rounds > 0 {
					slices.Sort(s.sorted)
					s.P10, s.Median, s.P90 = quantile(s.sorted, 0.1), quantile(s.sorted, 0.5), quantile(s.sorted, 0.9)
					r.Series = append(r.Series, s)
				}
			}
			for _, s := range r.Series {
				if base := r.on(direct); base != nil && base != s && base.Median > 0 {
					s.ToDirect = s.Median / base.Median
				}
			}
			if len(r.Series) > 0 {
				results = append(results, r)
			}
		}
		rows = rows[end:]
	}
	return results
}

// minFormalRounds is the fewest rounds from which a published median may come.
const minFormalRounds = 3

func (b *bench) summarise(baseline *summary, runErr error) *summary {
	s := &summary{
		Format: summaryFormat, Profile: b.profile.name, Started: b.started.UTC().Truncate(time.Second), Seconds: time.Since(b.started).Seconds(),
		Notes: b.notes, Results: tabulate(b.rows), Failures: []row{},
	}
	s.Goals = judge(s.Results)
	for _, r := range b.rows {
		if r.Error != "" {
			s.Failures = append(s.Failures, r)
		}
	}
	browsers := map[string]bool{}
	for _, t := range b.targets {
		s.Targets = append(s.Targets, listing{t.name, targetAbout[t.name], t.browser, t.missing})
		if _, version, known := strings.Cut(t.browser, "/"); known {
			browsers[version] = true
		}
	}
	few := false
	for _, r := range s.Results {
		for _, each := range r.Series {
			few = few || each.Rounds < minFormalRounds
			if baseline != nil {
				each.Before = cmp.Or(find(baseline.Results, r.Workload, r.Measure).on(each.Target), &series{}).Median
			}
		}
	}
	if baseline != nil {
		s.Baseline = baseline.Started.Format(time.RFC3339)
		for i, v := range s.Goals {
			if at := slices.IndexFunc(baseline.Goals, func(old verdict) bool { return old.Name == v.Name && old.Beside == v.Beside }); at >= 0 {
				s.Goals[i].Before = baseline.Goals[at].Value
			}
		}
	}
	for _, fault := range []struct {
		holds  bool
		reason string
	}{
		{!b.profile.formal, "the profile is not formal"},
		{few, fmt.Sprintf("a median has fewer than %d rounds", minFormalRounds)},
		{len(s.Failures) > 0, "a trial failed"},
		{runErr != nil, "the run did not end cleanly"},
		{len(browsers) > 1, "the targets run different browser versions"},
		{len(b.options.GatewayEnv) > 0, "--gateway-env changed the gateway's settings"},
	} {
		if fault.holds {
			s.Unfit = append(s.Unfit, fault.reason)
		}
	}
	s.FitToPublish = len(s.Unfit) == 0
	return s
}

// Fitness says in a sentence whether the figures may be published.
func (s *summary) Fitness() string {
	if s.FitToPublish {
		return "Fit to publish."
	}
	return "Not fit to publish: " + strings.Join(s.Unfit, "; ") + "."
}

// readBaseline returns nil for the path "".
func readBaseline(path string) (*summary, error) {
	if path == "" {
		return nil, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "summary.json")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--baseline-report: %w", err)
	}
	var s summary
	if err := json.Unmarshal(text, &s); err != nil || s.Format != summaryFormat || slices.Contains(s.Results, nil) {
		return nil, fmt.Errorf("--baseline-report: %s is not a %s summary; give the folder of an earlier run", path, summaryFormat)
	}
	return &s, nil
}
