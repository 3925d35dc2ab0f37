package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/harness"
)

// A progress line goes from a worker to the runner: one for each case, so that a wedged group
// still shows how far it came, and then the result.
type progress struct {
	Case   *suite.Outcome
	Result *suite.Result
}

// work is the whole life of a worker process.
func work(ctx context.Context, o *options) error {
	settings := suite.Settings{Target: o.Worker, Case: o.Case, Seed: o.Seed, Scale: o.Scale, Log: os.Stderr}
	if o.Worker == suite.Endpoint {
		settings.Endpoint, settings.Token = o.Endpoint, os.Getenv(tokenVariable)
	}
	out := json.NewEncoder(os.Stdout)
	result := o.groups()[0].Run(ctx, settings, func(c suite.Outcome) {
		fmt.Fprintf(os.Stderr, "%s: %s (%.2f s) %s\n", c.Status, c.Name, c.Seconds, c.Cause)
		_ = out.Encode(progress{Case: &c})
	})
	return out.Encode(progress{Result: &result})
}

// A job is one group on one target.
type job struct {
	group  *suite.Group
	target suite.Target
}

func (j job) path(dir, extension string) string {
	return filepath.Join(dir, string(j.target), j.group.Name+extension)
}

// run runs the job in a worker process, with a TMPDIR of its own that is removed however the worker ends.
func (j job) run(ctx context.Context, o *options, env []string) suite.Result {
	started := time.Now()
	result := suite.Result{Group: j.group.Name, Target: j.target}
	ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the group ran for over %s (--timeout)", o.Timeout))
	defer cancel()
	if err := errors.Join(j.supervise(ctx, o, env, &result), context.Cause(ctx)); err != nil {
		result.Error = err.Error()
	}
	result.Seconds = time.Since(started).Seconds()
	return result
}

func (j job) supervise(ctx context.Context, o *options, env []string, result *suite.Result) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(j.path(o.OutputDir, ".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	scratch, err := os.MkdirTemp("", "s")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cmd := exec.CommandContext(ctx, self, "--worker="+string(j.target), "--group="+j.group.Name, "--case="+o.Case,
		"--endpoint="+o.Endpoint, fmt.Sprint("--seed=", o.Seed), fmt.Sprint("--scale=", o.Scale))
	cmd.Env = slices.Concat(os.Environ(), env, []string{"TMPDIR=" + scratch})
	cmd.Stderr = log
	// Its own process group keeps a Ctrl-C from the worker, so that the runner can end the whole tree.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return killTree(cmd.Process.Pid) }
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readErr := readProgress(output, result)
	if err := cmd.Wait(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("the group's process failed: %w", err)
	}
	if ctx.Err() != nil {
		return nil // the caller reports the cause
	}
	return readErr
}

func readProgress(output io.Reader, result *suite.Result) error {
	lines := json.NewDecoder(bufio.NewReader(output))
	for {
		var line progress
		if err := lines.Decode(&line); err != nil {
			return fmt.Errorf("the group's process gave no result: %w", err)
		}
		if line.Result != nil {
			*result = *line.Result
			return nil
		}
		result.Cases = append(result.Cases, *line.Case)
	}
}

// killTree ends a worker with its gateway and browsers, which are in process groups of their own.
func killTree(root int) error {
	_ = syscall.Kill(root, syscall.SIGSTOP) // so that it starts nothing more
	tree, err := harness.Tree(root)
	for _, process := range tree {
		_ = syscall.Kill(process.PID, syscall.SIGKILL)
	}
	_ = syscall.Kill(root, syscall.SIGKILL)
	return err
}
