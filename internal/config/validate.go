package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var nodeName = regexp.MustCompile(`^[a-z0-9-]{0,63}$`)

// validate checks what no single value's type can.
func (c *Config) validate() error {
	c.Log.Level, c.Log.Format = strings.ToLower(c.Log.Level), strings.ToLower(c.Log.Format)
	jwks, _ := url.Parse(c.Auth.JWKSURL)
	for _, check := range []struct {
		wrong   bool
		message string
	}{
		{c.Server.Host == "" || c.CDP.Host == "", `[server].host and [cdp].host cannot be empty; write "0.0.0.0" for every interface`},
		{!nodeName.MatchString(c.Server.Node), "[server].node takes up to 63 lower-case letters, digits and hyphens"},
		{!urlOrEmpty(c.CDP.PublicURL, "ws", "wss", "http", "https"), `[cdp].public_url must be a URL such as "wss://browsers.example.com"`},
		{(c.TLS.Certificate == "") != (c.TLS.Key == ""), "[tls].certificate and [tls].key go together; set both or neither"},
		{c.Auth.Issuer == "" || c.Auth.Audience == "", "[auth].issuer and [auth].audience cannot be empty; remove them to use the defaults"},
		{c.Auth.PublicKeys != "" && c.Auth.JWKSURL != "", "[auth].public_keys and [auth].jwks_url are both set; keep one"},
		{c.Auth.Revocations != "" && c.Auth.RedisURL != "", "[auth].revocations and [auth].redis_url are both set; keep one"},
		{
			!urlOrEmpty(c.Auth.JWKSURL, "https") && (!urlOrEmpty(c.Auth.JWKSURL, "http") || !IsLoopback(jwks.Hostname())),
			"[auth].jwks_url must be an https URL (http only on loopback), or anyone on the path could supply keys",
		},
		{c.Limits.MessageSize > 99*MiB, "[limits].message_size cannot exceed 99 MiB, past which Chromium closes its pipe"},
		{c.Limits.MessageDepth > 290, "[limits].message_depth cannot exceed 290, past which Chromium cannot read a command"},
		{!slices.Contains([]string{"debug", "info", "warn", "error"}, c.Log.Level), "[log].level must be debug, info, warn or error"},
		{!slices.Contains([]string{"auto", "console", "json"}, c.Log.Format), "[log].format must be auto, console or json"},
	} {
		if check.wrong {
			return errors.New(check.message)
		}
	}
	for _, flag := range c.Browser.Flags {
		if !strings.HasPrefix(flag, "--") || strings.HasPrefix(flag, "--remote-debugging") || strings.Contains(flag, "proxy") {
			return fmt.Errorf("[browser].flags cannot hold %q: each starts with --, and the gateway sets debugging and proxy flags itself (see [egress].upstream)", flag)
		}
	}
	return nil
}

// CheckExposure refuses a listener that would carry bearers over a network in the clear.
func (t TLS) CheckExposure(key, host string) error {
	if t.Enabled() || t.TerminatedByProxy || IsLoopback(host) {
		return nil
	}
	return fmt.Errorf("%s is %q, so tokens would cross the network unencrypted; set [tls].certificate and [tls].key, "+
		"or [tls].terminated_by_proxy = true if a proxy in front ends TLS", key, host)
}

// IsLoopback reports whether host can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func urlOrEmpty(text string, schemes ...string) bool {
	parsed, err := url.Parse(text)
	return text == "" || err == nil && parsed.Host != "" && slices.Contains(schemes, parsed.Scheme)
}

// Load reads the certificate and its key.
func (t TLS) Load() (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(string(t.Certificate), string(t.Key))
	if err != nil {
		return nil, fmt.Errorf("[tls].certificate and [tls].key must name a matching pair of PEM files: %w", err)
	}
	return &pair, nil
}
