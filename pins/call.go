package pins

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"cdpgateway/internal/cdp"
)

// Form is how a text reaches the page.
type Form string

// The forms. Pin files hold these names.
const (
	Expression Form = "expression" // Runtime.evaluate
	InitScript Form = "init"       // Page.addScriptToEvaluateOnNewDocument
	Function   Form = "function"   // Runtime.callFunctionOn, as it stands
	Utility    Form = "utility"    // Runtime.callFunctionOn, through Playwright's utility script
)

// Playwright's two ways to have its utility script evaluate a text, and Puppeteer's trailer.
const (
	wrapper      = "(utilityScript, ...args) => utilityScript.evaluate(...args)"
	inlinePrefix = "(utilityScript, ...handles) => utilityScript.evaluate("
	inlineSuffix = ", handles)"
	sourceURL    = "\n//# sourceURL="
)

// carriers lists the commands that carry a text, and the only parameters they may have.
var carriers = map[string]struct {
	form    Form
	textKey string
	others  []string
}{
	"Runtime.evaluate": {Expression, "expression",
		[]string{"contextId", "uniqueContextId", "returnByValue", "awaitPromise", "userGesture"}},
	"Runtime.callFunctionOn": {Function, "functionDeclaration",
		[]string{"objectId", "executionContextId", "uniqueContextId", "arguments", "returnByValue", "awaitPromise", "userGesture"}},
	"Page.addScriptToEvaluateOnNewDocument": {InitScript, "source", []string{"worldName", "runImmediately"}},
}

var errMalformed = errors.New("the call has a shape that no pinned client sends")

// CarriesScript reports whether Decode understands method.
func CarriesScript(method string) bool { return carriers[method].form != "" }

// Call is a command that carries a text, taken apart. It aliases the command's buffer.
type Call struct {
	Form Form
	Text []byte // what the client asks the page to run, without any wrapper or trailer
	This string // the object that the call is made on, if any
	// Through is the kind that This must have, for the Utility form. Each utility
	// script reads its arguments in one dialect, and would misread the other.
	Through Kind

	params  cdp.Value
	textKey string
	flags   [2]cdp.Value // isFunction and returnByValue, in the Utility form
	arguments
}

// Decode takes apart a command for which CarriesScript holds. Even after an
// error, Text is the best account of what was asked for.
func Decode(method string, params cdp.Value) (*Call, error) {
	carrier := carriers[method]
	text := params.Get(carrier.textKey)
	c := &Call{Form: carrier.form, Text: text.Bytes(), params: params, textKey: carrier.textKey}
	for key := range params.Fields() {
		if key != carrier.textKey && !slices.Contains(carrier.others, key) {
			return c, fmt.Errorf("no pinned client sends the parameter %.40q", key)
		}
	}
	this, list := params.Get("objectId"), params.Get("arguments")
	c.This = this.Text()
	if text.Kind() != cdp.String || this != nil && c.This == "" || list != nil && list.Kind() != cdp.Array {
		return c, errMalformed
	}
	switch {
	case c.Form == InitScript:
		return c, nil
	case c.Form == Function && string(c.Text) == wrapper:
		return c, c.decodeWrapped(list)
	case c.Form == Function && bytes.HasPrefix(c.Text, []byte(inlinePrefix)):
		return c, c.decodeInline(list)
	}
	c.dialect, c.list = direct{}, list
	return c, c.dropSourceURL()
}

// dropSourceURL removes the comment in which Puppeteer names its install path.
func (c *Call) dropSourceURL() error {
	body, ended := bytes.CutSuffix(c.Text, []byte("\n"))
	start := bytes.LastIndexByte(body, '\n')
	if !ended || start < 0 || !bytes.HasPrefix(body[start:], []byte(sourceURL)) {
		return nil
	}
	if slices.ContainsFunc(body[start+len(sourceURL):], func(b byte) bool { return b <= ' ' || b > '~' }) {
		return errors.New("its sourceURL comment holds more than a URL")
	}
	c.Text = body[:start]
	return nil
}

