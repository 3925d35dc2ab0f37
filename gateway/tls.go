package gateway

import (
	"crypto/tls"
	"sync"
	"time"

	"cdpgateway/internal/config"
)

// tlsConfig returns nil when TLS is off. It rereads the files now and then, since
// certificates are renewed more often than a gateway is restarted.
func tlsConfig(c config.TLS) (*tls.Config, error) {
	if !c.Enabled() {
		return nil, nil
	}
	current, err := c.Load()
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	loaded := time.Now()
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		NextProtos: []string{"http/1.1"}, // a WebSocket cannot start over HTTP/2 here
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if time.Since(loaded) > time.Minute {
				// Halfway through a renewal the two files do not match: keep the last pair.
				if fresh, err := c.Load(); err == nil {
					current = fresh
				}
				loaded = time.Now()
			}
			return current, nil
		},
	}, nil
}
