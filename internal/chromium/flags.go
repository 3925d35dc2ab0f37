package chromium

import (
	"os"
	"strings"
	"syscall"
)

// disabledFeatures either talk to the network unasked or cost start-up time.
var disabledFeatures = []string{
	"AutofillServerCommunication", "CertificateTransparencyComponentUpdater", "DialMediaRouteProvider",
	"GlobalMediaControls", "HttpsUpgrades", "InterestFeedContentSuggestions", "LensOverlay", "MediaRouter",
	"NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "Translate",
	"AimEnabled", "AimServerEligibilityEnabled", "AimServerRequestOnStartupEnabled",
	"PreconnectToSearch", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup",
	// A spare renderer serves one context only, so it would be started anew for every session.
	"SpareRendererForSitePerProcess",
	// Without it, a navigation that stays in its process keeps the frame's compositor too.
	"RenderDocument",
}

// Flags returns the switches for a quiet headless browser that runs pages at
// full speed whether or not they are in front.
func Flags(executable string) []string {
	flags := windowFlags()
	if !IsHeadlessShell(executable) {
		flags = append(flags, "--headless")
	}
	return flags
}

func windowFlags() []string {
	flags := []string{
		"--no-first-run", "--no-default-browser-check", "--no-pings", "--no-service-autorun", "--mute-audio",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-client-side-phishing-detection", "--disable-default-apps", "--disable-domain-reliability",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-field-trial-config",
		"--disable-search-engine-choice-screen", "--metrics-recording-only", "--disable-quic",
		// No switch stops full Chromium's account and update checks, so they go to a port that it refuses to dial.
		"--gaia-url=http://127.0.0.1:1/", "--component-updater=url-source=http://127.0.0.1:1/",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
		"--disable-renderer-backgrounding", "--disable-ipc-flooding-protection", "--disable-hang-monitor",
		"--disable-popup-blocking", "--disable-prompt-on-repost", "--allow-pre-commit-input",
		// Clients lose track of a page's frames when it comes back from this cache.
		"--disable-back-forward-cache",
		"--site-per-process", // unlike full Chromium, the headless shell does not isolate sites unless told to
		"--password-store=basic", "--use-mock-keychain", "--force-color-profile=srgb", "--hide-scrollbars",
		"--enable-unsafe-swiftshader", // WebGL without a GPU
		"--disable-features=" + strings.Join(disabledFeatures, ","),
	}
	if !roomyShared() {
		flags = append(flags, "--disable-dev-shm-usage")
	}
	if !Sandboxed() {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}

// roomyShared reports whether /dev/shm can hold the largest screenshots. A container's
// is often 64 MB, and the browser must then use slower files in its TMPDIR.
func roomyShared() bool {
	var shared syscall.Statfs_t
	return syscall.Statfs("/dev/shm", &shared) == nil && shared.Bavail*uint64(shared.Bsize) >= 2<<30
}

// Sandboxed reports whether browsers get their sandbox. Chromium refuses to
// start with it as root.
func Sandboxed() bool { return os.Geteuid() != 0 }

// proxyFlags send all traffic through a SOCKS5 proxy. They belong on the command
// line: a context's own proxy is lost when the network service restarts.
func proxyFlags(address string, resolveNames bool) []string {
	flags := []string{
		"--proxy-server=socks5://" + address,
		"--proxy-bypass-list=<-loopback>",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", // the headless shell's spelling
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
	if !resolveNames {
		flags = append(flags, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	}
	return flags
}
