// Command bench measures the gateway beside other ways to reach the same browser binary.
// See docs/benchmark.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Profile        string        `help:"smoke is a quick check; formal has the repeats that published figures need." enum:"smoke,formal" default:"smoke"`
	List           bool          `help:"List the workloads and exit."`
	Suite          []string      `help:"Suites to run: repeated, or a comma list. Default: all." placeholder:"NAME"`
	Workload       []string      `help:"Run only workloads whose name holds one of these texts." placeholder:"TEXT"`
	Target         []string      `help:"Targets to run: gateway, gateway-script, direct, launch, browserless, endpoint. Default: all." placeholder:"NAME"`
	Browserless    string        `help:"The WebSocket URL of a running browserless." placeholder:"URL"`
	BrowserlessPID int           `help:"Its process id, for memory and CPU." name:"browserless-pid" placeholder:"PID"`
	Endpoint       string        `help:"Any other CDP endpoint, with its bearer in GATEWAY_TOKEN." placeholder:"URL"`
	EndpointPID    int           `help:"Its process id, for memory and CPU." name:"endpoint-pid" placeholder:"PID"`
	Sites          string        `help:"A rank,target CSV for the sites suite. Default: pages of the local fixture." type:"existingfile" placeholder:"FILE"`
	Budget         time.Duration `help:"Time to spend on each light workload, in place of the profile's." placeholder:"DURATION"`
	GatewayEnv     []string      `help:"KEY=value for the gateways' environment." sep:"none" placeholder:"KEY=VALUE"`
	OutputDir      string        `help:"Where the report goes." default:".artifacts/bench" type:"path"`
	BaselineReport string        `help:"An earlier report's folder or summary.json, to show what changed." type:"path" placeholder:"PATH"`
}

// A profile says how much a run measures.
type profile struct {
	name      string
	formal    bool
	budget    time.Duration // for each workload that has no fixed number of rounds
	minRounds int           // for those workloads, whatever the budget
}

var profiles = map[string]profile{
	"smoke":  {name: "smoke", budget: 300 * time.Millisecond, minRounds: 2},
	"formal": {name: "formal", formal: true, budget: 10 * time.Second, minRounds: 12},
}

// size picks a count for the profile.
func (p profile) size(smoke, formal int) int {
	if p.formal {
		return formal
	}
	return smoke
}

// Validate is called by kong.
func (o *options) Validate() error {
	for _, name := range o.Suite {
		if !slices.Contains(suites, name) {
			return fmt.Errorf("no suite is named %q; use %s", name, strings.Join(suites, ", "))
		}
	}
	for _, name := range o.Target {
		if !slices.Contains(targetNames, name) {
			return fmt.Errorf("no target is named %q; use %s", name, strings.Join(targetNames, ", "))
		}
	}
	if o.Budget < 0 {
		return errors.New("--budget must not be negative")
	}
	return nil
}

func (o *options) selects(w workload) bool {
	named := func(part string) bool { return strings.Contains(strings.ToLower(w.name), strings.ToLower(part)) }
	return (len(o.Suite) == 0 || slices.Contains(o.Suite, w.suite)) && (len(o.Workload) == 0 || slices.ContainsFunc(o.Workload, named))
}

func main() {
	var o options
	parsed := kong.Parse(&o, kong.Name("bench"), kong.Description("Measures the gateway beside a direct connection and a browser for each connection."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if !o.List {
		parsed.FatalIfErrorf(run(ctx, &o, os.Stdout))
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, w := range catalogue(profiles[o.Profile]) {
		if o.selects(w) {
			fmt.Fprintf(table, "%s\t%s\t%s\n", w.suite, w.name, strings.Join(w.targets, ", "))
		}
	}
	parsed.FatalIfErrorf(table.Flush())
}
