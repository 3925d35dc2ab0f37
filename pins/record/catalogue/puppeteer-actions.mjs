// Puppeteer operations that give input, or act on whole pages.
import { EMULATE, STORAGE, STYLE_PROBE, UPLOAD, WRITE, eventually, fails, is, magic, pngSize, section } from "./operation.mjs";
import { pressButton } from "./puppeteer-reads.mjs";

/** @import { Bench } from "./puppeteer.mjs" */

/** @type {typeof section<Bench>} */
const of = section;

/** @param {string} word @param {(bench: Bench) => Promise<unknown>} action @returns {(bench: Bench) => Promise<void>} */
const causing = (word, action) => (bench) => action(bench).then(() => bench.noted(word));

/** @param {string} selector @param {any} value @param {string} property @returns {(bench: Bench) => Promise<void>} */
const filling = (selector, value, property = "value") => ({ page, read }) => page.locator(selector).fill(value).then(() => is(read(selector, property), value));

/** @param {string} id @param {(dialog: import("puppeteer-core").Dialog) => unknown} answer @param {string} word */
const answering = (id, answer, word) => causing(word, ({ page }) => page.once("dialog", answer).click(id));

/** @param {Bench} bench @param {(request: import("puppeteer-core").HTTPRequest) => unknown} decide @param {string} word */
async function intercepting({ open }, decide, word) {
  const { page, noted } = await open();
  await page.setRequestInterception(true);
  await page.on("request", decide).click("#fetch");
  await noted(word);
}

