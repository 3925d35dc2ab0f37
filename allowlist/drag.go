package allowlist

import (
	"bytes"
	"slices"
	"strings"

	"cdpgateway/internal/cdp"
)

// checkDrag guards what a drop puts into a page. Clients drag by sending back the
// items that the page itself offered, which are not the caller's markup.
func checkDrag(g *Guard, m *cdp.Message) *Refusal {
	data := m.Params.Get("data")
	if given(data.Get("files")) {
		if why := g.require(upload, "dragging files"); why != nil {
			return why
		}
	}
	if data.Get("items").Kind() != cdp.Array {
		return nil
	}
	kept := []cdp.Value{}
	for item := range data.Get("items").Items() {
		kind, fromPage := strings.ToLower(item.Get("mimeType").Text()), g.pageOffered(item)
		base := item.Get("baseURL").Bytes()
		switch {
		case kind == "downloadurl" || kind == "text/uri-list" && !onlyWebLinks(item.Get("data").Bytes()):
			if fromPage {
				continue // a dropped link is opened, and a page may offer any
			}
			return badParameter("a dragged link must start with http:// or https://")
		case len(base) > 0 && !isWeb(base) && !isBlank(base):
			if !fromPage {
				return badParameter("baseURL must start with http:// or https://")
			}
			item = item.Without("baseURL")
		case kind == "text/html" && !fromPage:
			if why := g.require(script, "dragging markup of your own"); why != nil {
				return why
			}
		}
		kept = append(kept, item)
	}
	m.Params = m.Params.With("data", data.With("items", kept))
	return nil
}

func onlyWebLinks(list []byte) bool {
	return !slices.ContainsFunc(bytes.FieldsFunc(list, func(r rune) bool { return r == '\r' || r == '\n' }),
		func(line []byte) bool { return !isWeb(line) })
}

func (g *Guard) pageOffered(item cdp.Value) bool {
	offered := g.dragged.Load()
	if offered == nil {
		return false
	}
	for other := range offered.Items() {
		differs := func(key string) bool { return !bytes.Equal(item.Get(key).Bytes(), other.Get(key).Bytes()) }
		if !slices.ContainsFunc([]string{"mimeType", "data", "baseURL"}, differs) {
			return true
		}
	}
	return false
}
