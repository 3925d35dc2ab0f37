package allowlist

import (
	"errors"

	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

// observe lets the pins follow the life of remote objects.
func (g *Guard) observe(m *cdp.Message) func(cdp.Value) cdp.Value {
	if g.pinned == nil {
		return nil
	}
	return g.pinned.Observe(m)
}

// checkPinned judges a script-carrying command from a client that may not send its own.
func (g *Guard) checkPinned(m *cdp.Message) Verdict {
	if why := g.require(pageRead, "it"); why != nil {
		return refuse(m, why)
	}
	onResult, err := g.pinned.Check(m)
	if err == nil {
		return Verdict{OnResult: onResult}
	}
	rejection, rejected := errors.AsType[*pins.Rejection](err)
	if !rejected {
		return Verdict{Reply: m.Fail(err)}
	}
	why := &Refusal{Cause: UnpinnedScript, Why: rejection.Error(), Length: rejection.Length, Digest: rejection.Digest}
	if rejection.Missing != 0 {
		why.Cause = MissingCapability
	} else if g.granted.Has(script) {
		why.Why = "unrecognized bounded runtime bootstrap: caller script needs javascript:evaluate, which " + policyRemedy
	}
	if m.Method != "Runtime.evaluate" && m.Method != "Runtime.callFunctionOn" {
		return refuse(m, why)
	}
	return Verdict{Refusal: why, Reply: m.Reply(thrown(m.Method + " is refused: " + why.Why))}
}

// thrown is the result of a script that threw. Playwright would report a protocol
// error as a navigation, and hide the reason.
func thrown(message string) cdp.Value {
	exception := cdp.Object("type", "object", "subtype", "error", "className", "Error", "description", "Error: "+message)
	return cdp.Object("result", exception, "exceptionDetails", cdp.Object(
		"exceptionId", 0, "text", "Uncaught", "lineNumber", 0, "columnNumber", 0, "exception", exception))
}
