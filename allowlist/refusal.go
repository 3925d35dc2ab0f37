package allowlist

import (
	"fmt"

	"cdpgateway/internal/capability"
)

// Cause is the kind of a refusal, for logs and metrics.
type Cause string

// The causes.
const (
	UnknownMethod     Cause = "unknown_method"
	UnsupportedMethod Cause = "unsupported_method"
	MissingCapability Cause = "missing_capability"
	BadParameter      Cause = "bad_parameter"
	UnpinnedScript    Cause = "unpinned_script"
)

// Refusal says why a command was not passed on. Its text never quotes the
// command's parameters, so it is safe to log.
type Refusal struct {
	Cause Cause
	Why   string // the cause and the remedy

	// Of the text that an UnpinnedScript command was to run.
	Length int
	Digest string
}

func (r *Refusal) Error() string { return r.Why }

func badParameter(format string, args ...any) *Refusal {
	return &Refusal{Cause: BadParameter, Why: fmt.Sprintf(format, args...)}
}

// require refuses what, unless the client holds needs.
func (g *Guard) require(needs capability.Set, what string) *Refusal {
	missing := needs &^ g.held()
	switch {
	case missing == 0:
		return nil
	case g.granted.Has(missing):
		return &Refusal{Cause: MissingCapability, Why: what + " needs javascript:evaluate, which " + policyRemedy}
	}
	return &Refusal{Cause: MissingCapability, Why: what + " " + missing.Lacking()}
}

const policyRemedy = "this session's executionPolicy.javascriptEvaluation turns off; open a session with it on"
