package driver

import (
	"cmp"
	"context"
	"encoding/base64"
	"math"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"cdpgateway/internal/cdp"
)

// File is a screenshot or a PDF.
type File struct {
	MediaType string
	Data      []byte
}

// fileOf reads a capture's data, which is binary on a CBOR pipe and base64 in JSON.
func fileOf(mediaType string, result cdp.Value) (file File, err error) {
	data := result.Get("data")
	file = File{mediaType, data.Bytes()}
	if data.Kind() == cdp.String {
		file.Data, err = base64.StdEncoding.AppendDecode(nil, file.Data)
	}
	return file, err
}

// ScreenshotParams are the parameters of Screenshot. With no target it shows the viewport.
type ScreenshotParams struct {
	Target
	FullPage bool   `json:"fullPage,omitzero" jsonschema:"Capture all that the page can scroll to"`
	Format   string `json:"format,omitzero" jsonschema:"png (the default) or jpeg"`
	Quality  *int64 `json:"quality,omitzero" jsonschema:"0 to 100, for jpeg"`
	Limit
}

// Screenshot captures the viewport, the whole page or one element.
func (p *Page) Screenshot(ctx context.Context, params ScreenshotParams) (File, error) {
	format := cmp.Or(params.Format, "png")
	switch {
	case format != "png" && format != "jpeg":
		return File{}, Errorf(InvalidArgument, "format must be png or jpeg")
	case params.Quality != nil && (format != "jpeg" || *params.Quality < 0 || *params.Quality > 100):
		return File{}, Errorf(InvalidArgument, "quality is 0 to 100, and needs format jpeg")
	case params.FullPage && !params.isEmpty():
		return File{}, Errorf(InvalidArgument, "give either fullPage or an element")
	}
	if err := params.check(false); err != nil {
		return File{}, err
	}
	return run(ctx, p, params.Limit, pageTimeout, func(ctx context.Context) (file File, err error) {
		// Chromium resizes the page for a clipped capture, so two at once would spoil each other.
		if err := p.captureTurn.take(ctx); err != nil {
			return file, err
		}
		defer p.captureTurn.release()
		err = retry(ctx, func(int) error {
			capture := page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormat(format), Quality: params.Quality, OptimizeForSpeed: new(true)}
			if params.FullPage || !params.isEmpty() {
				if err := p.clip(ctx, params, &capture); err != nil {
					return err
				}
			}
			shot, err := call(ctx, p.session, page.CaptureScreenshot, capture)
			if refusedWith(err, "Not attached to an active page") {
				return errDocumentGone
			}
			if err == nil {
				file, err = fileOf("image/"+format, shot)
			}
			return err
		})
		return file, err
	})
}

// clip limits a capture to the element, or widens it to the whole page.
func (p *Page) clip(ctx context.Context, params ScreenshotParams, capture *page.CaptureScreenshotParams) (err error) {
	var area box
	if !params.FullPage {
		if area, err = p.boxOf(ctx, params.Target); err != nil {
			return err
		}
	}
	metrics, err := call(ctx, p.session, page.GetLayoutMetrics, protocol.Empty{})
	if err != nil {
		return err
	}
	view, content := metrics.Get("cssVisualViewport"), metrics.Get("cssContentSize")
	scrolled := Point{view.Get("pageX").Float(), view.Get("pageY").Float()}
	if params.FullPage {
		area = box{Point{-scrolled.X, -scrolled.Y}, content.Get("width").Float(), content.Get("height").Float()}
	}
	end := area.at(Point{1, 1})
	fits := area.X >= 0 && area.Y >= 0 && end.X <= view.Get("clientWidth").Float() && end.Y <= view.Get("clientHeight").Float()
	left, top := math.Floor(area.X+scrolled.X), math.Floor(area.Y+scrolled.Y)
	capture.CaptureBeyondViewport = new(!fits)
	capture.Clip = &page.Viewport{X: left, Y: top, Width: math.Ceil(end.X+scrolled.X) - left, Height: math.Ceil(end.Y+scrolled.Y) - top, Scale: 1}
	return nil
}

// paperSizes are in inches.
var paperSizes = map[string][2]float64{
	"letter": {8.5, 11}, "legal": {8.5, 14}, "tabloid": {11, 17},
	"a3": {11.69, 16.54}, "a4": {8.27, 11.69}, "a5": {5.83, 8.27},
}

// PDFParams are the parameters of PDF.
type PDFParams struct {
	Paper           string `json:"paper,omitzero" jsonschema:"letter (the default), legal, tabloid, a3, a4 or a5"`
	Landscape       bool   `json:"landscape,omitzero"`
	PrintBackground bool   `json:"printBackground,omitzero"`
	PageRanges      string `json:"pageRanges,omitzero" jsonschema:"Such as 1-3,5; by default all pages"`
	Limit
}

// PDF prints the page. A size that its style sheet asks for applies unless Paper is given.
func (p *Page) PDF(ctx context.Context, params PDFParams) (File, error) {
	size, known := paperSizes[cmp.Or(strings.ToLower(params.Paper), "letter")]
	if !known {
		return File{}, Errorf(InvalidArgument, "paper must be letter, legal, tabloid, a3, a4 or a5")
	}
	return run(ctx, p, params.Limit, pageTimeout, func(ctx context.Context) (File, error) {
		printed, err := call(ctx, p.session, page.PrintToPDF, page.PrintToPDFParams{
			PaperWidth: size[0], PaperHeight: size[1], PreferCSSPageSize: new(params.Paper == ""),
			Landscape: &params.Landscape, PrintBackground: &params.PrintBackground, PageRanges: params.PageRanges,
			GenerateTaggedPDF: new(false),
		})
		if refusedWith(err, "Page range") {
			return File{}, Errorf(InvalidArgument, "pageRanges: %v", err)
		}
		if err != nil {
			return File{}, err
		}
		return fileOf("application/pdf", printed)
	})
}
