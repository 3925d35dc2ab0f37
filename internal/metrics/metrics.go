// Package metrics owns what /metrics reports. Every label's values come from a fixed set in the
// gateway's own code, never from a client.
package metrics

import (
	"fmt"
	"io"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"cdpgateway/broker"
)

// seconds are the buckets of every histogram: from a round trip on the pipe to a full queue.
var seconds = []float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30}

// Metrics is a relay.Observer. It is safe for concurrent use.
type Metrics struct {
	stats              func() broker.Stats
	set                *metrics.Set
	connects, commands *metrics.PrometheusHistogram
}

// New returns metrics that read the broker's counts from stats.
func New(stats func() broker.Stats) *Metrics {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	return &Metrics{
		stats: stats, set: set,
		connects: set.NewPrometheusHistogramExt("gateway_connect_duration_seconds", seconds),
		commands: set.NewPrometheusHistogramExt("gateway_cdp_command_duration_seconds", seconds),
	}
}

// Connected records how long a socket waited for its session.
func (m *Metrics) Connected(took time.Duration) { m.connects.Update(took.Seconds()) }

// Answered records how long the browser took over a CDP command.
func (m *Metrics) Answered(took time.Duration) { m.commands.Update(took.Seconds()) }

// Refused counts a refusal.
func (m *Metrics) Refused(cause string) {
	m.set.GetOrCreateCounter(fmt.Sprintf("gateway_refusals_total{reason=%q}", cause)).Inc()
}

// Ran records how long one of the driver's commands took.
func (m *Metrics) Ran(command string, took time.Duration) {
	m.set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf("gateway_page_command_duration_seconds{command=%q}", command), seconds).Update(took.Seconds())
}

// Write writes everything in Prometheus's text format.
func (m *Metrics) Write(w io.Writer) {
	stats := m.stats()
	metrics.WriteGaugeUint64(w, "gateway_sessions", uint64(stats.Sessions))
	metrics.WriteGaugeUint64(w, "gateway_queued_connects", uint64(stats.Queued))
	metrics.WriteGaugeUint64(w, "gateway_browsers", uint64(stats.Browsers))
	metrics.WriteCounterUint64(w, "gateway_warm_hits_total", uint64(stats.WarmHits))
	metrics.WriteCounterUint64(w, "gateway_warm_misses_total", uint64(stats.WarmMisses))
	metrics.WriteCounterUint64(w, "gateway_browser_restarts_total", uint64(stats.Restarts))
	m.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}
