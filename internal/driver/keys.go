package driver

import (
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"
)

// key is one key of a US keyboard, as a page sees it.
type key struct {
	name, code, text string
	keyCode          int64
	location         int64
	// shifted replaces the key while Shift is held. As in Playwright, only keys named by their code have one.
	shifted *key
}

const (
	locationLeft   = 1
	locationRight  = 2
	locationNumpad = 3
)

// modifierKeys gives each modifier's bit in CDP and its keyCode, left and right.
var modifierKeys = map[string]struct{ bit, left, right int64 }{
	"Alt": {1, 18, 18}, "Control": {2, 17, 17}, "Meta": {4, 91, 92}, "Shift": {8, 16, 16},
}

// keyboard maps Playwright's key names to keys: a character, a code such as KeyW, or a name such as Shift.
var keyboard = sync.OnceValue(func() map[string]key {
	keys := map[string]key{}
	withShift := map[string]key{}
	for _, character := range slices.Sorted(maps.Keys(kb.Keys)) {
		known := kb.Keys[character]
		k := key{name: known.Key, code: known.Code, text: known.Text, keyCode: known.Windows}
		if character < utf8.RuneSelf && known.Print {
			keys[string(character)] = k
		}
		if known.Shift {
			withShift[k.code] = k
		} else if _, taken := keys[k.code]; !taken && k.code != "" {
			keys[k.code] = k
		}
	}
	for code, shifted := range withShift {
		k := keys[code]
		k.shifted = &shifted
		keys[code] = k
	}
	keys["\n"] = keys["Enter"]
	keys["AltGraph"] = key{name: "AltGraph", code: "AltGraph", keyCode: 225}

	for name, modifier := range modifierKeys {
		keys[name] = key{name: name, code: name + "Left", keyCode: modifier.left, location: locationLeft}
		keys[name+"Left"] = keys[name]
		keys[name+"Right"] = key{name: name, code: name + "Right", keyCode: modifier.right, location: locationRight}
	}
	keys["ControlOrMeta"] = keys["Control"]
	if runtime.GOOS == "darwin" {
		keys["ControlOrMeta"] = keys["Meta"]
	}

	// The keypad has Num Lock off: its digits move the caret, and type with Shift.
	numpad := func(code string, k key) {
		k.code, k.location = "Numpad"+code, locationNumpad
		if k.shifted != nil {
			k.shifted.code, k.shifted.location = k.code, k.location
		}
		keys[k.code] = k
	}
	for digit, name := range []string{"Insert", "End", "ArrowDown", "PageDown", "ArrowLeft", "NumpadClear", "ArrowRight", "Home", "ArrowUp", "PageUp"} {
		text := strconv.Itoa(digit)
		numpad(text, key{name: keys[name].name, keyCode: keys[name].keyCode, shifted: &key{name: text, text: text, keyCode: int64(96 + digit)}})
	}
	numpad("Decimal", key{name: "Delete", keyCode: 46, shifted: &key{name: ".", text: ".", keyCode: 110}})
	numpad("Enter", keys["Enter"])
	numpad("Multiply", key{name: "*", text: "*", keyCode: 106})
	numpad("Add", key{name: "+", text: "+", keyCode: 107})
	numpad("Subtract", key{name: "-", text: "-", keyCode: 109})
	numpad("Divide", key{name: "/", text: "/", keyCode: 111})
	return keys
})

// KeyNames returns every name that a key has, in order.
func KeyNames() []string { return slices.Sorted(maps.Keys(keyboard())) }
