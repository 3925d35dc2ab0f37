package driver

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
)

// navigationGrace is how long a navigation that a page asked for may take to begin. Some never
// do, such as a mailto: link's.
const navigationGrace = 500 * time.Millisecond

// Outcome is the state of a page after an action.
type Outcome struct {
	URL     string   `json:"url"`
	Dialogs []Dialog `json:"dialogs,omitempty"`
	// Loading is set if the action began a navigation that had not finished when time ran out.
	Loading bool `json:"loading,omitzero"`
	// LoadFailed is set if the page shows the browser's error page in place of URL.
	LoadFailed bool `json:"loadFailed,omitzero"`
	// Values are the values of the options that select chose.
	Values []string `json:"values,omitempty"`
}

// Acting holds the parameters of the commands that can accept a dialog: those that give input, and wait-for.
type Acting struct {
	AcceptDialogs bool    `json:"acceptDialogs,omitzero" jsonschema:"Accept confirm and prompt dialogs; by default they are dismissed"`
	PromptAnswer  *string `json:"promptAnswer,omitzero" jsonschema:"Accept dialogs, and answer a prompt with this text"`
	Limit
}

func (a Acting) limit() Limit {
	if a.AcceptDialogs || a.PromptAnswer != nil {
		a.accepting, a.promptAnswer = 1, a.PromptAnswer
	}
	return a.Limit
}

func (p *Page) outcome() Outcome {
	p.mu.Lock()
	defer p.mu.Unlock()
	outcome := Outcome{URL: p.load.url, Dialogs: p.answered, LoadFailed: p.load.failed}
	p.answered = nil
	return outcome
}

// act runs an input command in its turn, then waits for any navigation that it caused.
func (p *Page) act(ctx context.Context, acting Acting, action func(context.Context) error) (Outcome, error) {
	limit := acting.limit()
	return run(ctx, p, limit, elementTimeout, func(ctx context.Context) (Outcome, error) {
		if err := p.inputTurn.take(ctx); err != nil {
			return Outcome{}, err
		}
		defer p.inputTurn.release()
		var document string
		p.update(func() { p.acceptDialogs, document = limit.accepting > 0, p.load.current() })
		defer p.update(func() { p.acceptDialogs, p.load.requested = false, false })
		if err := action(ctx); err != nil {
			return Outcome{}, err
		}
		// The action has happened, so a slow page is no error: a caller who tried again would do it twice.
		grace, cancel := context.WithTimeout(ctx, navigationGrace)
		defer cancel()
		_ = p.await(grace, func(l *loadState) bool { return !l.requested })
		err := p.await(ctx, func(l *loadState) bool { return !l.navigating && (l.parsed || l.current() == document) })
		outcome := p.outcome()
		outcome.Loading = err != nil && p.life.Err() == nil
		return outcome, nil
	})
}

// flush waits for the events that the input so far has caused. Input is acknowledged on another
// channel than the page's events, and may overtake them.
func (p *Page) flush(ctx context.Context) {
	_ = send(ctx, p.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "none"})
}

// onElement retries a script function until the target is ready for it.
func (p *Page) onElement(ctx context.Context, target Target, name string, argument fields, result any) (w *world, err error) {
	argument["target"] = target
	err = retry(ctx, func(int) error {
		w, err = p.invokeOn(ctx, target, name, argument, result)
		return err
	})
	return w, err
}

// FillParams are the parameters of Fill.
type FillParams struct {
	Target
	Text   *string `json:"text" jsonschema:"What the field should hold; it replaces what is there"`
	Submit bool    `json:"submit,omitzero" jsonschema:"Press Enter afterwards"`
	Acting
}

// Fill replaces the text of a field or an editable element.
func (p *Page) Fill(ctx context.Context, params FillParams) (Outcome, error) {
	if err := params.check(true); err != nil {
		return Outcome{}, err
	}
	if params.Text == nil {
		return Outcome{}, Errorf(InvalidArgument, `text is required; "" clears the field`)
	}
	return p.act(ctx, params.Acting, func(ctx context.Context) error {
		var needsTyping bool
		_, err := p.onElement(ctx, params.Target, "prepareFill", fields{"text": params.Text}, &needsTyping)
		switch {
		case err != nil || !needsTyping:
		case *params.Text == "":
			err = p.tap(ctx, keyboard()["Delete"])
		default:
			err = send(ctx, p.session, input.InsertText, input.InsertTextParams{Text: *params.Text})
		}
		if err == nil && params.Submit {
			err = p.tap(ctx, keyboard()["Enter"])
			p.flush(ctx)
		}
		return err
	})
}

// SelectParams are the parameters of Select.
type SelectParams struct {
	Target
	Value  *string  `json:"value,omitzero" jsonschema:"The option's value or label"`
	Values []string `json:"values,omitzero" jsonschema:"In place of value, for a multiple select"`
	Acting
}

// Select chooses options of a <select>, and fires input and change.
func (p *Page) Select(ctx context.Context, params SelectParams) (Outcome, error) {
	if err := params.check(true); err != nil {
		return Outcome{}, err
	}
	if (params.Value == nil) == (params.Values == nil) {
		return Outcome{}, Errorf(InvalidArgument, "give exactly one of value and values")
	}
	if params.Value != nil {
		params.Values = []string{*params.Value}
	}
	var chosen []string
	outcome, err := p.act(ctx, params.Acting, func(ctx context.Context) error {
		_, err := p.onElement(ctx, params.Target, "choose", fields{"values": params.Values}, &chosen)
		return err
	})
	outcome.Values = chosen
	return outcome, err
}
