package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxFrames bounds the frames that one snapshot enters.
const maxFrames = 100

// ReadParams are the parameters of Snapshot and Text. With no target they read the whole page.
type ReadParams struct {
	Target
	Limit
}

// Snapshot is a page's accessibility tree, one element a line.
type Snapshot struct {
	URL      string   `json:"url"`
	Title    string   `json:"title"`
	Snapshot string   `json:"snapshot"`
	Dialogs  []Dialog `json:"dialogs,omitempty"`
}

// documentTree is the snapshot of one document, cut after the line of each frame.
type documentTree struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	Parts []struct {
		Text  string `json:"text"`
		Frame string `json:"frame"`
		Depth int    `json:"depth"`
	} `json:"parts"`
}

// Snapshot reads the accessibility tree, frames included. An element keeps its reference for as
// long as its document lives.
func (p *Page) Snapshot(ctx context.Context, params ReadParams) (Snapshot, error) {
	if err := params.check(false); err != nil {
		return Snapshot{}, err
	}
	return run(ctx, p, params.Limit, pageTimeout, func(ctx context.Context) (Snapshot, error) {
		var tree documentTree
		w, err := p.onElement(ctx, params.Target, "snapshot", fields{"depth": 0}, &tree)
		if err != nil {
			return Snapshot{}, err
		}
		var text strings.Builder
		p.writeTree(ctx, &text, w, tree, new(maxFrames))
		outcome := p.outcome()
		if outcome.LoadFailed {
			tree.URL = outcome.URL
		}
		return Snapshot{tree.URL, tree.Title, text.String(), outcome.Dialogs}, ctx.Err()
	})
}

func (p *Page) writeTree(ctx context.Context, text *strings.Builder, w *world, tree documentTree, framesLeft *int) {
	for _, part := range tree.Parts {
		text.WriteString(part.Text)
		if part.Frame == "" {
			continue
		}
		var inner documentTree
		var frame *world
		var err error = errDocumentGone
		// The first attempt may find the world of a document that the frame has left.
		for attempt := 0; attempt < 2 && err != nil && *framesLeft > 0; attempt++ {
			if frame, err = p.frameWorld(ctx, w, part.Frame); err == nil {
				err = p.invoke(ctx, frame, "snapshot", fields{"target": Target{}, "depth": part.Depth}, &inner)
			}
		}
		if err != nil {
			text.WriteString(strings.Repeat("  ", part.Depth) + "- (not read; take a snapshot of this frame's ref)\n")
			continue
		}
		*framesLeft--
		p.writeTree(ctx, text, frame, inner, framesLeft)
	}
}

// Text is what a page or an element shows, or what a form control holds.
type Text struct {
	Text    string   `json:"text"`
	Dialogs []Dialog `json:"dialogs,omitempty"`
}

// Text reads the text of the page or of one element.
func (p *Page) Text(ctx context.Context, params ReadParams) (Text, error) {
	if err := params.check(false); err != nil {
		return Text{}, err
	}
	return run(ctx, p, params.Limit, elementTimeout, func(ctx context.Context) (result Text, err error) {
		result.Text, err = p.onText(ctx, params.Target, "readText", fields{})
		if err == nil {
			result.Dialogs = p.outcome().Dialogs
		}
		return result, err
	})
}

// onText is onElement for the functions that read text. A frame's element stands for its document.
func (p *Page) onText(ctx context.Context, target Target, name string, argument fields) (text string, err error) {
	err = retry(ctx, func(int) error {
		var read struct {
			Text  string `json:"text"`
			Frame string `json:"frame"`
		}
		argument["target"] = target
		w, err := p.invokeOn(ctx, target, name, argument, &read)
		if err == nil && read.Frame != "" {
			if w, err = p.frameWorld(ctx, w, read.Frame); err == nil {
				argument["target"] = Target{}
				err = p.invoke(ctx, w, name, argument, &read)
			}
		}
		text = read.Text
		return err
	})
	return text, err
}

