// The real-client halves of the tests in this folder. The first argument names a case.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { chromium as olderChromium } from "playwright-core-1.62.1";
import puppeteer from "puppeteer-core";

const endpoint = process.env.CDP_ENDPOINT;
const headers = { Authorization: `Bearer ${process.env.GATEWAY_TOKEN}` };
const fresh = `${endpoint.replace("http", "ws")}/devtools/browser/new`;
const isPNG = (bytes) => assert.equal(Buffer.from(bytes).subarray(1, 4).toString(), "PNG");
const refused = /unrecognized bounded runtime bootstrap[^]*--allow javascript:evaluate/;

async function playwright(url, at = fresh, client = chromium) {
  const browser = await client.connectOverCDP(at, { headers });
  const page = browser.contexts()[0].pages()[0];
  await page.goto(url);
  return { browser, page };
}

async function viaPuppeteer(url, options = {}) {
  const browser = await puppeteer.connect({ browserWSEndpoint: fresh, headers, ...options });
  const [page] = await browser.pages();
  await page.goto(url);
  return { browser, page };
}

const cases = {
  async mainJob(url) {
    for (const client of [chromium, olderChromium]) {
      const { browser, page } = await playwright(url, endpoint, client);
      await page.getByLabel("Name").fill("Playwright");
      await page.getByRole("button", { name: "Greet" }).click();
      assert.equal(await page.locator("#out").textContent(), "Hello Playwright");
      isPNG(await page.screenshot());
      await assert.rejects(page.evaluate("'SCRIPT_TEXT'"), refused);
      await browser.close();
    }
    const { browser, page } = await viaPuppeteer(url, { browserWSEndpoint: undefined, browserURL: endpoint });
    await page.locator("#name").fill("Puppeteer");
    await page.locator("button").click();
    assert.match(await page.content(), /Hello Puppeteer/);
    isPNG(await page.screenshot());
    await assert.rejects(page.evaluate("1+1"), refused);
    await browser.close();
  },

  async wrongConnect() {
    for (const client of [chromium, olderChromium]) {
      for (const url of [endpoint, fresh]) await assert.rejects(client.connect(url, { headers }), /connectOverCDP/);
    }
  },

  async largeUpload(url) {
    const { page } = await playwright(url);
    await page.setInputFiles("#file", { name: "big.bin", mimeType: "a/b", buffer: Buffer.alloc(45e6, 7) }, { timeout: 0 });
    const last = await page.evaluate(async () => {
      const [file] = document.querySelector("#file").files;
      return [file.size, ...new Uint8Array(await file.slice(-1).arrayBuffer())];
    });
    assert.deepEqual(last, [45e6, 7]);
  },

  async connectWithoutDownloads(url) {
    const { page } = await playwright(url);
    await Promise.all([page.waitForResponse(/download/), page.click("#download")]);
    assert.equal(await page.title(), "Form");
  },

  async playwrightDownload(url) {
    const { page } = await playwright(url);
    const folder = mkdtempSync(join(tmpdir(), "saved-"));
    await page.goto(`${url}/?html=<iframe src=/></iframe>`);
    for (const frame of page.frames()) {
      const [download] = await Promise.all([page.waitForEvent("download"), frame.click("#download")]);
      assert.equal(readFileSync(await download.path(), "utf8"), "report");
      await download.saveAs(join(folder, download.suggestedFilename()));
      assert.equal(readFileSync(join(folder, "report.txt"), "utf8"), "report");
    }
    rmSync(folder, { recursive: true });
    const [tooLarge] = await Promise.all([page.waitForEvent("download"), page.evaluate(() => void (location = "/download?big=xxx"))]);
    assert.equal(await tooLarge.failure(), "canceled");
  },

  async puppeteerFiles(url, own, ...forbidden) {
    const { browser, page } = await viaPuppeteer(url, { downloadBehavior: { policy: "allow", downloadPath: join(own, "out") } });
    const input = await page.$("#file");
    for (const path of forbidden) await assert.rejects(input.uploadFile(path), /\[files\]\.upload_roots/, path);
    assert.equal(await input.evaluate((element) => element.files.length), 0);
    await input.uploadFile(join(own, "in.txt"));
    assert.equal(await input.evaluate(async ({ files }) => `${files[0].name} ${await files[0].text()}`), "in.txt content");

    const session = await browser.target().createCDPSession();
    await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: join(own, "out"), eventsEnabled: true });
    for (let count = 0; count < 2; count++) {
      const done = new Promise((resolve) => session.on("Browser.downloadProgress", (e) => e.state === "completed" && resolve(e)));
      await page.click("#download");
      assert.equal(readFileSync((await done).filePath, "utf8"), "report");
    }
    assert.deepEqual(readdirSync(join(own, "out")).sort(), ["report (1).txt", "report.txt"]);
    await assert.rejects(browser.createBrowserContext({ downloadBehavior: { policy: "allow", downloadPath: tmpdir() } }), /\[files\]\.download_roots/);
  },

  async reconnectWithWorkers(url, crossSite) {
    const first = await playwright(`${url}/?html=<iframe src=${crossSite}></iframe>`, endpoint);
    await first.page.evaluate(async () => {
      const echo = (event) => `/script.js?text=${encodeURIComponent(`on${event} = (e) => (e.ports[0].postMessage("${event}"))`)}`;
      window.shared = echo("connect");
      await new Promise((resolve) => (new SharedWorker(window.shared).port.onmessage = resolve));
      await navigator.serviceWorker.register(echo("message"));
      await navigator.serviceWorker.ready;
    });
    await first.browser.close();

    const browser = await chromium.connectOverCDP(endpoint, { headers });
    const context = browser.contexts()[0];
    assert.equal(context.pages().length, 1);
    const [page] = context.pages();
    const answers = await page.evaluate(async () => {
      const { port1, port2 } = new MessageChannel();
      (await navigator.serviceWorker.ready).active.postMessage("", [port2]);
      const heard = (port) => new Promise((resolve) => (port.onmessage = (e) => resolve(e.data)));
      return Promise.all([heard(port1), heard(new SharedWorker(window.shared).port)]);
    });
    assert.deepEqual(answers, ["message", "connect"]);
    assert.equal(context.serviceWorkers().length, 1);
    await page.frameLocator("iframe").getByLabel("Name").fill("still here");
    assert.equal(page.frames().length, 2);
    await browser.close();
  },

  // Opens five tabs, says so, and waits to be killed or stopped.
  async holdTabs(url) {
    const { browser } = await playwright(url);
    for (let count = 1; count < 5; count++) await (await browser.contexts()[0].newPage()).goto(url);
    console.log("ready");
    await new Promise(() => {});
  },

  async tallScreenshot(url) {
    const { page } = await playwright(`${url}/?html=<div style="height:20000px%3Bbackground:linear-gradient(red,blue)">`);
    await page.setViewportSize({ width: 1920, height: 1080 });
    const picture = await page.screenshot({ fullPage: true, timeout: 0 });
    assert.ok(picture.readUInt32BE(20) > 20000);
  },
};

await cases[process.argv[2]](...process.argv.slice(3));
process.exit(0);
