// Package allowlist decides which commands a token may send and which events it
// may see. It does no I/O, and does not know who owns an id: that is the broker's.
package allowlist

//go:generate go run ./gen ../docs/cdp-support.json

import (
	"strings"

	"cdpgateway/internal/capability"
)

// Short names, for the table.
const (
	sessionRead  = capability.SessionRead
	sessionWrite = capability.SessionWrite
	pageRead     = capability.PageRead
	pageWrite    = capability.PageWrite
	mutate       = capability.BrowserMutate
	capture      = capability.ArtifactCapture
	upload       = capability.FileUpload
	download     = capability.FileDownload
	storage      = capability.StorageRead
	script       = capability.JavaScriptEvaluate
)

// reason says why no token may use a method.
type reason string

const (
	wholeBrowser reason = "it acts on the whole browser, beyond your session"
	hostDevices  reason = "it reaches the host's devices"
	hostFiles    reason = "it reaches the host's files"
	hostNetwork  reason = "it reaches the host's network around the egress policy"
	hostFacts    reason = "it describes the host and its processes"
	rawInput     reason = "it feeds unchecked binary data to the renderer"
	unfiltered   reason = "it opens a protocol channel that the gateway cannot check"
	unreviewed   reason = "how far it reaches has not been reviewed"
)

// The table's values are names, separated by white space.
type (
	needing map[capability.Set]string
	because map[reason]string
)

type domain struct {
	methods, events needing
	refused         because
}

// method is all that the table says of one method.
type method struct {
	needs   capability.Set
	refused reason // "" if it is allowed
	rule
}

var methods, events = index()

func index() (map[string]method, map[string]capability.Set) {
	methods, events := map[string]method{}, map[string]capability.Set{}
	for prefix, d := range domains {
		prefix += "."
		for needs, names := range d.methods {
			for name := range strings.FieldsSeq(names) {
				methods[prefix+name] = method{needs: needs, rule: rules[prefix+name]}
			}
		}
		for why, names := range d.refused {
			for name := range strings.FieldsSeq(names) {
				methods[prefix+name] = method{refused: why}
			}
		}
		for needs, names := range d.events {
			for name := range strings.FieldsSeq(names) {
				events[prefix+name] = needs
			}
		}
	}
	return methods, events
}

func lookup(name string) (method, bool) {
	if entry, listed := methods[name]; listed {
		return entry, true
	}
	prefix, _, _ := strings.Cut(name, ".")
	why, listed := unsupportedDomains[prefix]
	return method{refused: why}, listed
}

// Lists reports whether the table names a method, as allowed or as refused.
func Lists(name string) bool {
	_, listed := methods[name]
	return listed
}
