package driver

import "fmt"

// Code names a kind of failure. Codes are public: HTTP and MCP callers branch on them.
type Code string

const (
	InvalidArgument   Code = "invalid_argument"
	PageNotFound      Code = "page_not_found"
	PageCrashed       Code = "page_crashed"
	ElementNotFound   Code = "element_not_found"
	AmbiguousElement  Code = "ambiguous_element"
	UnsuitableElement Code = "unsuitable_element"
	StaleReference    Code = "stale_reference"
	Timeout           Code = "timeout"
	Interrupted       Code = "interrupted"
	NavigationFailed  Code = "navigation_failed"
	EvaluationFailed  Code = "evaluation_failed"
)

// Error is a failed command, in words that are safe to show to its caller.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Candidates are the first matches of an ambiguous target.
	Candidates []Candidate `json:"candidates,omitempty"`
	// LastText is what a wait for text last read, if it found its element.
	LastText *string `json:"lastText,omitzero"`
}

// Candidate is one of several elements that a target matched.
type Candidate struct {
	Ref     string `json:"ref"`
	Role    string `json:"role"`
	Name    string `json:"name"`
	Element string `json:"element"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// notReady is a failure that time may cure. It becomes the command's error if time runs out.
type notReady struct{ reason *Error }

func (n notReady) Error() string { return n.reason.Message }

// after returns the error of a wait that ended for the given cause.
func (n notReady) after(code Code, cause string) *Error {
	return &Error{Code: code, Message: cause + ": " + n.reason.Message, LastText: n.reason.LastText}
}
