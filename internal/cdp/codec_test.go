package cdp

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// RandomJSON writes a random document with every kind of escape and number.
func RandomJSON(r *rand.Rand, depth int) string {
	switch kind := r.IntN(8); {
	case kind < 2 && depth > 0:
		members := make([]string, r.IntN(20))
		for i := range members {
			if members[i] = RandomJSON(r, depth-1); kind == 0 {
				members[i] = fmt.Sprintf(`"k%d é\n": %s`, i, members[i])
			}
		}
		return "{["[kind:kind+1] + strings.Join(members, " ,\n") + "}]"[kind:kind+1]
	case kind < 5:
		return randomString(r)
	case kind == 5:
		return fmt.Sprint(r.NormFloat64() * math.Pow(10, float64(r.IntN(60)-30)))
	}
	plain := strings.Fields("true false null 0 -1 23 24 255 256 65535 65536 2147483647 2147483648 -2147483648 -2147483649 9007199254740991 1.0 1E2 0.1")
	return plain[r.IntN(len(plain))]
}

func randomString(r *rand.Rand) string {
	pieces := []string{
		"a", "plain text of some length ", "é", "日本語", "😀", "\u007f", "\u2028", "\ufeff", "\uffff", `\"`, `\\`, `\/`, `\n`, `\t`, `\b`, `\f`, `\r`,
		`\u0000`, `\u001f`, `\u00e9`, `\ud83d\ude00`, `\ud800x`, `x\udfff`, strings.Repeat("x", r.IntN(300)),
	}
	var text strings.Builder
	for range r.IntN(12) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return `"` + text.String() + `"`
}

func decoded(t *testing.T, text []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil || !utf8.Valid(text) {
		t.Fatalf("not valid JSON (%v): %q", err, text)
	}
	return value
}

// checkRoundTrip holds the codec to encoding/json, which is blind only to lone surrogates.
func checkRoundTrip(t *testing.T, text []byte, value Value) {
	t.Helper()
	out := value.AppendJSON(nil)
	if !reflect.DeepEqual(decoded(t, text), decoded(t, out)) {
		t.Fatalf("%s came back as %s", text, out)
	}
	if again, err := ParseJSON(out); err != nil || !reflect.DeepEqual(again, value) {
		t.Fatalf("%s does not encode as it did before (%v)", out, err)
	}
}

func TestRandomDocumentsSurvive(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := []byte(RandomJSON(r, 3))
		value, err := ParseJSON(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		checkRoundTrip(t, text, value)
	}
}

func TestLoneSurrogatesSurviveTextAndBack(t *testing.T) {
	for _, text := range []string{`"\ud800"`, `"a\udfffb\u0000😀"`, `"\udc00\ud800"`, `"plain ascii then \"\ud83d"`} {
		value, err := ParseJSON([]byte(text))
		if err != nil || value.String() != text || Of(value.Text()).String() != text {
			t.Errorf("%s became %s and %s (%v)", text, value, Of(value.Text()), err)
		}
	}
}

