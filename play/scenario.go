package play

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cdpgateway/internal/driver"
	"cdpgateway/internal/spelling"
)

const (
	scenarioFormat = "molen/experience-play@1"
	// maxViewport is the largest surface that Chromium draws.
	maxViewport = 16384
)

// Scenario is a checked molen/experience-play@1 document. It does not change, and can be played many times.
type Scenario struct {
	name, path string
	viewport   [2]int
	probes     []probe
	actions    []action
	warnings   []string
}

type probe struct{ name, selector string }

// action holds the fields of every type of action; actionTypes says which each type has.
type action struct {
	kind, note                                       string
	selector, text, value, path, name                string
	keys                                             []string
	from, to                                         driver.Point
	durationMs, timeoutMs, stableMs, settleMs, steps int
	fullPage                                         bool
}

// Warnings names the fields that the format does not know, which have no effect.
func (s *Scenario) Warnings() []string { return slices.Clone(s.warnings) }

// InputError says why a scenario or a folder cannot be played. No action has run.
type InputError struct {
	// Problems each name a place, such as actions[2].durationMs, and what is wrong there.
	Problems []string
}

func (e *InputError) Error() string { return strings.Join(e.Problems, "\n") }

func badInput(format string, args ...any) error {
	return &InputError{[]string{fmt.Sprintf(format, args...)}}
}

// LoadScenario reads and checks a scenario file. Its error is an *InputError.
func LoadScenario(path string) (*Scenario, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, badInput("cannot read the scenario: %v", err)
	}
	return ParseScenario(data)
}

// ParseScenario checks a whole scenario. Its error is an *InputError with every problem found.
func ParseScenario(data []byte) (*Scenario, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	var document any
	if err == nil {
		err = json.Unmarshal(data, &document)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return nil, badInput("line %d: the scenario is not valid JSON: %v", line, syntax.Err)
	}
	if err != nil {
		return nil, badInput("the scenario is not valid JSON: %v", err)
	}

	var found findings
	s := &Scenario{}
	found.object("", document, s.read)
	if len(found.problems) > 0 {
		return nil, &InputError{found.problems}
	}
	s.warnings = found.warnings
	return s, nil
}

func (s *Scenario) read(o *object) {
	if format := o.name("format"); format != "" && format != scenarioFormat {
		o.fail("format", "must be %q, not %q", scenarioFormat, format)
	}
	s.name = o.name("name")
	s.path = o.pagePath("path", o.optionalText("path"))
	s.viewport = [2]int{1280, 720}
	if size, given := o.pair("viewport", optional, "[width, height], whole numbers from 1 to 16384", func(n float64) bool { return isWhole(n, 1, maxViewport) }); given {
		s.viewport = [2]int{int(size.X), int(size.Y)}
	}
	o.each("probes", optional, func(o *object) {
		s.probes = append(s.probes, probe{o.name("name"), o.name("selector")})
	})
	frames := map[string]bool{}
	o.each("actions", required, func(o *object) {
		a := readAction(o)
		if file := fileIdentity(a.name); frames[file] {
			o.fail("name", "an earlier screenshot is already called %q", a.name)
		} else if a.name != "" {
			frames[file] = true
		}
		s.actions = append(s.actions, a)
	})
}

// fileIdentity is the same for two frames that would be one file.
func fileIdentity(name string) string {
	if runtime.GOOS == "darwin" {
		return strings.ToLower(name)
	}
	return name
}

func readAction(o *object) action {
	a := action{kind: o.name("type"), note: o.optionalText("note")}
	if kind, known := actionTypes[a.kind]; known {
		kind.read(o, &a)
		return a
	}
	if a.kind != "" {
		o.fail("type", "%q is not an action; did you mean %q?", a.kind, spelling.Nearest(a.kind, slices.Sorted(maps.Keys(actionTypes))))
	}
	o.unjudged = true
	return a
}

func isFrameName(name string) bool {
	matched, _ := regexp.MatchString(`^[A-Za-z0-9][A-Za-z0-9_-]{0,199}$`, name)
	return matched
}

// resolve turns a scenario's path into a URL, as a link on the host's first page would.
func resolve(origin, path string) string {
	path = strings.TrimSpace(path)
	scheme, _, hasColon := strings.Cut(path, ":")
	switch {
	case hasColon && !strings.ContainsAny(scheme, "/?#"):
		return path
	case strings.HasPrefix(path, "//"):
		return "http:" + path
	}
	return origin + "/" + strings.TrimPrefix(path, "/")
}
