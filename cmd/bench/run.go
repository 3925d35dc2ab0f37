package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"cdpgateway/internal/fixture"
)

// trialTimeout bounds the opening, the closing and each round of a trial.
const trialTimeout = 2 * time.Minute

// A workload is one thing to measure, on each of its targets.
type workload struct {
	suite, name string
	targets     []string
	rounds      int  // 0 is as many as fit in the profile's budget
	warmUps     int  // rounds that are run and checked first, and not recorded
	settles     bool // a round leaves work behind, so the next waits for the machine to fall quiet
	open        func(context.Context, *bench, *target) (trial, error)
}

// A trial is a workload made ready on one target.
type trial struct {
	once  func(context.Context) (values, error) // runs a round, and fails if its result is wrong
	close func(context.Context) error           // may be nil
}

// values holds a round's measurements, by the key of their measure.
type values map[string]float64

// A row is one round on one target: a line of rows.jsonl. One with an error has no values.
type row struct {
	Suite    string  `json:"suite"`
	Workload string  `json:"workload"`
	Target   string  `json:"target"`
	Round    int     `json:"round"` // counts from 1; 0 is set-up, warm-up or clean-up
	At       float64 `json:"at"`    // seconds into the run
	Values   values  `json:"values,omitempty"`
	Error    string  `json:"error,omitempty"`
}

// A bench is one run.
type bench struct {
	options    *options
	profile    profile
	workloads  []workload
	started    time.Time
	site       *fixture.Server
	driver     *driver
	targets    []*target
	sampler    *sampler
	rows       []row
	notes      []string
	references []reference // for the sites suite
}

func run(ctx context.Context, o *options, out io.Writer) error {
	b := &bench{options: o, profile: profiles[o.Profile], started: time.Now()}
	b.profile.budget = cmp.Or(o.Budget, b.profile.budget)
	b.workloads = slices.DeleteFunc(catalogue(b.profile), func(w workload) bool { return !o.selects(w) })
	if len(b.workloads) == 0 {
		return errors.New("no workload matches --suite and --workload: see --list")
	}
	// Whatever can be wrong with the input is found before the run, not after it.
	baseline, err := readBaseline(o.BaselineReport)
	if err != nil {
		return err
	}
	if _, err := b.readSites(); err != nil {
		return err
	}
	if err := os.MkdirAll(o.OutputDir, 0o755); err != nil {
		return err
	}
	machine := describeMachine()
	runErr := b.measureAll(ctx, out)
	if len(b.rows) == 0 {
		return cmp.Or(runErr, errors.New("no selected workload runs on a selected target: see --list"))
	}
	r := report{Summary: b.summarise(baseline, runErr), Machine: machine, Versions: b.versions(), Samples: b.sampler.samples, rows: b.rows}
	if err := r.write(o.OutputDir); err != nil {
		return errors.Join(runErr, err)
	}
	printGoals(out, r.Summary)
	fmt.Fprintf(out, "\n%s\nReport: %s\n", r.Summary.Fitness(), filepath.Join(o.OutputDir, "index.html"))
	if failed := len(r.Summary.Failures); failed > 0 {
		return errors.Join(runErr, fmt.Errorf("%d trials gave a wrong result or none; summary.md lists them", failed))
	}
	return runErr
}

func (b *bench) measureAll(ctx context.Context, out io.Writer) (err error) {
	if b.site, err = fixture.Start(); err != nil {
		return err
	}
	defer b.site.Close()
	if b.driver, err = startDriver(); err != nil {
		return err
	}
	defer b.driver.close()
	b.sampler = startSampler(b.started)
	defer b.sampler.close()
	for _, name := range targetNames {
		t, startErr := b.startTarget(ctx, name)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, t.stop()) }()
		if b.targets = append(b.targets, t); t.missing != "" {
			fmt.Fprintf(out, "%s is missing: %s\n", name, t.missing)
		}
	}
	if slices.ContainsFunc(b.workloads, func(w workload) bool { return w.suite == "sites" }) {
		if b.references, err = b.readReferences(ctx); err != nil {
			return err
		}
	}
	for i, w := range b.workloads {
		fmt.Fprintf(out, "[%2d/%d %3.0f s] %s: %s", i+1, len(b.workloads), time.Since(b.started).Seconds(), w.suite, w.name)
		first := len(b.rows)
		b.measure(ctx, w)
		printProgress(out, b.rows[first:])
		if ctx.Err() != nil {
			return fmt.Errorf("the run was interrupted: %w", context.Cause(ctx))
		}
	}
	return nil
}

