package pins

import (
	"fmt"
	"strings"
	"testing"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

// BenchmarkCheck measures a locator's call with a parsed selector, and a bootstrap of Playwright's size.
func BenchmarkCheck(b *testing.B) {
	selector := strings.Repeat(`,"p%d",["o","name","css","body",["a",["o","simples",["a",["o","css","#save","functions",["a"]]]]]]`, 3)
	head := strings.Repeat("x", 330_000)
	madeUp := append(madeUp, Signature{Form: Expression, Text: []Piece{piece(head, Options), piece(bootTail, "")}})
	for name, m := range map[string]*cdp.Message{
		"call":      inlineCall(inlineID, fmt.Sprintf(`[{"h":0},["o","functionText",%q,"arg","id"`+selector+`]]`, innerText, 1, 2, 3), injectedID),
		"bootstrap": evaluate(head + `{"isUnderTest":false,"customEngines":[]}` + bootTail),
	} {
		b.Run(name, func(b *testing.B) {
			var set Set
			set.Add(Release{}, madeUp)
			tracker := newTracker(b, capability.Default)
			tracker.store, _ = OpenWith(&set, "")
			b.ReportAllocs()
			for b.Loop() {
				if _, err := tracker.Check(m); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
