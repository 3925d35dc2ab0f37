package broker

import (
	"fmt"
	"strings"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/files"
)

// barrier is a cheap command whose reply shows that all before it have been handled.
const barrier = "Browser.getVersion"

// command is a client's command on its way to the browser. Rules change it.
type command struct {
	pending
	method      string
	params      cdp.Value
	destination *files.Destination // found by a disk step, for the step after it
	endsSession bool
}

// then adds a hook after those that the command has.
func (cmd *command) then(next hook) {
	earlier := cmd.hook
	cmd.hook = func(reply *cdp.Message) {
		if earlier != nil {
			earlier(reply)
		}
		next(reply)
	}
}

// onResult has a successful reply pass through change.
func (cmd *command) onResult(change func(result cdp.Value) cdp.Value) {
	cmd.then(func(reply *cdp.Message) {
		if reply.Error == nil {
			reply.Result = change(reply.Result)
		}
	})
}

// answer makes the broker answer the command itself, in its turn among the
// client's other commands. A nil result is {}.
func (cmd *command) answer(compute func() cdp.Value) {
	cmd.method, cmd.params, cmd.via = barrier, nil, ""
	cmd.onResult(func(cdp.Value) cdp.Value {
		if result := compute(); result != nil {
			return result
		}
		return cdp.Object()
	})
}

// refusal is the error of a rule of ours, as against one that Chromium would give too.
type refusal struct {
	shown  string
	logged string // without the client's own text
}

func (r *refusal) Error() string { return r.shown }

func refuse(format string, args ...any) error {
	why := fmt.Sprintf(format, args...)
	return &refusal{shown: why, logged: why}
}

// step checks or changes a command, under process.mu.
type step func(ch *channel, cmd *command) error

// rule is the broker's handling of one method.
type rule struct {
	browserLevel bool                           // it may be sent to the browser itself
	disk         func(*Session, *command) error // runs first, without the lock
	steps        []step
}

func anywhere(steps ...step) rule { return rule{browserLevel: true, steps: steps} }
func onPage(steps ...step) rule   { return rule{steps: steps} }

// commandRules holds every method that names something shared between sessions.
// Any other goes unchanged to a page, frame or worker, and never to the browser.
var commandRules = map[string]rule{
	"Browser.getVersion":          anywhere(),
	"Browser.close":               anywhere(endSession),
	"Browser.cancelDownload":      anywhere(ownDownload),
	"Browser.setDownloadBehavior": {browserLevel: true, disk: findDestination, steps: []step{setDownloadBehavior}},
	"Browser.grantPermissions":    anywhere(ownContext),
	"Browser.resetPermissions":    anywhere(ownContext),
	"Browser.setPermission":       anywhere(ownContext),
	"Browser.getWindowForTarget":  anywhere(ownTarget, recordWindow),
	"Browser.getWindowBounds":     anywhere(ownWindow),
	"Browser.setWindowBounds":     anywhere(ownWindow),
	"Browser.setContentsSize":     anywhere(ownWindow),

	"Target.activateTarget":        anywhere(ownTarget),
	"Target.attachToBrowserTarget": anywhere(roomForChannel),
	"Target.attachToTarget":        anywhere(ownTarget, roomForChannel),
	"Target.closeTarget":           anywhere(ownTarget),
	"Target.createBrowserContext":  anywhere(notVacant, createContext),
	"Target.createTarget":          anywhere(notVacant, ownContext, createTarget),
	"Target.detachFromTarget":      anywhere(ownTarget, ownChild),
	"Target.disposeBrowserContext": anywhere(disposeContext),
	"Target.getBrowserContexts":    anywhere(listContexts),
	"Target.getTargetInfo":         anywhere(ownTarget, getTargetInfo),
	"Target.getTargets":            anywhere(wellFormedFilter, getTargets),
	"Target.setAutoAttach":         anywhere(wellFormedFilter, setAutoAttach),
	"Target.setDiscoverTargets":    anywhere(wellFormedFilter, setDiscoverTargets),

	"Storage.clearCookies": anywhere(notVacant, ownCookies),
	"Storage.getCookies":   anywhere(ownCookies),
	"Storage.setCookies":   anywhere(notVacant, ownCookies),

	"Security.setIgnoreCertificateErrors": anywhere(ignoreCertificateErrors),

	"IO.close":                        anywhere(ownStream),
	"IO.read":                         anywhere(ownStream),
	"IO.resolveBlob":                  onPage(recordStream),
	"Fetch.takeResponseBodyAsStream":  onPage(recordStream),
	"Network.loadNetworkResource":     onPage(recordStream),
	"Page.printToPDF":                 onPage(recordStream),
	"Page.startScreenRecording":       onPage(recordStream),
	"Page.stopScreenRecording":        onPage(recordStream),
	"Tracing.end":                     anywhere(),
	"Tracing.getCategories":           anywhere(),
	"Tracing.getTrackEventDescriptor": anywhere(),
	"Tracing.recordClockSyncMarker":   anywhere(),
	"Tracing.requestMemoryDump":       anywhere(),
	"Tracing.start":                   anywhere(),

	"DOM.setFileInputFiles":           {disk: stageInputFiles},
	"Input.dispatchDragEvent":         {disk: stageDraggedFiles},
	"Page.setDownloadBehavior":        {disk: findDestination, steps: []step{setDownloadBehavior}},
	"Page.navigate":                   onPage(explainNavigation),
	"Runtime.runIfWaitingForDebugger": onPage(runIfWaitingForDebugger),
}

// browserWide lists the other domains that Chromium serves on a browser session,
// where they would act on all contexts or on its own profile.
var browserWide = map[string]bool{"Fetch": true, "Memory": true, "Security": true, "Storage": true}

func (r rule) apply(ch *channel, cmd *command) error {
	if ch.browser && !r.browserLevel {
		if domain, _, _ := strings.Cut(cmd.method, "."); browserWide[domain] {
			return refuse("on a browser session it would reach beyond your own contexts; send it on a page's session")
		}
		return cdp.Errorf(cdp.CodeNoSuchMethod, "'%s' wasn't found", cmd.method)
	}
	for _, step := range r.steps {
		if err := step(ch, cmd); err != nil {
			return err
		}
	}
	return nil
}

func endSession(_ *channel, cmd *command) error {
	cmd.endsSession = true
	return nil
}

func ignoreCertificateErrors(ch *channel, cmd *command) error {
	if !ch.browser {
		return nil
	}
	ch.client.ignoreCertificates = cmd.params.Get("ignore").True()
	for _, other := range ch.client.channels {
		other.applyCertificatePolicy()
	}
	cmd.answer(func() cdp.Value { return nil })
	return nil
}
