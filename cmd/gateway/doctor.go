package main

import (
	"errors"
	"os"

	"golang.org/x/term"

	"cdpgateway/internal/doctor"
)

type doctorCommand struct {
	portFlags
	JSON bool `name:"json" help:"Print the checks as JSON."`
}

func (doctorCommand) Help() string { return "Example:\n\n\tgateway doctor --cdp-port 9333" }

func (cmd doctorCommand) Run(g *globals) error {
	ctx, stop := untilSignal()
	defer stop()
	c, configErr := g.load()
	cmd.apply(&c)
	report := doctor.Examine(ctx, c, configErr)
	var err error
	if cmd.JSON {
		err = printJSON(report)
	} else {
		err = report.Print(os.Stdout, term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "")
	}
	if err == nil && !report.OK {
		err = errors.New("a check failed")
	}
	return err
}
