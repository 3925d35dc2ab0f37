package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

// The runner starts its own executable for each group, so the test binary doubles as the command.
func TestMain(m *testing.M) {
	if os.Getenv("SMOKE_AS_COMMAND") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func smoke(t *testing.T, env []string, args ...string) (harness.Output, summary) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(harnesstest.Context(t), os.Args[0], append(args, "--output-dir", dir)...)
	cmd.Env = slices.Concat(os.Environ(), env, []string{"SMOKE_AS_COMMAND=1"})
	out, _ := harness.Capture(cmd)
	var s summary
	if text, err := os.ReadFile(filepath.Join(dir, "summary.json")); err == nil {
		if err := json.Unmarshal(text, &s); err != nil {
			t.Fatal(err)
		}
	}
	return out, s
}

func TestBadArgumentsNameTheRemedy(t *testing.T) {
	for want, args := range map[string][]string{
		"--list-groups":      {"--group", "protocol,nothing"},
		"leave out --target": {"--endpoint", "ws://127.0.0.1:1", "--target", "both"},
		"above 0":            {"--jobs", "0"},
		"no case applied":    {"--target", "chromium", "--group", "input", "--case", "no such case"},
	} {
		if out, _ := smoke(t, nil, args...); out.ExitCode == 0 || !strings.Contains(out.Stderr, want) {
			t.Errorf("%v gave %+v, want %q", args, out, want)
		}
	}
}

func TestAWedgedGroupIsKilledAndTheNextRuns(t *testing.T) {
	// A browser that never starts listening wedges each group.
	browser := filepath.Join(t.TempDir(), "wedged-browser")
	if err := os.WriteFile(browser, []byte("#!/bin/sh\nwhile :; do sleep 1; done\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	out, s := smoke(t, []string{harness.BrowserVariable + "=" + browser}, "--target", "chromium", "--group", "input", "--group", "capture", "--jobs", "1", "--timeout", "1s")
	if out.ExitCode != 1 || s.OK || len(s.Groups) != 2 {
		t.Fatalf("got %+v and %+v", out, s)
	}
	for _, group := range s.Groups {
		if !strings.Contains(group.Error, "--timeout") {
			t.Errorf("%s ended with %q", group.Group, group.Error)
		}
	}
	all, err := harness.Processes()
	if err != nil || slices.ContainsFunc(all, func(p harness.Process) bool { return strings.Contains(p.Command, browser) }) {
		t.Errorf("a wedged browser is left, or %v", err)
	}
}

func TestAnEndpointKeepsItsPagesAndShowsItsFailures(t *testing.T) {
	gateway := harnesstest.Gateway(t, harness.Options{})
	token := harnesstest.Token(t, gateway) // it may run no script, so the cases that send some fail
	owner := harnesstest.Dial(t, gateway.CDP, token)
	page := harnesstest.Page(t, owner, "")

	out, s := smoke(t, []string{tokenVariable + "=" + token}, "--endpoint", gateway.CDP, "--group", "tracing-and-streams,url-policy", "--case", "stream")
	if out.ExitCode != 1 || len(s.Groups) != 1 || s.Passed == 0 || s.Failed == 0 || s.PassedOnBoth != 0 {
		t.Fatalf("got %+v and %+v", out, s)
	}
	if cause, tail := strings.Index(out.Stdout, "javascript:evaluate"), strings.Index(out.Stdout, "the end of"); cause < 0 || tail < cause {
		t.Errorf("the cause does not come before the log:\n%s", out.Stdout)
	}
	if left := harnesstest.Call(t, owner, "", "Target.getTargets", nil).Get("targetInfos.#.targetId").Array(); len(left) != 1 || left[0].Str != page.TargetID {
		t.Errorf("the endpoint's pages are now %v, want only %s", left, page.TargetID)
	}

	_, s = smoke(t, []string{tokenVariable + "=" + token}, "--endpoint", gateway.CDP, "--group", "url-policy", "--case", "chrome:")
	if s.OK || s.Passed != 0 || s.NotApplicable != 1 {
		t.Errorf("a case that does not apply gave %+v", s)
	}
}

func TestAStaleCoverageClaimFails(t *testing.T) {
	err := reconcileCoverage([]suite.Result{{Group: "input", Target: suite.Gateway, Methods: []string{"Page.enable"}}}, false)
	if err == nil || !strings.Contains(err.Error(), "--update-coverage") {
		t.Errorf("got %v", err)
	}
}
