package groups

import (
	"bytes"
	"image"
	_ "image/jpeg" // decodes screenshots
	_ "image/png"  // decodes screenshots
	"regexp"

	"cdpgateway/cmd/smoke/suite"
)

func picture(t *T, data Value) (image.Image, string) {
	decoded, format, err := image.Decode(bytes.NewReader(decode(t, data)))
	t.Must(err)
	return decoded, format
}

func screenshot(t *T, page *Session, params ...any) image.Image {
	decoded, _ := picture(t, page.Call("Page.captureScreenshot", params...).Get("data"))
	return decoded
}

func size(picture image.Image) []int { return []int{picture.Bounds().Dx(), picture.Bounds().Dy()} }

func pixel(picture image.Image, x, y int) []uint32 {
	r, g, b, a := picture.At(x, y).RGBA()
	return []uint32{r >> 8, g >> 8, b >> 8, a >> 8}
}

var (
	red     = []int{255, 0, 0, 255}
	green   = []int{0, 255, 0, 255}
	pdfPage = regexp.MustCompile(`/Type /Page\b`)
)

// checkPDF returns the number of pages of a whole PDF.
func checkPDF(t *T, data []byte) int {
	t.Check(bytes.HasPrefix(data, []byte("%PDF-")) && bytes.HasSuffix(bytes.TrimSpace(data), []byte("%%EOF")), "not a whole PDF: %.40q", data)
	return len(pdfPage.FindAll(data, -1))
}

func capture() *suite.Group {
	g := &suite.Group{Name: "capture", About: "Screenshots, screencasts and PDFs, checked by their content"}
	sized := func(t *T, scale float64) *Session {
		page := t.Page("")
		page.Call("Emulation.setDeviceMetricsOverride", "width", 400, "height", 320, "deviceScaleFactor", scale, "mobile", false)
		page.Load(t.URL(formPage))
		return page
	}
	g.Add("a PNG has the viewport's size and the page's pixels", func(t *T) {
		shot := screenshot(t, sized(t, 1))
		t.Equal(size(shot), []int{400, 320})
		t.Equal(pixel(shot, 50, 250), red)
	})
	g.Add("a scale factor multiplies the size", func(t *T) {
		shot := screenshot(t, sized(t, 2.5))
		t.Equal(size(shot), []int{1000, 800})
		t.Equal(pixel(shot, 125, 625), red)
	})
	g.Add("JPEG and WebP are given when asked for", func(t *T) {
		page := sized(t, 1)
		_, format := picture(t, page.Call("Page.captureScreenshot", "format", "jpeg", "quality", 40).Get("data"))
		t.Equal(format, "jpeg")
		t.Equal(string(decode(t, page.Call("Page.captureScreenshot", "format", "webp").Get("data"))[8:12]), "WEBP")
		page.Fails(suite.BadParams, "Page.captureScreenshot", "format", "gif")
	})
	g.Add("a clip cuts and scales", func(t *T) {
		shot := screenshot(t, sized(t, 1), "clip", P{"x": 0, "y": 200, "width": 100, "height": 100, "scale": 0.5})
		t.Equal(size(shot), []int{50, 50})
		t.Equal(pixel(shot, 25, 25), red)
	})
	g.Add("a capture reaches beyond the viewport", func(t *T) {
		shot := screenshot(t, sized(t, 1), "captureBeyondViewport", true, "clip", P{"x": 0, "y": 0, "width": 400, "height": 3000, "scale": 1})
		t.Equal(size(shot), []int{400, 3000})
		t.Equal(pixel(shot, 50, 2975), green)
	})
	g.Add("the background can be transparent", func(t *T) {
		page := sized(t, 1)
		page.Call("Emulation.setDefaultBackgroundColorOverride", "color", P{"r": 0, "g": 0, "b": 0, "a": 0})
		t.Equal(pixel(screenshot(t, page), 390, 310), []int{0, 0, 0, 0})
	})
	g.Add("a screencast shows a change to the page", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Page.startScreencast", "format", "png", "maxWidth", 200, "maxHeight", 200)
		nextFrame := func() image.Image {
			event := page.Event("Page.screencastFrame")
			page.Call("Page.screencastFrameAck", "sessionId", event.Get("sessionId"))
			frame, _ := picture(t, event.Get("data"))
			return frame
		}
		t.Check(nextFrame().Bounds().Dx() <= 200, "the frame is wider than asked")
		page.Eval("document.documentElement.style.background = 'red'")
		t.Eventually("a frame is red", func() bool { return suite.Same(pixel(nextFrame(), 100, 60), red) })
		page.Call("Page.stopScreencast")
	})
	g.Add("a PDF has the pages and the paper asked for", func(t *T) {
		page := t.Page(formPage)
		t.Check(checkPDF(t, decode(t, page.Call("Page.printToPDF").Get("data"))) > 1, "a long page fits on one sheet")
		sheet := decode(t, page.Call("Page.printToPDF", "pageRanges", "1", "landscape", true, "paperWidth", 4, "paperHeight", 6).Get("data"))
		t.Equal(checkPDF(t, sheet), 1)
		t.Contains(string(sheet), "/MediaBox [0 0 432 288]")
	})
	g.Add("a page range past the end is an error", func(t *T) {
		t.Equal(t.Page(pageOne).Fails(suite.ServerError, "Page.printToPDF", "pageRanges", "9"), "Page range exceeds page count")
	})
	return g
}
