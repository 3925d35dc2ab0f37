import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";
import { assertAttached, bearer, check, connectPuppeteer, onGateway, pngSize, puppeteerCase as it, settings, url } from "./suite.mjs";

const next = (emitter, event) => new Promise((resolve) => emitter.once(event, resolve));
const text = (scope, selector) => scope.$eval(selector, (element) => element.textContent);

check("connecting by browserURL finds the socket", {}, async (t) => {
  if (!process.env.CDP_ENDPOINT.startsWith("http")) return t.skip("the endpoint has no discovery address");
  const browser = await puppeteer.connect({ browserURL: process.env.CDP_ENDPOINT, headers: bearer() });
  t.after(() => browser.disconnect());
  assertAttached((await browser.pages()).map((page) => page.url()));
  assert.match(await browser.version(), /Chrome\/\d+/);
});

it("a form is filled and sent", {}, async ({ page }) => {
  assert.equal((await page.goto(url("/cases/form.html"))).status(), 200);
  await page.type("#name", "Zoë");
  await page.select("#colour", "green");
  await Promise.all([page.waitForNavigation(), page.click("#send")]);
  assert.equal(await text(page, "h1"), "Thanks, Zoë");
  assert.match(page.url(), /colour=green/);
});

it("a default token drives locators and is refused script", { token: settings.defaultToken, ownTarget: true }, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  await page.locator("#name").fill("Ada");
  await Promise.all([page.waitForNavigation(), page.locator("#send").click()]);
  assert.match(await page.content(), /Thanks, Ada/);
  if (onGateway) await assert.rejects(page.evaluate("1 + 1"), /unrecognized bounded runtime bootstrap/);
  else assert.equal(await page.evaluate("1 + 1"), 2);
});

it("ARIA, text, XPath and piercing selectors find elements", {}, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  const found = await Promise.all(["::-p-aria(Next)", "::-p-text(second)", "::-p-xpath(//li)", "#host >>> b"].map((selector) => text(page, selector)));
  assert.deepEqual(found.map((each) => each.trim()), ["Next", "second", "first", "in the shadow"]);
  assert.match(JSON.stringify(await page.accessibility.snapshot()), /"role":"button",[^{}]*"name":"Send"/);
});

check("a reconnect finds its page, workers and frames as they were", {}, async (t) => {
  const first = await connectPuppeteer(t);
  const page = await first.newPage();
  await page.goto(url("/cases/frames.html?reconnect"));
  await Promise.all([next(page, "workercreated"), page.evaluate(() => void (window.worker = new Worker("worker.js")))]);
  await first.disconnect();

  const found = (await (await connectPuppeteer(t)).pages()).filter((each) => each.url().endsWith("?reconnect"));
  assert.equal(found.length, 1);
  const cross = await found[0].waitForFrame((frame) => frame.url().startsWith(settings.crossSite));
  assert.equal(await cross.title(), "Form");
  const ask = () => new Promise((resolve) => ((window.worker.onmessage = (event) => resolve(event.data)), window.worker.postMessage(21)));
  assert.equal(await found[0].evaluate(ask), 42);
  await found[0].close();
});

check("a reconnect finds the context that it made", {}, async (t) => {
  const first = await connectPuppeteer(t);
  const made = await first.createBrowserContext();
  await (await made.newPage()).goto(url("/cases/two.html"));
  await first.disconnect();
  const context = (await connectPuppeteer(t)).browserContexts().find((each) => each.id === made.id);
  assert.deepEqual(await Promise.all((await context.pages()).map((page) => page.title())), ["Page two"]);
  await context.close();
});

it("another connection sees a page come, move and go", {}, async ({ t, browser }) => {
  const watcher = await connectPuppeteer(t);
  const page = await browser.newPage();
  await page.goto(url("/cases/two.html?watched"));
  const target = await watcher.waitForTarget((each) => each.url().endsWith("?watched"));
  const [gone] = await Promise.all([next(watcher, "targetdestroyed"), page.close()]);
  assert.equal(gone, target);
});

it("a context keeps its cookies and permissions", { context: {} }, async ({ browser, context, page }) => {
  await context.setCookie({ name: "inner", value: "1", domain: "127.0.0.1" });
  await context.overridePermissions(settings.site, ["geolocation"]);
  await page.goto(url("/cases/one.html"));
  const state = async () => [document.cookie, (await navigator.permissions.query({ name: "geolocation" })).state];
  assert.deepEqual(await page.evaluate(state), ["inner=1", "granted"]);
  assert.ok(!(await browser.cookies()).some((cookie) => cookie.name === "inner"));
});

