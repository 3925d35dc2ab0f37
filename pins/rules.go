package pins

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

// Rule names what may stand in a hole of a pinned text, or in an argument that
// the pinned function uses as more than inert data.
type Rule string

// The rules. Pin files hold these names.
const (
	AnyData       Rule = "data"
	Scalar        Rule = "scalar"
	Number        Rule = "number"
	Options       Rule = "options"
	Style         Rule = "style"
	PropertyName  Rule = "property"
	Matcher       Rule = "matcher"
	BindingName   Rule = "binding"
	BindingPrefix Rule = "binding-prefix"
	StreamerName  Rule = "streamer"
)

// Names that the clients give to their own globals.
const (
	PuppeteerPrefix = "puppeteer_"
	AriaBinding     = "__ariaQuerySelector"
	StreamerPrefix  = "__playwright_snapshot_streamer_"
)

// siblings looks up the other fields of the object that holds a value.
type siblings func(key string) cdp.Value

var rules = map[Rule]struct {
	accepts func(cdp.Value, siblings) bool // nil stands for undefined
	broken  error
	needs   capability.Set // of a hole that is filled
}{
	AnyData:       {accepts: func(cdp.Value, siblings) bool { return true }, broken: errProtoKey},
	Scalar:        {accepts: isScalar, broken: errors.New("a value in this script must be a string, a number or a boolean")},
	Number:        {accepts: isNumber, broken: errors.New("a value that goes into markup must be a number")},
	Options:       {accepts: isInjectedOptions, broken: errors.New("a custom selector engine is caller script")},
	Style:         {accepts: isInertStyle, broken: errors.New("a style sheet must be given as text, without @import or user-modify"), needs: capability.PageWrite},
	PropertyName:  {accepts: isReadableProperty, broken: errors.New("only the common properties of DOM nodes can be read by name")},
	Matcher:       {accepts: isMatcher, broken: errors.New("this matcher, or the property that it reads, is not pinned")},
	BindingName:   {accepts: isAriaBinding, broken: errors.New("only Puppeteer's own bindings are pinned")},
	BindingPrefix: {accepts: func(v cdp.Value, _ siblings) bool { return v.Is(PuppeteerPrefix) }, broken: errNotPinned},
	StreamerName:  {accepts: func(v cdp.Value, _ siblings) bool { return strings.HasPrefix(v.Text(), StreamerPrefix) }, broken: errNotPinned},
}

// readableProperties hold primitives, nodes or inert collections. Left out are
// the ways to a function, a Window, an attribute node, cookies and storage.
var readableProperties = words(`
	accept accessKey action activeElement alt ariaChecked ariaCurrent ariaDisabled ariaExpanded ariaHidden ariaLabel
	ariaPressed ariaSelected ariaValueNow assignedSlot autocomplete autofocus autoplay baseURI body cellIndex cells
	characterSet checked childElementCount childNodes children classList className clientHeight clientLeft clientTop
	clientWidth cols colSpan complete content contentDocument contentEditable contentType control controls currentSrc
	currentTime data dataset dateTime defaultChecked defaultSelected defaultValue dir disabled documentElement download
	draggable duration elements ended files firstChild firstElementChild form hash head height hidden host hostname href
	htmlFor id indeterminate index inert innerHTML innerText isConnected isContentEditable label labels lang lastChild
	lastElementChild length localName loop max maxLength method min minLength multiple muted name namespaceURI
	naturalHeight naturalWidth nextElementSibling nextSibling nodeName nodeType nodeValue offsetHeight offsetLeft
	offsetParent offsetTop offsetWidth open options origin outerHTML outerText ownerDocument parentElement parentNode
	pathname pattern paused placeholder playbackRate port previousElementSibling previousSibling protocol readOnly
	readyState rel required role rowIndex rows rowSpan scrollHeight scrollLeft scrollTop scrollWidth search selected
	selectedIndex selectedOptions selectionEnd selectionStart shadowRoot size slot spellcheck src srcset step tabIndex
	tagName target text textContent title type URL valid validationMessage validity value valueAsNumber valueMissing
	volume width willValidate`)

var matchers = words(`
	to.be.attached to.be.checked to.be.detached to.be.disabled to.be.editable to.be.empty to.be.enabled to.be.focused
	to.be.hidden to.be.in.viewport to.be.readonly to.be.visible to.contain.class to.contain.class.array
	to.contain.text.array to.have.accessible.description to.have.accessible.error.message to.have.accessible.name
	to.have.attribute to.have.attribute.value to.have.class to.have.class.array to.have.count to.have.css to.have.id
	to.have.role to.have.text to.have.text.array to.have.title to.have.url to.have.value to.have.values to.match.aria`)

var ariaBindings = words(AriaBinding + " " + AriaBinding + "All")

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func isScalar(v cdp.Value, _ siblings) bool { return v.Kind() != cdp.Map && v.Kind() != cdp.Array }

func isNumber(v cdp.Value, _ siblings) bool { return v.Kind() == cdp.Number }

func isAriaBinding(v cdp.Value, _ siblings) bool {
	return ariaBindings[strings.TrimPrefix(v.Text(), PuppeteerPrefix)]
}

// isInjectedOptions judges the options of Playwright's injected script, which
// compiles each of customEngines and, under test, publishes itself on window.
func isInjectedOptions(v cdp.Value, _ siblings) bool {
	engines := v.Get("customEngines")
	for _, option := range v.Without("customEngines").Fields() {
		if !isScalar(option, nil) {
			return false
		}
	}
	underTest := v.Get("isUnderTest")
	return engines.Kind() == cdp.Array && engines.Len() == 0 && underTest.Kind() == cdp.Bool && !underTest.True()
}

func isReadableProperty(v cdp.Value, _ siblings) bool {
	return v.Kind() == cdp.Number || readable(v.Text())
}

func readable(name string) bool {
	_, err := strconv.ParseUint(name, 10, 32)
	return err == nil || readableProperties[name]
}

// isMatcher lets to.have.property walk readable properties only: its dotted
// path would otherwise lead to ownerDocument.cookie.
func isMatcher(v cdp.Value, sibling siblings) bool {
	if !v.Is("to.have.property") {
		return matchers[v.Text()]
	}
	for name := range strings.SplitSeq(sibling("expressionArg").Text(), ".") {
		if !readable(name) {
			return false
		}
	}
	return true
}

// dataNeeds covers the React and Vue selector engines of Playwright 1.58. They compare
// any path through a component's properties, and one that holds a node leads to the cookies.
func dataNeeds(path []byte, v cdp.Value) capability.Set {
	if bytes.HasSuffix(path, []byte(".name")) && (v.Is("_react") || v.Is("_vue")) {
		return capability.StorageRead
	}
	return 0
}

var cssEscape = regexp.MustCompile(`\\(?:[[:xdigit:]]{1,6}(?:\r\n|[ \t\r\n\f])?)?`)

// isInertStyle keeps out -webkit-user-modify, and sheets from elsewhere that
// could hold it. With it an empty script element can be typed into, and then runs.
func isInertStyle(v cdp.Value, sibling siblings) bool {
	if v != nil && v.Kind() != cdp.String || sibling("url") != nil {
		return false
	}
	css := strings.ToLower(cssEscape.ReplaceAllStringFunc(v.Text(), func(escape string) string {
		code, err := strconv.ParseUint(strings.TrimSpace(escape[1:]), 16, 31)
		if err != nil {
			return ""
		}
		return string(rune(code))
	}))
	return !strings.Contains(css, "user-modify") && !strings.Contains(css, "@import")
}
