package harness

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"
)

// A Page is a client's CDP session on a page, or on any other target.
type Page struct {
	Client              *Client
	TargetID, SessionID string
}

// Attach opens a flat CDP session on a target.
func (c *Client) Attach(ctx context.Context, targetID string) (Page, error) {
	attached, err := c.Call(ctx, "", "Target.attachToTarget", P{"targetId": targetID, "flatten": true})
	return Page{Client: c, TargetID: targetID, SessionID: attached.Get("sessionId").Str}, err
}

// NewPage opens a blank page in the default context and attaches to it.
func (c *Client) NewPage(ctx context.Context) (Page, error) {
	created, err := c.Call(ctx, "", "Target.createTarget", P{"url": "about:blank"})
	if err != nil {
		return Page{}, err
	}
	return c.Attach(ctx, created.Get("targetId").Str)
}

// FirstPage attaches to a page that is open already, or to a new one if there is none.
func (c *Client) FirstPage(ctx context.Context) (Page, error) {
	targets, err := c.Call(ctx, "", "Target.getTargets", nil)
	if err != nil {
		return Page{}, err
	}
	if id := targets.Get(`targetInfos.#(type=="page").targetId`); id.Exists() {
		return c.Attach(ctx, id.Str)
	}
	return c.NewPage(ctx)
}

// Call sends a command on the page's CDP session.
func (p Page) Call(ctx context.Context, method string, params any) (gjson.Result, error) {
	return p.Client.Call(ctx, p.SessionID, method, params)
}

// Navigate loads a new document and waits for its load event. It needs a client that records.
func (p Page) Navigate(ctx context.Context, url string) error {
	from := p.Client.Mark()
	p.Client.Send(ctx, p.SessionID, "Page.enable", nil)
	if _, err := p.Call(ctx, "Page.setLifecycleEventsEnabled", P{"enabled": true}); err != nil {
		return err
	}
	started, err := p.Call(ctx, "Page.navigate", P{"url": url})
	if err != nil {
		return err
	}
	if text := started.Get("errorText").Str; text != "" {
		return fmt.Errorf("navigate to %s: %s", url, text)
	}
	_, err = p.Client.Wait(ctx, from, func(m Message) bool {
		return m.Method == "Page.lifecycleEvent" && m.SessionID == p.SessionID &&
			m.Params.Get("name").Str == "load" && m.Params.Get("loaderId").Str == started.Get("loaderId").Str
	})
	if err != nil {
		return fmt.Errorf("load %s: %w", url, err)
	}
	return nil
}

// Evaluate returns the awaited value of an expression. An exception is an error.
func (p Page) Evaluate(ctx context.Context, expression string) (gjson.Result, error) {
	result, err := p.Call(ctx, "Runtime.evaluate", P{"expression": expression, "returnByValue": true, "awaitPromise": true, "userGesture": true})
	if details := result.Get("exceptionDetails"); details.Exists() {
		err = fmt.Errorf("evaluate %.80s: %s %s", expression, details.Get("text").Str, details.Get("exception.description").Str)
	}
	return result.Get("result.value"), err
}
