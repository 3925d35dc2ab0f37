package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"cdpgateway/internal/app"
	"cdpgateway/pins"
	"cdpgateway/pins/record"
)

type pinsCommand struct {
	List pinsListCommand `cmd:"" help:"List the client releases that work without javascript:evaluate."`
	Add  pinsAddCommand  `cmd:"" help:"Pin the Playwright or Puppeteer package installed at DIR."`
}

func (pinsCommand) Help() string { return pinsAddCommand{}.Help() }

type pinsListCommand struct{}

func (pinsListCommand) Help() string { return "Example:\n\n\tgateway pins list" }

func (pinsListCommand) Run(g *globals) error {
	c, err := g.load()
	if err != nil {
		return err
	}
	store, err := pins.Open(app.PinsDir(c))
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CLIENT\tVERSION\tOPERATIONS\tSOURCE")
	for _, release := range store.Releases() {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", release.Client, release.Version, release.Operations, release.Source)
	}
	return table.Flush()
}

type pinsAddCommand struct {
	Dir string `arg:"" help:"The client's package folder."`
}

func (pinsAddCommand) Help() string {
	return "Adding runs the package's code, and lets every token run the scripts that it sends. Add only a package that you trust.\n\n" +
		"Example:\n\n\tgateway pins add node_modules/playwright-core"
}

func (a pinsAddCommand) Run(g *globals) error {
	c, err := g.load()
	if err != nil {
		return err
	}
	client, err := record.Locate(a.Dir)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	result, err := record.Record(ctx, c.Browser, client, showProgress(client))
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted; %s was not pinned", client)
	}
	if err != nil {
		return err
	}
	path, err := pins.Save(app.PinsDir(c), result.Release, result.Signatures)
	if err != nil {
		return fmt.Errorf("save the pins: %w", err)
	}
	_, err = fmt.Printf("Pinned %s in %s: %d operations pass, and caller script is refused.\nA running gateway uses it from now on.\n",
		client, path, result.Release.Operations)
	return err
}

// showProgress draws a bar for each stage on a terminal, and otherwise names the stage.
func showProgress(client record.Client) record.Progress {
	var bar *progressbar.ProgressBar
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	return func(stage string, done, total int) {
		if done == 1 {
			title := fmt.Sprintf("%s %s", stage, client)
			if !onTerminal {
				fmt.Fprintf(os.Stderr, "%s: %d operations\n", title, total)
			}
			bar = progressbar.NewOptions(total, progressbar.OptionSetDescription(title), progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionSetVisibility(onTerminal), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done) // Progress that cannot be shown is no reason to stop.
	}
}
