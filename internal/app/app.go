// Package app starts and stops the parts that every way of running the gateway
// needs. It opens no listener for clients and checks no token.
package app

import (
	"path/filepath"

	"go.uber.org/zap"

	"cdpgateway/broker"
	"cdpgateway/internal/audit"
	"cdpgateway/internal/config"
	"cdpgateway/internal/egress"
	"cdpgateway/internal/relay"
	"cdpgateway/pins"
)

// App is a running broker and the checked path to it.
type App struct {
	*relay.Hub
	Config config.Config
	Egress *egress.Policy
}

// PinsDir returns the folder of the pins that the operator has added.
func PinsDir(c config.Config) string { return filepath.Join(c.Home, "pins") }

// Start returns at once: the spare browser starts in the background. A config
// with no Home uses the built-in pins alone.
func Start(c config.Config, log *zap.Logger) (*App, error) {
	policy, err := egress.NewPolicy(c.Egress)
	if err != nil {
		return nil, err
	}
	hub := &relay.Hub{Log: log, Audit: audit.New(log), MaxInFlight: c.Limits.CommandsInFlight}
	if hub.Broker, err = broker.New(c, policy, log, hub.Audit); err != nil {
		return nil, err
	}
	a := &App{Hub: hub, Config: c, Egress: policy}
	added := ""
	if c.Home != "" {
		added = PinsDir(c)
	}
	if hub.Pins, err = pins.Open(added); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Close ends every session and browser, and waits until nothing is left.
func (a *App) Close() {
	a.Broker.Close()
	a.Audit.Flush()
}
