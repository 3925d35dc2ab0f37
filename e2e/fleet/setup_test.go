//go:build fleet

// Package fleet_test runs three gateways behind deploy/haproxy.cfg, sharing a Redis.
package fleet_test

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cdpgateway/internal/harness"
	ht "cdpgateway/internal/harness/harnesstest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type fleet struct {
	t         *testing.T
	ctx       context.Context
	dir       string
	issuer    *harness.Gateway // holds the signing key, and runs no daemon
	nodes     []*harness.Gateway
	cdp, http string // HAProxy's addresses
	client    *http.Client
	redisPort string
	stopRedis func()
	requests  *json.Encoder
	answers   *json.Decoder
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// run starts a server, waits until it listens, and returns what kills it.
func (f *fleet) run(address string, env []string, program string, arguments ...string) (stop func()) {
	var log bytes.Buffer
	server := exec.Command(program, arguments...)
	server.Dir, server.Env, server.Stdout, server.Stderr = f.dir, append(os.Environ(), env...), &log, &log
	must(0, server.Start())
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	f.t.Cleanup(func() {
		if stop(); f.t.Failed() {
			f.t.Logf("%s:\n%s", program, harness.Tail(log.String(), 30))
		}
	})
	f.until(program+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return stop
}

// startRedis keeps nothing on disk, which is the hardest case for revocations.
func (f *fleet) startRedis() {
	f.stopRedis = f.run("127.0.0.1:"+f.redisPort, nil, "redis-server", "--bind", "127.0.0.1", "--port", f.redisPort, "--save", "")
}

func (f *fleet) publishKeys() {
	must(0, os.WriteFile(f.dir+"/keys.json", []byte(must(f.issuer.Run(f.ctx, "", "keys", "public")).Stdout), 0o600))
}

func start(t *testing.T) *fleet {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	f := &fleet{t: t, ctx: ctx, dir: t.TempDir(), cdp: freeAddress(), http: freeAddress()}
	_, f.redisPort, _ = net.SplitHostPort(freeAddress())
	f.startRedis()
	store := "GATEWAY_AUTH_REDIS_URL=redis://127.0.0.1:" + f.redisPort
	f.issuer = ht.Home(t, harness.Options{Env: []string{store}})
	f.publishKeys()

	donor := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	defer donor.Close()
	pair := donor.TLS.Certificates[0]
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})
	must(0, os.WriteFile(f.dir+"/tls.pem", append(certificate, key...), 0o600))
	f.client = donor.Client()

	proxyEnv := []string{"CDP_BIND=" + f.cdp, "HTTP_BIND=" + f.http, "TLS_PEM=" + f.dir + "/tls.pem"}
	for i := range 3 {
		node := ht.Gateway(t, harness.Options{Env: []string{
			store, "GATEWAY_AUTH_PUBLIC_KEYS=" + f.dir + "/keys.json", fmt.Sprint("GATEWAY_SERVER_NODE=gateway-", i),
			"GATEWAY_TLS_TERMINATED_BY_PROXY=true", "GATEWAY_SERVER_DRAIN_TIMEOUT=5m",
		}})
		f.nodes = append(f.nodes, node)
		proxyEnv = append(proxyEnv, fmt.Sprintf("CDP_%d=%s", i, strings.TrimPrefix(node.CDP, "http://")), fmt.Sprintf("HTTP_%d=%s", i, strings.TrimPrefix(node.HTTP, "http://")))
	}
	f.run(f.cdp, proxyEnv, "haproxy", "-db", "-f", filepath.Join(must(harness.Root()), "deploy/haproxy.cfg"))

	playwright := must(harness.Script{Path: "fleet/client.mjs", Env: []string{"NODE_EXTRA_CA_CERTS=" + f.dir + "/tls.pem", "TMPDIR=" + f.dir}}.Command(ctx))
	input := must(playwright.StdinPipe())
	f.requests, f.answers = json.NewEncoder(input), json.NewDecoder(must(playwright.StdoutPipe()))
	must(0, playwright.Start())
	t.Cleanup(func() {
		input.Close()
		_ = playwright.Wait()
	})
	return f
}

// try has Playwright do an action of client.mjs. The details are name, value, name, value.
func (f *fleet) try(action, name string, details ...string) (string, error) {
	request := map[string]string{"action": action, "name": name}
	for i := 0; i < len(details); i += 2 {
		request[details[i]] = details[i+1]
	}
	var answer struct{ Value, Error string }
	if err := errors.Join(f.requests.Encode(request), f.answers.Decode(&answer)); err != nil {
		f.t.Fatalf("%s %s: Playwright is gone: %v", action, name, err)
	}
	if answer.Error != "" {
		return "", errors.New(answer.Error)
	}
	return answer.Value, nil
}

func (f *fleet) do(action, name string, details ...string) string {
	f.t.Helper()
	value, err := f.try(action, name, details...)
	if err != nil {
		f.t.Fatalf("%s %s: %v", action, name, err)
	}
	return value
}

func (f *fleet) until(what string, holds func() bool) {
	f.t.Helper()
	for !holds() {
		select {
		case <-f.ctx.Done():
			f.t.Fatalf("it never happened that %s", what)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (f *fleet) request(method, url, token string) (status int, body string) {
	request := must(http.NewRequestWithContext(f.ctx, method, url, nil))
	request.Header.Set("Authorization", "Bearer "+token)
	response := must(f.client.Do(request))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}
