package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"cdpgateway/broker"
	"cdpgateway/internal/app"
	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/cdp"
	"cdpgateway/internal/chromium"
	"cdpgateway/internal/config"
)

func checkBrowser(ctx context.Context, c config.Config) []Check {
	executable, err := chromium.Find(c.Browser.Executable)
	if err != nil {
		return []Check{failed("browser", err)}
	}
	started := time.Now()
	product, err := roundTrip(ctx, c)
	browser := healthy("browser", strings.TrimSpace(executable+" "+product))
	if !chromium.IsHeadlessShell(executable) {
		browser.Status, browser.Fix = Warn, "install chromium-headless-shell, which opens sessions sooner and with less memory"
	}
	launch := healthy("launch", fmt.Sprintf("opened a page and ran a script in %s", time.Since(started).Round(time.Millisecond)))
	if err != nil {
		launch = Check{"launch", Fail, strings.Replace(err.Error(), "; run `gateway doctor`", "", 1),
			"mend what its output names, or set [browser].executable to another Chromium"}
	}
	return []Check{browser, checkSandbox(c, err), launch}
}

func checkSandbox(c config.Config, launchErr error) Check {
	switch {
	case !chromium.Sandboxed():
		return Check{"sandbox", Warn, "off, since Chromium has none as root", "run the gateway as another user"}
	case slices.Contains(c.Browser.Flags, "--no-sandbox"):
		return Check{"sandbox", Warn, "off, by [browser].flags", "remove --no-sandbox there"}
	case launchErr != nil && strings.Contains(strings.ToLower(launchErr.Error()), "sandbox"):
		return Check{"sandbox", Fail, "Chromium could not set up its sandbox",
			"allow unprivileged user namespaces (in a container: a seccomp profile that allows them), or install chromium-sandbox"}
	case launchErr != nil:
		return Check{"sandbox", Warn, "not known, since the browser did not start", "mend the launch first"}
	}
	return healthy("sandbox", "on")
}

// roundTrip takes the path that a client's command does, and returns the browser's name.
func roundTrip(ctx context.Context, c config.Config) (product string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*c.Browser.LaunchTimeout)
	defer cancel()
	running, err := app.Start(c, zap.NewNop())
	if err != nil {
		return "", err
	}
	defer running.Close()
	grant := auth.Grant{Principal: "doctor", Capabilities: capability.Default | capability.JavaScriptEvaluate}
	session, err := running.Broker.Open(ctx, grant, broker.OpenOptions{BlankPage: true})
	if err != nil {
		return "", err
	}
	client, err := running.Attach(session, grant, nil)
	if err != nil {
		return "", err
	}
	defer client.Close()
	call := func(sessionID, method string, params cdp.Value) (result cdp.Value) {
		if err == nil {
			result, err = client.Call(ctx, sessionID, method, params)
		}
		return result
	}
	product = call("", "Browser.getVersion", nil).Get("product").Text()
	var page cdp.Value
	for page = range call("", "Target.getTargets", nil).Get("targetInfos").Items() {
	}
	attached := call("", "Target.attachToTarget", cdp.Object("targetId", page.Get("targetId"), "flatten", true))
	answer := call(attached.Get("sessionId").Text(), "Runtime.evaluate", cdp.Object("expression", "6 * 7")).Get("result").Get("value")
	if err == nil && answer.Int() != 42 {
		err = fmt.Errorf("the page computed 6 * 7 as %s", answer)
	}
	return product, err
}
