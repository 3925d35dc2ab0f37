package allowlist

import (
	"cmp"
	"math"
	"strings"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
)

// given reports whether a parameter asks for anything.
func given(value cdp.Value) bool {
	switch value.Kind() {
	case cdp.Absent, cdp.Null:
		return false
	case cdp.Bool:
		return value.True()
	case cdp.String:
		return len(value.Bytes()) > 0
	case cdp.Array:
		return value.Len() > 0
	}
	return true
}

func never(key string, why reason) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		if given(m.Params.Get(key)) {
			return badParameter("%s is not allowed, since %s; leave it out", key, why)
		}
		return nil
	}
}

func drop(keys ...string) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		m.Params = m.Params.Without(keys...)
		return nil
	}
}

// needsScript guards parameters that carry script or markup, or change what a page loads.
func needsScript(keys ...string) check {
	return func(g *Guard, m *cdp.Message) *Refusal {
		for _, key := range keys {
			// An empty list of headers is an override too: it would strip a page's CSP.
			if value := m.Params.Get(key); given(value) || value.Kind() == cdp.Array {
				return g.require(script, key)
			}
		}
		return nil
	}
}

func atMost(most float64, keys ...string) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		for _, key := range keys {
			if m.Params.Get(key).Float() > most {
				return badParameter("%s is too large; use at most %.0f", key, most)
			}
		}
		return nil
	}
}

// notNegative guards values on which the browser process, and so the principal's
// other sessions, would crash.
func notNegative(keys ...string) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		for _, key := range keys {
			if m.Params.Get(key).Float() < 0 {
				return badParameter("%s is negative; use 0 or more", key)
			}
		}
		return nil
	}
}

func checkDisplayFeatures(_ *Guard, m *cdp.Message) *Refusal {
	if !given(m.Params.Get("features")) {
		return badParameter("features is empty; use Emulation.clearDisplayFeaturesOverride")
	}
	return nil
}

func checkTransition(_ *Guard, m *cdp.Message) *Refusal {
	if strings.HasSuffix(m.Params.Get("transitionType").Text(), "_subframe") {
		return badParameter("a subframe transitionType can hang or crash Chromium; leave it out, and name the frame with frameId")
	}
	return nil
}

// clamp is for a parameter that is itself only an upper bound.
func clamp(most int, key string) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		if m.Params.Get(key).Float() > float64(most) {
			m.Params = m.Params.With(key, most)
		}
		return nil
	}
}

const (
	maxPixels     = 1 << 28 // a gibibyte of bitmap
	maxWindowSide = 16384
	usualSide     = 1000
)

func checkPixels(size cdp.Value, scales ...cdp.Value) *Refusal {
	// A side of 0 stands for the window's own.
	side := func(key string) float64 { return cmp.Or(math.Abs(size.Get(key).Float()), usualSide) }
	pixels := side("width") * side("height")
	for _, scale := range scales {
		if factor := scale.Float(); factor > 0 {
			pixels *= factor * factor
		}
	}
	if pixels > maxPixels {
		return badParameter("width × height × scale² is over %d pixels; use a smaller size or scale", maxPixels)
	}
	return nil
}

func checkDeviceMetrics(_ *Guard, m *cdp.Message) *Refusal {
	factor, viewport := m.Params.Get("deviceScaleFactor"), m.Params.Get("viewport")
	if why := checkPixels(m.Params, factor); why != nil {
		return why
	}
	return checkPixels(viewport, factor, viewport.Get("scale"))
}

func checkScreenshot(_ *Guard, m *cdp.Message) *Refusal {
	if surface := m.Params.Get("fromSurface"); surface.Kind() == cdp.Bool && !surface.True() {
		return badParameter("fromSurface: false would capture the host's screen; leave it out")
	}
	clip := m.Params.Get("clip")
	return checkPixels(clip, clip.Get("scale"))
}

var windowStates = set("normal", "minimized", "maximized", "fullscreen")

// checkWindow checks the window fields in the map at key, or in the parameters for "".
func checkWindow(key string) check {
	return func(_ *Guard, m *cdp.Message) *Refusal {
		window := m.Params
		if key != "" {
			window = window.Get(key)
		}
		// Chromium does not validate this enum, and crashes on an unknown value.
		if state := window.Get("windowState"); state != nil && !windowStates[state.Text()] {
			return badParameter("windowState is unknown; use normal, minimized, maximized or fullscreen")
		}
		if max(window.Get("width").Float(), window.Get("height").Float()) > maxWindowSide {
			return badParameter("the window is too large; use at most %d pixels a side", maxWindowSide)
		}
		return nil
	}
}

// safePermissions holds both spellings: CDP's types and the Permissions API's names.
var safePermissions = set(strings.Fields(`
	automaticFullscreen backgroundFetch backgroundSync clipboardReadWrite clipboardSanitizedWrite durableStorage
	geolocation idleDetection keyboardLock notifications paymentHandler periodicBackgroundSync pointerLock sensors
	storageAccess topLevelStorageAccess wakeLockScreen wakeLockSystem windowManagement
	accelerometer ambient-light-sensor background-fetch background-sync clipboard-read clipboard-write fullscreen
	gyroscope idle-detection keyboard-lock magnetometer payment-handler periodic-background-sync persistent-storage
	pointer-lock push screen-wake-lock storage-access system-wake-lock top-level-storage-access window-management`)...)

func checkPermissionName(name cdp.Value) *Refusal {
	if !safePermissions[name.Text()] {
		return badParameter("a permission is unknown, or reaches the host (camera, microphone, MIDI and other devices, " +
			"local fonts, display capture, the local network); leave it out")
	}
	return nil
}

func checkGrantedPermissions(_ *Guard, m *cdp.Message) *Refusal {
	for name := range m.Params.Get("permissions").Items() {
		if why := checkPermissionName(name); why != nil {
			return why
		}
	}
	return nil
}

func checkPermission(_ *Guard, m *cdp.Message) *Refusal {
	if setting := m.Params.Get("setting"); setting.Is("denied") || setting.Is("prompt") {
		return nil
	}
	return checkPermissionName(m.Params.Get("permission").Get("name"))
}

func confineWorld(g *Guard, m *cdp.Message) *Refusal {
	if !g.held().Has(script) {
		m.Params = m.Params.Without("grantUniveralAccess", "grantUniversalAccess", "contentSecurityPolicy") //nolint:misspell // the protocol's spelling
	}
	return nil
}

func checkFlatten(_ *Guard, m *cdp.Message) *Refusal {
	turnsOff := m.Method == "Target.setAutoAttach" && !m.Params.Get("autoAttach").True()
	if !m.Params.Get("flatten").True() && !turnsOff {
		return badParameter("without flatten, %s; pass flatten: true", unfiltered)
	}
	return nil
}

func checkContextProxy(g *Guard, m *cdp.Message) *Refusal {
	if given(m.Params.Get("proxyServer")) {
		return g.require(capability.NetworkProxy, "proxyServer")
	}
	// Even empty, these would take the context off the gateway's proxy.
	m.Params = m.Params.Without("proxyServer", "proxyBypassList")
	return nil
}

func checkTracing(_ *Guard, m *cdp.Message) *Refusal {
	if m.Params.Get("tracingBackend").Is("system") || given(m.Params.Get("perfettoConfig")) ||
		given(m.Params.Get("traceConfig").Get("enableSystrace")) || strings.Contains(m.Params.Get("options").Text(), "systrace") {
		return badParameter("perfettoConfig, systrace and the system backend can trace the host; use traceConfig with categories")
	}
	return nil
}
