// Package doctor checks a gateway's set-up and says how to mend it. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"cdpgateway/internal/config"
)

// Status is how a check went.
type Status string

// The statuses. Only Fail makes the set-up unusable.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Check is one line of the report.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is every check, in order.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

func healthy(name, detail string) Check { return Check{Name: name, Status: OK, Detail: detail} }

// failed splits one of our errors, which read "cause; remedy".
func failed(name string, err error) Check {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	return Check{Name: name, Status: Fail, Detail: cause, Fix: remedy}
}

// Examine runs the checks. With a config that did not load it runs no other, since
// they would describe settings that the user did not ask for.
func Examine(ctx context.Context, c config.Config, configErr error) Report {
	checks := []Check{checkConfig(c, configErr)}
	if checks[0].Status != Fail {
		checks = append(checks, checkKey(c), checkRevocations(c), checkPins(c),
			checkPort(ctx, c, "cdp-port", "[cdp].host", c.CDP.Host, c.CDP.Port),
			checkPort(ctx, c, "port", "[server].host", c.Server.Host, c.Server.Port))
		checks = append(checks, checkBrowser(ctx, c)...)
	}
	return Report{Checks: checks, OK: !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Fail })}
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer, colour bool) error {
	colours := map[Status]int{OK: 32, Warn: 33, Fail: 31}
	var text strings.Builder
	for _, check := range r.Checks {
		status := fmt.Sprintf("%-4s", check.Status)
		if colour {
			status = fmt.Sprintf("\x1b[%dm%s\x1b[0m", colours[check.Status], status)
		}
		fmt.Fprintf(&text, "%s  %-12s %s\n", status, check.Name, check.Detail)
		if check.Fix != "" {
			fmt.Fprintf(&text, "%19sfix: %s\n", "", check.Fix)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
