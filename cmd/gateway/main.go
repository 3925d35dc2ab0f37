// Command gateway shares a managed Chromium with authenticated CDP clients.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"cdpgateway/internal/config"
)

// globals are the flags of every command.
type globals struct {
	Config string `help:"Read this config file in place of config.toml in GATEWAY_HOME." placeholder:"FILE"`
}

func (g *globals) load() (config.Config, error) { return config.Load(g.Config) }

type commandLine struct {
	globals

	CDP      cdpCommand      `cmd:"" name:"cdp" help:"Start the gateway with its CDP and HTTP listeners."`
	Serve    serveCommand    `cmd:"" help:"Start the gateway, with CDP off unless [cdp].enabled is set."`
	Token    tokenCommand    `cmd:"" help:"Print, inspect or revoke bearer tokens."`
	Keys     keysCommand     `cmd:"" help:"Rotate the signing key, or print its public half."`
	Pins     pinsCommand     `cmd:"" help:"List or add the client releases that a default token can use."`
	Sessions sessionsCommand `cmd:"" help:"List or close the sessions of a running gateway."`
	MCP      mcpCommand      `cmd:"" name:"mcp" help:"Serve MCP on standard input and output. Needs no daemon."`
	Play     playCommand     `cmd:"" help:"Play a scenario against a built web app, and keep its frames."`
	Doctor   doctorCommand   `cmd:"" help:"Check the set-up, and say how to fix it."`
	Version  versionCommand  `cmd:"" help:"Print the facts of this build."`
}

// exitError is an error with an exit status other than 1.
type exitError struct {
	error
	status int
}

func main() {
	var line commandLine
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parsed := kong.Parse(&line,
		kong.Name("gateway"),
		kong.Description("An authenticated Chrome DevTools Protocol gateway.\n\n"+
			"Example:\n\n\tgateway cdp\n\texport GATEWAY_TOKEN=\"$(gateway token)\""),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	if err := parsed.Run(&line.globals); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		if exit, ok := errors.AsType[exitError](err); ok {
			os.Exit(exit.status)
		}
		os.Exit(1)
	}
}
