package main

type serveCommand struct{ httpPortFlag }

func (serveCommand) Help() string { return "Example:\n\n\tgateway serve --port 8080" }

func (cmd serveCommand) Run(g *globals) error {
	c, err := g.load()
	if err != nil {
		return err
	}
	cmd.apply(&c)
	return runDaemon(g, c)
}
