package broker

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/files"
)

// The states of a Download, as CDP names them.
const (
	DownloadInProgress = "inProgress"
	DownloadCompleted  = "completed"
	DownloadCanceled   = "canceled"
)

// ErrNoDownload reports a guid that is not one of the session's finished downloads.
var ErrNoDownload = errors.New("no finished download has that guid; list the session's downloads to see their state")

// Download describes a file that one of the session's pages downloaded.
type Download struct {
	GUID, URL, Filename, State string
	Size                       int64
	Problem                    string // why the gateway canceled it, if it did
}

// download is tracked from its first event. Events carry no context, so its
// session may be known only later. process.mu guards it.
type download struct {
	Download
	context *browserContext
	began   cdp.Value  // the first event, until the session's clients have had it
	waiting []*channel // page sessions whose last Page.downloadProgress is held back
}

// delivery is what a client asked for with setDownloadBehavior.
type delivery struct {
	deny        bool
	byGUID      bool
	destination *files.Destination // nil leaves files in the session's store
}

// KeepDownloads lets the session's pages download into its store, as they
// otherwise may only once a client asks for that.
func (s *Session) KeepDownloads() {
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	s.keepDownloads = true
	for _, bc := range s.contexts {
		s.process.applyDownloads(bc)
	}
}

// Downloads lists the session's downloads, oldest first.
func (s *Session) Downloads() []Download {
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	list := make([]Download, len(s.downloads))
	for i, d := range s.downloads {
		list[i] = d.Download
	}
	return list
}

// OpenDownload opens a finished download for reading.
func (s *Session) OpenDownload(guid string) (*os.File, Download, error) {
	for _, d := range s.Downloads() {
		if d.GUID == guid && d.State == DownloadCompleted {
			file, err := os.Open(filepath.Join(s.store.DownloadDir(), guid))
			return file, d, err
		}
	}
	return nil, Download{}, ErrNoDownload
}

// downloadBehavior never holds a client's path: files land in the session's store.
func downloadBehavior(bc *browserContext) cdp.Value {
	params := cdp.Object("behavior", "deny", "browserContextId", bc.id, "eventsEnabled", true)
	if s := bc.session; s != nil && (bc.delivery == nil && s.keepDownloads || bc.delivery != nil && !bc.delivery.deny) {
		params = params.With("behavior", "allowAndName").With("downloadPath", s.store.DownloadDir())
	}
	return params
}

func (p *process) applyDownloads(bc *browserContext) {
	p.tell("", "Browser.setDownloadBehavior", downloadBehavior(bc))
}

func findDestination(s *Session, cmd *command) (err error) {
	switch behavior, path := cmd.params.Get("behavior").Text(), cmd.params.Get("downloadPath"); {
	case behavior == "deny" || behavior == "default":
	case behavior != "allow" && behavior != "allowAndName":
		return cdp.Errorf(cdp.CodeInvalidParams, "%s is refused: behavior must be deny, allow, allowAndName or default", cmd.method)
	case path.Kind() != cdp.String:
		return cdp.Errorf(cdp.CodeInvalidParams, "downloadPath not provided")
	default:
		if cmd.destination, err = s.store.Destination(path.Text()); err != nil {
			return &refusal{shown: err.Error(), logged: "the folder is outside [files].download_roots"}
		}
	}
	return nil
}

func setDownloadBehavior(ch *channel, cmd *command) error {
	bc := ch.pageContext()
	if cmd.method == "Browser.setDownloadBehavior" {
		bc, ch.downloadEvents = ch.contextFor(cmd, ch.session().primary), cmd.params.Get("eventsEnabled").True()
		ch.watch()
	}
	cmd.method, cmd.via = "Browser.setDownloadBehavior", ""
	if bc == nil {
		cmd.params = cdp.Object("behavior", "deny", "eventsEnabled", true, "browserContextId", cmd.params.Get("browserContextId"))
		cmd.disown("browserContextId")
		return nil
	}
	behavior := cmd.params.Get("behavior").Text()
	bc.delivery = &delivery{deny: behavior == "deny", byGUID: behavior == "allowAndName", destination: cmd.destination}
	if behavior == "default" {
		bc.delivery = nil
	}
	cmd.params = downloadBehavior(bc)
	return nil
}

func ownDownload(ch *channel, cmd *command) error {
	if d := ch.process().downloads[cmd.params.Get("guid").Text()]; d != nil && d.context != nil && d.context.session == ch.session() {
		cmd.setContext(d.context)
		return nil
	}
	cmd.disown("guid")
	return ownContext(ch, cmd)
}

func (p *process) download(guid string) *download {
	if p.downloads[guid] == nil {
		p.downloads[guid] = &download{Download: Download{GUID: guid, State: DownloadInProgress}}
	}
	return p.downloads[guid]
}

// onPageDownload tells whose a download is when it starts in a subframe.
func (ch *channel) onPageDownload(m *cdp.Message) bool {
	if d := ch.process().download(m.Params.Get("guid").Text()); d.context == nil {
		d.context = ch.pageContext()
		ch.process().announceDownload(d)
	}
	return true
}

