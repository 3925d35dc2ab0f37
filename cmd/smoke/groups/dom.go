package groups

import "cdpgateway/cmd/smoke/suite"

func domAndSnapshots() *suite.Group {
	g := &suite.Group{Name: "dom-and-snapshots", About: "The DOM, CSS, accessibility and snapshot domains"}
	// Reading needs no script, so these run on a default token wherever the suite can mint one.
	reader := func(t *T, path string) *Session {
		if t.OnGateway() {
			return t.ConnectWith().NewPage(path)
		}
		return t.Page(path)
	}
	g.Add("the document can be queried and serialised", func(t *T) {
		page := reader(t, formPage)
		list := page.Node("#list")
		t.Equal(len(page.Call("DOM.querySelectorAll", "nodeId", list, "selector", "li").Get("nodeIds").Array()), 3)
		t.Equal(page.Call("DOM.getOuterHTML", "nodeId", list).Get("outerHTML"), `<ul id="list"><li>first</li><li>second</li><li>third ✓ 😀</li></ul>`)
		t.Equal(page.Call("DOM.getAttributes", "nodeId", list).Get("attributes"), []string{"id", "list"})
	})
	g.Add("a piercing read shows shadow trees and frames", func(t *T) {
		page := reader(t, formPage)
		t.Contains(page.Call("DOM.getDocument", "depth", -1, "pierce", true).Raw, "in the shadow")
		page.Load(t.URL(framesPage))
		t.Contains(page.Call("DOM.getDocument", "depth", -1, "pierce", true).Raw, "Page one")
	})
	g.Add("boxes and hit tests agree", func(t *T) {
		page := reader(t, formPage)
		box := page.Node("#box")
		corners := []int{0, 200, 100, 200, 100, 300, 0, 300}
		t.Equal(page.Call("DOM.getBoxModel", "nodeId", box).Get("model.content"), corners)
		t.Equal(page.Call("DOM.getContentQuads", "nodeId", box).Get("quads.0"), corners)
		t.Equal(page.Call("DOM.getNodeForLocation", "x", 50, "y", 250).Get("backendNodeId"), page.Call("DOM.describeNode", "nodeId", box).Get("node.backendNodeId"))
	})
	g.Add("a search finds nodes by XPath", func(t *T) {
		page := reader(t, formPage)
		page.Call("DOM.getDocument")
		search := page.Call("DOM.performSearch", "query", "//li")
		t.Equal(len(page.Call("DOM.getSearchResults", "searchId", search.Get("searchId"), "fromIndex", 0, "toIndex", search.Get("resultCount")).Get("nodeIds").Array()), 3)
		page.Call("DOM.discardSearchResults", "searchId", search.Get("searchId"))
	})
	g.Add("a node becomes a handle and the same node again", func(t *T) {
		page := reader(t, formPage)
		node := page.Node("#name")
		object := page.Call("DOM.resolveNode", "nodeId", node).Get("object")
		t.Equal(object.Get("description"), "input#name")
		t.Equal(page.Call("DOM.requestNode", "objectId", object.Get("objectId")).Get("nodeId"), node)
	})
	g.Add("a stale node and a bad selector are errors", func(t *T) {
		page := reader(t, formPage)
		node := page.Node("#name")
		t.Equal(page.Fails(suite.ServerError, "DOM.querySelector", "nodeId", node, "selector", "!!"), "DOM Error while querying")
		page.Load(t.URL(pageOne))
		t.Equal(page.Fails(suite.ServerError, "DOM.getAttributes", "nodeId", node), "Could not find node with given id")
	})
	g.Add("edits are applied, reported and undone", func(t *T) {
		page := t.Page(formPage)
		list := page.Node("#list")
		page.Call("DOM.setAttributeValue", "nodeId", list, "name", "lang", "value", "fr")
		page.Event("DOM.attributeModified", "nodeId", list, "name", "lang", "value", "fr")
		page.Call("DOM.markUndoableState")
		page.Call("DOM.removeNode", "nodeId", list)
		page.Event("DOM.childNodeRemoved", "nodeId", list)
		page.Call("DOM.undo")
		t.Equal(page.Eval("document.querySelector('#list').lang"), "fr")
		page.Call("DOM.setOuterHTML", "nodeId", page.Node("h1"), "outerHTML", "<h2>New</h2>")
		t.Equal(page.Eval("document.querySelector('h2').textContent"), "New")
	})
	g.Add("a document's content can be replaced", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Page.setDocumentContent", "frameId", page.TargetID, "html", "<title>Replaced</title>")
		t.Equal(page.Eval("document.title"), "Replaced")
	})
	g.Add("styles can be read and a sheet rewritten", func(t *T) {
		page := t.Page(scriptPage)
		heading := page.Node("h1")
		page.Call("CSS.enable")
		colour := func() Value {
			return page.Call("CSS.getComputedStyleForNode", "nodeId", heading).Get(`computedStyle.#(name=="color").value`)
		}
		t.Equal(colour(), "rgb(0, 128, 0)")
		sheet := page.Call("CSS.getMatchedStylesForNode", "nodeId", heading).Get(`matchedCSSRules.#(rule.origin=="regular").rule.styleSheetId`)
		t.Contains(page.Call("CSS.getStyleSheetText", "styleSheetId", sheet).Get("text").Str, ".unused")
		page.Call("CSS.setStyleSheetText", "styleSheetId", sheet, "text", "h1 { color: blue }")
		t.Equal(colour(), "rgb(0, 0, 255)")
	})
	g.Add("a DOM snapshot holds text, layout and styles", func(t *T) {
		snapshot := reader(t, formPage).Call("DOMSnapshot.captureSnapshot", "computedStyles", []string{"background-color"})
		for _, text := range []string{"third ✓ 😀", "rgb(255, 0, 0)"} {
			t.Check(snapshot.Get(`strings.#(=="`+text+`")`).Exists(), "the snapshot lacks %q", text)
		}
		t.Contains(snapshot.Get("documents.0.layout.bounds").Raw, "[0,200,100,100]")
	})
	g.Add("the accessibility tree names the controls", func(t *T) {
		page := reader(t, formPage)
		t.Equal(page.Call("Accessibility.getFullAXTree").Get(`nodes.#(role.value=="link")#.name.value`), []string{"Next", "Popup", "Download"})
		t.Equal(page.Call("Accessibility.getPartialAXTree", "nodeId", page.Node("#agree"), "fetchRelatives", false).Get("nodes.0.role.value"), "checkbox")
	})
	g.Add("an MHTML snapshot holds the page", func(t *T) {
		data := reader(t, pageOne).Call("Page.captureSnapshot").Get("data").Str
		t.Contains(data, "multipart/related")
		t.Contains(data, "Page one")
	})
	g.Add("frames and resources are listed with their content", func(t *T) {
		page := reader(t, scriptPage)
		script := t.URL("/cases/sum.js")
		t.Contains(page.Call("Page.getResourceTree").Get("frameTree.resources.#.url").Raw, script)
		t.Contains(page.Call("Page.getResourceContent", "frameId", page.TargetID, "url", script).Get("content").Str, "function sum")
	})
	g.Add("layout and performance metrics describe the page", func(t *T) {
		page := reader(t, formPage)
		t.Equal(page.Call("Page.getLayoutMetrics").Get("cssContentSize.height"), 3000)
		page.Call("Performance.enable")
		t.Check(page.Call("Performance.getMetrics").Get(`metrics.#(name=="Nodes").value`).Int() > 30, "too few nodes")
	})
	return g
}
