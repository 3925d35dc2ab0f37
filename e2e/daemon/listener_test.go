package daemon_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

// get follows no redirect. The header is given as name, value, name, value.
func get(address string, header ...string) (*http.Response, string) {
	request := must(http.NewRequest(http.MethodGet, address, nil))
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response := must(http.DefaultTransport.RoundTrip(request))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

func TestEveryRequestNeedsExactlyOneBearer(t *testing.T) {
	r := start(t, "")
	bearer := "Bearer " + r.token
	for _, path := range []string{"/json/version", "/json/list", "/json", "/devtools/browser/default", "/elsewhere"} {
		for name, header := range map[string][]string{
			"none": nil, "two": {"Authorization", bearer, "Authorization", bearer}, "joined": {"Authorization", bearer + ", " + bearer},
			"basic": {"Authorization", "Basic " + r.token}, "altered": {"Authorization", bearer + "A"}, "cookie": {"Cookie", "token=" + r.token},
		} {
			response, body := get(r.CDP+path+"?token="+r.token+"&access_token="+r.token, header...)
			if response.StatusCode != 401 || response.Header.Get("WWW-Authenticate") == "" || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
				t.Errorf("%s with %s: %s %v %s", path, name, response.Status, response.Header, body)
			}
		}
	}
	lowerCase := harness.Dialer{Header: http.Header{"Authorization": {"bearer " + r.token}, "Origin": {"https://elsewhere.test"}}}
	must(lowerCase.Dial(r.ctx, r.CDP)).Close()
	if response, _ := get(r.HTTP + "/healthz"); response.StatusCode != 200 {
		t.Errorf("/healthz: %s", response.Status)
	}
	if refused := r.refusal("default", r.mint("--deny", "session:read")); refused.Status != 403 || !strings.Contains(refused.Body, "session:read") {
		t.Error(refused)
	}
	r.node("wrongConnect", r.token)
}

func TestDiscovery(t *testing.T) {
	r, web := start(t, ""), newSite(t)
	bearer := []string{"Authorization", "Bearer " + r.token}
	for _, path := range []string{"/json/version", "/json/version/", "/json/version?x=1", "/json/list", "/json/list/?x", "/json", "/json/"} {
		if response, body := get(r.CDP+path, bearer...); response.StatusCode != 200 || body != "[]" && !strings.Contains(gjson.Get(body, "Browser").Str, "Chrome/") {
			t.Errorf("%s: %s %s", path, response.Status, body)
		}
	}
	if strings.Contains(r.Log(), "session.open") {
		t.Error("discovery opened a session")
	}
	for want, header := range map[string][]string{
		"ws://browsers.test:81/": {"Host", "browsers.test:81"},
		"wss://a.test/":          {"X-Forwarded-Proto", "https", "X-Forwarded-Host", "a.test, inner"},
		"wss://b.test:8/":        {"Forwarded", `for=x;proto=https;host="b.test:8", host=inner`},
	} {
		if _, body := get(r.CDP+"/json/version", append(header, bearer...)...); gjson.Get(body, "webSocketDebuggerUrl").Str != want+"devtools/browser/default" {
			t.Errorf("%v: %s", header, body)
		}
	}

	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) {
		p.SetURL(must(url.Parse(r.CDP)))
		p.SetXForwarded()
	}})
	defer proxy.Close()
	through := harness.Dialer{Token: r.token, HTTPClient: proxy.Client()}
	client := must(through.Dial(r.ctx, proxy.URL))
	defer client.Close()
	r.eval(ht.Page(t, client, web.URL), `document.title = "Live <b>"`)
	list := must(through.Get(r.ctx, proxy.URL+"/json/list")).Array()
	if len(list) != 1 || list[0].Get("title").Str != "Live <b>" || list[0].Get("url").Str != web.URL+"/" {
		t.Fatalf("/json/list: %v", list)
	}
	byID := must(through.Dial(r.ctx, list[0].Get("webSocketDebuggerUrl").Str))
	defer byID.Close()
	if r.eval(ht.Page(t, byID, ""), "document.title") != "Live <b>" {
		t.Error("the listed socket leads to another session")
	}
	if _, body := get(r.CDP+"/json/list", "Authorization", "Bearer "+r.tenant("other")); body != "[]" {
		t.Errorf("another principal sees %s", body)
	}
}

func TestTLSAndPublicURL(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	defer donor.Close()
	dir, pair := t.TempDir(), donor.TLS.Certificates[0]
	must(0, os.WriteFile(dir+"/cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600))
	must(0, os.WriteFile(dir+"/key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}), 0o600))
	r := start(t, fmt.Sprintf("[tls]\ncertificate = %q\nkey = %q\n[cdp]\npublic_url = \"https://public.test/base/\"", dir+"/cert.pem", filepath.Join(dir, "key.pem")))

	secure := harness.Dialer{Token: r.token, HTTPClient: donor.Client()}
	if got := must(secure.Socket(r.ctx, r.CDP)); got != "wss://public.test/base/devtools/browser/default" {
		t.Error(got)
	}
	client := must(secure.Dial(r.ctx, r.Socket("new")))
	defer client.Close()
	if got := r.eval(ht.Page(t, client, ""), `"x".repeat(3e6)`); len(got) != 3e6 {
		t.Errorf("%d bytes came over TLS", len(got))
	}
	if _, err := tls.Dial("tcp", strings.TrimPrefix(r.HTTP, "https://"), &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}); err == nil {
		t.Error("TLS 1.1 was accepted")
	}
}

func TestStrangersMakeWayAndCannotLockClientsOut(t *testing.T) {
	r := start(t, "[limits]\nunauthenticated_connections = 4")
	connected := r.dial("new", r.token)
	var strangers []net.Conn
	for range 12 {
		conn := must(net.Dial("tcp", strings.TrimPrefix(r.CDP, "http://")))
		defer conn.Close()
		strangers = append(strangers, conn)
	}
	// Well before the header timeout, the newest is still served and the oldest are gone.
	for _, conn := range strangers[:8] {
		if _, err := conn.Read(make([]byte, 1)); err == nil {
			t.Error("a stranger was answered")
		}
	}
	fmt.Fprint(strangers[11], "GET /json HTTP/1.1\r\nHost: x\r\n\r\n")
	if response, err := http.ReadResponse(bufio.NewReader(strangers[11]), nil); err != nil || response.StatusCode != 401 {
		t.Errorf("the newest stranger got %v", err)
	}
	ht.Call(t, r.dial("new", r.token), "", "Browser.getVersion", nil)
	ht.Call(t, connected, "", "Browser.getVersion", nil)
}