// onPageDownloadProgress holds a download's last event back until its file is in place.
func (ch *channel) onPageDownloadProgress(m *cdp.Message) bool {
	if m.Params.Get("state").Is(DownloadInProgress) {
		return true
	}
	for _, d := range ch.session().downloads {
		if m.Params.Get("guid").Is(d.GUID) && d.State == DownloadInProgress {
			d.waiting = append(d.waiting, ch)
			return false
		}
	}
	return true
}

func (p *process) onDownloadBegins(m *cdp.Message) {
	d := p.download(m.Params.Get("guid").Text())
	d.began, d.Filename = m.Params.Clone(), m.Params.Get("suggestedFilename").Text()
	d.URL = m.Params.Get("url").Text()
	d.URL = strings.Clone(d.URL[:min(len(d.URL), 2048)]) // a data: URL is the whole file
	if t := p.targets[m.Params.Get("frameId").Text()]; t != nil {
		d.context = t.context
	}
	p.announceDownload(d)
}

func (p *process) announceDownload(d *download) {
	if d.began == nil || d.context == nil || d.context.session == nil {
		return
	}
	s := d.context.session
	s.emitDownload("Browser.downloadWillBegin", d.began)
	d.began = nil
	if err := s.store.Charge(1, 0); err != nil {
		p.cancelDownload(d, err)
		return
	}
	s.downloads = append(s.downloads, d)
}

func (s *Session) emitDownload(method string, params cdp.Value) {
	for _, ch := range s.watchers {
		if ch.downloadEvents {
			ch.emit(method, params)
		}
	}
}

// contextOfFile finds a download's session by the folder that its file is in.
func (p *process) contextOfFile(guid string) *browserContext {
	for _, bc := range p.contexts {
		if s := bc.session; s != nil && bc == s.primary {
			path := filepath.Join(s.store.DownloadDir(), guid)
			if slices.ContainsFunc([]string{path + ".crdownload", path}, exists) {
				return bc
			}
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (p *process) cancelDownload(d *download, cause error) {
	if d.Problem == "" {
		d.Problem = cause.Error()
		d.context.session.record("download.canceled", d.Problem)
		p.tell("", "Browser.cancelDownload", cdp.Object("guid", d.GUID, "browserContextId", d.context.id))
	}
}

func (p *process) onDownloadProgress(m *cdp.Message) {
	d := p.downloads[m.Params.Get("guid").Text()]
	if d == nil {
		return
	}
	state := m.Params.Get("state").Text()
	if state != DownloadInProgress {
		delete(p.downloads, d.GUID)
	}
	if d.context == nil {
		d.context = p.contextOfFile(d.GUID)
		p.announceDownload(d)
	}
	if d.context == nil || d.context.session == nil {
		return
	}
	s := d.context.session
	// The announced length is charged at once, so that a large file stops before it is fetched.
	size := int64(max(m.Params.Get("receivedBytes").Float(), m.Params.Get("totalBytes").Float()))
	if err := s.store.Charge(0, size-d.Size); err != nil {
		p.cancelDownload(d, err)
	} else {
		d.Size = size
	}
	params := m.Params.Without("filePath").Clone()
	if state == DownloadInProgress {
		s.emitDownload(m.Method, params)
		return
	}
	completed, how := state == DownloadCompleted && d.Problem == "", cmp.Or(d.context.delivery, &delivery{})
	p.workers.Go(func() { s.finishDownload(d, completed, how, params) })
}

// finishDownload puts the file in place before any client hears that it is complete.
func (s *Session) finishDownload(d *download, completed bool, how *delivery, params cdp.Value) {
	stored := filepath.Join(s.store.DownloadDir(), d.GUID)
	var err error
	if completed && how.destination != nil {
		name := d.GUID
		if !how.byGUID && !how.destination.Fixed() {
			name = cmp.Or(d.Filename, d.GUID)
		}
		var path string
		if path, err = how.destination.Deliver(stored, name); err == nil {
			params = params.With("filePath", path)
		}
	}
	if !completed {
		_ = os.Remove(stored)
	}
	s.process.mu.Lock()
	defer s.process.mu.Unlock()
	if d.State = DownloadCompleted; !completed {
		_ = s.store.Charge(0, -d.Size)
		d.State, d.Size = DownloadCanceled, 0
	}
	state := d.State
	if err != nil {
		// The file stays in the store, but its client must not look for it in vain.
		state, d.Problem = DownloadCanceled, "not copied to the client's folder: "+err.Error()
		s.record("download.undelivered", err.Error())
	}
	s.emitDownload("Browser.downloadProgress", params.With("state", state))
	for _, ch := range d.waiting {
		if !ch.dropped {
			ch.emit("Page.downloadProgress", params.With("state", state).Without("filePath"))
		}
	}
	d.waiting = nil
}
