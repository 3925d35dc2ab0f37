package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
	"cdpgateway/internal/files"
)

func (a api) mountSessions(router chi.Router) {
	named := func(r *http.Request) (control.SessionID, error) {
		return control.SessionID{SessionID: chi.URLParam(r, "id")}, nil
	}
	nothing := func(*http.Request) (control.None, error) { return control.None{}, nil }
	downloads := func(r *http.Request) (control.ListDownloadsParams, error) {
		wait, err := countInQuery(r, "wait")
		return control.ListDownloadsParams{SessionID: chi.URLParam(r, "id"), Wait: wait}, err
	}
	router.Post("/v1/sessions", endpoint(a, http.StatusCreated, fromBody[control.OpenSessionParams](a), a.service.OpenSession))
	router.Get("/v1/sessions", endpoint(a, http.StatusOK, nothing, a.service.ListSessions))
	router.Get("/v1/sessions/{id}", endpoint(a, http.StatusOK, named, a.service.GetSession))
	router.Delete("/v1/sessions/{id}", endpoint(a, http.StatusNoContent, named, a.service.CloseSession))
	router.Get("/v1/sessions/{id}/downloads", endpoint(a, http.StatusOK, downloads, a.service.ListDownloads))
	router.Get("/v1/sessions/{id}/downloads/{guid}", a.handle(a.serveDownload))
	router.Put("/v1/sessions/{id}/uploads/{name}", a.handle(a.serveUpload))
}

func (a api) serveDownload(w http.ResponseWriter, r *http.Request) error {
	return a.service.ReadDownload(a.callerOf(r), chi.URLParam(r, "id"), chi.URLParam(r, "guid"), func(file *os.File, download control.Download) error {
		// The file and its name are a web page's: no browser may render it as ours.
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": cmp.Or(download.Filename, download.GUID)}))
		content := a.transfer(r, file, http.NewResponseController(w).SetWriteDeadline)
		defer content.end()
		http.ServeContent(w, r, "", time.Time{}, struct {
			io.Reader
			io.Seeker
		}{content, file})
		return nil
	})
}

func (a api) serveUpload(w http.ResponseWriter, r *http.Request) error {
	// Whether chi has decoded a parameter depends on how the path was spelled.
	name, err := url.PathUnescape(path.Base(strings.TrimSuffix(r.URL.EscapedPath(), "/")))
	if err != nil {
		return files.ErrName
	}
	if r.ContentLength > int64(a.app.Config.Files.Quota) {
		return files.ErrQuota
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		return control.Errorf(driver.InvalidArgument, "send the file itself as the body, not a form: curl -T FILE")
	}
	content := a.transfer(r, r.Body, http.NewResponseController(w).SetReadDeadline)
	defer content.end()
	upload, err := a.service.Upload(a.callerOf(r), chi.URLParam(r, "id"), name, content)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, os.ErrDeadlineExceeded) {
		return errCutShort
	}
	if err == nil {
		writeJSON(w, http.StatusCreated, upload)
	}
	return err
}

// transfer is a file on its way in or out. It stops when its token ends or its peer stalls, which
// would otherwise keep the session in use for ever.
type transfer struct {
	ctx         context.Context
	from        io.Reader
	patience    time.Duration
	setDeadline func(time.Time) error
}

func (a api) transfer(r *http.Request, from io.Reader, setDeadline func(time.Time) error) transfer {
	return transfer{r.Context(), from, a.app.Config.Limits.StalledReader, setDeadline}
}

func (t transfer) Read(buffer []byte) (int, error) {
	if err := cmp.Or(context.Cause(t.ctx), t.setDeadline(time.Now().Add(t.patience))); err != nil {
		return 0, err
	}
	return t.from.Read(buffer)
}

// end frees the connection for its next request.
func (t transfer) end() { _ = t.setDeadline(time.Time{}) }
