package main

import "cdpgateway/internal/config"

type httpPortFlag struct {
	Port *uint16 `help:"The HTTP listener's port (default 7777; 0 picks a free one)." placeholder:"N"`
}

func (f httpPortFlag) apply(c *config.Config) {
	if f.Port != nil {
		c.Server.Port = config.Port(*f.Port)
	}
}

type portFlags struct {
	CDPPort *uint16 `name:"cdp-port" help:"The CDP listener's port (default 9222; 0 picks a free one)." placeholder:"N"`
	httpPortFlag
}

func (f portFlags) apply(c *config.Config) {
	f.httpPortFlag.apply(c)
	if f.CDPPort != nil {
		c.CDP.Port = config.Port(*f.CDPPort)
	}
}

type cdpCommand struct{ portFlags }

func (cdpCommand) Help() string { return "Example:\n\n\tgateway cdp --cdp-port 9333" }

func (cmd cdpCommand) Run(g *globals) error {
	c, err := g.load()
	if err != nil {
		return err
	}
	cmd.apply(&c)
	c.CDP.Enabled = true
	return runDaemon(g, c)
}
