package pins

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"cdpgateway/internal/cdp"
)

// Kind is what a remote object is, as far as pins care. It comes from
// Chromium's description of the object and from the call that made it.
type Kind string

// The kinds. Pin files hold these names.
const (
	WrappedUtility Kind = "utility"        // Playwright's utility script, up to 1.65
	InlineUtility  Kind = "utility-inline" // Playwright's utility script, from 1.66
	Injected       Kind = "injected"       // Playwright's injected script
	Helpers        Kind = "helpers"        // Puppeteer's injected script
	Node           Kind = "node"
	ScriptElement  Kind = "script"   // serves as a Node, but not in a call that writes
	Result         Kind = "result"   // an object that a pinned function made
	PageData       Kind = "data"     // an object of the page's own: a console argument or a property
	Withheld       Kind = "withheld" // serves in no call
)

// maxHandles bounds one socket's table. A page's console may fill half of it.
const maxHandles = 500_000

var withheldClasses = words("Window global Attr Storage CookieStore Location")

// Handles knows the remote objects that Chromium has given to one socket.
// It is safe for concurrent use, and its zero value is ready.
type Handles struct {
	mu       sync.Mutex
	sessions map[string]*session
	count    int
}

// session holds the handles of one CDP session, by execution context.
type session struct {
	parent   string
	contexts map[string]map[string]Kind
	// Runtime.disable makes Chromium use its ids again for other objects. Whatever
	// was asked for in an earlier generation, or logged during a reset, is stale.
	generation int
	resetting  int
}

// OnReply is given a command's result, and returns what the client gets.
type OnReply = func(result cdp.Value) cdp.Value

// Len counts the handles known.
func (h *Handles) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.count
}

// Kind returns what an object is. For an unknown id it gives the error that
// Chromium would, which clients take as a sign of navigation, and then retry.
func (h *Handles) Kind(sessionID, objectID string) (Kind, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var objects map[string]Kind
	if s := h.sessions[sessionID]; s != nil {
		objects = s.contexts[contextOf(objectID)]
	}
	switch {
	case objects == nil:
		return "", cdp.Errorf(cdp.CodeServer, "Cannot find context with specified id")
	case objects[objectID] == "":
		return "", cdp.Errorf(cdp.CodeServer, "Could not find object with given id")
	}
	return objects[objectID], nil
}

// contextOf returns the middle of an id of the form isolate.context.object.
func contextOf(objectID string) string {
	_, rest, _ := strings.Cut(objectID, ".")
	context, _, _ := strings.Cut(rest, ".")
	return context
}

// Observe follows a command that carries no script, or an event. It returns a
// function, usually nil, that must see the command's result.
func (h *Handles) Observe(m *cdp.Message) OnReply {
	switch m.Method {
	case "DOM.resolveNode":
		return h.expect(m.SessionID, "object", Withheld)
	case "Runtime.disable":
		return h.reset(m.SessionID)
	case "Runtime.releaseObject":
		id := m.Params.Get("objectId").Text()
		h.update(m.SessionID, func(s *session) {
			if objects := s.contexts[contextOf(id)]; objects[id] != "" {
				delete(objects, id)
				h.count--
			}
		})
	case "Runtime.consoleAPICalled":
		h.update(m.SessionID, func(s *session) {
			for argument := range m.Params.Get("args").Items() {
				if s.resetting == 0 && h.count < maxHandles/2 {
					h.register(s, argument, PageData)
				}
			}
		})
	case "Runtime.executionContextDestroyed":
		h.update(m.SessionID, func(s *session) { h.forget(s, strconv.Itoa(m.Params.Get("executionContextId").Int())) })
	case "Runtime.executionContextsCleared", "Inspector.targetCrashed":
		h.update(m.SessionID, h.forgetAll)
	case "Target.attachedToTarget":
		h.attach(m.SessionID, m.Params.Get("sessionId").Text())
	case "Target.detachedFromTarget":
		h.mu.Lock()
		defer h.mu.Unlock()
		h.detach(m.Params.Get("sessionId").Text())
	}
	return nil
}

// Expect returns the function that registers a call's result, as yields unless it is a node or dangerous.
func (h *Handles) Expect(sessionID string, yields Kind) OnReply {
	return h.expect(sessionID, "result", yields)
}

