package driver

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"
)

// releaseTimeout bounds letting go of a key or button after its command was cut short.
const releaseTimeout = 2 * time.Second

// Point is a position in CSS pixels, or in Drag a fraction of a box.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type box struct {
	Point
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

func (b box) at(fraction Point) Point {
	return Point{b.X + b.Width*fraction.X, b.Y + b.Height*fraction.Y}
}

// buttonBits are the values of MouseEvent.buttons.
var buttonBits = map[input.MouseButton]int64{input.MouseButtonLeft: 1, input.MouseButtonRight: 2, input.MouseButtonMiddle: 4}

// ClickParams are the parameters of Click.
type ClickParams struct {
	Target
	Button string `json:"button,omitzero" jsonschema:"left (the default), right or middle"`
	Double bool   `json:"double,omitzero" jsonschema:"Click twice"`
	Acting
}

// Click clicks an element once it is visible, enabled, still and uncovered.
func (p *Page) Click(ctx context.Context, params ClickParams) (Outcome, error) {
	if err := params.check(true); err != nil {
		return Outcome{}, err
	}
	button := input.MouseButton(params.Button)
	if button == "" {
		button = input.MouseButtonLeft
	}
	if buttonBits[button] == 0 {
		return Outcome{}, Errorf(InvalidArgument, "button must be left, right or middle")
	}
	return p.act(ctx, params.Acting, func(ctx context.Context) error { return p.click(ctx, params, button) })
}

func (p *Page) click(ctx context.Context, params ClickParams, button input.MouseButton) error {
	return retry(ctx, func(attempt int) error { return p.tryClick(ctx, params, button, attempt) })
}

func (p *Page) tryClick(ctx context.Context, params ClickParams, button input.MouseButton, attempt int) error {
	var point Point
	w, err := p.invokeOn(ctx, params.Target, "aim", fields{"target": params.Target, "attempt": attempt}, &point)
	if err != nil {
		return err
	}
	if point, err = p.project(ctx, w, point, true); err != nil {
		return err
	}
	// The move and the check for stillness wait for the same frame.
	if err := p.moveMouse(ctx, point, input.MouseButtonNone); err != nil {
		return err
	}
	if err := p.invoke(ctx, w, "arm", nil, nil); err != nil {
		return err
	}
	err = p.holdButton(ctx, point, button, 1, nil)
	if err == nil && params.Double {
		err = p.holdButton(ctx, point, button, 2, nil)
	}
	if err != nil && p.life.Err() == nil {
		return err
	}
	// This fails if the click closed the page or took it elsewhere, and then it did not miss.
	var missed string
	if p.invoke(ctx, w, "disarm", nil, &missed) == nil && missed != "" {
		return notReady{Errorf(Timeout, "%s", missed)}
	}
	return nil
}

// project turns a point in a frame into one in the page's viewport.
func (p *Page) project(ctx context.Context, w *world, point Point, uncovered bool) (Point, error) {
	for ; w.parent != nil; w = w.parent {
		if err := p.invoke(ctx, w.parent, "project", fields{"frame": w.owner, "point": point, "uncovered": uncovered}, &point); err != nil {
			return point, err
		}
	}
	return point, nil
}

// boxOf waits until the target is visible, scrolls to it and returns its box in the page's viewport.
func (p *Page) boxOf(ctx context.Context, target Target) (box, error) {
	var inner box
	w, err := p.onElement(ctx, target, "boxOf", fields{}, &inner)
	if err != nil {
		return box{}, err
	}
	corner, err := p.project(ctx, w, inner.Point, false)
	if err != nil {
		return box{}, err
	}
	opposite, err := p.project(ctx, w, inner.at(Point{1, 1}), false)
	return box{corner, opposite.X - corner.X, opposite.Y - corner.Y}, err
}

func (p *Page) moveMouse(ctx context.Context, to Point, held input.MouseButton) error {
	return p.mouseEvent(ctx, input.DispatchMouseEventTypeMouseMoved, to, held, 0)
}

// holdButton presses a button and releases it, where while (if any) has left the mouse.
func (p *Page) holdButton(ctx context.Context, at Point, button input.MouseButton, clicks int64, while func(at *Point) error) error {
	err := p.mouseEvent(ctx, input.DispatchMouseEventTypeMousePressed, at, button, clicks)
	if err == nil && while != nil {
		err = while(&at)
	}
	ctx, cancel := forRelease(ctx)
	defer cancel()
	if releaseErr := p.mouseEvent(ctx, input.DispatchMouseEventTypeMouseReleased, at, button, clicks); err == nil {
		err = releaseErr
	}
	return err
}

// forRelease returns a context in which what a command began can still be let go.
func forRelease(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() == nil {
		return ctx, func() {}
	}
	return context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
}

func (p *Page) mouseEvent(ctx context.Context, kind input.DispatchMouseEventType, at Point, button input.MouseButton, clicks int64) error {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: button, ClickCount: clicks, Modifiers: p.modifiers()}
	if kind != input.DispatchMouseEventTypeMouseReleased && button != input.MouseButtonNone {
		event.Buttons, event.Force = buttonBits[button], 0.5
	}
	return send(ctx, p.session, input.DispatchMouseEvent, event)
}

// DragParams are the parameters of Drag. From and To are fractions of the target's box.
type DragParams struct {
	Target
	From, To Point
	Steps    int
	Acting
}

// Drag presses the left button, moves in equal steps and releases it.
func (p *Page) Drag(ctx context.Context, params DragParams) (Outcome, error) {
	return p.act(ctx, params.Acting, func(ctx context.Context) error {
		area, err := p.boxOf(ctx, params.Target)
		if err != nil {
			return err
		}
		from, to := area.at(params.From), area.at(params.To)
		if err := p.moveMouse(ctx, from, input.MouseButtonNone); err != nil {
			return err
		}
		path := box{from, to.X - from.X, to.Y - from.Y}
		return p.holdButton(ctx, from, input.MouseButtonLeft, 1, func(at *Point) error {
			for step := 1; step <= params.Steps; step++ {
				done := float64(step) / float64(params.Steps)
				*at = path.at(Point{done, done})
				if err := p.moveMouse(ctx, *at, input.MouseButtonLeft); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
