// Package config owns the settings: their names, their defaults, and how a file
// and the environment change them.
package config

import (
	"net"
	"strconv"
	"time"
)

// Config is every setting. config.example.toml explains each one.
type Config struct {
	Home string `toml:"-"` // holds the signing key, revocations and added pins
	File string `toml:"-"` // the file that was read; "" if there was none

	Server  Server  `toml:"server"`
	CDP     CDP     `toml:"cdp"`
	TLS     TLS     `toml:"tls"`
	Auth    Auth    `toml:"auth"`
	Browser Browser `toml:"browser"`
	Session Session `toml:"session"`
	Limits  Limits  `toml:"limits"`
	Egress  Egress  `toml:"egress"`
	Files   Files   `toml:"files"`
	Log     Log     `toml:"log"`
}

// Server is the HTTP listener and the process as a whole.
type Server struct {
	Host         string        `toml:"host"`
	Port         Port          `toml:"port"`
	Node         string        `toml:"node"`
	DrainTimeout time.Duration `toml:"drain_timeout"`
}

// CDP is the CDP listener.
type CDP struct {
	Enabled     bool   `toml:"enabled"`
	Host        string `toml:"host"`
	Port        Port   `toml:"port"`
	PublicURL   string `toml:"public_url"`
	AutoSession bool   `toml:"auto_session"`
}

// TLS applies to both listeners.
type TLS struct {
	Certificate       Path `toml:"certificate"`
	Key               Path `toml:"key"`
	TerminatedByProxy bool `toml:"terminated_by_proxy"`
}

// Auth says whose tokens count and where revocations are kept.
type Auth struct {
	Issuer      string `toml:"issuer"`
	Audience    string `toml:"audience"`
	PublicKeys  Path   `toml:"public_keys"`
	JWKSURL     string `toml:"jwks_url"`
	Revocations Path   `toml:"revocations"`
	RedisURL    string `toml:"redis_url"`
}

// Browser is the managed Chromium.
type Browser struct {
	Executable    string        `toml:"executable"`
	Flags         []string      `toml:"flags"`
	Spare         bool          `toml:"spare"`
	WarmPages     Count         `toml:"warm_pages"`
	IdleTimeout   time.Duration `toml:"idle_timeout"`
	RetireAfter   int           `toml:"retire_after"`
	LaunchTimeout time.Duration `toml:"launch_timeout"`
	HangTimeout   time.Duration `toml:"hang_timeout"`
	Headed        bool          `toml:"-"` // set by `gateway play --headed`
}

// Session is a session's lifetime.
type Session struct {
	IdleTimeout time.Duration `toml:"idle_timeout"`
}

// Limits bound what clients can hold.
type Limits struct {
	MessageSize                Size          `toml:"message_size"`
	MessageDepth               int           `toml:"message_depth"`
	CommandsInFlight           int           `toml:"commands_in_flight"`
	SocketOutput               Size          `toml:"socket_output"`
	TotalOutput                Size          `toml:"total_output"`
	StalledReader              time.Duration `toml:"stalled_reader"`
	PingInterval               time.Duration `toml:"ping_interval"`
	UnauthenticatedConnections int           `toml:"unauthenticated_connections"`
	Sessions                   int           `toml:"sessions"`
	SessionsPerPrincipal       int           `toml:"sessions_per_principal"`
	SessionsPerProcess         int           `toml:"sessions_per_process"`
	QueueWait                  time.Duration `toml:"queue_wait"`
	QueuePerPrincipal          int           `toml:"queue_per_principal"`
	PagesPerSession            int           `toml:"pages_per_session"`
	ContextsPerSession         int           `toml:"contexts_per_session"`
	SocketsPerSession          int           `toml:"sockets_per_session"`
	CDPSessionsPerSocket       int           `toml:"cdp_sessions_per_socket"`
}

// Egress says where browsers may connect.
type Egress struct {
	Allow            []string `toml:"allow"`
	Deny             []string `toml:"deny"`
	Upstream         string   `toml:"upstream"`
	UpstreamResolves bool     `toml:"upstream_resolves"`
}

// Files says which host folders clients may use.
type Files struct {
	DownloadRoots []Path `toml:"download_roots"`
	UploadRoots   []Path `toml:"upload_roots"`
	Quota         Size   `toml:"quota"`
}

// Log is the log on standard error.
type Log struct {
	Level  string `toml:"level"`
	Format string `toml:"format"`
}

// Default returns the settings that apply when nothing is configured.
func Default() Config {
	return Config{
		Server: Server{Host: "127.0.0.1", Port: 7777, DrainTimeout: 30 * time.Second},
		CDP:    CDP{Host: "127.0.0.1", Port: 9222, AutoSession: true},
		Auth:   Auth{Issuer: "cdp-gateway", Audience: "cdp-gateway"},
		Browser: Browser{
			Spare: true, WarmPages: 4, IdleTimeout: 5 * time.Minute, RetireAfter: 500,
			LaunchTimeout: 30 * time.Second, HangTimeout: 30 * time.Second,
		},
		Session: Session{IdleTimeout: 10 * time.Minute},
		Limits: Limits{
			MessageSize: 80 * MiB, MessageDepth: 200, CommandsInFlight: 4096,
			SocketOutput: 512 * MiB, TotalOutput: 2 * GiB, StalledReader: 30 * time.Second,
			PingInterval: 20 * time.Second, UnauthenticatedConnections: 512,
			Sessions: 128, SessionsPerPrincipal: 64, SessionsPerProcess: 16,
			QueueWait: 30 * time.Second, QueuePerPrincipal: 256,
			PagesPerSession: 100, ContextsPerSession: 100, SocketsPerSession: 32, CDPSessionsPerSocket: 4096,
		},
		Files: Files{Quota: 1 * GiB},
		Log:   Log{Level: "info", Format: "auto"},
	}
}

// Address returns the HTTP listener's host:port.
func (s Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))) }

// Address returns the CDP listener's host:port.
func (c CDP) Address() string { return net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))) }

// Enabled reports whether the listeners speak TLS themselves.
func (t TLS) Enabled() bool { return t.Certificate != "" }

// VerifyOnly reports whether tokens are signed elsewhere.
func (a Auth) VerifyOnly() bool { return a.PublicKeys != "" || a.JWKSURL != "" }

// Reachable returns an address at which this machine reaches a listener on host.
func Reachable(host string) string {
	if ip := net.ParseIP(host); ip.IsUnspecified() {
		return "127.0.0.1"
	}
	return host
}