// Probe returns the textContent of each selector's first match, or nil where there is none.
// It reads them at one moment and waits for none.
func (p *Page) Probe(ctx context.Context, selectors []string) (texts []*string, err error) {
	err = p.inMainFrame(ctx, "probe", selectors, &texts)
	return texts, err
}

// InvalidSelectors returns the indexes of the selectors that the browser cannot parse.
func (p *Page) InvalidSelectors(ctx context.Context, selectors []string) (invalid []int, err error) {
	err = p.inMainFrame(ctx, "invalidSelectors", selectors, &invalid)
	return invalid, err
}

func (p *Page) inMainFrame(ctx context.Context, name string, argument, result any) error {
	return p.do(ctx, Limit{}, func(ctx context.Context) error {
		return retry(ctx, func(int) error {
			_, err := p.invokeOn(ctx, Target{}, name, argument, result)
			return err
		})
	})
}

// WaitParams are the parameters of WaitFor.
type WaitParams struct {
	Target
	Text  string `json:"text,omitzero" jsonschema:"Text that the element, or without one the page, must contain; case and runs of white space are ignored"`
	State string `json:"state,omitzero" jsonschema:"visible (the default), hidden, attached or detached"`
	URL   string `json:"url,omitzero" jsonschema:"Text that the page's URL must contain"`
	Acting
}

// WaitFor waits until any match of the target is in a state, or for "hidden" and "detached" until all are.
func (p *Page) WaitFor(ctx context.Context, params WaitParams) (Outcome, error) {
	state := cmp.Or(params.State, "visible")
	if !slices.Contains([]string{"visible", "hidden", "attached", "detached"}, state) {
		return Outcome{}, Errorf(InvalidArgument, "state must be visible, hidden, attached or detached")
	}
	if err := params.check(false); err != nil {
		return Outcome{}, err
	}
	onlyURL := params.isEmpty() && params.Text == ""
	if onlyURL && params.URL == "" {
		return Outcome{}, Errorf(InvalidArgument, "say what to wait for: an element, text or url")
	}
	return run(ctx, p, params.limit(), elementTimeout, func(ctx context.Context) (Outcome, error) {
		var url string
		err := p.await(ctx, func(l *loadState) bool {
			url = l.url
			return strings.Contains(url, params.URL)
		})
		if err != nil {
			return Outcome{}, notReady{Errorf(Timeout, "the page's URL is %s", url)}
		}
		if !onlyURL {
			_, err = p.onText(ctx, params.Target, "expectState", fields{"text": params.Text, "state": state})
		}
		if failure, ok := errors.AsType[*Error](err); ok && failure.Code == StaleReference && (state == "hidden" || state == "detached") {
			err = nil // it went with its document
		}
		return p.outcome(), err
	})
}

// StableParams are the parameters of WaitForStable.
type StableParams struct {
	Target
	Text     string
	StableMs int
	Limit
}

// WaitForStable waits until the target is visible and its textContent, which must contain Text,
// has not changed for StableMs as told by the frames that the page draws.
func (p *Page) WaitForStable(ctx context.Context, params StableParams) error {
	watch := fields{"target": params.Target, "text": params.Text, "stableMs": params.StableMs, "run": p.stableWaits.Add(1)}
	return p.do(ctx, params.Limit, func(ctx context.Context) error {
		failure := Errorf(ElementNotFound, "no element matches")
		err := retry(ctx, func(int) error {
			for {
				var seen struct {
					Stable bool    `json:"stable"`
					Text   *string `json:"text"`
				}
				if _, err := p.invokeOn(ctx, params.Target, "watchText", watch, &seen); err != nil || seen.Stable {
					return err
				}
				if seen.Text != nil {
					why := "it did not stay visible and unchanged"
					if !strings.Contains(*seen.Text, params.Text) {
						why = fmt.Sprintf("the text %q is not there", params.Text)
					}
					failure = Errorf(Timeout, "%s; last text: %.1000q", why, *seen.Text)
					failure.LastText = seen.Text
				}
			}
		})
		if err != nil && ctx.Err() != nil {
			return notReady{failure}
		}
		return err
	})
}
