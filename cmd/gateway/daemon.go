package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"go.uber.org/zap"

	"cdpgateway/gateway"
	"cdpgateway/internal/app"
	"cdpgateway/internal/audit"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/chromium"
	"cdpgateway/internal/config"
)

// runDaemon serves until a signal. SIGTERM drains first; SIGINT, SIGHUP or a second
// SIGTERM stops at once.
func runDaemon(g *globals, c config.Config) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, stopSignals()...)
	defer chromium.ReapOrphans()()

	log := audit.NewLogger(c.Log)
	authority, err := auth.Open(c, log)
	if err != nil {
		return err
	}
	defer authority.Close()
	running, err := app.Start(c, log)
	if err != nil {
		return err
	}
	defer running.Close()
	server, err := gateway.Start(running, authority)
	if err != nil {
		return err
	}
	defer server.Close()
	announce(g, running, server)

	select {
	case err := <-server.Failed():
		return err
	case received := <-signals:
		if received != syscall.SIGTERM {
			return nil
		}
	}
	log.Info("gateway.draining", zap.Duration("atMost", c.Server.DrainTimeout))
	ctx, stop := untilSignal()
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, c.Server.DrainTimeout)
	defer cancel()
	if len(signals) == 0 {
		server.Drain(ctx)
	}
	return nil
}

func announce(g *globals, running *app.App, server *gateway.Server) {
	next := fmt.Sprintf(`export GATEWAY_TOKEN="$(%s token)"`, invocation(g, running.Config))
	if running.Config.Auth.VerifyOnly() {
		next = "get a token from the issuer " + running.Config.Auth.Issuer
	}
	if !chromium.Sandboxed() {
		defer running.Log.Warn("browser.sandbox_off", zap.String("reason", "Chromium has no sandbox as root; run the gateway as another user"))
	}
	if !audit.Readable(running.Config.Log) {
		running.Log.Info("gateway.listening", zap.String("cdp", server.CDPURL()), zap.String("http", server.HTTPURL()),
			zap.String("browser", running.Broker.Executable()), zap.String("next", next))
		return
	}
	fmt.Fprintf(os.Stderr, "The gateway is running.\n\n  CDP      %s\n  HTTP     %s\n  Browser  %s\n\nNext, in another terminal:\n\n  %s\n\n",
		cmp.Or(server.CDPURL(), "off (`gateway cdp` turns it on)"), server.HTTPURL(), running.Broker.Executable(), next)
}

// invocation is how to run this program with the same settings from any folder.
func invocation(g *globals, c config.Config) string {
	self, _ := os.Executable()
	words := []string{shellWord(self)}
	if onPath, err := exec.LookPath("gateway"); err == nil {
		if resolved, _ := filepath.EvalSymlinks(onPath); resolved == self {
			words[0] = "gateway"
		}
	}
	if os.Getenv("GATEWAY_HOME") != "" {
		words = append([]string{"GATEWAY_HOME=" + shellWord(c.Home)}, words...)
	}
	if g.Config != "" {
		file, _ := filepath.Abs(g.Config)
		words = append(words, "--config", shellWord(file))
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./@%+-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
