// Package play tests `gateway play` as a command.
package play

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
)

// arguments play these actions on the example app.
func arguments(t *testing.T, actions string) (args []string, out string) {
	scenario, out := filepath.Join(t.TempDir(), "test.play.json"), t.TempDir()
	text := `{"format": "molen/experience-play@1", "name": "test", "viewport": [320, 200], "actions": [` + actions + `]}`
	if err := os.WriteFile(scenario, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	app, _ := filepath.Abs("../../examples/courier/app")
	return []string{"play", app, "--scenario", scenario, "--out-dir", out}, out
}

func TestExitStatuses(t *testing.T) {
	noBrowser := []string{harness.BrowserVariable + "=" + filepath.Join(t.TempDir(), "none")}
	for _, c := range []struct {
		actions string
		env     []string
		status  int
		error   string // in the JSON on standard output
		stderr  string
	}{
		{`{"type": "click", "selector": "#start", "note": "\u001b[2J"}`, nil, 0, "", "click #start  ( [2J)"},
		{`{"type": "wait-for", "selector": "#none", "timeoutMs": 100}`, nil, 1, "action 0 (wait-for #none)", "0  FAILED"},
		// With no browser to start, this status shows that the scenario is checked first.
		{`{"type": "wait", "durationMs": 1}, {"type": "clik"}`, noBrowser, 2, "actions[1].type", `did you mean "click"?`},
		{``, noBrowser, 3, "none", "none"},
	} {
		args, _ := arguments(t, c.actions)
		output, _ := harnesstest.Home(t, harness.Options{Env: c.env}).Run(harnesstest.Context(t), "", append(args, "--json")...)
		problem := gjson.Get(output.Stdout, "error").Str
		if output.ExitCode != c.status || !gjson.Valid(output.Stdout) || !strings.Contains(problem, c.error) ||
			(problem == "") != (c.status == 0) || !strings.Contains(output.Stderr, c.stderr) {
			t.Errorf("%s: %+v", c.actions, output)
		}
	}
}

func TestInterruptedPlay(t *testing.T) {
	args, out := arguments(t, `{"type": "screenshot", "name": "first"}, {"type": "keys", "keys": ["w"], "durationMs": 600000}`)
	command := harnesstest.Home(t, harness.Options{}).Command(harnesstest.Context(t), args...)
	stderr, _ := command.StderrPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for progress := bufio.NewScanner(stderr); progress.Scan() && !strings.Contains(progress.Text(), "screenshot first"); {
	}
	manifest := func() gjson.Result {
		text, _ := os.ReadFile(filepath.Join(out, "experience-run.json"))
		return gjson.ParseBytes(text)
	}
	// This is what a SIGKILL would leave.
	if got := manifest().Get("[error,frames.#.name]").Raw; got != `["the play did not finish",["first"]]` {
		t.Errorf("during the play: %s", got)
	}
	started, err := harness.Tree(command.Process.Pid)
	if err != nil || len(started) < 3 {
		t.Errorf("processes: %v, %v", started, err)
	}

	if err := command.Process.Signal(syscall.SIGINT); err != nil {
		t.Error(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 130 {
		t.Errorf("exit: %v", err)
	}
	if got := manifest().Get("[failedAction,frames.#.name]|@ugly").Raw; got != `[{"index":1,"type":"keys"},["first","_failure"]]` {
		t.Errorf("afterwards: %s", manifest().Raw)
	}
	running, err := harness.Processes()
	if err != nil {
		t.Fatal(err)
	}
	for _, process := range running {
		if !process.Zombie && slices.ContainsFunc(started, func(p harness.Process) bool { return p.PID == process.PID }) {
			t.Errorf("left running: %+v", process)
		}
	}
}
