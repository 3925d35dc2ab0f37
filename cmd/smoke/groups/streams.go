package groups

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"cdpgateway/cmd/smoke/suite"
	"cdpgateway/internal/fixture"
)

func decode(t *T, text Value) []byte {
	data, err := base64.StdEncoding.DecodeString(text.Str)
	t.Must(err)
	return data
}

// readStream reads an IO stream to its end, with further parameters for IO.read, and closes it.
func readStream(t *T, s *Session, handle any, params ...any) (data []byte) {
	for {
		chunk := s.Call("IO.read", append([]any{"handle", handle}, params...)...)
		if chunk.Get("base64Encoded").Bool() {
			data = append(data, decode(t, chunk.Get("data"))...)
		} else {
			data = append(data, chunk.Get("data").Str...)
		}
		if chunk.Get("eof").Bool() {
			s.Call("IO.close", "handle", handle)
			return data
		}
	}
}

func blobStream(page *Session, expression string) string {
	blob := page.Call("Runtime.evaluate", "expression", expression).Get("result.objectId")
	return "blob:" + page.Call("IO.resolveBlob", "objectId", blob).Get("uuid").Str
}

func pdfStream(page *Session) Value {
	return page.Call("Page.printToPDF", "transferMode", "ReturnAsStream").Get("stream")
}

var userTiming = P{"includedCategories": []string{"blink.user_timing"}, "excludedCategories": []string{"*"}}

func tracingAndStreams() *suite.Group {
	g := &suite.Group{Name: "tracing-and-streams", About: "Traces, heap snapshots, and IO streams from every source"}
	g.Add("a page's trace arrives as events", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Tracing.start", "traceConfig", userTiming)
		page.Eval("void performance.mark('the-mark')")
		page.Call("Tracing.end")
		page.Event("Tracing.tracingComplete")
		var names string
		for _, chunk := range page.Events("Tracing.dataCollected") {
			names += chunk.Get("value.#.name").Raw
		}
		t.Contains(names, `"the-mark"`)
	})
	for _, where := range []string{"page", "browser"} {
		g.Add("a trace on the "+where+" session arrives as a stream", func(t *T) {
			page := t.Page(pageOne)
			tracer := map[string]*Session{"page": page, "browser": page.Browser()}[where]
			tracer.Call("Tracing.start", "traceConfig", userTiming, "transferMode", "ReturnAsStream")
			page.Eval("void performance.mark('the-mark')")
			tracer.Call("Tracing.end")
			trace := readStream(t, tracer, tracer.Event("Tracing.tracingComplete").Get("stream"))
			t.Check(json.Valid(trace) && bytes.Contains(trace, []byte("the-mark")), "the trace is %.300s", trace)
		})
	}
	g.Add("ending a trace that never started is an error", func(t *T) {
		t.Equal(t.Page("").Fails(suite.ServerError, "Tracing.end"), "Tracing is not started")
	})
	g.Add("a heap snapshot's chunks join into one document", func(t *T) {
		page := t.Page("")
		page.Eval("class Needle {}; window.kept = new Needle(); 0")
		page.Call("HeapProfiler.takeHeapSnapshot")
		var snapshot strings.Builder
		for _, event := range page.Events("HeapProfiler.addHeapSnapshotChunk") {
			snapshot.WriteString(event.Get("chunk").Str)
		}
		t.Check(json.Valid([]byte(snapshot.String())), "the snapshot is not JSON")
		t.Contains(snapshot.String(), `"Needle"`)
	})
	g.Add("a PDF stream can be read in small pieces, and not after it closes", func(t *T) {
		page := t.Page(pageOne)
		handle := pdfStream(page)
		checkPDF(t, readStream(t, page, handle, "size", 1000))
		t.Equal(page.Fails(suite.BadParams, "IO.read", "handle", handle), "Invalid stream handle")
	})
	g.Add("a blob can be read from an offset", func(t *T) {
		page := t.Page(pageOne)
		handle := blobStream(page, "window.blob = new Blob(['0123456789'], {type: 'text/plain'})")
		t.Equal(page.Call("IO.read", "handle", handle, "offset", 4, "size", 3).Get("data"), "456")
		t.Equal(string(readStream(t, page, handle)), "789")
	})
	g.Add("a paused response can be taken as a stream", func(t *T) {
		page := t.Page(pageOne)
		page.Call("Fetch.enable", "patterns", []P{{"requestStage": "Response"}})
		page.Eval("void fetch('/wire/bytes/300000').catch(() => {})")
		request := page.Event("Fetch.requestPaused").Get("requestId")
		body := readStream(t, page, page.Call("Fetch.takeResponseBodyAsStream", "requestId", request).Get("stream"))
		t.Check(bytes.Equal(body, fixture.Bytes(300000)), "the body changed: %d bytes", len(body))
		page.Call("Fetch.failRequest", "requestId", request, "errorReason", "Aborted")
	})
	g.Add("a network resource loads as a stream", func(t *T) {
		page := t.Page(pageOne)
		resource := page.Call("Network.loadNetworkResource", "frameId", page.TargetID, "url", t.URL("/wire/bytes/5000"),
			"options", P{"disableCache": true, "includeCredentials": false}).Get("resource")
		t.Check(bytes.Equal(readStream(t, page, resource.Get("stream")), fixture.Bytes(5000)), "the body changed")
	})
	g.Add("an unknown stream handle fails with -32602", func(t *T) {
		page := t.Page("")
		for _, method := range []string{"IO.read", "IO.close"} {
			t.Equal(page.Fails(suite.BadParams, method, "handle", "987654"), "Invalid stream handle")
		}
	})
	g.Add("a stream belongs to its page", func(t *T) {
		page := t.Page(pageOne)
		handle := pdfStream(page)
		page.Browser().NewPage("").Fails(suite.BadParams, "IO.read", "handle", handle)
		checkPDF(t, readStream(t, page, handle))
	})
	return g
}
