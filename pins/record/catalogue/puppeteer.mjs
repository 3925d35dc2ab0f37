// Connects Puppeteer and gives each operation its bench.
import { join } from "node:path";
import { eventually, importFrom, some } from "./operation.mjs";
import actions from "./puppeteer-actions.mjs";
import reads from "./puppeteer-reads.mjs";
import scripts from "./puppeteer-scripts.mjs";

/** @import { BrowserContext, ElementHandle, Frame, JSHandle, Page } from "puppeteer-core" */
/** @import { Adapter } from "./operation.mjs" */

/**
 * @typedef {object} Bench
 * @property {Page} page The workbench page, as it is when just loaded.
 * @property {(selector: string) => Promise<ElementHandle<any>>} $
 * @property {(subject: string | Promise<JSHandle | null> | JSHandle | null, property?: string) => Promise<any>} read Reads a property, by default the text.
 * @property {(word: string) => Promise<void>} noted Waits until the page has noted an event.
 * @property {(name: string) => Promise<Frame>} frame
 * @property {(file?: string) => Promise<Bench>} open Opens a page in a new context.
 * @property {string} site
 * @property {(name: string) => string} path A path in the scratch folder.
 * @property {any} library
 */

/** @type {Adapter["sections"]} */
export const sections = async () => [...reads, ...actions, scripts];

/** @type {Adapter["connect"]} */
export async function connect(plan, headers) {
  const library = await importFrom(plan.dir, "puppeteer-core");
  /** @type {import("puppeteer-core").Browser} */
  const browser = await library.connect({ browserWSEndpoint: plan.socket, headers });
  /** @type {BrowserContext[]} */
  const opened = [];
  let visits = 0;

  /** @param {Page} page */
  async function prepare(page) {
    page.setDefaultTimeout(20_000);
    if (plan.watch) await (await page.createCDPSession()).send("Debugger.enable");
    return page;
  }

  /** @param {Page} page @param {string} file @returns {Promise<Bench>} */
  async function benchOn(page, file) {
    await page.goto(plan.site + file);
    /** @type {Bench["read"]} */
    const read = async (subject, property = "textContent") => {
      const handle = await some(typeof subject === "string" ? page.$(subject) : subject);
      return (await handle.getProperty(property)).jsonValue();
    };
    return {
      page,
      library,
      read,
      open,
      site: plan.site,
      path: (name) => join(plan.scratch, name),
      $: (selector) => some(page.$(selector)),
      noted: (word) => eventually(() => read("#log"), new RegExp(`(^| )${word} `)),
      frame: async (name) => some((await some(page.$(`pierce/[name=${name}]`))).contentFrame()),
    };
  }

  /** @type {Bench["open"]} */
  async function open(file = "page.html") {
    const context = await browser.createBrowserContext();
    opened.push(context);
    return benchOn(await prepare(await context.newPage()), file);
  }

  const shared = await prepare((await browser.pages())[0]);
  return {
    bench: (isolated) => (isolated ? open() : benchOn(shared, `page.html#${visits++}`)),
    tidy: () => Promise.allSettled(opened.splice(0).map((context) => context.close())),
    close: () => browser.disconnect(),
  };
}
