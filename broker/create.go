package broker

import (
	"slices"

	"cdpgateway/internal/cdp"
)

func overLimit(key string, most int, remedy string) error {
	return refuse("[limits].%s (%d) is reached; %s, or raise the key", key, most, remedy)
}

func notVacant(ch *channel, _ *command) error {
	if ch.session().vacant.Load() {
		return refuse("no session is open, and this connection could not open one " +
			"([cdp].auto_session, session:write, page:write); open one with POST /v1/sessions or over MCP")
	}
	return nil
}

func roomForChannel(ch *channel, _ *command) error {
	if most := ch.session().broker.config.Limits.CDPSessionsPerSocket; len(ch.client.channels) > most {
		return overLimit("cdp_sessions_per_socket", most, "detach from a target")
	}
	return nil
}

func createTarget(ch *channel, cmd *command) error {
	s, p := ch.session(), ch.process()
	if most := s.broker.config.Limits.PagesPerSession; s.pageCount()+s.newPages >= most {
		return overLimit("pages_per_session", most, "close a page")
	}
	// A plain Chromium's default context has a window even with no page of the client's.
	if !cmd.params.Get("newWindow").True() {
		cmd.params = cmd.params.Without("newWindow")
	}
	s.newPages++
	entry := cmd.pending
	cmd.then(func(reply *cdp.Message) {
		s.newPages--
		if reply.Error != nil || ch.client.closed || !slices.ContainsFunc(s.watchers, func(w *channel) bool { return w.autoAttach != nil }) {
			return
		}
		// Clients expect to have been attached by the time of the reply, and those
		// attaches have only just been sent.
		result := reply.Result.Clone()
		reply.Result = nil
		p.send(pending{from: ch, id: entry.id, tag: entry.tag, hook: func(late *cdp.Message) {
			late.Result, late.Error = result, nil
		}}, barrier, nil)
	})
	return nil
}

func createContext(ch *channel, cmd *command) error {
	s, p := ch.session(), ch.process()
	switch most := s.broker.config.Limits.ContextsPerSession; {
	case !ch.browser:
		return cdp.Errorf(cdp.CodeServer, "Not allowed")
	case len(s.contexts)-1+s.newContexts >= most:
		return overLimit("contexts_per_session", most, "close a context")
	case cmd.params.Get("proxyServer") != nil && !s.key.scope.OwnProxy:
		return refuse("this session was opened without network:proxy; open one with this token")
	}
	// The broker's own CDP session makes it, so that the reply comes even if the client leaves.
	disposeOnDetach := cmd.params.Get("disposeOnDetach").True()
	cmd.params, cmd.via = cmd.params.Without("disposeOnDetach"), ""
	s.newContexts++
	cmd.then(func(reply *cdp.Message) {
		if s.newContexts--; reply.Error != nil {
			return
		}
		bc := p.adopt(reply.Result)
		if s.closing || disposeOnDetach && ch.dropped {
			p.dispose(bc, nil)
			return
		}
		bc.session, s.contexts = s, append(s.contexts, bc)
		if disposeOnDetach {
			bc.owner = ch
		}
		if s.keepDownloads {
			p.applyDownloads(bc)
		}
	})
	return nil
}

func disposeContext(ch *channel, cmd *command) error {
	bc := ch.contextFor(cmd, nil)
	if bc == ch.session().primary && ch.browser {
		return cdp.Errorf(cdp.CodeServer, "Cannot dispose default browser context.")
	}
	if bc == nil || bc == ch.session().primary {
		cmd.disown("browserContextId")
		return nil
	}
	if ch.browser {
		cmd.via = ""
	}
	cmd.onResult(func(result cdp.Value) cdp.Value {
		ch.process().forgetContext(bc)
		return result
	})
	return nil
}

func listContexts(ch *channel, cmd *command) error {
	s := ch.session()
	cmd.onResult(func(result cdp.Value) cdp.Value {
		ids := []string{}
		for _, bc := range s.contexts {
			if bc != s.primary {
				ids = append(ids, bc.id)
			}
		}
		return cdp.Object("browserContextIds", ids, "defaultBrowserContextId", s.primary.id)
	})
	return nil
}
