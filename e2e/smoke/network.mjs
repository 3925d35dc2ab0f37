import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fixtureBytes, folder, playwrightCase as it, settings, url } from "./suite.mjs";

const echo = async (page) => (await page.goto(url("/wire/echo"))).json();

it("a route fulfils a document", {}, async ({ page }) => {
  await page.route("**/made-up", (route) => route.fulfill({ status: 201, contentType: "text/html", body: "<title>Made up</title>" }));
  assert.equal((await page.goto(url("/made-up"))).status(), 201);
  assert.equal(await page.title(), "Made up");
});

it("a route aborts a script, and unroute lets it through", {}, async ({ page }) => {
  await page.route("**/sum.js", (route) => route.abort());
  const [failed] = await Promise.all([page.waitForEvent("requestfailed"), page.goto(url("/cases/script.html"))]);
  assert.equal(failed.failure().errorText, "net::ERR_FAILED");
  await page.unrouteAll();
  await page.reload();
  assert.equal(await page.evaluate("sum(1, 2)"), 3);
});

it("a route rewrites a request", {}, async ({ page }) => {
  await page.route("**/echo", (route) => route.continue({ method: "POST", postData: "sent", headers: { ...route.request().headers(), "x-new": "1" } }));
  const seen = await echo(page);
  assert.deepEqual([seen.method, seen.body, seen.headers["x-new"]], ["POST", "sent", "1"]);
});

it("a route changes a real response", {}, async ({ page }) => {
  await page.route("**/one.html", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replaceAll("one", "changed") });
  });
  await page.goto(url("/cases/one.html"));
  assert.equal(await page.title(), "Page changed");
});

it("a context's route covers cross-site frames and popups", { context: {} }, async ({ context, page }) => {
  await context.route(/(form|two)\.html/, (route) => route.fulfill({ contentType: "text/html", body: "<h1>Routed</h1>" }));
  await page.goto(url("/cases/frames.html"));
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("two.html"))]);
  assert.deepEqual([await page.frameLocator("#cross").locator("h1").textContent(), await popup.textContent("h1")], ["Routed", "Routed"]);
});

it("a response is intercepted at the response stage", {}, async ({ context, page }) => {
  const session = await context.newCDPSession(page);
  await session.send("Fetch.enable", { patterns: [{ requestStage: "Response" }] });
  session.on("Fetch.requestPaused", async ({ requestId, responseHeaders }) => {
    const { body } = await session.send("Fetch.getResponseBody", { requestId });
    await session.send("Fetch.fulfillRequest", { requestId, responseCode: 200, responseHeaders, body: btoa(atob(body).replaceAll("one", "1st")) });
  });
  await page.goto(url("/cases/one.html"));
  assert.equal(await page.title(), "Page 1st");
});

it("a redirect chain, headers, sizes and timing are reported", {}, async ({ page }) => {
  const response = await page.goto(url("/wire/redirect/302?to=/cases/two.html"));
  assert.equal((await response.request().redirectedFrom().response()).status(), 302);
  assert.match((await response.allHeaders())["content-type"], /^text\/html/);
  assert.equal((await response.request().sizes()).responseBodySize, (await response.body()).length);
  assert.ok(response.request().timing().responseStart >= 0);
});

it("a response names the server's own address", {}, async ({ page }) => {
  const response = await page.goto(url("/cases/one.html"));
  assert.deepEqual(await response.serverAddr(), { ipAddress: "127.0.0.1", port: Number(new URL(settings.site).port) });
});

it("large bodies go up and come down whole", {}, async ({ page }) => {
  await page.goto(url("/cases/one.html"));
  const [response, echoed] = await Promise.all([
    page.waitForResponse("**/bytes/*"),
    page.evaluate(async () => {
      await (await fetch("/wire/bytes/3000000")).arrayBuffer();
      return (await (await fetch("/wire/echo", { method: "POST", body: "x".repeat(3e6) })).json()).body.length;
    }),
  ]);
  assert.ok((await response.body()).equals(fixtureBytes(3e6)));
  assert.equal(echoed, 3e6);
});

for (const [password, status] of [["secret", 200], ["wrong", 401]]) {
  it(`HTTP credentials with the ${password} password give ${status}`, { context: { httpCredentials: { username: "user", password } } }, async ({ page }) => {
    assert.equal((await page.goto(url("/wire/auth"))).status(), status);
  });
}

it("extra headers are sent", { context: { extraHTTPHeaders: { "X-Team": "blue" } } }, async ({ page }) => {
  assert.equal((await echo(page)).headers["x-team"], "blue");
});

it("offline mode comes and goes", { context: { offline: true } }, async ({ context, page }) => {
  await assert.rejects(page.goto(url("/cases/one.html")), /ERR_INTERNET_DISCONNECTED/);
  await context.setOffline(false);
  assert.equal((await (await context.newPage()).goto(url("/cases/one.html"))).status(), 200);
});

it("a self-signed page loads only where errors are ignored", { context: { ignoreHTTPSErrors: true } }, async ({ browser, page }) => {
  const response = await page.goto(settings.selfSigned);
  assert.match((await response.securityDetails()).protocol, /^TLS/);
  await assert.rejects((await browser.newPage()).goto(settings.selfSigned), /ERR_CERT_AUTHORITY_INVALID/);
});

const talk = (text) =>
  new Promise((resolve) => {
    const socket = new WebSocket("/wire/socket");
    socket.onopen = () => socket.send(text);
    socket.onmessage = (event) => resolve(event.data);
  });

it("a WebSocket's frames are seen", {}, async ({ page }) => {
  await page.goto(url("/cases/one.html"));
  const received = new Promise((resolve) => page.on("websocket", (socket) => socket.on("framereceived", resolve)));
  const text = "é".repeat(100_000);
  assert.equal(await page.evaluate(talk, text), text);
  assert.equal((await received).payload, text);
});

it("a WebSocket is routed", { context: {} }, async ({ page }) => {
  await page.routeWebSocket(/socket/, (socket) => socket.onMessage((message) => socket.send(`routed ${message}`)));
  await page.goto(url("/cases/one.html"));
  assert.equal(await page.evaluate(talk, "hello"), "routed hello");
});

it("a HAR file is recorded", {}, async ({ browser }) => {
  const path = join(folder(), "record.har");
  const context = await browser.newContext({ recordHar: { path } });
  await (await context.newPage()).goto(url("/cases/script.html"));
  await context.close();
  const { entries } = JSON.parse(readFileSync(path, "utf8")).log;
  assert.match(entries.find((entry) => entry.request.url.endsWith("sum.js")).response.content.text, /function sum/);
});