export default [
  of("Pointer", WRITE, {
    "click": causing("click:save", ({ page }) => page.click("#save")),
    "click with options": causing("dblclick:save", ({ page }) => page.click("#save", { count: 2, offset: { x: 3, y: 3 }, delay: 1 })),
    "right click": causing("contextmenu:save", ({ page }) => page.click("#save", { button: "right" })),
    "click with debugHighlight": causing("click:save", ({ page }) => page.click("#save", { debugHighlight: true })),
    "click in SVG": causing("click:dot", ({ page }) => page.click("#dot")),
    "click in shadow DOM": causing("click:inner", ({ page }) => page.click("#host >>> #inner")),
    "click out of view": causing("click:distant", ({ page }) => page.click("#distant")),
    "hover": causing("mouseover:save", ({ page }) => page.hover("#save")),
    "tap": causing("touchend:save", ({ page }) => page.tap("#save")),
    "touchStart, touchMove, touchEnd": causing("touchend:save", async ({ $ }) => {
      await (await $("#save")).touchStart();
      await (await $("#zone")).touchMove();
      await (await $("#zone")).touchEnd();
    }),
    "scrollIntoView": async ({ $ }) => is((await $("#distant")).scrollIntoView().then(async () => (await $("h1")).isIntersectingViewport()), false),
    "drag and drop": causing("drop:zone", async ({ $ }) => (await $("#zone")).drop(await $("#source"))),
    "intercepted drag": async ({ open }) => {
      const { page, $, noted } = await open();
      await page.setDragInterception(true);
      await (await $("#source")).dragAndDrop(await $("#zone"));
      await noted("drop:zone");
    },
    "in frames": async ({ open }) => {
      const { frame, read } = await open("frames.html");
      for (const name of ["near", "away", "shaded"]) {
        const inner = await frame(name);
        await inner.locator("#word").fill(name);
        await inner.locator("#echo").click();
        await eventually(() => read(inner.$("#said")), `said ${name}`);
      }
    },
  }),

  of("Forms", WRITE, {
    "type": ({ page, read }) => page.type("#name", "Åse 🙂").then(() => is(read("#name", "value"), "Åse 🙂")),
    "press": async ({ $, read }) => (await $("#name")).press("KeyA").then(() => is(read("#name", "value"), "a")),
    "focus and keyboard": causing("keydown:notes", ({ page }) => page.focus("#notes").then(() => page.keyboard.press("Enter"))),
    "select": async ({ page }) => is([await page.select("#size", "m"), await page.select("#tags", "a", "c")], [["m"], ["a", "c"]]),
  }),

  of("Locators", WRITE, {
    "click": causing("click:save", ({ page }) => page.locator("::-p-aria(Save)").click()),
    "click out of view": causing("click:distant", ({ page }) => page.locator("#distant").click()),
    "hover": causing("mouseover:save", ({ page }) => page.locator("#save").hover()),
    "fill": filling("#name", "Ada"),
    "fill over a value": filling("#city", "Oslo East"),
    "fill with a long text": filling("#notes", "word ".repeat(30)),
    "fill a date": filling("#date", "2020-02-29"),
    "fill a select": filling("#size", "l"),
    "fill editable content": filling("#editor", "final", "innerText"),
    "fill a checkbox (since 24.40)": filling("#agree", true, "checked"),
    "scroll": ({ page, read }) => page.locator("#scroller").scroll({ scrollTop: 20, scrollLeft: 10 }).then(() => is(read("#scroller", "scrollTop"), 20)),
    "race": causing("click:save", ({ page, library }) => library.Locator.race([page.locator("video"), page.locator("#save")]).click()),
    "from a handle": causing("click:save", async ({ $ }) => (await $("#save")).asLocator().click()),
  }),

  of("Retries and failures", WRITE, {
    "click what comes late": causing("click:late", ({ page }) => page.click("#later").then(() => page.locator("#late").click())),
    "click what is enabled late": causing("click:off", ({ page }) => page.click("#later").then(() => page.locator("#off").click())),
    "click what is covered": ({ page, noted }) => page.click("#covered").then(() => noted("click:cover"), (error) => is(error.message, /cover/)),
    "click what is uncovered late": async ({ page, noted }) => {
      await page.click("#later");
      await page.waitForSelector("#cover", { hidden: true });
      await page.locator("#covered").click();
      await noted("click:covered");
    },
    "click what is disabled": ({ page }) => fails(page.locator("#off").setTimeout(200).click(), /Timed out/),
    "click what is hidden": ({ page }) => fails(page.click("#hidden"), /not clickable|not visible/),
    "click what is gone": async ({ page, $ }) => {
      const button = await $("#vanishing");
      await page.click("#later");
      await page.waitForSelector("#late");
      await fails(button.click(), /detached/);
    },
    "select in a button": ({ page }) => fails(page.select("#save", "m"), /not a <select>/),
    "focus on a text node": ({ page }) => fails(page.focus("xpath///h1/text()"), /focus/),
  }),

  of("Uploads", UPLOAD, {
    "uploadFile": causing("file:two.txt", async ({ $, path }) => (await $("#files")).uploadFile(path("folder/one.txt"), path("folder/two.txt"))),
    "uploadFile with nothing": causing("change:file", async ({ $ }) => (await $("#file")).uploadFile()),
    "file chooser": causing("file:one.txt", async ({ page, path }) => {
      const [chooser] = await Promise.all([page.waitForFileChooser(), page.click("#file")]);
      await chooser.accept([path("folder/one.txt")]);
    }),
    "a cancelled file chooser": causing("cancel:file", async ({ page }) => (await Promise.all([page.waitForFileChooser(), page.click("#file")]))[0].cancel()),
  }),

  of("Screenshots and PDF", WRITE, {
    "of an element": async ({ $ }) => is(pngSize((await $("#zone")).screenshot()), [92, 32]),
    "of an element out of view": async ({ $ }) => is(magic((await $("#distant")).screenshot({ type: "jpeg" })), /JFIF/),
  }),

  of("Pages", WRITE, {
    "links and history": async ({ open }) => {
      const { page } = await open();
      await Promise.all([page.waitForNavigation(), page.click("#next")]);
      await page.reload();
      await is(page.title(), "Second");
      await page.goBack();
      await is(page.title(), "Workbench");
    },
    "popup": async ({ open }) => {
      const { page } = await open();
      const [target] = await Promise.all([page.browserContext().waitForTarget((t) => t.url().endsWith("second.html")), page.click("#popup")]);
      await eventually(async () => (await target.page())?.title(), "Second");
    },
    "alert": answering("#alert", (dialog) => dialog.accept(), "alert:undefined"),
    "confirm": answering("#confirm", (dialog) => dialog.dismiss(), "confirm:false"),
    "prompt": answering("#prompt", (dialog) => dialog.accept("Ada"), "prompt:Ada"),
    "page errors": async ({ page }) => is((await Promise.all([new Promise((resolve) => page.once("pageerror", resolve)), page.click("#throw")]))[0], /thrown/),
    "closing a worker": async ({ open }) => {
      const { page } = await open();
      await Promise.all([new Promise((resolve) => page.once("console", resolve)), page.click("#work")]);
      await page.workers()[0].close();
      await eventually(() => page.workers().length, 0);
    },
    "addStyleTag with content": async ({ open }) => {
      const { page, $ } = await open();
      await page.addStyleTag({ content: STYLE_PROBE });
      await is((await $("h1")).isHidden(), true);
    },
  }),

  of("Network", EMULATE, {
    "intercept and abort": (b) => intercepting(b, (request) => request.abort(), "fetch:failed"),
    "intercept and continue": (b) => intercepting(b, (request) => request.continue(), "fetch:200"),
    "a response's body": async ({ page }) => is((await Promise.all([page.waitForResponse((r) => r.url().endsWith("note.txt")), page.click("#fetch")]))[0].text(), "A note.\n"),
  }),

  of("Emulation", EMULATE, {
    "a phone": async ({ open }) => {
      const { page } = await open("second.html");
      await page.emulate({ userAgent: "Phone", viewport: { width: 300, height: 200, deviceScaleFactor: 2, hasTouch: true } });
      await page.emulateTimezone("Europe/Oslo");
      await is(pngSize(page.screenshot()), [600, 400]);
    },
  }),

  of("Storage", STORAGE, {
    "cookies": async ({ open }) => {
      const bench = await open();
      await pressButton(bench, "#store");
      await eventually(async () => (await bench.page.browserContext().cookies())[0]?.value, "mint");
    },
  }),
];
