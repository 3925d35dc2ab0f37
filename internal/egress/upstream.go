package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"

	"cdpgateway/internal/config"
)

// upstream is the company proxy that all traffic leaves through.
type upstream struct {
	url      *url.URL
	address  string
	resolves bool // it is given names, not the addresses that we checked
}

var errUpstream = errors.New("[egress].upstream")

func parseUpstream(c config.Egress) (*upstream, error) {
	if c.Upstream == "" {
		return nil, nil
	}
	defaultPorts := map[string]string{"http": "80", "https": "443", "socks5": "1080"}
	parsed, err := url.Parse(c.Upstream)
	if err != nil || parsed.Hostname() == "" || defaultPorts[parsed.Scheme] == "" {
		return nil, fmt.Errorf(`%w must be an http, https or socks5 URL such as "http://user:password@proxy.example.com:3128"`, errUpstream)
	}
	address := net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme]))
	return &upstream{url: parsed, address: address, resolves: c.UpstreamResolves}, nil
}

func (u *upstream) dial(ctx context.Context, target string) (net.Conn, error) {
	conn, err := u.open(ctx, target)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUpstream, err)
	}
	return conn, nil
}

func (u *upstream) open(ctx context.Context, target string) (net.Conn, error) {
	if u.url.Scheme == "socks5" {
		dialer, err := proxy.FromURL(u.url, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", target)
	}
	raw, err := dialDirect(ctx, u.address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	conn := raw
	if u.url.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: u.url.Hostname()})
	}
	if err := u.connect(conn, target); err != nil {
		raw.Close()
		return nil, err
	}
	return conn, nil
}

func (u *upstream) connect(conn net.Conn, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user := u.url.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// A browser always speaks first, so the reader cannot swallow tunnel bytes.
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, 64<<10)), request)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered CONNECT with status %d", response.StatusCode)
	}
	return err
}