it("a popup knows its opener", { context: {} }, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  const [popup] = await Promise.all([next(page, "popup"), page.click("#popup")]);
  await popup.waitForSelector("h1");
  assert.deepEqual([await popup.title(), popup.target().opener()], ["Page two", page.target()]);
});

it("a cross-site frame is typed into", {}, async ({ page }) => {
  await page.goto(url("/cases/frames.html"));
  const frame = await (await page.$("#cross")).contentFrame();
  await frame.type("#name", "framed");
  assert.equal(await frame.$eval("#name", (input) => input.value), "framed");
});

it("a service worker is evaluated in", { context: {} }, async ({ context, page }) => {
  await page.goto(url("/cases/one.html"));
  await page.evaluate(() => navigator.serviceWorker.register("worker.js").then(() => navigator.serviceWorker.ready).then(() => {}));
  const worker = await (await context.waitForTarget((target) => target.type() === "service_worker")).worker();
  assert.equal(await worker.evaluate(() => self.started), true);
});

it("requests are answered, aborted and continued", {}, async ({ page }) => {
  await page.setRequestInterception(true);
  page.on("request", (request) => {
    if (request.url().endsWith("/made-up")) return request.respond({ body: "made up" });
    if (request.url().endsWith("/echo")) return request.abort();
    return request.continue();
  });
  await page.goto(url("/cases/one.html"));
  const read = (path) => fetch(path).then((response) => response.text(), (error) => error.name);
  assert.deepEqual([await page.evaluate(read, "/made-up"), await page.evaluate(read, "/wire/echo")], ["made up", "TypeError"]);
});

it("a challenge is answered", { context: {} }, async ({ page }) => {
  await page.authenticate({ username: "user", password: "secret" });
  assert.equal(await (await page.goto(url("/wire/auth"))).text(), "welcome");
});

it("exposed functions, init scripts and dialogs work together", {}, async ({ page }) => {
  page.on("dialog", (dialog) => dialog.accept("20"));
  await page.exposeFunction("double", (n) => n * 2);
  await page.evaluateOnNewDocument(() => (window.early = 2));
  await page.goto(url("/cases/one.html"));
  assert.equal(await page.evaluate(async () => (await window.double(Number(prompt()))) + window.early), 42);
});

it("screenshots and a PDF are whole", {}, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  assert.deepEqual(pngSize(await page.screenshot({ fullPage: true })), [800, 3000]);
  assert.deepEqual(pngSize(await (await page.$("#box")).screenshot()), [100, 100]);
  assert.match(Buffer.from(await page.pdf({ format: "A4" })).toString("latin1"), /^%PDF-.*%%EOF\s*$/s);
});

it("a trace, coverage and metrics are recorded", {}, async ({ page }) => {
  await page.tracing.start({ categories: ["blink.user_timing"] });
  await page.coverage.startCSSCoverage();
  await page.goto(url("/cases/script.html"));
  await page.evaluate(() => void performance.mark("the-mark"));
  const [sheet] = await page.coverage.stopCSSCoverage();
  assert.deepEqual(sheet.ranges.map(({ start, end }) => sheet.text.slice(start, end)), ["h1 { color: rgb(0, 128, 0); }"]);
  assert.ok(JSON.parse(Buffer.from(await page.tracing.stop())).traceEvents.some((event) => event.name === "the-mark"));
  assert.ok((await page.metrics()).Nodes > 5);
});

it("emulation applies", { context: {} }, async ({ page }) => {
  await page.emulateTimezone("Asia/Tokyo");
  await page.emulateCPUThrottling(2);
  await page.emulateMediaType("print");
  await page.setUserAgent({ userAgent: "Tester/1" });
  assert.deepEqual(await page.evaluate(() => [new Date(0).getHours(), matchMedia("print").matches, navigator.userAgent]), [9, true, "Tester/1"]);
});

it("a crash is reported as the page's error", { context: {} }, async ({ page }) => {
  await page.goto(url("/cases/one.html"));
  const crashed = next(page, "error");
  (await page.createCDPSession()).send("Page.crash").catch(() => {}); // a crashed page never replies
  assert.match((await crashed).message, /crashed/);
});
