package suite

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"cdpgateway/internal/harness"
)

// runScript runs a node:test file, whose reporter prints an Outcome a line.
func (e *environment) runScript(ctx context.Context, path string, report func(Outcome)) error {
	marker, err := e.openMarker(ctx)
	if err != nil {
		return err
	}
	socket, err := harness.Dialer{Token: e.Token}.Socket(ctx, e.Endpoint)
	if err != nil {
		return err
	}
	defaultToken, err := e.token(ctx)
	if err != nil {
		return err
	}
	settings, err := json.Marshal(P{
		"target": e.Target, "only": e.Case, "socket": socket, "marker": marker, "defaultToken": defaultToken,
		"site": e.site.URL, "crossSite": e.site.CrossSiteURL, "selfSigned": e.tls.URL, "files": e.files(), "outside": e.outside(),
	})
	if err != nil {
		return err
	}
	cmd, err := harness.Script{
		Path: path, Endpoint: e.Endpoint, Token: e.Token,
		Env: []string{"SMOKE_SETTINGS=" + string(settings), "NODE_OPTIONS=--test-reporter=./smoke/reporter.mjs"},
	}.Command(ctx)
	if err != nil {
		return err
	}
	cmd.Stderr = e.Log
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	failed, finished := false, false
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		var line struct {
			Case    *Outcome
			Methods []string
		}
		text, ours := strings.CutPrefix(lines.Text(), "smoke: ")
		switch {
		case !ours || json.Unmarshal([]byte(text), &line) != nil:
			fmt.Fprintln(e.Log, lines.Text())
		case line.Case != nil:
			failed = failed || line.Case.Status == Failed
			report(*line.Case)
		default:
			finished = true
			for _, method := range line.Methods {
				e.sent(method)
			}
		}
	}
	if err := errors.Join(lines.Err(), cmd.Wait()); !finished || err != nil && !failed {
		return errors.Join(fmt.Errorf("%s did not finish cleanly", path), err)
	}
	return nil
}

// openMarker opens a page with an address that nobody could guess. A client that sees it is
// attached to the endpoint under test, and not to some other browser.
func (e *environment) openMarker(ctx context.Context) (string, error) {
	client, err := harness.Dial(ctx, e.Endpoint, e.Token)
	if err != nil {
		return "", err
	}
	defer client.Close()
	page, err := client.NewPage(ctx)
	if err != nil {
		return "", err
	}
	url := e.site.URL + "/cases/one.html?marker=" + rand.Text()
	return url, page.Navigate(ctx, url)
}
