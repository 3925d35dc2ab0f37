// Opens a session, which is a blank page that shares no state with any other, on each kind of target.
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

/**
 * @typedef {object} Target
 * @property {string} [socket] where to connect; without it a browser is launched
 * @property {string} [token]
 * @property {boolean} [shared] connections share one browser, so each needs a context of its own
 * @property {string} [executable]
 * @property {string[]} [flags]
 */

/**
 * @template Page
 * @typedef {{ page: Page, close: () => Promise<void> }} Session
 */

/**
 * @param {Target} target
 * @returns {Record<string, string>}
 */
const bearer = ({ token }) => (token ? { Authorization: `Bearer ${token}` } : {});

/**
 * @param {Target} target
 * @returns {Promise<Session<import("playwright-core").Page>>}
 */
export async function openPlaywright(target) {
  const browser = target.socket
    ? await chromium.connectOverCDP(target.socket, { headers: bearer(target) })
    : await chromium.launch({ executablePath: target.executable, args: target.flags, chromiumSandbox: !target.flags?.includes("--no-sandbox") });
  try {
    // No viewport is emulated in a default context, so none is in a new one either.
    const context = target.socket && !target.shared ? browser.contexts()[0] : await browser.newContext({ viewport: null });
    return { page: context.pages()[0] ?? (await context.newPage()), close: () => browser.close() };
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/**
 * @param {Target} target
 * @returns {Promise<Session<import("puppeteer-core").Page>>}
 */
export async function openPuppeteer(target) {
  const browser = await puppeteer.connect({ browserWSEndpoint: target.socket, headers: bearer(target) });
  const context = target.shared ? await browser.createBrowserContext() : browser.defaultBrowserContext();
  return {
    page: (await context.pages())[0] ?? (await context.newPage()),
    async close() {
      if (target.shared) await context.close();
      await browser.disconnect();
    },
  };
}
