package broker

import (
	"math"
	"strings"

	"cdpgateway/internal/cdp"
)

// missingID names nothing in any browser.
const missingID = "missing-in-this-session"

// disown swaps a foreign id for one that does not exist. Chromium then answers
// exactly as for a missing one, so a client cannot tell the two apart.
func (cmd *command) disown(key string) {
	given := cmd.params.Get(key)
	if given.Kind() != cdp.String {
		cmd.params = cmd.params.With(key, false) // no id has this type, so Chromium refuses it
		return
	}
	original := given.Text()
	cmd.params = cmd.params.With(key, missingID)
	cmd.then(func(reply *cdp.Message) {
		if reply.Error != nil {
			reply.Error = reply.Error.With("message", strings.ReplaceAll(reply.Error.Get("message").Text(), missingID, original))
		}
	})
}

func ownTarget(ch *channel, cmd *command) error {
	id := cmd.params.Get("targetId")
	if id != nil && ch.session().target(id.Text()) == nil && !id.Is(ch.client.browserTarget.Get("targetId").Text()) {
		cmd.disown("targetId")
	}
	return nil
}

// contextFor returns the context that a command names, or fallback if it names
// none. It is nil for a foreign one.
func (ch *channel) contextFor(cmd *command, fallback *browserContext) *browserContext {
	if id := cmd.params.Get("browserContextId"); id.Kind() > cdp.Null {
		return ch.session().context(id.Text())
	}
	return fallback
}

// pageContext returns the context of the channel's target, or the session's own.
func (ch *channel) pageContext() *browserContext {
	if ch.target != nil {
		return ch.target.context
	}
	return ch.session().primary
}

// setContext always names a context: without one Chromium acts on its own profile.
func (cmd *command) setContext(bc *browserContext) {
	if bc == nil {
		cmd.disown("browserContextId")
	} else {
		cmd.params = cmd.params.With("browserContextId", bc.id)
	}
}

func ownContext(ch *channel, cmd *command) error {
	cmd.setContext(ch.contextFor(cmd, ch.session().primary))
	return nil
}

func ownCookies(ch *channel, cmd *command) error {
	cmd.setContext(ch.contextFor(cmd, ch.session().primary))
	cmd.via = ch.client.root.id // a page session refuses the context's id
	return nil
}

func ownChild(ch *channel, cmd *command) error {
	if id := cmd.params.Get("sessionId"); id != nil {
		if child := ch.process().channels[id.Text()]; child == nil || child.parent != ch {
			cmd.disown("sessionId")
		}
	}
	return nil
}

func recordWindow(ch *channel, cmd *command) error {
	t := ch.target
	if id := cmd.params.Get("targetId"); id != nil {
		// Asked about a target that does not exist, the headless shell crashes.
		if t = ch.session().target(id.Text()); t == nil && id.Kind() == cdp.String {
			return cdp.Errorf(cdp.CodeServer, "No target with given id")
		}
	}
	cmd.onResult(func(result cdp.Value) cdp.Value {
		if t != nil {
			t.windowID = result.Get("windowId").Int()
		}
		return result
	})
	return nil
}

func ownWindow(ch *channel, cmd *command) error {
	id := cmd.params.Get("windowId")
	for t := range ch.session().targets {
		if t.windowID != 0 && float64(t.windowID) == id.Float() {
			return nil
		}
	}
	if id != nil {
		cmd.params = cmd.params.With("windowId", math.MaxInt32)
	}
	return nil
}

// maxStreams bounds the handles that a CDP session leaves open.
const maxStreams = 1024

func recordStream(ch *channel, cmd *command) error {
	if len(ch.streams) >= maxStreams {
		return refuse("this CDP session has %d open streams; close them with IO.close", maxStreams)
	}
	cmd.onResult(func(result cdp.Value) cdp.Value {
		ch.addStream(result.Get("stream").Text())
		ch.addStream(result.Get("resource").Get("stream").Text())
		if uuid := result.Get("uuid").Text(); uuid != "" {
			ch.addStream("blob:" + uuid)
		}
		return result
	})
	return nil
}

func (ch *channel) onTraceComplete(m *cdp.Message) bool {
	ch.addStream(m.Params.Get("stream").Text())
	return true
}

func (ch *channel) addStream(handle string) {
	if ch.streams == nil {
		ch.streams = map[string]bool{}
	}
	if handle != "" {
		ch.streams[handle] = true
	}
}

func ownStream(ch *channel, cmd *command) error {
	handle := cmd.params.Get("handle")
	if !ch.streams[handle.Text()] && handle != nil {
		cmd.disown("handle")
	}
	if cmd.method == "IO.close" {
		delete(ch.streams, handle.Text())
	}
	return nil
}