// An entrant is a trial in the rotation.
type entrant struct {
	trial
	target   *target
	failures int // in a row
}

// measure interleaves the workload's rounds on all its targets.
func (b *bench) measure(ctx context.Context, w workload) {
	var entrants []*entrant
	for _, t := range b.targets {
		if t.missing == "" && slices.Contains(w.targets, t.name) {
			e := &entrant{target: t}
			if b.attempt(ctx, w, t, 0, func(ctx context.Context) (_ values, err error) { e.trial, err = w.open(ctx, b, t); return nil, err }) {
				entrants = append(entrants, e)
			}
		}
	}
	runRound := func(round int) (ran bool) {
		for _, e := range rotation(entrants, max(round, 0)) {
			if e.failures >= maxFailures || ctx.Err() != nil {
				continue
			}
			if ran = true; w.settles {
				b.settle(ctx)
			}
			if e.failures++; b.attempt(ctx, w, e.target, round, e.once) {
				e.failures = 0
			}
		}
		return ran
	}
	for range w.warmUps {
		runRound(0)
	}
	if len(entrants) > 0 {
		b.settle(ctx)
	}
	deadline := time.Now().Add(b.profile.budget)
	for round := 1; round <= cmp.Or(w.rounds, b.profile.minRounds) || w.rounds == 0 && time.Now().Before(deadline); round++ {
		if !runRound(round) {
			break
		}
	}
	for _, e := range entrants {
		if e.close != nil {
			b.attempt(context.WithoutCancel(ctx), w, e.target, 0, func(ctx context.Context) (values, error) { return nil, e.close(ctx) })
		}
	}
}

// maxFailures is how many rounds in a row may fail before a target leaves the rotation.
const maxFailures = 5

// errFinished ends a trial that has nothing more to measure.
var errFinished = errors.New("no rounds are left")

// attempt runs a step under the sampler, and records its error or, in a counted round, its values.
func (b *bench) attempt(ctx context.Context, w workload, t *target, round int, step func(context.Context) (values, error)) bool {
	stepCtx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	r := row{Suite: w.suite, Workload: w.name, Target: t.name, Round: round, At: time.Since(b.started).Seconds()}
	// Reading PSS holds up a process's page faults, so three rounds in four, and thus the median, go without.
	if round == 0 || round%4 == 1 {
		b.sampler.watch(r, t.tree)
	}
	measured, err := step(stepCtx)
	b.sampler.rest()
	switch {
	case ctx.Err() != nil || errors.Is(err, errFinished):
	case err != nil:
		r.Error = withoutSecrets(err.Error())
		b.rows = append(b.rows, r)
	case round > 0:
		r.Values = measured
		b.rows = append(b.rows, r)
	}
	return err == nil
}

// rotation moves each entrant one place on every round, and reverses the order after each full
// turn, so that none always comes first or always follows the same neighbour.
func rotation[T any](entrants []T, round int) []T {
	if len(entrants) == 0 {
		return nil
	}
	order := slices.Clone(entrants)
	if round/len(order)%2 == 1 {
		slices.Reverse(order)
	}
	shift := round % len(order)
	return slices.Concat(order[shift:], order[:shift])
}

// settle waits until the targets have finished their background work, such as refilling a pool,
// so that it is charged to no other target's round. It gives up after two seconds.
func (b *bench) settle(ctx context.Context, more ...tree) {
	trees := slices.Clone(more)
	for _, t := range b.targets {
		trees = append(trees, t.tree)
	}
	const window = 60 * time.Millisecond
	last, quiet := cpuOf(trees...), 0
	for deadline := time.Now().Add(2 * time.Second); quiet < 2 && time.Now().Before(deadline) && ctx.Err() == nil; {
		time.Sleep(window)
		now := cpuOf(trees...)
		if quiet++; now-last > window/4 {
			quiet = 0
		}
		last = now
	}
}

// A URL's credentials and query are where hosted endpoints take their keys.
var secrets = regexp.MustCompile(`(://)[^/\s@]*@|(\?)[^\s"']+|(Bearer )\S+`)

func withoutSecrets(message string) string {
	first, _, _ := strings.Cut(message, "\nCall log:")
	return fmt.Sprintf("%.500s", secrets.ReplaceAllString(strings.Join(strings.Fields(first), " "), "$1$2$3…"))
}
