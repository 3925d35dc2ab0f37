package driver

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/spelling"
)

// maxTimeoutMs bounds how long one command may hold a page.
const maxTimeoutMs = 300_000

// Command is one thing that HTTP and MCP callers can do to a page.
type Command struct {
	// Name ends the command's HTTP path. Tool is its name in MCP.
	Name, Tool  string
	Capability  capability.Set
	Description string
	Params      reflect.Type
	// Bind decodes the command's JSON parameters. The function it returns yields a File or a value for JSON.
	Bind func(params []byte) (func(context.Context, *Page) (any, error), error)
}

// Commands is the whole command set.
var Commands = []Command{
	command("navigate", "navigate", capability.PageWrite, (*Page).Navigate,
		"Load a URL. Returns the final URL, the title and the HTTP status."),
	command("activate", "page_activate", capability.PageWrite, (*Page).Activate,
		"Bring a page to the front."),
	command("snapshot", "a11y_snapshot", capability.PageRead, (*Page).Snapshot,
		"Read the accessibility tree of the page or of one element. Other tools accept each line's ref."),
	command("text", "get_text", capability.PageRead, (*Page).Text,
		"Read the visible text of the page or of one element, or a field's value. For a frame's text, name the frame."),
	command("wait-for", "wait_for", capability.PageRead, (*Page).WaitFor,
		"Wait until an element or text is visible or gone, or until the URL contains some text."),
	command("click", "click", capability.PageWrite, (*Page).Click,
		"Click an element once it can take a click, and wait for any navigation that follows."),
	command("fill", "type_text", capability.PageWrite, (*Page).Fill,
		"Replace the text of a field at once, with no key events; press_key gives those."),
	command("select", "select_option", capability.PageWrite, (*Page).Select,
		"Choose options of a <select> by value or label."),
	command("press", "press_key", capability.PageWrite, (*Page).Press,
		"Press a key or chord, on an element or wherever the focus is."),
	command("upload", "upload_file", capability.PageWrite|capability.FileUpload, (*Page).Upload,
		"Give files that were uploaded to the session to a file input, or click a button and give them to the file chooser that it opens."),
	command("screenshot", "screenshot", capability.ArtifactCapture, (*Page).Screenshot,
		"Capture the viewport, the whole page or one element."),
	command("pdf", "pdf", capability.ArtifactCapture, (*Page).PDF,
		"Print the page as a PDF."),
	command("evaluate", "evaluate_javascript", capability.JavaScriptEvaluate, (*Page).Evaluate,
		"Evaluate a JavaScript expression. The session's executionPolicy.javascriptEvaluation must be on."),
}

// OwnNeeds are the capabilities that the driver's transport must have beyond its caller's: to
// attach, to run the driver's scripts, and to keep a background page drawing.
const OwnNeeds = capability.SessionRead | capability.PageRead | capability.JavaScriptEvaluate | capability.BrowserMutate

func (l Limit) checkLimit() error {
	if l.TimeoutMs < 0 || l.TimeoutMs > maxTimeoutMs {
		return Errorf(InvalidArgument, "timeoutMs must be between 1 and %d", maxTimeoutMs)
	}
	return nil
}

func command[P interface{ checkLimit() error }, R any](name, tool string, needs capability.Set, method func(*Page, context.Context, P) (R, error), description string) Command {
	bind := func(text []byte) (func(context.Context, *Page) (any, error), error) {
		var params P
		if err := DecodeParams(text, &params); err != nil {
			return nil, err
		}
		return func(ctx context.Context, p *Page) (any, error) { return method(p, ctx, params) }, params.checkLimit()
	}
	return Command{name, tool, needs, description, reflect.TypeFor[P](), bind}
}

// DecodeParams reads a JSON object strictly into a struct. No text at all is an empty object.
func DecodeParams(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	err := json.Unmarshal(text, into, json.RejectUnknownMembers(true))
	mismatch, isMismatch := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return nil
	case !isMismatch:
		return Errorf(InvalidArgument, "the parameters are not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	case mismatch.JSONPointer == "":
		return Errorf(InvalidArgument, "the parameters must be a JSON object")
	}
	path := strings.ReplaceAll(string(mismatch.JSONPointer[1:]), "/", ".")
	if !errors.Is(err, json.ErrUnknownName) {
		return Errorf(InvalidArgument, "%s must be %s", path, typeWords[mismatch.GoType.Kind()])
	}
	known := memberNames(mismatch.GoType)
	if len(known) == 0 {
		return Errorf(InvalidArgument, "unknown parameter %q; there are none", path)
	}
	given := mismatch.JSONPointer.LastToken()
	if nearest := spelling.Nearest(given, known); spelling.IsSlip(given, nearest) {
		return Errorf(InvalidArgument, "unknown parameter %q; did you mean %q?", path, nearest)
	}
	return Errorf(InvalidArgument, "unknown parameter %q; the parameters are %s", path, strings.Join(known, ", "))
}

var typeWords = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Int64: "a whole number",
	reflect.Slice: "an array", reflect.Struct: "an object",
}

func memberNames(object reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(object) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}
