import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { connectPlaywright, folder, onGateway, playwrightCase as it, pngSize, settings, url } from "./suite.mjs";

it("a form is filled and sent", {}, async ({ page }) => {
  const response = await page.goto(url("/cases/form.html"));
  assert.equal(response.status(), 200);
  await page.getByLabel("Name").fill("Zoë");
  await page.getByLabel("Agree").check();
  await page.getByLabel("Colour").selectOption("blue");
  await page.getByRole("button", { name: "Send" }).click();
  await page.waitForURL(/agree=on&colour=blue/);
  assert.equal(await page.locator("h1").textContent(), "Thanks, Zoë");
});

it("a default token drives locators and is refused script", { token: settings.defaultToken, ownTarget: true }, async ({ page }) => {
  await page.goto(url("/"));
  await page.getByLabel("Name").fill("Ada");
  await page.getByRole("button", { name: "Greet" }).click();
  assert.equal(await page.locator("#greeting").innerText(), "Hello, Ada");
  if (onGateway) await assert.rejects(page.evaluate("1 + 1"), /unrecognized bounded runtime bootstrap/);
  else assert.equal(await page.evaluate("1 + 1"), 2);
});

it("pages open and close in the default context", {}, async ({ context }) => {
  const before = context.pages().length;
  const pages = await Promise.all([1, 2, 3].map(() => context.newPage()));
  await Promise.all(pages.map((page, i) => page.goto(url(`/cases/one.html?${i}`))));
  assert.deepEqual(await Promise.all(pages.map((page) => page.evaluate(() => location.search))), ["?0", "?1", "?2"]);
  await Promise.all(pages.map((page) => page.close()));
  assert.equal(context.pages().length, before);
});

it("a new context is apart from the default one, and takes its pages with it", {}, async ({ browser, page }) => {
  const context = await browser.newContext();
  const inner = await context.newPage();
  await Promise.all([page, inner].map((each) => each.goto(url("/cases/one.html"))));
  await inner.evaluate(() => localStorage.setItem("where", "inner"));
  assert.equal(await page.evaluate(() => localStorage.getItem("where")), null);
  await context.close();
  assert.deepEqual([inner.isClosed(), browser.contexts().length], [true, 1]);
});

it("a second connection shares a page, and leaves it open", {}, async ({ t, page }) => {
  await page.goto(url("/cases/form.html?shared"));
  const second = await connectPlaywright(t);
  await second.contexts()[0].pages().find((each) => each.url() === page.url()).fill("#name", "from the second");
  await second.close();
  assert.equal(await page.inputValue("#name"), "from the second");
});

it("same-site and cross-site frames are driven", {}, async ({ page }) => {
  await page.goto(url("/cases/frames.html"));
  assert.equal(await page.frameLocator("#same").locator("h1").textContent(), "Page one");
  const cross = page.frameLocator("#cross");
  await cross.getByLabel("Name").fill("framed");
  await cross.getByRole("button", { name: "Send" }).click();
  await cross.getByText("Thanks, framed").waitFor();
  assert.equal(await page.frame("cross").evaluate(() => location.hostname), "localhost");
});

it("a frame moves between sites and is removed", {}, async ({ page }) => {
  await page.goto(url("/cases/frames.html"));
  const frame = page.frame("same");
  for (const site of [settings.crossSite, settings.site]) {
    const address = `${site}/cases/two.html`;
    await Promise.all([frame.waitForURL(address), page.evaluate((address) => (document.querySelector("#same").src = address), address)]);
    assert.equal(await frame.evaluate(() => location.origin), site);
  }
  await Promise.all([page.waitForEvent("framedetached"), page.evaluate(() => document.querySelector("#cross").remove())]);
  assert.equal(page.frames().length, 2);
});

for (const context of [undefined, {}]) {
  it(`a popup knows its opener, in ${context ? "a new" : "the default"} context`, { context }, async ({ page }) => {
    await page.goto(url("/cases/form.html"));
    const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("#popup")]);
    assert.equal(await popup.locator("h1").textContent(), "Page two");
    assert.equal(await popup.opener(), page);
    await Promise.all([popup.waitForEvent("close"), popup.evaluate(() => void setTimeout(close))]);
  });
}

it("an init script and a binding reach a popup before its own script", { context: {} }, async ({ context, page }) => {
  await context.exposeFunction("double", (n) => n * 2);
  await context.addInitScript(() => (window.early = typeof window.sum));
  await page.goto(url("/cases/one.html"));
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("script.html"))]);
  await popup.waitForLoadState();
  assert.deepEqual(await popup.evaluate(async () => [window.early, await window.double(window.sum(1, 2))]), ["undefined", 6]);
});

it("dialogs are accepted, dismissed and answered", {}, async ({ page }) => {
  page.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.dismiss() : dialog.accept(`${dialog.message()}!`)));
  assert.deepEqual(await page.evaluate(() => [alert("a"), confirm("b"), prompt("c")]), [undefined, false, "c!"]);
});

it("beforeunload asks before a page closes", {}, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  await page.evaluate(() => addEventListener("beforeunload", (event) => event.preventDefault()));
  await page.click("#box");
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  assert.equal(dialog.type(), "beforeunload");
  await Promise.all([page.waitForEvent("close"), dialog.accept()]);
});

