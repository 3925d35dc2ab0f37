package allowlist

import (
	_ "embed"

	"github.com/go-json-experiment/json"
)

// coverage is written by `go run ./cmd/smoke --update-coverage`.
//
//go:embed coverage.json
var coverage string

// Coverage returns the methods that each conformance group sends.
func Coverage() (byGroup map[string][]string, err error) {
	err = json.Unmarshal([]byte(coverage), &byGroup)
	return byGroup, err
}

// differences are the ways in which a client can tell the gateway from a plain
// Chromium, beyond the methods and rules that the table lists.
var differences = []string{
	"Fetch, Memory, Security and Storage commands that would reach every context are refused on a browser session; send them on a page's session.",
	"The only socket is the browser-level one: there is no /devtools/page/:id, /json/new or /json/protocol.",
	"Browser.close ends the client's session, not the browser.",
	"The default context is an off-the-record one, so its cookies and storage end with the session.",
	"Behind [egress].upstream, a response has no remoteIPAddress or remotePort.",
	"An unknown method gets Chromium's code and words, followed by a pointer to this file.",
	"Without storage:read, cookies are cut from events.",
	"A command that is pending when its CDP session detaches gets error -32001, where Chromium never answers it.",
}
