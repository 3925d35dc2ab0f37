package record

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cdpgateway/internal/fixture"
)

//go:embed catalogue
var catalogue embed.FS

// Scripts says what must become of the operations that carry caller script.
type Scripts string

// With RunScripts, no other operation is run.
const (
	SkipScripts   Scripts = "skip"
	RefuseScripts Scripts = "refuse"
	RunScripts    Scripts = "run"
)

// Plan is one run of the catalogue against a gateway.
type Plan struct {
	Socket   string  `json:"socket"` // each connection to it must get a session of its own
	Token    string  `json:"token"`
	Scratch  string  `json:"scratch"` // a folder that the gateway takes uploads from
	Scripts  Scripts `json:"scripts"`
	Watch    bool    `json:"watch"`              // turns the debugger on in every page
	Sections string  `json:"sections,omitempty"` // a module to run in place of the catalogue
	// Progress, unless nil, is called after each operation.
	Progress func(done, total int) `json:"-"`
}

// Outcome is how one operation went.
type Outcome struct {
	Area, Name   string
	Needs        string
	Scripted     bool   // it carries caller script, and passes by meeting the plan's Scripts
	Error        string // "" if it passed
	Milliseconds int
}

func (o Outcome) String() string { return fmt.Sprintf("%s: %s: %s", o.Area, o.Name, o.Error) }

// Run runs the operation catalogue with client, on a fixture site of its own.
// An operation that fails is an Outcome, not an error.
func Run(ctx context.Context, client Client, plan Plan) ([]Outcome, error) {
	site, err := fixture.Start()
	if err != nil {
		return nil, err
	}
	defer site.Close()
	dir, err := os.MkdirTemp("", "gateway-catalogue-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(os.CopyFS(dir, catalogue), writeUploads(plan.Scratch)); err != nil {
		return nil, err
	}
	program := []string{"node", filepath.Join(dir, "catalogue", "run.mjs")}
	if client.Name == PlaywrightPython {
		program = []string{pythonOf(client), filepath.Join(dir, "catalogue", "python", "run.py")}
	}
	input, err := json.Marshal(struct {
		Client
		Plan
		Site string `json:"site"`
	}{client, plan, site.URL + "/pins/"})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr strings.Builder
	runner := exec.CommandContext(ctx, program[0], program[1:]...)
	runner.Stdin, runner.Stderr, runner.WaitDelay = bytes.NewReader(input), &stderr, time.Second
	runner.Env = append(os.Environ(), "TMPDIR="+dir)
	stdout, err := runner.StdoutPipe()
	if err == nil {
		err = runner.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("run %s: %w; put %s on the PATH", client, err, filepath.Base(program[0]))
	}
	outcomes, err := readOutcomes(stdout, plan.Progress)
	if err != nil {
		stop()
	}
	if err := errors.Join(err, runner.Wait()); err != nil {
		return outcomes, fmt.Errorf("the catalogue stopped after %d operations with %s: %w\n%s", len(outcomes), client, err, stderr.String())
	}
	return outcomes, nil
}

func readOutcomes(stdout io.Reader, progress func(done, total int)) ([]Outcome, error) {
	lines := json.NewDecoder(stdout)
	var start struct{ Total int }
	if err := lines.Decode(&start); err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for len(outcomes) < start.Total {
		var outcome Outcome
		if err := lines.Decode(&outcome); err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, outcome)
		if progress != nil {
			progress(len(outcomes), start.Total)
		}
	}
	return outcomes, nil
}

func writeUploads(scratch string) error {
	folder := filepath.Join(scratch, "folder")
	return errors.Join(
		os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "one.txt"), []byte("one"), 0o600),
		os.WriteFile(filepath.Join(folder, "two.txt"), []byte("two"), 0o600),
	)
}
