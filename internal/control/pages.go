package control

import (
	"context"
	"slices"
	"time"

	"cdpgateway/broker"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/driver"
)

const (
	// managesPages is what CDP asks of a client that opens, loads and closes pages.
	managesPages = capability.SessionWrite | capability.PageWrite
	// manageTimeout bounds the calls that have no timeoutMs of their own.
	manageTimeout = 30 * time.Second
)

// Page describes a page. Its id is its CDP target id.
type Page struct {
	ID        string `json:"id"`
	SessionID string `json:"sessionId"`
	URL       string `json:"url"`
	Title     string `json:"title"`
	// Status is the HTTP status of a page that was just opened.
	Status int `json:"status,omitzero"`
}

// Pages is a list of pages, oldest first.
type Pages struct {
	Pages []Page `json:"pages"`
}

// PageID names a page.
type PageID struct {
	PageID string `json:"pageId"`
}

// OpenPageParams are the parameters of OpenPage.
type OpenPageParams struct {
	SessionID string `json:"sessionId"`
	URL       string `json:"url,omitzero" jsonschema:"An http or https URL; by default the page is blank"`
	WaitUntil string `json:"waitUntil,omitzero" jsonschema:"load (the default), domcontentloaded or commit"`
	driver.Limit
}

// ListPagesParams are the parameters of ListPages.
type ListPagesParams struct {
	SessionID string `json:"sessionId,omitzero" jsonschema:"By default, all of your sessions"`
}

// OpenPage opens a page. If its URL does not load, no page is left.
func (s *Service) OpenPage(ctx context.Context, caller Caller, params OpenPageParams) (Page, error) {
	session, done, err := s.use(caller, params.SessionID, managesPages, "opening a page")
	if err != nil {
		return Page{}, err
	}
	defer done()
	load := driver.NavigateParams{URL: params.URL, WaitUntil: params.WaitUntil, Limit: params.Limit}
	if load.URL != "" {
		if err := load.Check(); err != nil {
			return Page{}, err
		}
	}
	browser, err := s.driverFor(caller, session)
	if err != nil {
		return Page{}, err
	}
	// A caller who leaves now would never learn the id of the page to close.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), manageTimeout)
	defer cancel()
	page, err := browser.NewPage(creating)
	if err != nil {
		return Page{}, err
	}
	loaded := driver.Navigation{URL: "about:blank"}
	if load.URL != "" {
		if loaded, err = page.Navigate(ctx, load); err != nil {
			closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), manageTimeout)
			defer cancel()
			_ = browser.ClosePage(closing, page.ID()) // the load's error is the one to report
			return Page{}, err
		}
	}
	return Page{ID: page.ID(), SessionID: session.ID(), URL: loaded.URL, Title: loaded.Title, Status: loaded.Status}, nil
}

// ListPages lists pages with their live URL and title. Naming a session counts as activity in it.
func (s *Service) ListPages(ctx context.Context, caller Caller, params ListPagesParams) (Pages, error) {
	if params.SessionID != "" {
		session, done, err := s.use(caller, params.SessionID, capability.PageRead, "listing pages")
		if err != nil {
			return Pages{}, err
		}
		defer done()
		pages, err := pagesOf(ctx, session)
		return Pages{pages}, err
	}
	if err := s.Require(caller, capability.PageRead, "listing pages"); err != nil {
		return Pages{}, err
	}
	var list Pages
	for _, session := range s.hub.Broker.Sessions(caller.Grant) {
		// This fails only for a session that has just ended, which has no pages.
		pages, _ := pagesOf(ctx, session)
		list.Pages = append(list.Pages, pages...)
	}
	return list, ctx.Err()
}

// GetPage describes one page.
func (s *Service) GetPage(ctx context.Context, caller Caller, params PageID) (Page, error) {
	session, done, err := s.usePage(caller, params.PageID, capability.PageRead, "reading a page")
	if err != nil {
		return Page{}, err
	}
	defer done()
	pages, err := pagesOf(ctx, session)
	if err != nil {
		return Page{}, err
	}
	if at := slices.IndexFunc(pages, func(page Page) bool { return page.ID == params.PageID }); at >= 0 {
		return pages[at], nil
	}
	return Page{}, errNoPage
}

func pagesOf(ctx context.Context, session *broker.Session) (pages []Page, err error) {
	live, err := session.Pages(ctx)
	for _, page := range live {
		pages = append(pages, Page{ID: page.ID, SessionID: session.ID(), URL: page.URL, Title: page.Title})
	}
	return pages, err
}

// ClosePage closes a page.
func (s *Service) ClosePage(ctx context.Context, caller Caller, params PageID) (None, error) {
	session, done, err := s.usePage(caller, params.PageID, managesPages, "closing a page")
	if err != nil {
		return None{}, err
	}
	defer done()
	browser, err := s.driverFor(caller, session)
	if err != nil {
		return None{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, manageTimeout)
	defer cancel()
	return None{}, browser.ClosePage(ctx, params.PageID)
}

// Run runs one of the driver's commands on a page. It yields a driver.File or a value for JSON.
func (s *Service) Run(ctx context.Context, caller Caller, pageID string, command *driver.Command, params []byte) (any, error) {
	session, done, err := s.usePage(caller, pageID, command.Capability, command.Name)
	if err != nil {
		return nil, err
	}
	defer done()
	if command.Capability.Has(capability.JavaScriptEvaluate) && !session.AllowsScript() {
		return nil, s.refuse(caller, command.Name, Errorf(ScriptDisabled,
			`this session's executionPolicy.javascriptEvaluation is off; open one with {"executionPolicy": {"javascriptEvaluation": true}}`))
	}
	run, err := command.Bind(params)
	if err != nil {
		return nil, err
	}
	browser, err := s.driverFor(caller, session)
	if err != nil {
		return nil, err
	}
	if s.OnCommand != nil {
		defer func(began time.Time) { s.OnCommand(command.Name, time.Since(began)) }(time.Now())
	}
	return run(ctx, browser.Page(pageID))
}

// errNoPage also answers for a page that is someone else's.
var errNoPage = Errorf(driver.PageNotFound, "no such page; it may have been closed, so list your pages")

// usePage is use, for the session that holds a page.
func (s *Service) usePage(caller Caller, pageID string, needs capability.Set, what string) (*broker.Session, func(), error) {
	if err := s.Require(caller, needs, what); err != nil {
		return nil, nil, err
	}
	if pageID == "" {
		return nil, nil, Errorf(driver.InvalidArgument, "pageId is required")
	}
	if session := s.hub.Broker.SessionOfPage(caller.Grant, pageID); session != nil {
		return session, session.Use(), nil
	}
	return nil, nil, errNoPage
}
