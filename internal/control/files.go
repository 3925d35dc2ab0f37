package control

import (
	"context"
	"io"
	"os"
	"time"

	"cdpgateway/broker"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/driver"
)

const (
	downloadWait = 30 * time.Second
	downloadPoll = 10 * time.Millisecond
)

// Download describes a file that a page downloaded.
type Download struct {
	GUID string `json:"guid"`
	URL  string `json:"url"`
	// Filename is the page's suggestion.
	Filename string `json:"filename"`
	State    string `json:"state"`
	Size     int64  `json:"size"`
	Problem  string `json:"problem,omitzero"`
}

// Downloads is a list of downloads, oldest first.
type Downloads struct {
	Downloads []Download `json:"downloads"`
}

// ListDownloadsParams are the parameters of ListDownloads.
type ListDownloadsParams struct {
	SessionID string `json:"sessionId"`
	Wait      int    `json:"wait,omitzero" jsonschema:"First wait, up to 30 s, until this many downloads have ended"`
}

// Upload is a stored file.
type Upload struct {
	// Path is for a file input: the upload command's, or Puppeteer's uploadFile.
	Path string `json:"path"`
}

// ListDownloads lists a session's downloads.
func (s *Service) ListDownloads(ctx context.Context, caller Caller, params ListDownloadsParams) (Downloads, error) {
	session, done, err := s.use(caller, params.SessionID, capability.FileDownload, "listing downloads")
	if err != nil {
		return Downloads{}, err
	}
	defer done()
	for deadline := time.Now().Add(downloadWait); ; {
		list, ended := Downloads{}, 0
		for _, download := range session.Downloads() {
			list.Downloads = append(list.Downloads, Download(download))
			if download.State != broker.DownloadInProgress {
				ended++
			}
		}
		if ended >= params.Wait {
			return list, nil
		}
		if time.Now().After(deadline) {
			return list, Errorf(driver.Timeout, "only %d of the session's downloads ended within %s", ended, downloadWait)
		}
		select {
		case <-time.After(downloadPoll):
		case <-session.Done():
			return list, broker.ErrSessionClosed
		case <-ctx.Done():
			return list, context.Cause(ctx)
		}
	}
}

// ReadDownload lends read a finished download.
func (s *Service) ReadDownload(caller Caller, sessionID, guid string, read func(*os.File, Download) error) error {
	session, done, err := s.use(caller, sessionID, capability.FileDownload, "reading a download")
	if err != nil {
		return err
	}
	defer done()
	file, download, err := session.OpenDownload(guid)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file, Download(download))
}

// Upload stores a file in a session, under its quota.
func (s *Service) Upload(caller Caller, sessionID, name string, content io.Reader) (Upload, error) {
	session, done, err := s.use(caller, sessionID, capability.FileUpload, "uploading a file")
	if err != nil {
		return Upload{}, err
	}
	defer done()
	path, err := session.Upload(name, content)
	return Upload{path}, err
}
