// Puppeteer operations that leave the page as it is.
import { PROPERTY_PROBE, READ, fails, is, magic, pngSize, section, some } from "./operation.mjs";

/** @import { Bench } from "./puppeteer.mjs" */

/** @type {typeof section<Bench>} */
const of = section;

/** Presses a button without a pinned call that writes. @param {Bench} bench @param {string} selector */
export async function pressButton({ page, $ }, selector) {
  const { x, y } = await (await $(selector)).clickablePoint();
  await page.mouse.click(x, y);
}

/** @param {Bench} bench @returns {Promise<import("puppeteer-core").JSHandle<any>[]>} */
async function consoleArguments(bench) {
  const logged = new Promise((resolve) => bench.page.once("console", (message) => resolve(message.args())));
  await pressButton(bench, "#speak");
  return logged;
}

/**
 * Each kind of selector has functions of its own, which each way to query and to wait nests differently.
 * @param {string} selector It matches the Save button alone.
 * @returns {(bench: Bench) => Promise<void>}
 */
const finding = (selector) => async ({ page, $, read }) => {
  for (const root of [page, await $("p")]) {
    await is(read(root.$(selector), "id"), "save");
    await is((await root.$$(selector)).length, 1);
    await is((await root.$$(selector, { isolate: false })).length, 1);
    await is(read(root.waitForSelector(selector), "id"), "save");
    await is(read(root.waitForSelector(selector, { visible: true }), "id"), "save");
  }
};

