package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
)

const blankURL = "about:blank"

// NavigateParams are the parameters of Navigate.
type NavigateParams struct {
	URL       string `json:"url" jsonschema:"An http or https URL, or about:blank"`
	WaitUntil string `json:"waitUntil,omitzero" jsonschema:"load (the default), domcontentloaded or commit"`
	Limit
}

// Navigation is where a page ended up.
type Navigation struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the document's HTTP status; 0 if it has none.
	Status int `json:"status,omitzero"`
	// Download is set if the URL started a download, which leaves the page where it was.
	Download bool     `json:"download,omitzero"`
	Dialogs  []Dialog `json:"dialogs,omitempty"`
}

var milestones = map[string]func(*loadState) bool{
	"":                 func(l *loadState) bool { return l.loaded },
	"load":             func(l *loadState) bool { return l.loaded },
	"domcontentloaded": func(l *loadState) bool { return l.parsed },
	"commit":           func(*loadState) bool { return true },
}

// CheckURL refuses what is not a web address. The driver's transport may run script, so it would
// take a data: or javascript: URL from a caller who may not.
func CheckURL(url string) error {
	scheme, _, found := strings.Cut(url, "://")
	if url == blankURL || found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")) {
		return nil
	}
	return Errorf(InvalidArgument, "url must start with http:// or https://, or be about:blank")
}

// Check reports parameters that Navigate would refuse.
func (params NavigateParams) Check() error {
	if milestones[params.WaitUntil] == nil {
		return Errorf(InvalidArgument, "waitUntil must be load, domcontentloaded or commit")
	}
	return cmp.Or(CheckURL(params.URL), params.checkLimit())
}

// Navigate loads a URL, and follows redirects made before the page reaches waitUntil.
func (p *Page) Navigate(ctx context.Context, params NavigateParams) (Navigation, error) {
	if err := params.Check(); err != nil {
		return Navigation{}, err
	}
	reached := milestones[params.WaitUntil]
	scheme, rest, _ := strings.Cut(params.URL, ":")
	url := strings.ToLower(scheme) + ":" + rest

	p.update(p.revive)
	return run(ctx, p, params.Limit, pageTimeout, func(ctx context.Context) (result Navigation, err error) {
		var jumps int
		p.update(func() { jumps = p.load.jumps })
		started, err := call(ctx, p.session, page.Navigate, page.NavigateParams{URL: url})
		if err != nil {
			if ctx.Err() != nil {
				// Chromium holds back every command while a navigation waits for its response.
				ctx, cancel := forRelease(ctx)
				defer cancel()
				_ = send(ctx, p.session, page.StopLoading, protocol.Empty{})
			}
			return result, err
		}
		result.Download = started.Get("isDownload").True()
		if reason := started.Get("errorText").Text(); reason != "" && !result.Download {
			return result, Errorf(NavigationFailed, "%s did not load: %s", url, reason)
		}
		switch loader := started.Get("loaderId").Text(); {
		case result.Download:
		case loader != "":
			result.Status, err = p.follow(ctx, loader, reached)
		default:
			// The page may cancel a navigation within its document, and then no event comes.
			grace, cancel := context.WithTimeout(ctx, navigationGrace)
			defer cancel()
			_ = p.await(grace, func(l *loadState) bool { return l.jumps != jumps })
		}
		if err != nil {
			return result, err
		}
		// The browser process knows the title, and answers while the page is busy with its first paint.
		err = retry(ctx, func(int) error {
			history, err := call(ctx, p.session, page.GetNavigationHistory, protocol.Empty{})
			if refusedWith(err, "Not attached to an active page") {
				return errDocumentGone
			}
			if entries := slices.Collect(history.Get("entries").Items()); len(entries) > 0 {
				entry := entries[max(0, history.Get("currentIndex").Int())]
				result.URL, result.Title = entry.Get("url").Text(), entry.Get("title").Text()
			}
			return err
		})
		result.Dialogs = p.outcome().Dialogs
		return result, err
	})
}

// follow waits until the loader's document, or one that replaced it, is far enough, and returns its status.
func (p *Page) follow(ctx context.Context, loader string, reached func(*loadState) bool) (status int, err error) {
	if err := p.await(ctx, func(l *loadState) bool { return slices.Contains(l.loaders, loader) }); err != nil {
		return 0, err
	}
	err = retry(ctx, func(int) error {
		var asked, current string
		p.update(func() { asked = p.load.current() })
		// Asking while the document loads also has the script in place for the next command.
		if _, err := p.invokeOn(ctx, Target{}, "responseStatus", nil, &status); err != nil {
			return err
		}
		err := p.await(ctx, func(l *loadState) bool {
			current = l.current()
			return current != asked || reached(l)
		})
		if err == nil && current != asked {
			return errDocumentGone
		}
		return err
	})
	return status, err
}

// ActivateParams are the parameters of Activate.
type ActivateParams struct{ Limit }

// Activate brings the page to the front.
func (p *Page) Activate(ctx context.Context, params ActivateParams) (Outcome, error) {
	return run(ctx, p, params.Limit, pageTimeout, func(ctx context.Context) (Outcome, error) {
		err := send(ctx, p.session, page.BringToFront, protocol.Empty{})
		return p.outcome(), err
	})
}

// SetViewport sets the page's size in CSS pixels, at one device pixel each.
func (p *Page) SetViewport(ctx context.Context, width, height int) error {
	return p.do(ctx, Limit{}, func(ctx context.Context) error {
		return send(ctx, p.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: int64(width), Height: int64(height), ScreenWidth: int64(width), ScreenHeight: int64(height), DeviceScaleFactor: 1,
		})
	})
}
