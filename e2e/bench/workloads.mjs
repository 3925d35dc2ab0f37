// The workloads that need a real client. Each checks its result, and throws if it is wrong.
import assert from "node:assert/strict";
import { openPlaywright, openPuppeteer } from "./sessions.mjs";

/** @typedef {{ target: import("./sessions.mjs").Target, site: string, count: number, path: string, want: string, inPage: string }} Setup */
/** @typedef {{ values: Record<string, number>, text?: string }} Outcome */
/** @typedef {{ once: (input: string) => Promise<Outcome>, close?: () => Promise<void> }} Trial */
/** @typedef {import("playwright-core").Page} PlaywrightPage */
/** @typedef {import("puppeteer-core").Page} PuppeteerPage */

const viewport = { width: 1280, height: 720 };

/**
 * Runs a step `count` times, and gives the mean time of one.
 * @param {number} count
 * @param {(n: number) => Promise<unknown>} step
 * @returns {Promise<Outcome>}
 */
async function timed(count, step) {
  const started = performance.now();
  for (let n = 0; n < count; n++) await step(n);
  return { values: { time: (performance.now() - started) / count } };
}

/**
 * A workload that keeps one page, loads `setup.path` in it if there is one, and repeats a step.
 * @template {PlaywrightPage | PuppeteerPage} Page
 * @param {(target: Setup["target"]) => Promise<import("./sessions.mjs").Session<Page>>} open
 * @param {(page: Page, setup: Setup, n: number) => Promise<unknown>} step
 * @param {boolean} [sized] Whether to set the viewport, or keep the window's own as the HTTP API does.
 * @returns {(setup: Setup) => Promise<Trial>}
 */
function repeating(open, step, sized = true) {
  return async (setup) => {
    const { page, close } = await open(setup.target);
    if (sized) await ("setViewport" in page ? page.setViewport(viewport) : page.setViewportSize(viewport));
    if (setup.path) await page.goto(setup.site + setup.path);
    let n = 0;
    const once = async () => {
      const { values } = await timed(setup.count, () => step(page, setup, n++));
      if (setup.inPage) values.outside = values.time - Number(await /** @type {PlaywrightPage} */ (page).evaluate(setup.inPage));
      return { values };
    };
    return { once, close };
  };
}

/** @param {Uint8Array} png */
const checkScreenshot = (png) => assert.deepEqual([16, 20].map((at) => Buffer.from(png).readUInt32BE(at)), [viewport.width, viewport.height]);

/** @param {string} text */
const checkLarge = (text) => assert.ok(text.length === 8_000_000 && text.endsWith("89"), `got ${text.length} characters`);
const makeLarge = () => "0123456789".repeat(800_000);

/**
 * @param {string} html
 * @param {Setup} setup
 */
const checkContent = (html, { want }) => assert.ok(html.includes(`<b>Row ${Number(want) - 1}</b>`), "the last row is missing");

/**
 * Opens a session and loads a page in it.
 * @param {Setup} setup
 */
async function visit({ target, site }) {
  const started = performance.now();
  const { page, close } = await openPlaywright(target);
  const usable = performance.now() - started;
  try {
    await page.goto(`${site}/cases/one.html`);
    assert.equal(await page.title(), "Page one");
  } catch (error) {
    await close();
    throw error;
  }
  return { values: { usable, firstTitle: performance.now() - started }, close };
}

// The gateway's margins. With Playwright's, which are none, a document has fewer pages to print.
const margin = { top: "1cm", right: "1cm", bottom: "1cm", left: "1cm" };

/**
 * Playwright's equivalent of each page command, on the fixture's page of orders.
 * @type {Record<string, (page: PlaywrightPage, setup: Setup, n: number) => Promise<unknown>>}
 */
const pageCommands = {
  navigate: async (page, { site, path }) => assert.equal((await page.goto(site + path))?.status(), 200),
  activate: (page) => page.bringToFront(),
  snapshot: async (page) => assert.match(await page.locator("body").ariaSnapshot(), /button "Save"/),
  text: async (page) => assert.equal(await page.locator("h1").innerText(), "Orders"),
  "wait-for": (page) => page.locator("#result").waitFor(),
  click: (page) => page.getByRole("button", { name: "Save" }).click(),
  fill: (page, _, n) => page.getByLabel("Search").fill(`name ${n}`),
  select: async (page) => assert.deepEqual(await page.locator("#order").selectOption("Oldest"), ["Oldest"]),
  press: (page) => page.locator("#search").press("a"),
  screenshot: async (page) => assert.equal((await page.screenshot()).toString("latin1", 1, 4), "PNG"),
  pdf: async (page) => assert.equal((await page.pdf({ margin })).toString("latin1", 0, 5), "%PDF-"),
  evaluate: async (page) => assert.equal(await page.evaluate("document.title"), "Orders"),
};

