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
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
)

// A summary is the content of summary.json.
type summary struct {
	Version       int            `json:"version"`
	OK            bool           `json:"ok"`
	Started       time.Time      `json:"started"`
	Seconds       float64        `json:"seconds"`
	Seed          uint64         `json:"seed"`
	Passed        int            `json:"passed"`
	Failed        int            `json:"failed"` // cases, and groups that failed outside any case
	NotApplicable int            `json:"notApplicable"`
	PassedOnBoth  int            `json:"passedOnBoth"` // cases that passed on Chromium and on the gateway
	Groups        []suite.Result `json:"groups"`
}

func run(ctx context.Context, o *options, out io.Writer) error {
	jobs, env, err := plan(o)
	if err != nil {
		return err
	}
	s := summary{Version: 1, Started: time.Now(), Seed: o.Seed, Groups: make([]suite.Result, len(jobs))}
	var printing sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(o.Jobs)
	if o.Endpoint != "" {
		workers.SetLimit(1) // groups would close each other's pages
	}
	for i, j := range jobs {
		workers.Go(func() error {
			s.Groups[i] = j.run(ctx, o, env)
			printing.Lock()
			defer printing.Unlock()
			if ctx.Err() == nil {
				printResult(out, s.Groups[i], j.path(o.OutputDir, ".log"))
			}
			return writeJSON(j.path(o.OutputDir, ".json"), s.Groups[i])
		})
	}
	err = workers.Wait()
	s.total()
	path := filepath.Join(o.OutputDir, "summary.json")
	if err := errors.Join(err, writeJSON(path, s), context.Cause(ctx)); err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%d groups in %.0f s; %d cases passed on both targets and %d did not apply; see %s\n%d passed, %d failed\n",
		len(o.groups()), s.Seconds, s.PassedOnBoth, s.NotApplicable, path, s.Passed, s.Failed)
	switch {
	case s.Failed > 0:
		return errors.New("the suite failed")
	case !s.OK:
		return errors.New("no case applied")
	case o.sendsEverything():
		return reconcileCoverage(s.Groups, o.UpdateCoverage)
	}
	return nil
}

// plan lists the jobs, makes their folders, and builds the gateway once for all of them.
func plan(o *options) (jobs []job, env []string, err error) {
	for _, group := range o.groups() {
		for _, target := range o.targets() {
			if o.Case == "" || group.Script != "" || slices.ContainsFunc(group.Cases, func(c suite.Case) bool { return strings.Contains(c.Name, o.Case) }) {
				jobs = append(jobs, job{group, target})
			}
		}
	}
	for _, target := range o.targets() {
		if err := os.MkdirAll(filepath.Join(o.OutputDir, string(target)), 0o755); err != nil {
			return nil, nil, err
		}
		if target == suite.Gateway {
			binary, err := harness.Binary()
			if err != nil {
				return nil, nil, err
			}
			env = []string{harness.BinaryVariable + "=" + binary}
		}
	}
	return jobs, env, nil
}

func (s *summary) total() {
	s.Seconds = time.Since(s.Started).Seconds()
	passes := map[[2]string]int{}
	for _, result := range s.Groups {
		s.Passed += result.Count(suite.Passed)
		s.Failed += result.Count(suite.Failed)
		s.NotApplicable += result.Count(suite.NotApplicable)
		if result.Error != "" {
			s.Failed++
		}
		for _, c := range result.Cases {
			if key := [2]string{result.Group, c.Name}; c.Status == suite.Passed {
				if passes[key]++; passes[key] == 2 {
					s.PassedOnBoth++
				}
			}
		}
	}
	s.OK = s.Failed == 0 && s.Passed > 0
}

// printResult prints a line for the group and, if it failed, each cause and then the end of its log.
func printResult(out io.Writer, r suite.Result, logPath string) {
	verdict := "ok"
	switch {
	case !r.OK():
		verdict = "FAIL"
	case r.Count(suite.Passed) == 0:
		verdict = "n/a"
	}
	fmt.Fprintf(out, "%-4s  %-23s %-8s %3d passed %2d failed %2d not applicable %6.1f s\n",
		verdict, r.Group, r.Target, r.Count(suite.Passed), r.Count(suite.Failed), r.Count(suite.NotApplicable), r.Seconds)
	if r.OK() {
		return
	}
	for _, c := range r.Cases {
		if c.Status == suite.Failed {
			fmt.Fprintf(out, "      ✗ %s\n%s\n", c.Name, indent(c.Cause, "        "))
		}
	}
	if r.Error != "" {
		fmt.Fprintf(out, "      ✗ outside any case\n%s\n", indent(r.Error, "        "))
	}
	if log, err := os.ReadFile(logPath); err == nil {
		fmt.Fprintf(out, "      the end of %s:\n%s\n", logPath, indent(harness.Tail(string(log), 12), "      | "))
	}
}

func indent(text, prefix string) string { return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) }

func writeJSON(path string, content any) error {
	text, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
