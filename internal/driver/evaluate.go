package driver

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"cdpgateway/internal/cdp"
)

// EvaluateParams are the parameters of Evaluate.
type EvaluateParams struct {
	Expression string `json:"expression" jsonschema:"JavaScript, run in the page's own world. A promise is awaited"`
	Limit
}

// Evaluation is an expression's value as JSON.
type Evaluation struct {
	Value cdp.Value `json:"value"`
	// Unserializable spells a value that JSON lacks, such as NaN, undefined or 1n. Value is then null.
	Unserializable string `json:"unserializable,omitzero"`
}

// Evaluate runs the caller's script. One that outlasts its limit is stopped.
func (p *Page) Evaluate(ctx context.Context, params EvaluateParams) (Evaluation, error) {
	if params.Expression == "" {
		return Evaluation{}, Errorf(InvalidArgument, "expression is required")
	}
	return run(ctx, p, params.Limit, pageTimeout, func(ctx context.Context) (Evaluation, error) {
		deadline, _ := ctx.Deadline()
		reply, err := call(ctx, p.session, runtime.Evaluate, runtime.EvaluateParams{
			Expression: params.Expression, ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(true),
			Timeout: runtime.TimeDelta(time.Until(deadline).Milliseconds() + 50),
		})
		switch {
		case refusedWith(err, "Object reference chain is too long", "Object couldn't be returned by value"):
			return Evaluation{}, Errorf(EvaluationFailed, "the value cannot be written as JSON; return plain data")
		case isDocumentGone(err):
			return Evaluation{}, Errorf(EvaluationFailed, "the page navigated before the script finished")
		case err != nil:
			return Evaluation{}, err
		}
		if thrown := reply.Get("exceptionDetails"); thrown != nil {
			if handle := thrown.Get("exception").Get("objectId").Text(); handle != "" {
				_ = send(ctx, p.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: runtime.RemoteObjectID(handle)})
			}
			return Evaluation{}, Errorf(EvaluationFailed, "%s", exceptionText(thrown))
		}
		result := reply.Get("result")
		if result.Get("type").Is("function") {
			return Evaluation{}, Errorf(EvaluationFailed, "the value is a function; to call it, write (() => { … })()")
		}
		if value := result.Get("value"); value != nil {
			return Evaluation{Value: value}, nil
		}
		return Evaluation{Value: cdp.Of(nil), Unserializable: cmp.Or(result.Get("unserializableValue").Text(), "undefined")}, nil
	})
}

// exceptionText is what was thrown, without its stack.
func exceptionText(details cdp.Value) string {
	thrown := details.Get("exception")
	if thrown == nil {
		return details.Get("text").Text()
	}
	text, _, _ := strings.Cut(objectText(thrown), "\n    at ")
	return text
}

// objectText writes a Runtime.RemoteObject much as a console does.
func objectText(object cdp.Value) string {
	value, preview := object.Get("value"), object.Get("preview")
	switch {
	case value.Kind() == cdp.String:
		return value.Text()
	case value != nil:
		return value.String()
	case preview == nil || object.Get("subtype") != nil && !object.Get("subtype").Is("array"):
		return cmp.Or(object.Get("description").Text(), object.Get("type").Text())
	}
	var members []string
	isArray := object.Get("subtype").Is("array")
	for property := range preview.Get("properties").Items() {
		member := property.Get("value").Text()
		if !isArray {
			member = property.Get("name").Text() + ": " + member
		}
		members = append(members, member)
	}
	if isArray {
		return "[" + strings.Join(members, ", ") + "]"
	}
	return "{" + strings.Join(members, ", ") + "}"
}
