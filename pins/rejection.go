package pins

import (
	"errors"
	"fmt"

	"cdpgateway/internal/capability"
)

// Rejection says why a command was refused. It can be logged whole: it never holds the script.
type Rejection struct {
	Reason  string
	Length  int            // of the text that was to run, in bytes
	Digest  string         // its SHA-256
	Missing capability.Set // not empty when the call is pinned, but the token may not make it
}

// Error is the message for the user, remedy included.
func (r *Rejection) Error() string {
	if r.Missing != 0 {
		return fmt.Sprintf("%s. Use a token from `gateway token --allow %s`", r.Reason, r.Missing)
	}
	return "unrecognized bounded runtime bootstrap: " + r.Reason + ". " +
		"Your own scripts and markup need a token from `gateway token --allow javascript:evaluate`. " +
		"If `gateway pins list` lacks your client's release, run `gateway pins add DIR` on its package folder"
}

type missingCapability capability.Set

func (m missingCapability) Error() string {
	return fmt.Sprintf("this operation needs %s, which the token lacks", capability.Set(m))
}

func reject(cause error, text []byte) *Rejection {
	missing, _ := errors.AsType[missingCapability](cause)
	return &Rejection{Reason: cause.Error(), Length: len(text), Digest: PieceOf(text).Digest.String(), Missing: capability.Set(missing)}
}
