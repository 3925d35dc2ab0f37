package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	ExitCode       int // -1 if it did not start or was killed
}

// Capture runs cmd to its end. The error for an exit status other than 0 holds the end of the output.
func Capture(cmd *exec.Cmd) (Output, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = 5 * time.Second
	err := cmd.Run()
	out := Output{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s\n%s", strings.Join(cmd.Args, " "), err, Tail(out.Stdout, 60), Tail(out.Stderr, 60))
	}
	return out, err
}

// A Script is a Node program under e2e/.
type Script struct {
	Path     string   // relative to e2e/, which is also the working directory
	Args     []string // after the path
	Endpoint string   // passed as CDP_ENDPOINT
	Token    string   // passed as GATEWAY_TOKEN; "" for a plain Chromium
	Env      []string // further KEY=value pairs
}

// Command returns the script's command, not yet started.
func (s Script) Command(ctx context.Context) (*exec.Cmd, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "node", append([]string{s.Path}, s.Args...)...)
	cmd.Dir = filepath.Join(root, "e2e")
	if _, err := os.Stat(filepath.Join(cmd.Dir, "node_modules")); err != nil {
		return nil, fmt.Errorf("the Node clients are not installed; run `npm ci` in e2e/: %w", err)
	}
	cmd.Env = slices.Concat(os.Environ(), []string{"CDP_ENDPOINT=" + s.Endpoint, "GATEWAY_TOKEN=" + s.Token}, s.Env)
	return cmd, nil
}

// Run runs the script to its end.
func (s Script) Run(ctx context.Context) (Output, error) {
	cmd, err := s.Command(ctx)
	if err != nil {
		return Output{ExitCode: -1}, err
	}
	return Capture(cmd)
}
