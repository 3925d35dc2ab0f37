package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"cdpgateway/internal/fixture"
	"cdpgateway/internal/harness"
	"cdpgateway/internal/harness/harnesstest"
	"cdpgateway/pins/record"
)

// pinsBench is a gateway that takes uploads from scratch, and a site to drive it against.
type pinsBench struct {
	*harness.Gateway
	site    *fixture.Server
	scratch string
}

func newPinsBench(t *testing.T, options harness.Options) pinsBench {
	t.Helper()
	site, err := fixture.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(site.Close)
	scratch := t.TempDir()
	options.Config = fmt.Sprintf("[files]\nupload_roots = [%q]\n", scratch)
	return pinsBench{harnesstest.Gateway(t, options), site, scratch}
}

// run runs the catalogue, or the module of that name under e2e, with the package installed under an alias.
func (b pinsBench) run(t *testing.T, alias, module string, scripts record.Scripts, tokenFlags ...string) []record.Outcome {
	t.Helper()
	client, err := record.Locate(filepath.Join("node_modules", alias))
	if err != nil {
		t.Fatal(err)
	}
	plan := record.Plan{Socket: b.Socket("new"), Token: harnesstest.Token(t, b.Gateway, tokenFlags...), Scratch: b.scratch, Scripts: scripts}
	if module != "" {
		if plan.Sections, err = filepath.Abs(module); err != nil {
			t.Fatal(err)
		}
	}
	outcomes, err := record.Run(t.Context(), client, plan)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

// report runs a script that prints a JSON object, and decodes that.
func (b pinsBench) report(t *testing.T, into any, script harness.Script) {
	t.Helper()
	if err := json.Unmarshal([]byte(harnesstest.Node(t, script)), into); err != nil {
		t.Fatal(err)
	}
}

func requireOutcomes(t *testing.T, outcomes []record.Outcome, atLeast int) {
	t.Helper()
	for _, outcome := range outcomes {
		if outcome.Error != "" {
			t.Error(outcome)
		}
	}
	if len(outcomes) < atLeast {
		t.Errorf("%d operations ran, want at least %d", len(outcomes), atLeast)
	}
}

func furtherOperations(alias string) string {
	client, _, _ := strings.Cut(alias, "-")
	return "pins-further-" + client + ".mjs"
}

// The oldest and the newest release of each wire format are here, or in TestPinsAddBringsBackARelease.
func TestPinsCoverTheCatalogue(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	for alias, atLeast := range map[string]int{"playwright-core-1.65.2": 120, "playwright-core": 120, "puppeteer-core-24.30.0": 80} {
		t.Run(alias, func(t *testing.T) { requireOutcomes(t, b.run(t, alias, "", record.RefuseScripts), atLeast) })
	}
}

func TestPinsCoverOperationsThatWereNotRecorded(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	for _, alias := range []string{
		"playwright-core-1.58.0", "playwright-core-1.61.0", "playwright-core-1.62.1", "playwright-core-1.66.0",
		"puppeteer-core", "puppeteer-core-26.3.0",
	} {
		t.Run(alias, func(t *testing.T) {
			requireOutcomes(t, b.run(t, alias, furtherOperations(alias), record.SkipScripts), 20)
		})
	}
}

func TestPinsCoverPlaywrightsTestRunner(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	said := harnesstest.Node(t, harness.Script{Path: "node_modules/@playwright/test/cli.js", Args: []string{"test", "--config", "pins-runner"},
		Endpoint: b.Socket("new"), Token: harnesstest.Token(t, b.Gateway), Env: []string{"SITE=" + b.site.URL, "SCRATCH=" + b.scratch}})
	if !strings.Contains(said, "1 passed") {
		t.Error(said)
	}
}

// Without this, the refusals in the catalogue could be of operations that never worked.
func TestCallerScriptRunsWithTheCapability(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	for _, alias := range []string{"playwright-core", "puppeteer-core"} {
		requireOutcomes(t, b.run(t, alias, "", record.RunScripts, "--allow", "javascript:evaluate"), 15)
	}
}

func TestRefusedScriptIsExplainedAndNotLogged(t *testing.T) {
	b := newPinsBench(t, harness.Options{Env: []string{"GATEWAY_LOG_LEVEL=debug"}})
	for _, alias := range []string{"playwright-core-1.62.1", "playwright-core", "puppeteer-core"} {
		var errors map[string]string
		b.report(t, &errors, harness.Script{Path: "pins-refusals.mjs", Args: []string{alias, b.site.URL, "script"}, Endpoint: b.Socket("new"), Token: harnesstest.Token(t, b.Gateway)})
		for _, want := range []string{"unrecognized bounded runtime bootstrap", "--allow javascript:evaluate", "gateway pins add"} {
			if !strings.Contains(errors["evaluate"], want) {
				t.Errorf("%s: %q lacks %q", alias, errors["evaluate"], want)
			}
		}
	}
	const digestOfOnePlusOne = "4a1b21d876ae00c8ed5c4d1cde09c61f8a61b50fe370a801b10c339831f370ab"
	if _, err := b.WaitLog(harnesstest.Context(t), "cdp.runtime.bootstrap_rejected", `"length":3`, digestOfOnePlusOne); err != nil || strings.Contains(b.Log(), "1+1") {
		t.Errorf("the log must give the length and digest, and not the text: %v", err)
	}
}

func TestPinnedCallsThatWriteNeedTheirCapability(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	owner := harnesstest.Dial(t, b.Socket("default"), harnesstest.Token(t, b.Gateway))
	harnesstest.Page(t, owner, b.site.URL+"/pins/page.html")
	reader := harnesstest.Token(t, b.Gateway, "--deny", "page:write,file:upload")
	for _, alias := range []string{"playwright-core-1.62.1", "playwright-core", "puppeteer-core"} {
		var errors map[string]string
		b.report(t, &errors, harness.Script{Path: "pins-refusals.mjs", Args: []string{alias, b.site.URL, "write"}, Endpoint: b.Socket("default"), Token: reader})
		if len(errors) < 5 {
			t.Errorf("%s tried only %v", alias, errors)
		}
		for attempt, message := range errors {
			if !strings.Contains(message, "--allow page:write") {
				t.Errorf("%s, %s: got %q", alias, attempt, message)
			}
		}
	}
}

func TestStorageIsUnreadableWithoutTheCapability(t *testing.T) {
	b := newPinsBench(t, harness.Options{})
	full := harnesstest.Token(t, b.Gateway)
	owner := harnesstest.Dial(t, b.Socket("default"), full)
	harnesstest.Page(t, owner, b.site.URL+"/account/login")
	for _, alias := range []string{"playwright-core", "puppeteer-core"} {
		for token, mayRead := range map[string]bool{full: true, harnesstest.Token(t, b.Gateway, "--deny", "storage:read"): false} {
			var attempts map[string]struct {
				Error  string
				Leaked bool
			}
			b.report(t, &attempts, harness.Script{Path: "pins-storage.mjs", Args: []string{alias, b.site.URL, fixture.AccountSecret}, Endpoint: b.Socket("default"), Token: token})
			if len(attempts) < 9 {
				t.Errorf("%s tried only %v", alias, attempts)
			}
			for name, got := range attempts {
				refusal := ""
				if strings.HasPrefix(name, "never:") {
					refusal = "common properties"
				} else if !mayRead && !strings.HasPrefix(name, "use:") {
					refusal = "storage:read"
				}
				if got.Leaked != (mayRead && refusal == "") || !strings.Contains(got.Error, refusal) || refusal == "" && got.Error != "" {
					t.Errorf("%s, %s, with storage:read %v: got %+v", alias, name, mayRead, got)
				}
			}
		}
	}
}