it("history goes back and forward, within a document too", {}, async ({ page }) => {
  await page.goto(url("/cases/one.html"));
  await page.goto(url("/cases/two.html"));
  await page.evaluate(() => history.pushState(null, "", "?pushed"));
  await page.goBack();
  assert.equal(page.url(), url("/cases/two.html"));
  await page.goBack();
  assert.equal(await page.title(), "Page one");
  await page.goForward();
  await page.reload();
  assert.equal(await page.title(), "Page two");
});

it("values of every kind cross in both directions", {}, async ({ page }) => {
  const value = { date: new Date(5), pattern: /a+/g, big: 2n ** 70n, odd: [NaN, -0, undefined], text: "\ud800\0😀", bytes: new Uint8Array([0, 255]) };
  assert.deepEqual(await page.evaluate((x) => x, value), value);
});

it("handles are passed, inspected and disposed of", {}, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  const holder = await page.evaluateHandle(() => ({ box: document.querySelector("#box") }));
  const box = (await holder.getProperty("box")).asElement();
  assert.deepEqual(await box.boundingBox(), { x: 0, y: 200, width: 100, height: 100 });
  assert.equal(await page.evaluate((element) => element.id, box), "box");
  await holder.dispose();
  await assert.rejects(holder.jsonValue());
});

it("a binding knows its frame and outlives a navigation", {}, async ({ page }) => {
  await page.exposeBinding("where", ({ frame }, suffix) => frame.name() + suffix);
  await page.goto(url("/cases/frames.html"));
  assert.equal(await page.frame("cross").evaluate(() => window.where("!")), "cross!");
});

it("console messages and page errors are reported", {}, async ({ page }) => {
  const [message, error] = await Promise.all([
    page.waitForEvent("console"),
    page.waitForEvent("pageerror"),
    page.setContent("<script>console.warn('careful', {n: 1}); throw new TypeError('broken')</script>"),
  ]);
  assert.deepEqual([message.type(), await message.args()[1].jsonValue()], ["warning", { n: 1 }]);
  assert.deepEqual([error.name, error.message], ["TypeError", "broken"]);
});

it("dedicated and service workers are evaluated in", { context: {} }, async ({ context, page }) => {
  await page.goto(url("/cases/one.html"));
  const [dedicated, service] = await Promise.all([
    page.waitForEvent("worker"),
    context.waitForEvent("serviceworker"),
    page.evaluate(async () => {
      window.worker = new Worker("worker.js");
      await navigator.serviceWorker.register("worker.js");
    }),
  ]);
  const scope = () => self.constructor.name;
  assert.deepEqual([await dedicated.evaluate(scope), await service.evaluate(scope)], ["DedicatedWorkerGlobalScope", "ServiceWorkerGlobalScope"]);
});

it("a CDP session on a page sends, hears and detaches", {}, async ({ context, page }) => {
  const session = await context.newCDPSession(page);
  await session.send("Runtime.enable");
  const heard = new Promise((resolve) => session.once("Runtime.consoleAPICalled", resolve));
  await page.evaluate(() => console.log("hello"));
  assert.equal((await heard).args[0].value, "hello");
  await session.detach();
  await assert.rejects(session.send("Runtime.enable"));
  assert.equal(await page.evaluate(() => 1 + 1), 2);
});

it("a CDP session on the browser lists its pages", {}, async ({ browser }) => {
  const session = await browser.newBrowserCDPSession();
  assert.ok((await session.send("Browser.getVersion")).product.endsWith(browser.version()));
  assert.ok((await session.send("Target.getTargets")).targetInfos.some((target) => target.url === settings.marker));
  await session.detach();
});

it("the keyboard and dragging work", {}, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  await page.locator("#name").pressSequentially("abc");
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.type("Né");
  await page.dragAndDrop("#box", "#drop");
  assert.deepEqual([await page.inputValue("#name"), await page.textContent("#drop")], ["Né", "the box"]);
});

it("screenshots and a PDF have the right size", { context: { viewport: { width: 500, height: 400 } } }, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  assert.deepEqual(pngSize(await page.screenshot()), [500, 400]);
  assert.deepEqual(pngSize(await page.screenshot({ fullPage: true })), [500, 3000]);
  assert.deepEqual(pngSize(await page.locator("#far").screenshot()), [100, 50]);
  const pdf = await page.pdf({ width: "4in", height: "6in", displayHeaderFooter: true, footerTemplate: "<i>footer</i>" });
  assert.match(pdf.toString("latin1"), /^%PDF-.*\/MediaBox \[0 0 288 432\].*%%EOF\s*$/s);
});

it("a fake clock drives timers", { context: {} }, async ({ page }) => {
  await page.clock.install({ time: new Date("2020-01-01T00:00:00Z") });
  await page.goto(url("/cases/one.html"));
  await page.evaluate(() => setTimeout(() => (document.title = new Date().getUTCFullYear()), 3_600_000));
  await page.clock.fastForward("02:00:00");
  assert.equal(await page.title(), "2020");
});

it("coverage and a Playwright trace are recorded", { context: {} }, async ({ context, page }) => {
  const path = join(folder(), "trace.zip");
  await context.tracing.start({ screenshots: true, snapshots: true });
  await page.coverage.startJSCoverage();
  await page.goto(url("/cases/script.html"));
  const covered = await page.coverage.stopJSCoverage();
  await context.tracing.stop({ path });
  assert.match(covered.find((entry) => entry.url.endsWith("sum.js")).source, /function sum/);
  assert.ok(statSync(path).size > 1000);
});
