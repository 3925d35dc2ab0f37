package harness

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	startTimeout = 60 * time.Second
	stopTimeout  = 20 * time.Second
)

// A daemon is a long-running child in a process group of its own, whose output is kept line by line.
type daemon struct {
	cmd     *exec.Cmd
	lines   record[string]
	exited  chan struct{}
	exitErr error // set before exited closes
}

func startDaemon(cmd *exec.Cmd) (*daemon, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	cmd.Stdout, cmd.Stderr = input, input
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		output.Close()
		return nil, err
	}
	d := &daemon{cmd: cmd, exited: make(chan struct{})}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		reader := bufio.NewReader(output)
		for {
			line, err := reader.ReadString('\n')
			if line != "" {
				d.lines.add(strings.TrimSuffix(line, "\n"))
			}
			if err != nil {
				return
			}
		}
	}()
	go func() {
		d.exitErr = cmd.Wait()
		// A grandchild may still hold the pipe open.
		_ = output.SetReadDeadline(time.Now().Add(time.Second))
		<-drained
		output.Close()
		d.lines.end(fmt.Errorf("the process ended (%v)", cmd.ProcessState))
		close(d.exited)
	}()
	return d, nil
}

// PID returns the process id.
func (d *daemon) PID() int { return d.cmd.Process.Pid }

// Log returns everything that the process has written so far.
func (d *daemon) Log() string { return strings.Join(d.lines.all(), "\n") }

// WaitLog returns the first line, past or future, that contains every one of parts.
func (d *daemon) WaitLog(ctx context.Context, parts ...string) (string, error) {
	line, err := d.lines.wait(ctx, 0, func(line string) bool {
		for _, part := range parts {
			if !strings.Contains(line, part) {
				return false
			}
		}
		return true
	})
	if err != nil {
		return "", fmt.Errorf("no log line with %q: %w\n%s", parts, err, Tail(d.Log(), 30))
	}
	return line, nil
}

// Signal sends sig to the process alone.
func (d *daemon) Signal(sig os.Signal) error { return d.cmd.Process.Signal(sig) }

// Wait waits for the process to end, and returns an error unless its status is 0.
func (d *daemon) Wait(ctx context.Context) error {
	select {
	case <-d.exited:
		return d.exitErr
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (d *daemon) running() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}

// Kill ends the process group with SIGKILL and waits for the process.
func (d *daemon) Kill() {
	if d.running() {
		_ = syscall.Kill(-d.PID(), syscall.SIGKILL)
	}
	<-d.exited
}

// terminate sends SIGTERM and returns an error unless the process then ends cleanly and in time.
func (d *daemon) terminate() error {
	_ = d.Signal(syscall.SIGTERM)
	select {
	case <-d.exited:
		return d.exitErr
	case <-time.After(stopTimeout):
	}
	_ = d.Signal(syscall.SIGQUIT) // a Go program prints its goroutines
	select {
	case <-d.exited:
	case <-time.After(2 * time.Second):
		d.Kill()
	}
	return errors.New("still running " + stopTimeout.String() + " after SIGTERM")
}

// Tail returns the last n lines of text.
func Tail(text string, n int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
