package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"cdpgateway/broker"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/driver"
	"cdpgateway/internal/files"
)

// The codes that are not the driver's. All are public, and listed in docs/openapi.yaml.
const (
	MissingCapability driver.Code = "missing_capability"
	ScriptDisabled    driver.Code = "script_disabled"
	Forbidden         driver.Code = "forbidden"
	Unauthorized      driver.Code = "unauthorized"
	SessionNotFound   driver.Code = "session_not_found"
	DownloadNotFound  driver.Code = "download_not_found"
	Refused           driver.Code = "refused"
	TooLarge          driver.Code = "too_large"
	Busy              driver.Code = "busy"
	Unavailable       driver.Code = "unavailable"
	BrowserError      driver.Code = "browser_error"
	Internal          driver.Code = "internal"
)

// Error is a failure as its caller sees it.
type Error struct {
	Code    driver.Code `json:"code"`
	Message string      `json:"message"`
	// Capabilities are those that the caller lacks.
	Capabilities []string           `json:"capabilities,omitempty"`
	Candidates   []driver.Candidate `json:"candidates,omitempty"`
	LastText     *string            `json:"lastText,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error with a formatted message.
func Errorf(code driver.Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// knownErrors give other packages' errors a code. With no message, the error's own is shown.
var knownErrors = []struct {
	err     error
	code    driver.Code
	message string
}{
	{broker.ErrNotFound, SessionNotFound, "no such session; it may have been closed, or unused for [session].idle_timeout"},
	{broker.ErrSessionClosed, SessionNotFound, ""},
	{broker.ErrSessionIdle, SessionNotFound, ""},
	{files.ErrClosed, SessionNotFound, ""},
	{broker.ErrNoDownload, DownloadNotFound, ""},
	{broker.ErrForbidden, Forbidden, ""},
	{broker.ErrBusy, Busy, ""},
	{broker.ErrDraining, Unavailable, ""},
	{broker.ErrLaunch, Unavailable, "the browser did not start; the gateway's log and `gateway doctor` say why"},
	{broker.ErrBrowserExited, Unavailable, "the browser exited, and its sessions with it; open a new one"},
	{broker.ErrBrowserHung, Unavailable, "the browser did not answer for [browser].hang_timeout and was ended; open a new session"},
	{files.ErrQuota, TooLarge, ""},
	{files.ErrName, driver.InvalidArgument, ""},
	{auth.ErrExpired, Unauthorized, ""},
	{auth.ErrRevoked, Unauthorized, ""},
	{auth.ErrUntrusted, Unauthorized, ""},
	{auth.ErrUnavailable, Unavailable, ""},
	{auth.ErrVerifyOnly, Refused, ""},
	{context.Canceled, driver.Interrupted, "the caller gave up"},
	{context.DeadlineExceeded, driver.Timeout, "the browser did not answer in time"},
}

// Explain turns the error of a call made under ctx into one for the caller. The cause of an
// unexpected one is only logged.
func (s *Service) Explain(ctx context.Context, err error) *Error {
	err = cmp.Or(context.Cause(ctx), err) // such as a token that has ended
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return &Error{Code: failure.Code, Message: failure.Message, Candidates: failure.Candidates, LastText: failure.LastText}
	}
	for _, known := range knownErrors {
		switch {
		case !errors.Is(err, known.err):
		case known.message != "":
			return Errorf(known.code, "%s", known.message)
		default:
			return Errorf(known.code, "%v", err)
		}
	}
	if protocol, ok := errors.AsType[*cdp.Error](err); ok {
		if _, why, byRule := strings.Cut(protocol.Message, " is refused: "); byRule {
			return Errorf(Refused, "%s", why)
		}
		return Errorf(BrowserError, "the browser answered: %s", protocol.Message)
	}
	if ctx.Err() != nil { // for a cause of the transport's own
		return Errorf(driver.Interrupted, "%v", err)
	}
	s.hub.Log.Sugar().Errorw("api.failed", "error", err)
	return Errorf(Internal, "the gateway failed; its log says why")
}
