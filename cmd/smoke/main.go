// Command smoke is the conformance suite. It asks whether a client can tell the gateway from a
// plain Chromium, other than by a documented refusal. See docs/conformance.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"

	"cdpgateway/cmd/smoke/groups"
	"cdpgateway/cmd/smoke/suite"
)

// tokenVariable holds the bearer for --endpoint.
const tokenVariable = "GATEWAY_TOKEN"

type options struct {
	ListGroups     bool          `help:"List the groups and exit."`
	Group          []string      `help:"Groups to run: repeated, or a comma list. Default: all." placeholder:"NAME"`
	SkipGroup      []string      `help:"Groups to leave out." placeholder:"NAME"`
	Case           string        `help:"Run only the cases whose name holds this text." placeholder:"TEXT"`
	Target         string        `help:"chromium, gateway or both (the default)." enum:",chromium,gateway,both" default:""`
	Endpoint       string        `help:"Test the CDP endpoint at this http(s) or ws(s) URL, with the bearer in GATEWAY_TOKEN." placeholder:"URL"`
	Jobs           int           `help:"Groups to run at once. With --endpoint it is always 1." default:"2"`
	Timeout        time.Duration `help:"Time limit for one group on one target." default:"10m"`
	OutputDir      string        `help:"Where summary.json and each group's log and result go." default:".artifacts/smoke" type:"path"`
	Seed           uint64        `help:"Seed of the differential group's first sequence." default:"1"`
	Scale          int           `help:"Multiplies the counts of the target-lifecycle and differential groups." default:"1"`
	UpdateCoverage bool          `help:"Record which methods the groups that ran have sent, for docs/cdp-support.json."`

	Worker suite.Target `hidden:""` // run one group on this target in this process
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case o.Jobs < 1 || o.Scale < 1 || o.Timeout <= 0:
		return errors.New("--jobs, --scale and --timeout must be above 0")
	case o.Endpoint != "" && o.Target != "":
		return errors.New("--endpoint is the target: leave out --target")
	case o.UpdateCoverage && (!o.sendsEverything() || !slices.Contains(o.targets(), suite.Gateway)):
		return errors.New("--update-coverage needs whole groups with the default seed, run on the gateway")
	}
	for _, name := range slices.Concat(o.Group, o.SkipGroup) {
		if !slices.ContainsFunc(groups.All(), func(g *suite.Group) bool { return g.Name == name }) {
			return fmt.Errorf("no group is named %q: see --list-groups", name)
		}
	}
	return nil
}

// sendsEverything reports whether the groups send what their coverage was recorded from.
func (o *options) sendsEverything() bool { return o.Case == "" && o.Seed == 1 }

func (o *options) targets() []suite.Target {
	switch {
	case o.Endpoint != "":
		return []suite.Target{suite.Endpoint}
	case o.Target == "" || o.Target == "both":
		return []suite.Target{suite.Chromium, suite.Gateway}
	}
	return []suite.Target{suite.Target(o.Target)}
}

func (o *options) groups() []*suite.Group {
	return slices.DeleteFunc(groups.All(), func(g *suite.Group) bool {
		return len(o.Group) > 0 && !slices.Contains(o.Group, g.Name) || slices.Contains(o.SkipGroup, g.Name)
	})
}

func main() {
	var o options
	parsed := kong.Parse(&o, kong.Name("smoke"), kong.Description("Checks that the gateway behaves as a plain Chromium does."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case o.ListGroups:
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, g := range o.groups() {
			fmt.Fprintf(table, "%s\t%s\n", g.Name, g.About)
		}
		parsed.FatalIfErrorf(table.Flush())
	case o.Worker != "":
		parsed.FatalIfErrorf(work(ctx, &o))
	default:
		parsed.FatalIfErrorf(run(ctx, &o, os.Stdout))
	}
}
