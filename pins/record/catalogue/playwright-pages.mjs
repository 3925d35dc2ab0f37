// Playwright operations on whole pages and contexts.
import { readFile, stat } from "node:fs/promises";
import { EMULATE, STORAGE, STYLE_PROBE, WRITE, eventually, fails, is, pngSize, section } from "./operation.mjs";
import { pressButton } from "./playwright-reads.mjs";

/** @import { Bench } from "./playwright.mjs" */

/** @type {typeof section<Bench>} */
const of = section;

/** @param {Bench} bench */
async function withStorage({ open }) {
  const bench = await open();
  await pressButton(bench, "#store");
  await bench.noted("stored");
  return bench;
}

/** @param {Bench} bench */
const darkTheme = ({ site }) => ({ cookies: [], origins: [{ origin: new URL(site).origin, localStorage: [{ name: "theme", value: "dark" }] }] });

/** @param {string} id @param {(dialog: import("playwright-core").Dialog) => unknown} answer @param {string} word */
const answering = (id, answer, word) => async (/** @type {Bench} */ { page, noted }) => {
  page.once("dialog", answer);
  await page.click(id);
  await noted(word);
};

export default [
  of("Pages", WRITE, {
    "links and history": async ({ open }) => {
      const { page } = await open();
      await Promise.all([page.waitForURL(/second/), page.click("#next")]);
      await page.goBack();
      await is(page.title(), "Workbench");
      await page.goForward();
      await page.reload();
      await is(page.title(), "Second");
    },
    "popup": async ({ page }) => {
      const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("#popup")]);
      await is(popup.innerText("h2"), "Second");
      await popup.close();
    },
    "alert": answering("#alert", (dialog) => dialog.accept(), "alert:undefined"),
    "confirm": answering("#confirm", (dialog) => dialog.dismiss(), "confirm:false"),
    "prompt": answering("#prompt", (dialog) => dialog.accept("Ada"), "prompt:Ada"),
    "page errors": async ({ page }) => is((await Promise.all([page.waitForEvent("pageerror"), page.click("#throw")]))[0].message, "thrown"),
    "download": async ({ page }) => is((await Promise.all([page.waitForEvent("download"), page.click("#download")]))[0].suggestedFilename(), "note.txt"),
    "a worker's console": async ({ page }) => {
      const [message] = await Promise.all([page.waitForEvent("console"), page.click("#work")]);
      await is(message.args()[1].jsonValue(), { shift: 1 });
    },
    "addStyleTag with content": async ({ open }) => {
      const { page } = await open();
      await page.addStyleTag({ content: STYLE_PROBE });
      await is(page.isVisible("h1"), false);
    },
    "highlight": async ({ open }) => {
      const { at } = await open();
      await at("#save").highlight();
      await eventually(() => at("x-pw-glass").count(), 1);
    },
    "hideHighlight (since 1.60)": async ({ open }) => {
      const { page, at } = await open();
      await at("#save").highlight({ style: "outline: 1px solid" });
      await at("#save").hideHighlight();
      await page.hideHighlight();
      await eventually(() => at("x-pw-glass").count(), 0);
    },
    "screencast with actions (since 1.60)": async ({ open }) => {
      const { page, noted } = await open();
      await page.screencast.showActions({ duration: 10 });
      await page.click("#save");
      await page.reload();
      await page.click("#save");
      await page.screencast.hideActions();
      await page.screencast.hideOverlays();
      await page.screencast.showOverlays();
      await noted("click:save");
    },
    "tracing with snapshots": async ({ open, path, site }) => {
      const { page } = await open();
      const { tracing } = page.context();
      await tracing.start({ snapshots: true, screenshots: true });
      await page.click("#save");
      await page.goto(`${site}frames.html`);
      await page.frameLocator("#near").getByRole("button").click();
      await tracing.stopChunk();
      await tracing.startChunk();
      await page.frameLocator("#near").getByLabel("Word").fill("traced");
      await tracing.stop({ path: path("trace.zip") });
      await is((await stat(path("trace.zip"))).size > 1000, true);
    },
  }),

  of("Network", EMULATE, {
    "route and abort": async ({ open }) => {
      const { page, noted } = await open();
      await page.route("**/note.txt", (route) => route.abort());
      await page.click("#fetch");
      await noted("fetch:failed");
    },
    "route and continue": async ({ open }) => {
      const { page } = await open();
      await page.context().route("**/*", (route) => route.continue());
      const [response] = await Promise.all([page.waitForResponse(/note/), page.click("#fetch")]);
      await is(response.text(), "A note.\n");
    },
    "offline": async ({ open }) => {
      const { page } = await open();
      await page.context().setOffline(true);
      await fails(page.reload(), /DISCONNECTED/);
    },
    "recordHar": async ({ open, path }) => {
      const { page } = await open("second.html", { recordHar: { path: path("log.har") } });
      await page.title();
      await page.context().close();
      await is(readFile(path("log.har"), "utf8"), /"title": ?"Second"/);
    },
    "blocked service workers": async ({ open }) => {
      const { page, noted } = await open("page.html", { serviceWorkers: "block" });
      await page.click("#hire");
      await noted("hire:false");
    },
  }),

  of("Emulation", EMULATE, {
    "a phone": async ({ open }) => {
      const { page } = await open("second.html", { viewport: { width: 300, height: 200 }, deviceScaleFactor: 2, isMobile: true, locale: "nb" });
      await page.emulateMedia({ colorScheme: "dark" });
      await is(pngSize(page.screenshot()), [600, 400]);
    },
    "clock": async ({ open }) => {
      const { page } = await open("second.html");
      await page.clock.install({ time: new Date("2001-06-01") });
      await page.clock.pauseAt(new Date("2002-06-01"));
      await page.clock.runFor(10);
      await page.clock.fastForward("01:00");
      await page.clock.resume();
      await page.clock.setSystemTime(new Date("2003-06-01"));
      await page.clock.setFixedTime(new Date("2004-06-01"));
      await page.reload();
      await is(page.innerText("#kept"), /2004/);
    },
  }),

  of("Storage", WRITE, {
    "a context from a storageState": async (b) => is((await b.open("second.html", { storageState: darkTheme(b) })).page.innerText("#kept"), /^dark/),
    "setStorageState (since 1.59)": async (b) => {
      const { page } = await b.open("second.html");
      await page.context().setStorageState(darkTheme(b));
      await is(page.reload().then(() => page.innerText("#kept")), /^dark/);
      await page.context().setStorageState({ cookies: [], origins: [] });
      await is(page.reload().then(() => page.innerText("#kept")), /^null/);
    },
    "writing web storage (since 1.61)": async ({ open }) => {
      const { page } = await open("second.html");
      for (const storage of [page.sessionStorage, page.localStorage]) {
        await storage.removeItem("theme");
        await storage.clear();
        await storage.setItem("theme", "pale");
      }
      await is(page.reload().then(() => page.innerText("#kept")), /^pale/);
    },
  }),

  of("Storage", STORAGE, {
    "cookies": async (b) => is((await (await withStorage(b)).page.context().cookies())[0].value, "mint"),
    "storageState": async (b) => is(JSON.stringify(await (await withStorage(b)).page.context().storageState({ indexedDB: true })), /mint.*dark.*Emma/),
    "storageState of closed pages": async (b) => {
      const { page } = await withStorage(b);
      await page.close();
      await is(JSON.stringify(await page.context().storageState()), /dark/);
    },
    "reading web storage (since 1.61)": async (b) => {
      const { localStorage, sessionStorage } = (await withStorage(b)).page;
      await is(Promise.all([localStorage.getItem("theme"), sessionStorage.getItem("step")]), ["dark", "2"]);
      await is(Promise.all([localStorage.items(), sessionStorage.items()]), [[{ name: "theme", value: "dark" }], [{ name: "step", value: "2" }]]);
    },
  }),
];
