package record

import (
	"bytes"
	"regexp"
	"strings"

	"cdpgateway/internal/cdp"
	"cdpgateway/pins"
)

// holed lists the texts into which Playwright writes values. Each group of a
// pattern is a hole, and the pattern is tried on the text's end.
var holed = []struct {
	pattern *regexp.Regexp
	holes   []pins.Rule
}{
	{ending(`\.InjectedScript\(\)\)\(globalThis, (\{.*\})\);\s*\}\)\(\);\s*`), []pins.Rule{pins.Options}},
	{ending(`\n\}\)\((undefined|".*"), (true|false), (true|false), (true|false)\)`), []pins.Rule{pins.Style, pins.Scalar, pins.Scalar, pins.Scalar}},
	{ending(`script\.collect\((true|false)\);\s*\}\)\(\)`), []pins.Rule{pins.Scalar}},
	{ending(`script\.collect\(\{ indexedDB: (true|false), opfs: (true|false) \}\);\s*\}\)\(\)`), []pins.Rule{pins.Scalar, pins.Scalar}},
	{ending(`script\.restore\((undefined|\{.*\})\);\s*\}\)\(\)`), []pins.Rule{pins.AnyData}},
	{ending(`script\.restore\((undefined|\{.*\}), (true|false)\);\s*\}\)\(\)`), []pins.Rule{pins.AnyData, pins.Scalar}},
	{ending(`^\w+Storage\.(?:get|remove)Item\(("[^"]*")\)`), []pins.Rule{pins.Scalar}},
	{ending(`^\w+Storage\.setItem\(("[^"]*"), ("[^"]*")\)`), []pins.Rule{pins.Scalar, pins.Scalar}},
	{ending(`__pwClock\.controller\.log\('\w+', (\d+), (\d+)\)` + initEnd), []pins.Rule{pins.Number, pins.Number}},
	{ending(`__pwClock\.controller\.(?:log\('\w+', |\w+\()(\d+)\)` + initEnd), []pins.Rule{pins.Number}},
	{ending(`\}\)\((` + streamer + `), (true|false)\)` + initEnd), []pins.Rule{pins.StreamerName, pins.Scalar}},
	{ending(`^window\[(` + streamer + `)\]\.\w+\(\)`), []pins.Rule{pins.StreamerName}},
	{ending(`^window\[(` + streamer + `)\]\.captureSnapshot\((undefined|true|false|"\w+")\)`), []pins.Rule{pins.StreamerName, pins.Scalar}},
}

const (
	streamer = `"` + pins.StreamerPrefix + `\w+"`
	initEnd  = `(?:\s*\}\)\(\);)?` // Playwright wraps an init script in a function.
	// endLength covers every hole that the catalogue fills, and spares the patterns 330 kB of bootstrap.
	endLength = 1024
)

func ending(pattern string) *regexp.Regexp { return regexp.MustCompile(pattern + `$`) }

// piecesOf cuts a text at its holes.
func piecesOf(text []byte) []pins.Piece {
	offset := max(len(text)-endLength, 0)
	var pieces []pins.Piece
	start := 0
	for _, form := range holed {
		groups := form.pattern.FindSubmatchIndex(text[offset:])
		if groups == nil {
			continue
		}
		for i, rule := range form.holes {
			piece := pins.PieceOf(text[start : offset+groups[2+2*i]])
			piece.Hole, start = rule, offset+groups[3+2*i]
			pieces = append(pieces, piece)
		}
		break
	}
	return append(pieces, pins.PieceOf(text[start:]))
}

// bootstraps tells the clients' injected scripts apart: a text is one if it has all of the marks.
var bootstraps = []struct {
	marks  []string
	yields pins.Kind
}{
	{[]string{"new (module.exports.InjectedScript())"}, pins.Injected},
	{[]string{"new (module.exports.UtilityScript())", "expression, argCount, ...argsAndHandles)"}, pins.WrappedUtility},
	{[]string{"new (module.exports.UtilityScript())", "expression, args, handles)"}, pins.InlineUtility},
	{[]string{"return module.exports.default;"}, pins.Helpers},
}

func bootstrapKind(text []byte) pins.Kind {
next:
	for _, bootstrap := range bootstraps {
		for _, mark := range bootstrap.marks {
			if !bytes.Contains(text, []byte(mark)) {
				continue next
			}
		}
		return bootstrap.yields
	}
	return ""
}

var (
	// functionText picks out the arguments that are code. A miss is caught when the page compiles it.
	functionText = regexp.MustCompile(`^\s*\(?(async\s*)?(function\b|\([^)]*\)\s*=>|\w+\s*=>)`)
	// markupSink and writeSink are second opinions on a text, from what it says instead of what it was seen to do.
	markupSink = regexp.MustCompile(`(inner|outer)HTML\s*\+?=[^=]|insertAdjacentHTML|document\.write|createElement\(["']script|\.srcdoc|setHTMLUnsafe|addUserOverlay|\.extend\(`)
	writeSink  = regexp.MustCompile(`\.(value|innerText|selected|files|scrollTop) = |\.(dispatchEvent|focus|focusNode|blurNode|fill|selectOptions|selectText|setInputFiles|scrollIntoView|setItem|createTextNode)\(`)
)

// ruleFor recognises, by the values that the catalogue and the clients put
// there, the arguments that a function uses as a name or as a style sheet.
func ruleFor(v cdp.Value) pins.Rule {
	switch text := v.Text(); {
	case text == "localName":
		return pins.PropertyName
	case strings.HasPrefix(text, "/* style probe */"):
		return pins.Style
	case strings.HasPrefix(text, "to."):
		return pins.Matcher
	case strings.HasPrefix(strings.TrimPrefix(text, pins.PuppeteerPrefix), pins.AriaBinding):
		return pins.BindingName
	case text == pins.PuppeteerPrefix:
		return pins.BindingPrefix
	case strings.HasPrefix(text, pins.StreamerPrefix):
		return pins.StreamerName
	}
	return ""
}
