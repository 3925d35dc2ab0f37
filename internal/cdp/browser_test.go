package cdp_test

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"cdpgateway/internal/cdp"
	"cdpgateway/internal/chromium"
)

// A transport sends a command's JSON and returns the reply with the same id.
type transport func(command string) cdp.Value

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func cborPipe(t *testing.T, executable string) transport {
	dir := must(os.MkdirTemp("", "cbor"))
	browser := must(chromium.Launch(chromium.Options{Executable: executable, Dir: dir, Proxy: "127.0.0.1:0"}))
	t.Cleanup(browser.Kill)
	return func(command string) cdp.Value {
		var m cdp.Message
		must(m.ParseCommand([]byte(command), nil, cdp.DefaultMaxDepth))
		err := browser.Send(&m)
		for m.Method != "" && err == nil {
			err = browser.Receive(&m)
		}
		return must(cdp.ParseJSON(must(m.AppendJSON(nil), err)))
	}
}

func jsonPipe(t *testing.T, executable string) transport {
	dir := must(os.MkdirTemp("", "json"))
	browserReads, commands, _ := os.Pipe()
	replies, browserWrites, _ := os.Pipe()
	browser := exec.Command(executable, append(chromium.Flags(executable), "--remote-debugging-pipe", "--user-data-dir="+dir)...)
	browser.ExtraFiles, browser.SysProcAttr = []*os.File{browserReads, browserWrites}, &syscall.SysProcAttr{Setpgid: true}
	must(0, browser.Start())
	browserWrites.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
		_ = browser.Wait()
		_ = os.RemoveAll(dir)
	})
	reader := bufio.NewReader(replies)
	return func(command string) cdp.Value {
		must(commands.WriteString(command + "\x00"))
		for {
			if reply := must(cdp.ParseJSON(bytes.TrimSuffix(must(reader.ReadBytes(0)), []byte{0}))); reply.Get("id") != nil {
				return reply
			}
		}
	}
}

// onPage returns a function that runs commands on a fresh page.
func onPage(send transport) func(method, params string) string {
	target := send(`{"id":1,"method":"Target.createTarget","params":{"url":"about:blank"}}`).Get("result").Get("targetId")
	session := send(fmt.Sprintf(`{"id":2,"method":"Target.attachToTarget","params":{"targetId":%s,"flatten":true}}`, target)).Get("result").Get("sessionId")
	call := func(method, params string) cdp.Value {
		return send(fmt.Sprintf(`{"id":3,"sessionId":%s,"method":%q,"params":%s}`, session, method, params)).Without("sessionId")
	}
	window := call("Runtime.evaluate", `{"expression":"window"}`).Get("result").Get("result").Get("objectId")
	return func(method, params string) string {
		if method == "Runtime.callFunctionOn" {
			params = fmt.Sprintf(`{"objectId":%s,"returnByValue":true,%s}`, window, params)
		}
		return call(method, params).String()
	}
}

func TestCBORPipeAgreesWithTheBrowsersJSONPipe(t *testing.T) {
	executable := must(chromium.Find(os.Getenv("GATEWAY_BROWSER_EXECUTABLE")))
	ours, theirs := onPage(cborPipe(t, executable)), onPage(jsonPipe(t, executable))
	compare := func(method, params string) {
		t.Helper()
		if got, want := ours(method, params), theirs(method, params); got != want {
			t.Fatalf("%s %.300s\n CBOR: %.600s\n JSON: %.600s", method, params, got, want)
		}
	}
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		// The page's own JSON.stringify shows what it received, apart from how that comes back.
		compare("Runtime.callFunctionOn", `"functionDeclaration":"x => [x, JSON.stringify(x)]","arguments":[{"value":`+cdp.RandomJSON(r, 2)+`}]`)
	}
	for _, expression := range []string{"[NaN, Infinity, -0, 1e21, 1e-7, 2**53, -(2**31)-1]", "NaN", `({"é\ud800": "\xe9"})`, `"é".repeat(300000)`} {
		compare("Runtime.evaluate", cdp.Object("expression", expression, "returnByValue", true).String())
	}
	compare("Runtime.evaluate", `{"expression":"document.write('<p title=é>日本語\\ud800😀')"}`)
	compare("Page.captureScreenshot", `{"clip":{"x":0,"y":0,"width":40,"height":30.0,"scale":1}}`) // binary
	compare("Page.noSuchMethod", `{}`)
}
