package main

import (
	"os"

	"cdpgateway/internal/app"
	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/control"
	"cdpgateway/internal/mcp"
)

type mcpCommand struct {
	Allow []string `help:"Capabilities to add to those of the operator's own token, as a comma list." placeholder:"CAPS"`
	Deny  []string `help:"Capabilities to take away." placeholder:"CAPS"`
}

func (mcpCommand) Help() string {
	return "Example, in an MCP client's config:\n\n\t" + `{"mcpServers": {"browser": {"command": "gateway", "args": ["mcp"]}}}`
}

func (cmd mcpCommand) Run(g *globals) error {
	principal, capabilities, err := mintCommand{Allow: cmd.Allow, Deny: cmd.Deny}.grant()
	if err != nil {
		return err
	}
	c, err := g.load()
	if err != nil {
		return err
	}
	// An editor starts this with every window, so no browser runs until a session needs one.
	c.Browser.Spare, c.Browser.WarmPages = false, 0
	ctx, stop := untilSignal()
	defer stop()
	running, err := app.Start(c, audit.NewLogger(c.Log))
	if err != nil {
		return err
	}
	defer running.Close()
	return mcp.Stdio{
		Service:    control.New(running.Hub),
		Caller:     control.Caller{Grant: auth.Grant{Principal: principal, Capabilities: capabilities}},
		MaxMessage: int(c.Limits.MessageSize), ConfigFile: g.Config,
	}.Serve(ctx, os.Stdin, os.Stdout)
}