func TestBadJSONIsRefused(t *testing.T) {
	var many strings.Builder
	for i := range 40 {
		fmt.Fprintf(&many, `"k%d":0,`, i)
	}
	for name, text := range map[string]string{
		"empty": "", "duplicate": `{"a":1,"a":2}`, "escaped duplicate": `{"a":1,"\u0061":2}`, "late duplicate": "{" + many.String() + `"k30":1}`,
		"trailing comma": `[1,]`, "trailing text": `{} x`, "leading zero": `01`, "bare fraction": `.5`, "overflow": `1e999`, "NaN": "NaN",
		"raw newline": "\"a\nb\"", "bad escape": `"\x41"`, "signed escape": `"\u+041"`, "cut escape": `"\u00`, "invalid UTF-8": "\"\xff\"", "raw surrogate": "\"\xed\xa0\x80\"",
		"comment": `{/**/}`, "NUL after": "1\x00",
	} {
		if value, err := ParseJSON([]byte(text)); err == nil {
			t.Errorf("%s was read as %s", name, value)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if _, err := ParseJSON(nested(200)); err != nil {
		t.Error(err)
	}
	if _, err := ParseJSON(nested(201)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("201 levels gave %v", err)
	}
}

func TestBadCommandsAreAnsweredWhereTheyCameFrom(t *testing.T) {
	for text, want := range map[string]string{
		`{"id":1,`:                               `{"error":{"code":-32700,`,
		`[]`:                                     `{"error":{"code":-32600,`,
		`{"id":1.5,"method":"A.b"}`:              `{"error":{"code":-32600,`,
		`{"id":2,"sessionId":"S"}`:               `{"id":2,"error":{"code":-32600,"message":"Message must have string 'method' property"},"sessionId":"S"}`,
		`{"id":3,"Method":"A.b","method":"A.b"}`: `{"id":3,"error":{"code":-32600,`,
		`{"id":4,"method":"A.b","params":[]}`:    `{"id":4,"error":{"code":-32600,`,
		`{"id":5,"method":"A.b","method":"C.d"}`: `{"id":5,"error":{"code":-32700,"message":"JSON: duplicate key`,
	} {
		var m Message
		_, err := m.ParseCommand([]byte(text), nil, DefaultMaxDepth)
		if err == nil {
			t.Fatalf("%s was accepted", text)
		}
		if got := string(m.Fail(err).AppendJSON(nil)); !strings.HasPrefix(got, want) {
			t.Errorf("%s was answered %s, want %s", text, got, want)
		}
	}
}

func TestEditing(t *testing.T) {
	value := Object("a", 1, "gone", Value(nil), "b", []string{"x"}, "c", -1.5)
	if got := value.With("a", nil).With("d", true).Without("b", "z").String(); got != `{"a":null,"c":-1.5,"d":true}` {
		t.Error(got)
	}
	if value.Get("A") != nil || value.Get("a").Get("x").Text() != "" || value.Len() != 3 {
		t.Errorf("lookups in %s went wrong", value)
	}
}

func TestHotPathDoesNotAllocatePerField(t *testing.T) {
	text := []byte(`{"id":1,"method":"Runtime.evaluate","sessionId":"S","params":{"a":[` + strings.Repeat(`{"x":1.5,"y":"é\n"},`, 500) + `0]}}`)
	encoded, out := make([]byte, 0, 1<<16), make([]byte, 0, 1<<16)
	var m Message
	if allocations := testing.AllocsPerRun(10, func() {
		_, _ = m.ParseCommand(text, encoded, DefaultMaxDepth)
		m.AppendJSON(out)
	}); allocations > 3 || len(m.Params) < 5000 {
		t.Errorf("%v allocations for %d bytes", allocations, len(m.Params))
	}
}

func FuzzParseJSON(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		f.Add([]byte(RandomJSON(r, 1)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if value, err := ParseJSON(text); err == nil {
			checkRoundTrip(t, text, value)
		}
	})
}

// A renderer that has been taken over chooses the bytes that the browser relays.
func FuzzBrowserMessage(f *testing.F) {
	f.Add([]byte(Object("id", 1, "result", Object("a", []string{"é", "\xed\xa0\x80"}, "b", 1.5, "c", Value{byteBinary, 0x42, 1, 2}))))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var m Message
		m.ParseCBOR(encoded)
		m.Params = m.Params.With("a", 1).Without("b")
		if text := m.AppendJSON(nil); !json.Valid(text) || !utf8.Valid(text) {
			t.Fatalf("not valid JSON: %q", text)
		}
	})
}

func BenchmarkCodec(b *testing.B) {
	for name, text := range map[string]string{
		"ascii": strings.Repeat("x", 8<<20), "source": strings.Repeat("\tconst a = \"text\"; // a line of code\n", 10000),
		"utf16": strings.Repeat("<p class=\"a\">some text, é</p>", 100000) + "\xed\xa0\x80",
	} {
		value := Of(text)
		asJSON, buffer := value.AppendJSON(nil), make([]byte, 0, 4*len(text))
		b.Run("toJSON/"+name, func(b *testing.B) {
			for b.SetBytes(int64(len(text))); b.Loop(); {
				value.AppendJSON(buffer)
			}
		})
		b.Run("fromJSON/"+name, func(b *testing.B) {
			for b.SetBytes(int64(len(text))); b.Loop(); {
				_, _ = appendFromJSON(buffer, asJSON, 1)
			}
		})
	}
}
