package doctor

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"cdpgateway/internal/config"
)

// checkPort is named for the flag that changes the port.
func checkPort(ctx context.Context, c config.Config, flag, key, host string, port config.Port) Check {
	if err := c.TLS.CheckExposure(key, host); err != nil {
		return failed(flag, err)
	}
	address := net.JoinHostPort(host, strconv.Itoa(int(port)))
	listener, err := net.Listen("tcp", address)
	if err == nil {
		listener.Close()
		return healthy(flag, address+" is free")
	}
	if isGateway(ctx, c.TLS.Enabled(), net.JoinHostPort(config.Reachable(host), strconv.Itoa(int(port)))) {
		return healthy(flag, address+" is held by a running gateway")
	}
	return Check{flag, Fail, fmt.Sprintf("cannot listen on %s: %v", address, err), "stop what holds it, or choose another port with --" + flag}
}

// isGateway knows a gateway by its challenge. It sends no token, since the port may be anyone's.
func isGateway(ctx context.Context, secure bool, address string) bool {
	scheme := "http"
	if secure {
		scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+address+"/v1/sessions", nil)
	if err != nil {
		return false
	}
	client := http.Client{
		Timeout:       2 * time.Second,
		Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return strings.Contains(response.Header.Get("WWW-Authenticate"), `realm="cdp-gateway"`)
}
