package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cdpgateway/play"
)

// The exit statuses of `gateway play`.
const (
	playFailed      = 1
	playBadInput    = 2
	playCouldNotRun = 3
	playInterrupted = 130
)

type playCommand struct {
	Dir      string `arg:"" help:"The built app: the folder that holds index.html."`
	Scenario string `required:"" help:"A molen/experience-play@1 file." placeholder:"FILE"`
	OutDir   string `required:"" help:"Where to write the frames, experience-run.json and index.html." placeholder:"DIR"`
	Headed   bool   `help:"Show the browser's window."`
	JSON     bool   `name:"json" help:"Print the manifest on standard output."`
}

func (playCommand) Help() string {
	return "Example:\n\n\tgateway play dist --scenario walkthrough.play.json --out-dir .artifacts/walkthrough\n\n" +
		"Exits 0 if the play passed, 1 if it failed, 2 for a bad scenario or folder, 3 if it could not run, and 130 if interrupted."
}

func (cmd playCommand) Run(g *globals) error {
	ctx, stop := untilSignal()
	defer stop()
	var manifest *play.Manifest
	scenario, err := play.LoadScenario(cmd.Scenario)
	if err == nil {
		for _, warning := range scenario.Warnings() {
			fmt.Fprintln(os.Stderr, "warning:", printable(warning))
		}
		manifest, err = play.Run(ctx, play.Options{
			AppDir: cmd.Dir, Scenario: scenario, OutDir: cmd.OutDir, Headed: cmd.Headed, ConfigFile: g.Config, Progress: printStep,
		})
	}
	switch {
	case cmd.JSON && manifest != nil:
		os.Stdout.Write(manifest.JSON())
	case cmd.JSON:
		_ = printJSON(map[string]string{"error": err.Error()})
	case err == nil || errors.Is(err, play.ErrFailed):
		verdict := map[bool]string{true: "passed", false: "failed"}[err == nil]
		fmt.Printf("%s: %s (frames: %d, diagnostics: %d); see %s\n",
			printable(manifest.Scenario), verdict, len(manifest.Frames), len(manifest.Diagnostics), filepath.Join(cmd.OutDir, play.ReportFile))
	}
	if err == nil {
		return nil
	}
	status := playCouldNotRun
	if _, unfit := errors.AsType[*play.InputError](err); unfit {
		status = playBadInput
	} else if ctx.Err() != nil {
		status = playInterrupted
	} else if errors.Is(err, play.ErrFailed) {
		status = playFailed
	}
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return exitError{errors.New(strings.Join(lines, "\n  ")), status}
}

func printStep(step play.Step) {
	position := ""
	if step.Index >= 0 {
		position = fmt.Sprint(step.Index)
	}
	verdict := "ok"
	if step.Err != nil {
		verdict = "FAILED"
	}
	line := fmt.Sprintf("%3s  %-6s %7s  %s %s", position, verdict, step.Elapsed.Round(time.Millisecond), step.Type, step.Subject)
	if step.Note != "" {
		line += "  (" + step.Note + ")"
	}
	fmt.Fprintln(os.Stderr, printable(line))
}
