package cdp

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// DefaultMaxDepth is how deep ParseJSON lets maps and arrays nest.
const DefaultMaxDepth = 200

// ErrTooDeep reports JSON that nests deeper than allowed.
var ErrTooDeep = errors.New("nested too deeply")

// ParseJSON converts JSON to a Value. It refuses duplicate keys and invalid
// UTF-8, and keeps escaped lone surrogates.
func ParseJSON(json []byte) (Value, error) {
	return appendFromJSON(make([]byte, 0, len(json)+64), json, DefaultMaxDepth)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(json []byte) (err error) {
	*v, err = ParseJSON(json)
	return err
}

// parser converts JSON to CBOR in one pass.
type parser struct {
	in  []byte
	at  int
	out []byte
}

func appendFromJSON(dst, json []byte, maxDepth int) ([]byte, error) {
	if !utf8.Valid(json) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	p := parser{in: json, out: dst}
	if err := p.value(maxDepth); err != nil {
		return nil, err
	}
	if p.peek(); p.at < len(p.in) {
		return nil, p.expected("the end of the text")
	}
	return p.out, nil
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("expected %s at byte %d", what, p.at)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.in); p.at++ {
		if c := p.in[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// take consumes c if it is the very next byte.
func (p *parser) take(c byte) bool {
	if p.at < len(p.in) && p.in[p.at] == c {
		p.at++
		return true
	}
	return false
}

// token consumes c if it is next after white space.
func (p *parser) token(c byte) bool {
	p.peek()
	return p.take(c)
}

func (p *parser) value(depthLeft int) error {
	switch p.peek() {
	case '"':
		return p.string()
	case '{':
		return p.container(byteMap, '}', depthLeft)
	case '[':
		return p.container(byteArray, ']', depthLeft)
	case 't':
		return p.literal("true", byteTrue)
	case 'f':
		return p.literal("false", byteFalse)
	case 'n':
		return p.literal("null", byteNull)
	}
	return p.number()
}

func (p *parser) literal(word string, encoded byte) error {
	if !bytes.HasPrefix(p.in[p.at:], []byte(word)) {
		return p.expected("a value")
	}
	p.at += len(word)
	p.out = append(p.out, encoded)
	return nil
}

func (p *parser) container(kind, closer byte, depthLeft int) error {
	if depthLeft == 0 {
		return ErrTooDeep
	}
	p.at++
	start := len(p.out)
	p.out = openContainer(p.out, kind)
	var keys keySet
	for more := !p.token(closer); more; {
		if kind == byteMap {
			if err := p.key(&keys); err != nil {
				return err
			}
		}
		if err := p.value(depthLeft - 1); err != nil {
			return err
		}
		if more = p.token(','); !more && !p.take(closer) {
			return p.expected("a comma or " + string(closer))
		}
	}
	p.out = closeContainer(p.out, start)
	return nil
}

func (p *parser) key(seen *keySet) error {
	if p.peek() != '"' {
		return p.expected("a key")
	}
	start := len(p.out)
	if err := p.string(); err != nil {
		return err
	}
	if !seen.add(p.out, start) {
		return fmt.Errorf("duplicate key at byte %d", p.at)
	}
	if !p.token(':') {
		return p.expected("a colon")
	}
	return nil
}

// keySet finds duplicate keys, without allocating for the usual small map.
type keySet struct {
	few   [16]struct{ start, end uint32 }
	count int
	many  map[string]struct{}
}

// add records the key at out[start:] and reports whether it is new.
func (s *keySet) add(out []byte, start int) bool {
	key := out[start:]
	for _, span := range s.few[:s.count] {
		if bytes.Equal(out[span.start:span.end], key) {
			return false
		}
	}
	if s.count < len(s.few) {
		s.few[s.count].start, s.few[s.count].end = uint32(start), uint32(len(out))
		s.count++
		return true
	}
	if s.many == nil {
		s.many = map[string]struct{}{}
	}
	before := len(s.many)
	s.many[string(key)] = struct{}{}
	return len(s.many) > before
}

func (p *parser) digits() bool {
	start := p.at
	for p.at < len(p.in) && p.in[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at > start
}

func (p *parser) number() error {
	start := p.at
	p.take('-')
	valid := p.take('0') || p.digits()
	if p.take('.') {
		valid = p.digits() && valid
	}
	if p.take('e') || p.take('E') {
		_ = p.take('+') || p.take('-')
		valid = p.digits() && valid
	}
	number, err := strconv.ParseFloat(string(p.in[start:p.at]), 64)
	if !valid || err != nil {
		p.at = start
		return p.expected("a value")
	}
	p.out = appendNumber(p.out, number)
	return nil
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (p *parser) string() error {
	p.at++
	plain := p.plain()
	if p.take('"') {
		p.out = append(appendHead(p.out, majorUTF8, len(plain)), plain...)
		return nil
	}
	// The length is not known yet, so leave room for the longest head.
	const room = 5
	start := len(p.out)
	p.out = append(append(p.out, make([]byte, room)...), plain...)
	loneSurrogate := false
	for !p.take('"') {
		if !p.take('\\') || p.at == len(p.in) {
			return p.expected("a closing quote")
		}
		if c := unescaped[p.in[p.at]]; c != 0 {
			p.at++
			p.out = append(p.out, c)
		} else if r, ok := p.escapedRune(); ok {
			loneSurrogate = loneSurrogate || utf16.IsSurrogate(r)
			p.out = appendWTF8(p.out, r)
		} else {
			return p.expected("an escape")
		}
		p.out = append(p.out, p.plain()...)
	}
	text := p.out[start+room:]
	if loneSurrogate {
		p.out = appendUTF16(p.out[:start], text)
	} else if headEnd := len(appendHead(p.out[:start], majorUTF8, len(text))); headEnd < start+room {
		p.out = slices.Replace(p.out, headEnd, start+room)
	}
	return nil
}

func (p *parser) plain() []byte {
	start := p.at
	p.at += plainPrefix(p.in[start:])
	return p.in[start:p.at]
}

// escapedRune reads uXXXX, and the escape after it if the two make a pair.
func (p *parser) escapedRune() (rune, bool) {
	r, ok := hexUnit(p.in[p.at:])
	if !ok {
		return 0, false
	}
	p.at += 5
	if rest := p.in[p.at:]; utf16.IsSurrogate(r) && len(rest) > 0 && rest[0] == '\\' {
		low, _ := hexUnit(rest[1:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			p.at += 6
			return pair, true
		}
	}
	return r, true
}

func hexUnit(b []byte) (rune, bool) {
	if len(b) < 5 || b[0] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(b[1:5]), 16, 16)
	return rune(unit), err == nil
}
