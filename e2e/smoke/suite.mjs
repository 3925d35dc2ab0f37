// What the real-client groups share: the settings from cmd/smoke, and cases that come connected.
import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

export const settings = JSON.parse(process.env.SMOKE_SETTINGS);
export const onGateway = settings.target === "gateway";
export const url = (path) => settings.site + path;
export const bearer = (token = process.env.GATEWAY_TOKEN) => (token ? { Authorization: `Bearer ${token}` } : {});

/** The body of /wire/bytes/{size}. */
export const fixtureBytes = (size) => Buffer.from(Array.from({ length: size }, (_, i) => i % 251));

/** The width and height in a PNG's header. */
export const pngSize = (png) => [16, 20].map((offset) => Buffer.from(png).readUInt32BE(offset));

/** A new folder inside the gateway's file roots, or outside them. */
export const folder = (root = settings.files) => mkdtempSync(join(root, "case"));

// Every client serialises its commands with JSON.stringify, so this sees the methods that a
// group covers without standing between a client and the endpoint.
const methods = new Set();
const stringify = JSON.stringify;
JSON.stringify = (value, ...rest) => {
  if (typeof value?.id === "number" && typeof value.method === "string") methods.add(value.method);
  return stringify(value, ...rest);
};
after(() => {
  console.log(`smoke: ${stringify({ methods: [...methods] })}`);
  // A failed case may have left a socket open.
  setTimeout(() => process.exit(), 2000).unref();
});

/** Declares a case. With `ownTarget` it needs the target's disk or tokens, and does not apply to --endpoint. */
export function check(name, { ownTarget = false }, body) {
  if (!name.includes(settings.only)) return;
  const skip = ownTarget && settings.target === "endpoint" && "needs a gateway or a browser that the suite started";
  test(name, { skip, timeout: 40_000 }, body);
}

/** The runner opened a page at an address that nobody could guess; only the endpoint under test has it. */
export function assertAttached(addresses) {
  assert.ok(addresses.includes(settings.marker), `not attached to the endpoint under test: its pages are ${addresses}`);
}

export async function connectPlaywright(t, token) {
  const browser = await chromium.connectOverCDP(process.env.CDP_ENDPOINT, { headers: bearer(token) });
  t.after(() => browser.close());
  assertAttached(browser.contexts()[0].pages().map((page) => page.url()));
  return browser;
}

export async function connectPuppeteer(t, token) {
  const browser = await puppeteer.connect({ browserWSEndpoint: settings.socket, headers: bearer(token), protocolTimeout: 20_000 });
  t.after(() => browser.disconnect());
  assertAttached(browser.targets().map((target) => target.url()));
  return browser;
}

/**
 * Declares a Playwright case, which gets a blank page. The page is in a new context if `context`
 * gives its options, and else in the default one.
 */
export function playwrightCase(name, options, body) {
  check(name, options, async (t) => {
    const browser = await connectPlaywright(t, options.token);
    const context = options.context ? await browser.newContext(options.context) : browser.contexts()[0];
    context.setDefaultTimeout(15_000);
    const page = await context.newPage();
    try {
      await body({ t, browser, context, page });
    } finally {
      await page.close();
    }
  });
}

/** Declares a Puppeteer case, which gets a blank page: in a new context if `context` gives its options. */
export function puppeteerCase(name, options, body) {
  check(name, options, async (t) => {
    const browser = await connectPuppeteer(t, options.token);
    const context = options.context ? await browser.createBrowserContext(options.context) : browser.defaultBrowserContext();
    const page = await context.newPage();
    page.setDefaultTimeout(15_000);
    try {
      await body({ t, browser, context, page });
    } finally {
      if (options.context) await context.close();
      else if (!page.isClosed()) await page.close();
    }
  });
}
