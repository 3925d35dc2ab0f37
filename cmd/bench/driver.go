package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"cdpgateway/internal/harness"
)

// A driver is the Node process that runs the real clients. It takes one request at a time.
type driver struct {
	cmd     *exec.Cmd
	input   io.WriteCloser
	answers chan answer // closed when the process ends
	serial  int
}

type answer struct {
	Serial int
	Values values
	Text   string
	Error  string
}

// A setup is what a workload of e2e/bench/workloads.mjs is opened with.
type setup struct {
	Target *target `json:"target"`
	Site   string  `json:"site"`
	Count  int     `json:"count"`  // steps in a round
	Path   string  `json:"path"`   // a page of the fixture site
	Want   string  `json:"want"`   // what that page must show
	InPage string  `json:"inPage"` // see timeInPage
}

func startDriver() (*driver, error) {
	cmd, err := harness.Script{Path: "bench/driver.mjs"}.Command(context.Background())
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // it outlives a Ctrl-C, to close its sessions
	d := &driver{cmd: cmd, answers: make(chan answer)}
	if d.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(d.answers)
		for lines := json.NewDecoder(output); ; {
			var a answer
			if lines.Decode(&a) != nil {
				return
			}
			d.answers <- a
		}
	}()
	return d, nil
}

func (d *driver) pid() int { return d.cmd.Process.Pid }

func (d *driver) close() {
	d.input.Close()
	for range d.answers { // late answers to requests that timed out
	}
	_ = d.cmd.Wait()
}

func (d *driver) ask(ctx context.Context, request harness.P) (answer, error) {
	d.serial++
	request["serial"] = d.serial
	if err := json.NewEncoder(d.input).Encode(request); err != nil {
		return answer{}, err
	}
	for {
		select {
		case <-ctx.Done():
			return answer{}, context.Cause(ctx)
		case a, open := <-d.answers:
			switch {
			case !open:
				return a, errors.New("the Node driver ended")
			case a.Serial != d.serial:
			case a.Error != "":
				return a, errors.New(a.Error)
			default:
				return a, nil
			}
		}
	}
}

// A clientTrial is a trial that is open in the driver.
type clientTrial struct {
	driver *driver
	id     int
}

func (b *bench) openClient(ctx context.Context, name string, t *target, s setup) (clientTrial, error) {
	s.Target, s.Site = t, b.site.URL
	c := clientTrial{driver: b.driver, id: b.driver.serial}
	_, err := b.driver.ask(ctx, harness.P{"op": "open", "id": c.id, "name": name, "setup": s})
	return c, err
}

func (c clientTrial) run(ctx context.Context, input string) (answer, error) {
	return c.driver.ask(ctx, harness.P{"op": "once", "id": c.id, "input": input})
}

func (c clientTrial) close(ctx context.Context) error {
	_, err := c.driver.ask(ctx, harness.P{"op": "close", "id": c.id})
	return err
}

// client opens the driver's workload of that name.
func client(name string, s setup) func(context.Context, *bench, *target) (trial, error) {
	return func(ctx context.Context, b *bench, t *target) (trial, error) {
		c, err := b.openClient(ctx, name, t, s)
		return trial{close: c.close, once: func(ctx context.Context) (values, error) {
			a, err := c.run(ctx, "")
			return a.Values, err
		}}, err
	}
}