/** @type {Record<string, (setup: Setup) => Promise<Trial>>} */
export const workloads = {
  ...Object.fromEntries(Object.entries(pageCommands).map(([name, step]) => [`playwright's ${name}`, repeating(openPlaywright, step, false)])),

  "playwright evaluate": repeating(openPlaywright, async (page, _, n) => assert.equal(await page.evaluate((x) => x + 1, n), n + 1)),
  "playwright large result": repeating(openPlaywright, async (page) => checkLarge(await page.evaluate(makeLarge))),
  "playwright content": repeating(openPlaywright, async (page, setup) => checkContent(await page.content(), setup)),
  "playwright screenshot": repeating(openPlaywright, async (page) => checkScreenshot(await page.screenshot())),
  "playwright pdf": repeating(openPlaywright, async (page) => assert.match((await page.pdf()).toString("latin1"), /^%PDF-.*%%EOF\s*$/s)),
  "playwright locator read": repeating(openPlaywright, async (page) => assert.equal(await page.locator("h1").textContent(), "Form")),
  "playwright fill": repeating(openPlaywright, async (page, { site }, n) => {
    await page.goto(`${site}/cases/form.html`);
    await page.locator("#name").fill(`name ${n}`);
    assert.equal(await page.locator("#name").inputValue(), `name ${n}`);
  }),
  "playwright load": repeating(openPlaywright, async (page, { site, path, want }) => {
    await page.goto(site + path);
    assert.equal(await page.locator("#done #result").textContent(), want);
  }),
  "playwright navigate": repeating(openPlaywright, async (page, { site }, n) => {
    await page.goto(`${site}/cases/result.html?name=${n}`);
    assert.equal(await page.locator("h1").textContent(), `Thanks, ${n}`);
  }),
  "playwright episode": repeating(openPlaywright, async (page, { site }, n) => {
    await page.goto(`${site}/cases/form.html`);
    assert.match(await page.locator("body").ariaSnapshot(), /button "Send"/);
    await page.getByLabel("Name").fill(`name ${n}`);
    await page.getByRole("button", { name: "Send" }).click();
    await page.waitForURL(/result/);
    assert.match(await page.locator("body").ariaSnapshot(), new RegExp(`Thanks, name ${n}"`));
    checkScreenshot(await page.screenshot());
  }),

  "puppeteer evaluate": repeating(openPuppeteer, async (page, _, n) => assert.equal(await page.evaluate((x) => x + 1, n), n + 1)),
  "puppeteer large result": repeating(openPuppeteer, async (page) => checkLarge(await page.evaluate(makeLarge))),
  "puppeteer content": repeating(openPuppeteer, async (page, setup) => checkContent(await page.content(), setup)),
  "puppeteer screenshot": repeating(openPuppeteer, async (page) => checkScreenshot(await page.screenshot())),
  "puppeteer episode": repeating(openPuppeteer, async (page, { site }, n) => {
    await page.goto(`${site}/cases/form.html`);
    await page.locator("#name").fill(`name ${n}`);
    await Promise.all([page.waitForNavigation(), page.locator("#send").click()]);
    assert.ok((await page.content()).includes(`Thanks, name ${n}<`));
  }),

  connect: async (setup) => ({
    async once() {
      const { values, close } = await visit(setup);
      await close();
      return { values };
    },
  }),

  // Four clients run `count` whole sessions between them.
  throughput: async (setup) => ({
    async once() {
      let left = setup.count;
      const client = async () => {
        while (left-- > 0) await (await visit(setup)).close();
      };
      const { values } = await timed(1, () => Promise.all([client(), client(), client(), client()]));
      return { values: { rate: (setup.count * 1000) / values.time } };
    },
  }),

  // A session with a loaded page, which stays until the trial is closed.
  async hold(setup) {
    const { values, close } = await visit(setup);
    return { once: async () => ({ values }), close };
  },

  // Each round crawls the next `count` pages, found by following links from the first.
  async crawl({ target, site, count }) {
    const { page, close } = await openPuppeteer(target);
    const found = new Set(["0"]);
    const queue = found.values(); // a Set's iterator also yields what is added later
    const crawlOne = async () => {
      const number = queue.next().value;
      assert.ok(number, "the crawl ran out of pages");
      await page.goto(`${site}/load/site/${number}`);
      const html = await page.content();
      assert.ok(html.includes(`<h1>Page ${number}</h1>`), `page ${number} is wrong`);
      for (const link of html.matchAll(/href="\/load\/site\/(\d+)"/g)) found.add(link[1]);
    };
    return { once: () => timed(count, crawlOne), close };
  },

  // Loads the address that it is given, and returns the visible text for the runner to check.
  async site({ target }) {
    const { page, close } = await openPlaywright(target);
    return {
      async once(address) {
        let text = "";
        const { values } = await timed(1, async () => {
          await page.goto(address);
          text = await page.locator("body").innerText();
        });
        return { values, text };
      },
      close,
    };
  },
};
