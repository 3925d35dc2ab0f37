package clients

import (
	"context"
	"net/http"
	"os"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
)

// These bodies are the Go snippets of docs/clients.md.

func withChromedp(ctx context.Context) (string, error) {
	header := http.Header{"Authorization": {"Bearer " + os.Getenv("GATEWAY_TOKEN")}}
	ctx, disconnect := remote.NewAllocator(ctx, os.Getenv("CDP"), remote.NoModifyURL, remote.WithDialHTTPHeader(header))
	defer disconnect()
	ctx, closePage := chromedp.NewContext(ctx)
	defer closePage()
	if err := chromedp.Do(ctx, chromedp.Navigate(os.Getenv("SITE"))); err != nil {
		return "", err
	}
	return chromedp.Run(ctx, chromedp.Title())
}

func withRod(ctx context.Context) (heading string, err error) {
	header := http.Header{"Authorization": {"Bearer " + os.Getenv("GATEWAY_TOKEN")}}
	client, err := cdp.StartWithURL(ctx, os.Getenv("CDP"), header)
	if err != nil {
		return "", err
	}
	err = rod.Try(func() {
		browser := rod.New().Context(ctx).Client(client).MustConnect()
		defer browser.MustClose() // ends this session, not the gateway's browser
		heading = browser.MustPage(os.Getenv("SITE")).MustWaitLoad().MustElement("h1").MustText()
	})
	return heading, err
}
