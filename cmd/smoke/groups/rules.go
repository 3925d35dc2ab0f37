package groups

import (
	"cmp"
	"slices"

	"cdpgateway/cmd/smoke/suite"
)

// A ruleCase is one outcome of one method's parameter rule.
type ruleCase struct {
	method, name string
	passes       bool // the rule lets the command through as it is
	run          func(*T)
}

// A trial is one command that tries a rule, on a page in a context of its own.
type trial struct {
	name    string
	params  []any
	more    func(t *T, page *Session) []any // parameters that exist only at run time
	browser bool                            // it goes to the browser session
	token   []string                        // flags for `gateway token`; nil may run script
	cause   string                          // what the refusal must say; "" if the command is allowed
	risky   string                          // why it is not sent to a plain Chromium
}

var defaultToken = []string{}

func (c trial) run(t *T, method string) {
	if c.risky != "" {
		t.NeedsGateway(c.risky)
	}
	var b *Session
	if c.token == nil {
		b = t.Connect()
	} else {
		b = t.ConnectWith(c.token...)
	}
	s := b.NewPage(formPage, "browserContextId", b.NewContext())
	params := c.params
	if c.more != nil {
		params = slices.Concat(params, c.more(t, s))
	}
	if c.browser {
		s = b
	}
	if c.cause == "" {
		s.Call(method, params...)
	} else {
		s.Refused(c.cause, method, params...)
	}
}

func ruleCases() []ruleCase {
	cases := rewritingRules()
	for method, list := range trials {
		for _, c := range list {
			verdict := " is refused"
			if c.cause == "" {
				verdict = " is allowed"
			}
			cases = append(cases, ruleCase{method, c.name + verdict, c.cause == "", func(t *T) { c.run(t, method) }})
		}
	}
	slices.SortStableFunc(cases, func(a, b ruleCase) int { return cmp.Compare(a.method, b.method) })
	return cases
}

func parameterRules() *suite.Group {
	g := &suite.Group{Name: "parameter-rules", About: "Both outcomes of every parameter rule, and each kind of refusal"}
	for _, c := range ruleCases() {
		g.Add(c.method+": "+c.name, c.run)
	}
	g.Add("a method that describes the host is refused", func(t *T) { t.Connect().Refused("no token allows it", "SystemInfo.getProcessInfo") })
	g.Add("a method without its capability is refused", func(t *T) {
		t.ConnectWith("--deny", "artifact:capture").NewPage(pageOne).Refused("--allow artifact:capture", "Page.captureScreenshot")
	})
	g.Add("interception on the browser session is refused", func(t *T) { t.Connect().Refused("page's session", "Fetch.enable") })
	return g
}
