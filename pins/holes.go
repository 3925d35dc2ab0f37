package pins

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"cdpgateway/internal/cdp"
)

const undefined = "undefined"

// fill matches all that follows the template's first piece. Each hole is parsed
// as JSON and written afresh, so nothing but a literal can end up in it.
func (t *template) fill(text []byte) (match, error) {
	m := match{pins: t.pins, text: text}
	headLength := t.pieces[0].Length
	rest := text[headLength:]
	var tail []byte
	var broken error
	for i, piece := range t.pieces[1:] {
		value, after, ok := cutLiteral(rest)
		if !ok || len(after) < piece.Length || !piece.is(after[:piece.Length]) {
			return match{}, errNotPinned
		}
		rule := rules[t.pieces[i].Hole]
		if !rule.accepts(value, func(string) cdp.Value { return nil }) || plainJSON(value) != nil {
			broken = rule.broken
		}
		if value != nil {
			m.needs |= rule.needs
		}
		tail = append(appendLiteral(tail, value), after[:piece.Length]...)
		rest = after[piece.Length:]
	}
	switch {
	case len(rest) > 0:
		return match{}, errNotPinned
	case broken != nil:
		return match{}, broken
	case !bytes.Equal(tail, text[headLength:]):
		m.text = append(text[:headLength:headLength], tail...)
	}
	return m, nil
}

// cutLiteral splits a JSON value, or undefined as nil, off the start of text.
func cutLiteral(text []byte) (value cdp.Value, rest []byte, ok bool) {
	if rest, found := bytes.CutPrefix(text, []byte(undefined)); found {
		return nil, rest, true
	}
	// The decoder only finds the end. Lone surrogates count as invalid UTF-8 to it.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text[:len(text):len(text)]), jsontext.AllowInvalidUTF8(true))
	literal, err := decoder.ReadValue()
	if err != nil {
		return nil, nil, false
	}
	value, err = cdp.ParseJSON(literal)
	return value, text[decoder.InputOffset():], err == nil
}

func appendLiteral(dst []byte, value cdp.Value) []byte {
	if value == nil {
		return append(dst, undefined...)
	}
	return value.AppendJSON(dst)
}
