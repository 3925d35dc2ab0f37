// Package audit writes the log: one line with fixed fields for each decision
// about a client. Callers pass no token, cookie, script text or URL.
package audit

import (
	"os"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"

	"cdpgateway/internal/config"
)

// NewLogger logs to standard error: readable on a terminal, JSON otherwise.
func NewLogger(c config.Log) *zap.Logger {
	level, _ := zapcore.ParseLevel(c.Level)
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime, format.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(format)
	if Readable(c) {
		format.EncodeTime, format.EncodeLevel = zapcore.TimeEncoderOfLayout(time.TimeOnly), zapcore.CapitalLevelEncoder
		format.ConsoleSeparator = " "
		encoder = zapcore.NewConsoleEncoder(format)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level))
}

// Readable reports whether the log is for a person and not for a program.
func Readable(c config.Log) bool {
	return c.Format == "console" || c.Format == "auto" && term.IsTerminal(int(os.Stderr.Fd()))
}

// Entry is one decision. Equal entries are repeats.
type Entry struct {
	Event     string
	Principal string
	Token     string // its id
	Session   string
	Subject   string // the method, route or destination, if any
	Reason    string
}

const (
	window      = 10 * time.Second
	maxRepeats  = 5
	maxDistinct = 2000 // per principal and window, so that one cannot bury the others
)

// Log writes entries, holding back repeats and reporting their number later.
type Log struct {
	log *zap.Logger

	mu       sync.Mutex
	seen     map[Entry]int
	distinct map[string]int
	timer    *time.Timer // ends the window; nil while nothing has been seen
}

// New returns a Log that writes to log.
func New(log *zap.Logger) *Log { return &Log{log: log} }

// Record writes the entry unless it has been repeated too often. The details do
// not count in telling repeats apart.
func (l *Log) Record(entry Entry, details ...zap.Field) {
	l.mu.Lock()
	if l.timer == nil {
		l.seen, l.distinct, l.timer = map[Entry]int{}, map[string]int{}, time.AfterFunc(window, l.Flush)
	}
	key := entry
	if l.seen[key] == 0 {
		if l.distinct[entry.Principal]++; l.distinct[entry.Principal] > maxDistinct {
			key = Entry{Event: entry.Event, Principal: entry.Principal}
		}
	}
	l.seen[key]++
	count := l.seen[key]
	l.mu.Unlock()
	if count <= maxRepeats {
		l.write(entry, details...)
	}
}

// Flush reports what was held back and starts a new window.
func (l *Log) Flush() {
	l.mu.Lock()
	seen := l.seen
	if l.timer != nil {
		l.timer.Stop()
	}
	l.seen, l.distinct, l.timer = nil, nil, nil
	l.mu.Unlock()
	for entry, count := range seen {
		if count > maxRepeats {
			l.write(entry, zap.Int("repeats", count-maxRepeats))
		}
	}
}

func (l *Log) write(entry Entry, details ...zap.Field) {
	fields := make([]zap.Field, 0, 5+len(details))
	for _, field := range [...][2]string{
		{"principal", entry.Principal}, {"token", entry.Token}, {"session", entry.Session},
		{"subject", entry.Subject}, {"reason", entry.Reason},
	} {
		if field[1] != "" {
			fields = append(fields, zap.String(field[0], field[1]))
		}
	}
	l.log.Info(entry.Event, append(fields, details...)...)
}
