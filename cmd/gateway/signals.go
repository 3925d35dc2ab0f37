package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// stopSignals returns the signals that ask the program to stop.
func stopSignals() []os.Signal {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // dying when a reader leaves would leave the browser's files
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// untilSignal returns a context that ends when the program is asked to stop.
func untilSignal() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), stopSignals()...)
}
