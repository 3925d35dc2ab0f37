package driver

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"cdpgateway/internal/spelling"
)

// macShortcuts are handled by the menu bar on macOS, which CDP input does not pass through.
var macShortcuts = map[string]string{"KeyA": "selectAll", "KeyZ": "undo"}

// CheckKey reports a name that no key has.
func CheckKey(name string) error {
	if _, known := keyboard()[name]; known {
		return nil
	}
	if utf8.RuneCountInString(name) == 1 {
		return Errorf(InvalidArgument, "%q is not a key of a US keyboard; fill takes any text", name)
	}
	return Errorf(InvalidArgument, "%q is not a key; did you mean %q?", name, spelling.Nearest(name, KeyNames()))
}

func lookUpKeys(names []string) ([]key, error) {
	keys := make([]key, len(names))
	for i, name := range names {
		if err := CheckKey(name); err != nil {
			return nil, err
		}
		keys[i] = keyboard()[name]
	}
	return keys, nil
}

// splitChord splits "Control+a". A plus sign where a name should begin is the key itself.
func splitChord(chord string) (names []string) {
	for len(chord) > 1 {
		end := strings.IndexByte(chord[1:], '+') + 1
		if end == 0 {
			break
		}
		names, chord = append(names, chord[:end]), chord[end+1:]
	}
	return append(names, chord)
}

// PressParams are the parameters of Press.
type PressParams struct {
	Key string `json:"key" jsonschema:"A key such as Enter, a, KeyA or ArrowDown, or a chord such as Control+a"`
	Target
	Acting
}

// Press presses a key or chord, on the target if there is one, and otherwise wherever the focus is.
func (p *Page) Press(ctx context.Context, params PressParams) (Outcome, error) {
	if params.Key == "" {
		return Outcome{}, Errorf(InvalidArgument, "key is required")
	}
	keys, err := lookUpKeys(splitChord(params.Key))
	if err != nil {
		return Outcome{}, err
	}
	if err := params.check(false); err != nil {
		return Outcome{}, err
	}
	return p.act(ctx, params.Acting, func(ctx context.Context) error {
		if !params.isEmpty() {
			if _, err := p.onElement(ctx, params.Target, "focusOn", fields{}, nil); err != nil {
				return err
			}
		}
		defer p.flush(ctx)
		return p.tap(ctx, keys...)
	})
}

// KeysDown presses keys in order and keeps them held, across other commands.
func (p *Page) KeysDown(ctx context.Context, names []string) error {
	return p.withKeys(ctx, names, p.keysDown)
}

// KeysUp releases keys in reverse order.
func (p *Page) KeysUp(ctx context.Context, names []string) error {
	return p.withKeys(ctx, names, p.keysUp)
}

// ReleaseKeys releases every held key, last pressed first.
func (p *Page) ReleaseKeys(ctx context.Context) error {
	return p.withKeys(ctx, nil, func(ctx context.Context, _ []key) error {
		if len(p.held) > 0 {
			defer p.flush(ctx)
		}
		return p.keysUp(ctx, slices.Clone(p.held))
	})
}

// withKeys gives input without waiting for navigations, which would stretch the time that a key is held.
func (p *Page) withKeys(ctx context.Context, names []string, give func(context.Context, []key) error) error {
	keys, err := lookUpKeys(names)
	if err != nil {
		return err
	}
	return p.do(ctx, Limit{}, func(ctx context.Context) error {
		if err := p.inputTurn.take(ctx); err != nil {
			return err
		}
		defer p.inputTurn.release()
		return give(ctx, keys)
	})
}

func (p *Page) tap(ctx context.Context, keys ...key) error {
	err := p.keysDown(ctx, keys)
	ctx, cancel := forRelease(ctx)
	defer cancel()
	if releaseErr := p.keysUp(ctx, keys); err == nil {
		err = releaseErr
	}
	return err
}

func (p *Page) keysDown(ctx context.Context, keys []key) error {
	for _, k := range keys {
		repeat := slices.ContainsFunc(p.held, k.isSame)
		if !repeat {
			p.held = append(p.held, k)
		}
		event, text := p.keyEvent(input.DispatchKeyEventTypeRawKeyDown, k)
		event.AutoRepeat = &repeat
		// With any modifier but Shift, a key is a shortcut and types nothing.
		if text != "" && event.Modifiers&^modifierKeys["Shift"].bit == 0 {
			event.Type, event.Text, event.UnmodifiedText = input.DispatchKeyEventTypeKeyDown, text, text
		}
		if command := macShortcuts[k.code]; runtime.GOOS == "darwin" && command != "" && event.Modifiers == modifierKeys["Meta"].bit {
			event.Commands = []string{command}
		}
		if err := send(ctx, p.session, input.DispatchKeyEvent, event); err != nil {
			return err
		}
	}
	return nil
}

// keysUp forgets every key even if the page stops answering, so that none taints later input.
func (p *Page) keysUp(ctx context.Context, keys []key) (err error) {
	for _, k := range slices.Backward(keys) {
		p.held = slices.DeleteFunc(p.held, k.isSame)
		if event, _ := p.keyEvent(input.DispatchKeyEventTypeKeyUp, k); err == nil {
			err = send(ctx, p.session, input.DispatchKeyEvent, event)
		}
	}
	return err
}

func (k key) isSame(other key) bool { return k.code == other.code }

func (p *Page) keyEvent(kind input.DispatchKeyEventType, k key) (event input.DispatchKeyEventParams, text string) {
	modifiers := p.modifiers()
	if modifiers&modifierKeys["Shift"].bit != 0 && k.shifted != nil {
		k = *k.shifted
	}
	return input.DispatchKeyEventParams{
		Type: kind, Modifiers: modifiers, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.keyCode,
		Location: k.location, IsKeypad: new(k.location == locationNumpad),
	}, k.text
}

func (p *Page) modifiers() (bits int64) {
	for _, k := range p.held {
		bits |= modifierKeys[k.name].bit
	}
	return bits
}