func (h *Handles) expect(sessionID, field string, yields Kind) OnReply {
	later := h.inThisGeneration(sessionID)
	return func(result cdp.Value) cdp.Value {
		if result.Get("exceptionDetails") == nil {
			later(func(s *session) { h.register(s, result.Get(field), yields) })
		}
		return result
	}
}

// ExpectProperties returns the function that cuts a Runtime.getProperties reply
// to primitives and nodes, and registers those. The page's own data keeps its
// nested objects, which serve only in the calls that read.
func (h *Handles) ExpectProperties(sessionID string, owner Kind) OnReply {
	later := h.inThisGeneration(sessionID)
	return func(result cdp.Value) cdp.Value {
		kept := []cdp.Value{}
		for property := range result.Get("result").Items() {
			value := property.Get("value")
			primitive := value != nil && value.Get("objectId") == nil
			isData := owner == PageData && classify(value, PageData) == PageData
			if value == nil || property.Get("symbol") != nil || !primitive && !isData && !value.Get("subtype").Is("node") {
				continue
			}
			if (owner == Node || owner == ScriptElement) && !readable(property.Get("name").Text()) {
				continue
			}
			later(func(s *session) { h.register(s, value, PageData) })
			kept = append(kept, property.Without("get", "set"))
		}
		return cdp.Object("result", kept)
	}
}

func classify(object cdp.Value, otherwise Kind) Kind {
	class := object.Get("className").Text()
	switch {
	case !object.Get("type").Is("object"), withheldClasses[class], strings.HasSuffix(class, "GlobalScope"):
		return Withheld
	case !object.Get("subtype").Is("node"):
		return otherwise
	}
	// An element is described as tag#id.class, whatever class the page gave it.
	tag := object.Get("description").Text()
	if end := strings.IndexAny(tag, "#."); end >= 0 {
		tag = tag[:end]
	}
	if strings.HasSuffix(class, "ScriptElement") || tag == "script" || strings.HasSuffix(tag, ":script") {
		return ScriptElement
	}
	return Node
}

// room fails when the table is full.
func (h *Handles) room() error {
	if h.Len() >= maxHandles {
		return fmt.Errorf("this connection holds %d remote objects; dispose of the handles that you no longer use", maxHandles)
	}
	return nil
}

func (h *Handles) update(sessionID string, change func(*session)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.sessions[sessionID]; s != nil {
		change(s)
	}
}

// inThisGeneration returns an update that does nothing once the session was reset.
func (h *Handles) inThisGeneration(sessionID string) func(change func(*session)) {
	generation := 0
	h.update(sessionID, func(s *session) { generation = s.generation })
	return func(change func(*session)) {
		h.update(sessionID, func(s *session) {
			if s.generation == generation {
				change(s)
			}
		})
	}
}

func (h *Handles) reset(sessionID string) OnReply {
	h.update(sessionID, func(s *session) {
		h.forgetAll(s)
		s.generation++
		s.resetting++
	})
	return func(result cdp.Value) cdp.Value {
		h.update(sessionID, func(s *session) { s.resetting = max(s.resetting-1, 0) })
		return result
	}
}

// attach is the only way into the table, so that made-up session ids cost nothing.
func (h *Handles) attach(parent, sessionID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sessions == nil {
		h.sessions = map[string]*session{}
	}
	if h.sessions[sessionID] == nil {
		h.sessions[sessionID] = &session{parent: parent, contexts: map[string]map[string]Kind{}}
	}
}

// The methods below need mu.

func (h *Handles) detach(sessionID string) {
	s := h.sessions[sessionID]
	if s == nil {
		return
	}
	h.forgetAll(s)
	delete(h.sessions, sessionID)
	for id, child := range h.sessions {
		if child.parent == sessionID {
			h.detach(id)
		}
	}
}

func (h *Handles) register(s *session, object cdp.Value, otherwise Kind) {
	id := object.Get("objectId").Text()
	if id == "" || h.count >= maxHandles {
		return
	}
	objects := s.contexts[contextOf(id)]
	if objects == nil {
		objects = map[string]Kind{}
		s.contexts[contextOf(id)] = objects
	}
	if objects[id] == "" {
		h.count++
	}
	objects[id] = classify(object, otherwise)
}

func (h *Handles) forget(s *session, context string) {
	h.count -= len(s.contexts[context])
	delete(s.contexts, context)
}

func (h *Handles) forgetAll(s *session) {
	for context := range s.contexts {
		h.forget(s, context)
	}
}
