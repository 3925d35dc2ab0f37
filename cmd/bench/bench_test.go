package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness/harnesstest"
)

func TestRotationIsFair(t *testing.T) {
	entrants := []string{"a", "b", "c"}
	first, follows := map[string]int{}, map[string]int{}
	for round := range 6 {
		order := rotation(entrants, round)
		first[order[0]]++
		follows[order[0]+order[1]]++
		follows[order[1]+order[2]]++
	}
	if got := fmt.Sprint(first, follows); got != "map[a:2 b:2 c:2] map[ab:2 ac:2 ba:2 bc:2 ca:2 cb:2]" {
		t.Error(got)
	}
}

func TestOnlyCorrectRoundsAreTimed(t *testing.T) {
	b := &bench{options: &options{}, profile: profiles["formal"], started: time.Now(), sampler: &sampler{}, targets: []*target{{name: gateway}, {name: direct}}}
	rounds := 0
	b.measure(t.Context(), workload{suite: "commands", name: fillAndRead, targets: long, rounds: 4, warmUps: 1,
		open: func(_ context.Context, _ *bench, on *target) (trial, error) {
			return trial{once: func(context.Context) (values, error) {
				if on.name == direct {
					return values{"time": 10}, nil
				}
				// The warm-up is slow, and the second round is quick and wrong.
				if rounds++; rounds == 3 {
					return values{"time": 0.1}, errors.New("wrong answer from ws://user:key@host/?token=key")
				}
				return values{"time": []float64{0, 500, 7, 0, 9, 8}[rounds]}, nil
			}}, nil
		}})
	s := b.summarise(nil, nil)
	if ours := s.Results[0].on(gateway); ours.Rounds != 3 || ours.Median != 8 || ours.ToDirect != 0.8 {
		t.Errorf("the gateway's series is %+v", ours)
	}
	if s.FitToPublish || len(s.Failures) != 1 || strings.Contains(s.Failures[0].Error, "key") {
		t.Errorf("fit: %v; failures: %+v", s.FitToPublish, s.Failures)
	}
}

func TestGoalsAreJudgedTheRightWayUp(t *testing.T) {
	var rows []row
	add := func(workload, measure string, byTarget map[string]float64) {
		for target, value := range byTarget {
			rows = append(rows, row{Workload: workload, Target: target, Values: values{measure: value}})
		}
	}
	add(connect, "usable", map[string]float64{gateway: 10, launch: 130})
	add(wholeSessions, "rate", map[string]float64{gateway: 8, launch: 4})
	add(largeResult, "time", map[string]float64{gatewayScript: 40, direct: 100})
	add("another", "time", map[string]float64{gateway: 110, gatewayScript: 110, direct: 100})
	add(idleSessions, "sessionRSS", map[string]float64{gateway: 1.5})
	for target, value := range map[string]float64{gatewayScript: 102, direct: 100} {
		rows = append(rows, row{Suite: pageCommandSuite, Workload: "a command", Target: target, Values: values{"time": value}})
	}
	got := map[string]string{}
	for _, v := range judge(tabulate(rows)) {
		got[v.Name+"|"+v.Beside] = v.Status + " " + v.Measured()
	}
	for goal, want := range map[string]string{
		"Connect to usable page, times quicker|launch":              "met 13.0",
		"Connect to usable page, times quicker|browserless":         "not measured ",
		"Whole sessions a second with 4 clients, times more|launch": "missed 2.00",
		"8 MB result, share of the time|direct":                     "met 0.400",
		"Page commands, the worst|direct":                           "missed 1.02",
		"Any other workload, the worst|direct":                      "missed 1.10",
		"Pinned operations, the worst|javascript:evaluate":          "met 1.00",
		"Gateway's own process per idle session at 100, MB|":        "missed 1.50",
	} {
		if got[goal] != want {
			t.Errorf("%s: got %q, want %q", goal, got[goal], want)
		}
	}
}

func TestSiteListsAsPeopleSaveThem(t *testing.T) {
	want := []string{"https://a.test", "http://b.test/x?y=1,2"}
	for name, text := range map[string]string{
		"plain":         "rank,target\n1,a.test\n2,\"http://b.test/x?y=1,2\"\n",
		"other columns": "note,target,rank\nx,a.test,1\n,\"http://b.test/x?y=1,2\",2\n",
		"no header":     "2,\"http://b.test/x?y=1,2\"\n1,a.test",
		"a spreadsheet": "\ufeffRank, Target,\r\n1, a.test ,\r\n,,\r\n2,\"http://b.test/x?y=1,2\",\r\n\r\n",
	} {
		if got, err := parseSites(strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for text, cause := range map[string]string{
		"rank,target\n": "no site", "1;a.test\n": "line 1", "1,a.test\nb.test\n": "line 2", "1,file:///x\n": "http(s)", "1,a b\n": "line 1",
		"1,http://a.test/?y=1,2\n": "comma", "N/A,a.test\n": "whole number",
	} {
		if _, err := parseSites(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

func TestSimilarityCountsRepeats(t *testing.T) {
	for pair, want := range map[[2]string]float64{{"", ""}: 1, {"a b", "b\na"}: 1, {"a a a", "a"}: 0.5, {"Blocked", "a b"}: 0} {
		if got := similarity(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v, want %v", pair, got, want)
		}
	}
}

// One workload of each mechanism runs for real. No speed is asserted.
func TestARunWritesItsReport(t *testing.T) {
	site, err := fixture.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer site.Close()
	dir := t.TempDir()
	sites := filepath.Join(dir, "sites.csv")
	if err := os.WriteFile(sites, fmt.Appendf(nil, "1,%s/cases/form.html\n2,%[1]s/wire/drop#<script>\n", site.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	o := &options{
		Profile: "smoke", Workload: []string{"raw round trip", "navigate + fill", "site load"}, Target: []string{gateway, direct, endpoint},
		Endpoint: harnesstest.Chromium(t).CDP, Sites: sites, OutputDir: dir, Budget: time.Millisecond,
	}
	if err := run(harnesstest.Context(t), o, io.Discard); err != nil {
		text, _ := os.ReadFile(filepath.Join(dir, "summary.md"))
		t.Fatalf("%v\n%s", err, text)
	}
	s, err := readBaseline(dir)
	if err != nil {
		t.Fatal(err)
	}
	loaded := find(s.Results, "site load and visible text", "time")
	if s.FitToPublish || len(s.Results) != 4 || len(s.Notes) != 1 || loaded.on(gateway) == nil || loaded.on(endpoint) == nil {
		t.Errorf("summary = %+v", s)
	}

	o.Workload, o.Target, o.BaselineReport, o.OutputDir = []string{"raw round trip"}, []string{direct}, dir, filepath.Join(dir, "again")
	if err := run(harnesstest.Context(t), o, io.Discard); err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || strings.HasSuffix(name, ".json") && !json.Valid(text) {
			t.Errorf("%s: %v", name, err)
		}
		return string(text)
	}
	for name, want := range map[string]string{
		"again/summary.json": `"baselineMedian"`, "again/summary.md": "missing: left out by --target", "index.html": "&lt;script&gt;",
		"rows.jsonl": `"round":2`, "environment.json": `"cores"`, "versions.json": `"playwright-core"`,
	} {
		if !strings.Contains(read(name), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	if hasProc && !strings.Contains(read("samples.jsonl"), `"pssMB"`) {
		t.Error("nothing was sampled")
	}
}