// decodeWrapped reads Playwright's form up to 1.65. The call's arguments are the
// utility script, two flags, the text, a count, that many values, and the handles.
func (c *Call) decodeWrapped(list cdp.Value) error {
	const firstValue = 5
	c.Form, c.Through, c.dialect = Utility, WrappedUtility, keyed{}
	items := slices.Collect(list.Items())
	if len(items) < firstValue {
		return errMalformed
	}
	count, ok := smallIndex(items[firstValue-1].Get("value"), len(items)-firstValue+1)
	if !ok {
		return errMalformed
	}
	values := items[1 : firstValue+count]
	for i, item := range values {
		if values[i] = item.Get("value"); item.Kind() != cdp.Map || item.Len() != min(len(values[i]), 1) {
			return errMalformed
		}
	}
	c.list = cdp.Of(values[firstValue-1:])
	return c.takeUtilityParts(items[0], values[:3], items[firstValue+count:])
}

// decodeInline reads Playwright's form from 1.66, which writes the flags, the
// text and the values as JSON into the declaration. Only handles are arguments.
func (c *Call) decodeInline(list cdp.Value) error {
	literals, ended := bytes.CutSuffix(c.Text[len(inlinePrefix):], []byte(inlineSuffix))
	literals, isFunctionUnset := bytes.CutPrefix(literals, []byte(undefined+","))
	parsed, err := cdp.ParseJSON(slices.Concat([]byte("["), literals, []byte("]")))
	var values []cdp.Value
	if isFunctionUnset {
		values = append(values, nil)
	}
	items := slices.Collect(list.Items())
	if !ended || err != nil || len(values)+parsed.Len() != 4 || len(items) == 0 {
		return errMalformed
	}
	values = slices.AppendSeq(values, parsed.Items())
	c.Form, c.Through, c.dialect, c.list = Utility, InlineUtility, tagged{}, values[3]
	if c.list.Kind() != cdp.Array {
		return errMalformed
	}
	return c.takeUtilityParts(items[0], values[:3], items[1:])
}

// takeUtilityParts takes what the two forms share. values holds the flags and the text.
func (c *Call) takeUtilityParts(utility cdp.Value, values, handles []cdp.Value) error {
	c.flags = [2]cdp.Value(values)
	for _, flag := range c.flags {
		if flag != nil && flag.Kind() != cdp.Bool {
			return errMalformed
		}
	}
	if values[2].Kind() != cdp.String || c.This == "" || objectID(utility) != c.This {
		return errMalformed
	}
	c.Text = values[2].Bytes()
	for _, handle := range handles {
		id := objectID(handle)
		if id == "" {
			return errMalformed
		}
		c.handles = append(c.handles, id)
	}
	return nil
}

// objectID returns the id in a CallArgument that holds nothing else.
func objectID(argument cdp.Value) string {
	if argument.Len() != 1 {
		return ""
	}
	return argument.Get("objectId").Text()
}

// rebuild returns the call's parameters with text for its text. Decode and Walk
// have accounted for every other byte, so what is unchanged is not copied.
func (c *Call) rebuild(text []byte) cdp.Value {
	switch c.Through {
	case WrappedUtility:
		if bytes.Equal(text, c.Text) {
			return c.params
		}
		items := slices.Collect(c.params.Get("arguments").Items())
		items[3] = cdp.Object("value", string(text))
		return c.params.With("arguments", items)
	case InlineUtility:
		declaration := append(make([]byte, 0, len(c.params)), inlinePrefix...)
		for i, literal := range [...]cdp.Value{c.flags[0], c.flags[1], cdp.Of(string(text)), c.list} {
			if i > 0 {
				declaration = append(declaration, ", "...)
			}
			declaration = appendLiteral(declaration, literal)
		}
		text = append(declaration, inlineSuffix...)
	}
	if bytes.Equal(text, c.params.Get(c.textKey).Bytes()) {
		return c.params
	}
	return c.params.With(c.textKey, string(text))
}
