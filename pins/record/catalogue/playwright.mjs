// Connects Playwright and gives each operation its bench.
import { join } from "node:path";
import { eventually, importFrom, some } from "./operation.mjs";
import actions from "./playwright-actions.mjs";
import { matcherCalls, realMatchers } from "./playwright-expect.mjs";
import pages from "./playwright-pages.mjs";
import reads from "./playwright-reads.mjs";
import scripts from "./playwright-scripts.mjs";

/** @import { BrowserContextOptions, ElementHandle, Locator, Page } from "playwright-core" */
/** @import { Adapter } from "./operation.mjs" */

/**
 * @typedef {object} Bench
 * @property {Page} page The workbench page, as it is when just loaded.
 * @property {(selector: string) => Locator} at
 * @property {(selector: string) => Promise<ElementHandle>} $
 * @property {(word: string) => Promise<void>} noted Waits until the page has noted an event.
 * @property {(file?: string, options?: BrowserContextOptions) => Promise<Bench>} open Opens a page in a new context.
 * @property {() => Promise<Bench>} openLocal Opens a page over a connection that sends uploads as paths.
 * @property {string} site
 * @property {(name: string) => string} path A path in the scratch folder.
 * @property {any} library
 */

/** @type {Adapter["sections"]} */
export async function sections(plan) {
  const test = plan.testDir && (await importFrom(plan.testDir, "playwright/test"));
  return [...reads, ...actions, ...pages, matcherCalls, ...(test ? [realMatchers(test.expect)] : []), scripts];
}

/** @type {Adapter["connect"]} */
export async function connect(plan, headers) {
  const library = await importFrom(plan.dir, "playwright-core");
  /** @type {import("playwright-core").Browser} */
  const browser = await library.chromium.connectOverCDP(plan.socket, { headers });
  /** @type {{ close: () => Promise<void> }[]} */
  const opened = [];
  let visits = 0;

  /** @param {Page} page */
  async function prepare(page) {
    page.setDefaultTimeout(20_000);
    if (plan.watch) await (await page.context().newCDPSession(page)).send("Debugger.enable");
    return page;
  }

  /** @param {Page} page @param {string} file @returns {Promise<Bench>} */
  async function benchOn(page, file) {
    await page.goto(plan.site + file);
    return {
      page,
      library,
      site: plan.site,
      path: (name) => join(plan.scratch, name),
      at: (selector) => page.locator(selector),
      $: (selector) => some(page.$(selector)),
      noted: (word) => eventually(() => page.textContent("#log"), new RegExp(`(^| )${word} `)),
      open,
      openLocal,
    };
  }

  /** @type {Bench["open"]} */
  async function open(file = "page.html", options = {}) {
    const context = await browser.newContext(options);
    opened.push(context);
    return benchOn(await prepare(await context.newPage()), file);
  }

  async function openLocal() {
    const local = await library.chromium.connectOverCDP(plan.socket, { headers, isLocal: true });
    opened.push(local);
    return benchOn(await prepare(local.contexts()[0].pages()[0]), "page.html");
  }

  const shared = await prepare(browser.contexts()[0].pages()[0]);
  return {
    bench: (isolated) => (isolated ? open() : benchOn(shared, `page.html#${visits++}`)),
    tidy: () => Promise.allSettled(opened.splice(0).map((context) => context.close())),
    close: () => browser.close(),
  };
}
