package driver

import (
	"context"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// UploadParams are the parameters of Upload.
type UploadParams struct {
	Target
	Paths []string `json:"paths" jsonschema:"Paths that the session's uploads answered"`
	Acting
}

// chooser is a file dialog that the page asked for, and that was not shown.
type chooser struct {
	input    protocol.BackendNodeID // 0 if it came from showOpenFilePicker or its like
	multiple bool
}

// Upload gives files to a file input, or to the chooser that a click on any other element opens.
// The broker checks the paths.
func (p *Page) Upload(ctx context.Context, params UploadParams) (Outcome, error) {
	if err := params.check(true); err != nil {
		return Outcome{}, err
	}
	if len(params.Paths) == 0 {
		return Outcome{}, Errorf(InvalidArgument, "paths must name at least one upload")
	}
	return p.act(ctx, params.Acting, func(ctx context.Context) error {
		var ref string
		w, err := p.onElement(ctx, params.Target, "fileInput", fields{"count": len(params.Paths)}, &ref)
		switch {
		case err != nil:
			return err
		case ref == "":
			return p.uploadByChooser(ctx, w.session, params)
		}
		return p.withElement(ctx, w, ref, func(element runtime.RemoteObjectID) error {
			return send(ctx, w.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: params.Paths, ObjectID: element})
		})
	})
}

func (p *Page) uploadByChooser(ctx context.Context, s session, params UploadParams) error {
	// A cross-site frame's session reports nothing until it is asked to.
	if err := send(ctx, s, page.Enable, page.EnableParams{}); err != nil {
		return err
	}
	defer func() {
		ctx, cancel := forRelease(ctx)
		defer cancel()
		_ = send(ctx, s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{}) // the frame may be gone
	}()
	if err := send(ctx, s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true}); err != nil {
		return err
	}

	var opened *chooser
	p.update(func() { p.chooser = nil })
	if err := p.click(ctx, ClickParams{Target: params.Target}, input.MouseButtonLeft); err != nil {
		return err
	}
	switch err := p.await(ctx, func(*loadState) bool { opened = p.chooser; return opened != nil }); {
	case err != nil:
		return notReady{Errorf(UnsuitableElement, "the element was clicked, but opened no file chooser; name the file input, which may be hidden")}
	case opened.input == 0:
		return Errorf(UnsuitableElement, "the element opens a File System Access picker, which Chromium lets no client fill")
	case len(params.Paths) > 1 && !opened.multiple:
		return Errorf(UnsuitableElement, "the element's file chooser takes one file")
	}
	return send(ctx, s, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: params.Paths, BackendNodeID: opened.input})
}
