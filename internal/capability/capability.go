// Package capability names what a token may do.
package capability

import (
	"fmt"
	"strings"
)

// Set is any number of capabilities.
type Set uint16

// The capabilities, in the order of names.
const (
	SessionRead Set = 1 << iota
	SessionWrite
	PageRead
	PageWrite
	BrowserMutate
	ArtifactCapture
	FileUpload
	FileDownload
	StorageRead
	NetworkPrivate
	JavaScriptEvaluate
	NetworkProxy
	AuthorityAdmin

	// All holds every capability.
	All = AuthorityAdmin<<1 - 1
	// Default is what a token for a named principal holds unless told otherwise.
	Default = All &^ (NetworkPrivate | JavaScriptEvaluate | NetworkProxy | AuthorityAdmin)
)

var names = [...]string{
	"session:read", "session:write", "page:read", "page:write", "browser:mutate", "artifact:capture",
	"file:upload", "file:download", "storage:read", "network:private", "javascript:evaluate",
	"network:proxy", "authority:admin",
}

// Has reports whether s holds all of other.
func (s Set) Has(other Set) bool { return s&other == other }

// Names lists the capabilities in s. It is never nil.
func (s Set) Names() []string {
	held := []string{}
	for bit, name := range names {
		if s.Has(1 << bit) {
			held = append(held, name)
		}
	}
	return held
}

func (s Set) String() string { return strings.Join(s.Names(), ",") }

// Lacking is the end of a sentence about something that needs s: cause and remedy.
func (s Set) Lacking() string {
	return fmt.Sprintf("needs the capability %s; use a token from `gateway token --allow %[1]s`", s)
}

// Named returns the capability with that name, or the empty set.
func Named(name string) Set {
	for bit, known := range names {
		if known == name {
			return 1 << bit
		}
	}
	return 0
}

// Parse reads a comma list of names.
func Parse(list string) (Set, error) {
	var set Set
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		one := Named(strings.ToLower(name))
		if one == 0 {
			return 0, fmt.Errorf("unknown capability %q; choose from %s", name, strings.Join(names[:], ", "))
		}
		set |= one
	}
	return set, nil
}