export default [
  of("Selectors", READ, {
    "CSS": finding("#save"),
    "CSS with a pseudo-class": finding("#save:enabled"),
    "xpath/": finding("xpath/.//button[text()='Save']"),
    "text/": finding("text/Save"),
    "aria/": finding("aria/Save"),
    "pierce/": finding("pierce/#save"),
    "::-p-text": finding("button::-p-text(Save)"),
    "::-p-xpath": finding("::-p-xpath(.//*[@id='save'])"),
    "::-p-aria": finding('::-p-aria([name="Save"][role="button"])'),
    "::-p-aria in a chain": ({ read }) => is(read("form ::-p-aria(City)", "id"), "city"),
    ">>> and >>>>": async ({ read }) => is([await read("#host >>> #inner"), await read("#host >>>> button")], ["Inner", "Inner"]),
    "many matches": async ({ page }) => is([(await page.$$("#many li")).length, (await page.$$('::-p-aria([role="listitem"])')).length], [30, 33]),
    "no match": ({ page }) => is(Promise.all(["video", "text/None", "aria/None", "::-p-aria(None)"].map((selector) => page.$(selector))), [null, null, null, null]),
    "a text node": ({ read }) => is(read("xpath///h1/text()"), "Workbench"),
    "an invalid selector": ({ page }) => fails(page.$("xpath///["), /not a valid XPath/),
    "an invalid ARIA selector": ({ page }) => fails(page.$('::-p-aria([size="2"])'), /Unknown aria attribute/),
  }),

  of("Reading", READ, {
    "title": ({ page }) => is(page.title(), "Workbench"),
    "content": ({ page }) => is(page.content(), /^<!DOCTYPE html>.*Banana/s),
    "isVisible, isHidden": async ({ $ }) => is([await (await $("h1")).isVisible(), await (await $("#hidden")).isHidden()], [true, true]),
    "boundingBox": async ({ $ }) => is([(await (await $("#zone")).boundingBox())?.width, await (await $("#hidden")).boundingBox()], [92, null]),
    "boxModel": async ({ $ }) => is((await (await $("#zone")).boxModel())?.height, 32),
    "clickablePoint": async ({ $ }) => is((await (await $("h1")).clickablePoint({ x: 1, y: 1 })).x, 9),
    "isIntersectingViewport": async ({ $ }) => is([await (await $("h1")).isIntersectingViewport({ threshold: 1 }), await (await $("#distant")).isIntersectingViewport()], [true, false]),
    "isIntersectingViewport in SVG": async ({ $ }) => is([await (await $("#dot")).isIntersectingViewport(), await (await $("#drawing")).isIntersectingViewport()], [true, true]),
    "accessibility snapshot": async ({ page, $ }) => is((await page.accessibility.snapshot({ root: await $("#save") }))?.name, "Save"),
    "a handle from the accessibility tree": async ({ page, $, read }) => {
      const button = await some(page.accessibility.snapshot({ root: await $("#save"), interestingOnly: false }));
      await is(read((await some(button.children?.[0])).elementHandle(), "id"), "save");
    },
    "metrics": async ({ page }) => is(Number((await page.metrics()).Nodes) > 0, true),
  }),

  of("Waiting", READ, {
    "for an element": (b) => Promise.all([b.page.waitForSelector("#late"), pressButton(b, "#later")]),
    "for one to show": (b) => Promise.all([b.page.waitForSelector("#hidden", { visible: true }), pressButton(b, "#later")]),
    "for one to go": (b) => Promise.all([b.page.waitForSelector("#vanishing", { hidden: true }), pressButton(b, "#later")]),
    "for what is hidden": ({ page, read }) => is(read(page.waitForSelector("#hidden", { hidden: true })), "Hidden"),
    "in vain": ({ page }) => fails(page.waitForSelector("video", { timeout: 100 }), /100ms exceeded/),
    "until aborted": ({ page }) => fails(page.waitForSelector("video", { signal: AbortSignal.timeout(100) }), /abort/i),
    "locator.waitHandle": ({ page, read }) => is(read(page.locator("h1").setVisibility("visible").waitHandle()), "Workbench"),
    "locator.wait": async ({ page }) => is(typeof (await page.locator("h1").wait()), "object"),
  }),

  of("Handles", READ, {
    "getProperty": ({ read }) => is(read("h1", PROPERTY_PROBE), "h1"),
    "getProperty that is a node": async ({ $, read }) => is(read((await $("b")).getProperty("parentElement")), "Cherry red"),
    "getProperties of a node": async ({ $ }) => is((await (await $("#size")).getProperties()).size, 3),
    "toElement": async ({ $ }) => {
      await (await $("#next")).toElement("a");
      await fails((await $("h1")).toElement("a"), /not a/);
    },
    "backendNodeId": async ({ $ }) => is((await (await $("h1")).backendNodeId()) > 0, true),
    "console arguments": async (b) => {
      const [text, object, list, node] = await consoleArguments(b);
      await is(Promise.all([text.jsonValue(), object.jsonValue(), list.jsonValue(), b.read(node)]), ["spoken", { value: 7, nested: { list: [1, 2] } }, [3, 4], "Workbench"]);
    },
    "properties of console arguments": async (b) => {
      const [, object] = await consoleArguments(b);
      await is([await b.read(object, "value"), await (await object.getProperties()).get("nested")?.jsonValue()], [7, { list: [1, 2] }]);
    },
  }),

  of("Frames", READ, {
    "reading in frames": async ({ open }) => {
      const { frame, read } = await open("frames.html");
      for (const name of ["near", "away"]) {
        const heading = await some((await frame(name)).waitForSelector("h2"));
        await is([await read(heading), await heading.frame.title()], ["Second", "Second"]);
        await is([await heading.boundingBox(), await heading.boxModel(), await heading.clickablePoint()].every(Boolean), true);
      }
    },
    "frameElement": async ({ open }) => {
      const { frame, read } = await open("frames.html");
      await is(read((await frame("away")).frameElement(), "id"), "away");
    },
    "accessibility across frames": async ({ open }) => is(JSON.stringify(await (await open("frames.html")).page.accessibility.snapshot({ includeIframes: true })), /Echo/),
  }),

  of("Screenshots and PDF", READ, {
    "screenshot": ({ page }) => is(pngSize(page.screenshot()), [800, 600]),
    "full page": async ({ page }) => is((await pngSize(page.screenshot({ fullPage: true })))[1] > 1500, true),
    "full page by resizing": async ({ page }) => is((await pngSize(page.screenshot({ fullPage: true, captureBeyondViewport: false })))[1] > 1500, true),
    "clip": ({ page }) => is(pngSize(page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 }, captureBeyondViewport: false, omitBackground: true })), [40, 30]),
    "JPEG and WebP": async ({ page }) => is([await magic(page.screenshot({ type: "jpeg", quality: 20 })), await magic(page.screenshot({ type: "webp" }))], /JFIF.*WEBP/s),
    "screencast, as far as starting ffmpeg": ({ page, path }) => fails(page.screencast({ ffmpegPath: path("no-ffmpeg") }), /ENOENT/),
    "pdf": ({ page }) => is(magic(page.pdf({ format: "A5", pageRanges: "1" })), /^%PDF/),
  }),
];
