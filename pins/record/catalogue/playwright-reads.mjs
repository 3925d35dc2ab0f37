// Playwright operations that leave the page as it is.
import { PROPERTY_PROBE, READ, fails, is, magic, pngSize, section, some, timesOut } from "./operation.mjs";

/** @type {typeof section<import("./playwright.mjs").Bench>} */
const of = section;

/** @param {import("./playwright.mjs").Bench} bench @param {string} selector */
const idOf = ({ at }, selector) => at(selector).getAttribute("id");

/** Presses a button without a pinned call that writes. @param {import("./playwright.mjs").Bench} bench @param {string} selector */
export async function pressButton({ page, at }, selector) {
  const box = await some(at(selector).boundingBox());
  await page.mouse.click(box.x + 4, box.y + 4);
}

/** @param {import("./playwright.mjs").Bench} bench */
async function consoleArguments(bench) {
  const [message] = await Promise.all([bench.page.waitForEvent("console"), pressButton(bench, "#speak")]);
  return message.args();
}

export default [
  of("Selectors", READ, {
    "CSS": (b) => is(idOf(b, "form > input[placeholder]"), "name"),
    "CSS pseudo-classes": (b) => is(idOf(b, 'button:visible:has-text("Sav"):not([disabled]):text-is("Save")'), "save"),
    "CSS layout": (b) => is(b.at('button:right-of(#save)').first().getAttribute("id"), "off"),
    "nth-match": ({ at }) => is(at(":nth-match(#fruit li, 2)").textContent(), "Banana"),
    "XPath": (b) => is(idOf(b, "//button[text()='Save']"), "save"),
    "text=": (b) => is(idOf(b, "text=/^sav/i"), "save"),
    "id= and data-testid=": async (b) => is([await idOf(b, "id=save"), await idOf(b, "data-testid=name")], ["save", "name"]),
    "chains and captures": (b) => is(idOf(b, "*css=ul >> text=Banana"), "fruit"),
    "getByRole": ({ page }) => is(page.getByRole("heading", { name: /work/i, level: 1 }).count(), 1),
    "getByRole with states": ({ page }) => is(page.getByRole("button", { disabled: true, includeHidden: true }).textContent(), "Off"),
    "getByText": ({ page }) => is(page.getByText("Banana", { exact: true }).count(), 1),
    "getByLabel": ({ page }) => is(page.getByLabel("City").inputValue(), "Oslo"),
    "getByPlaceholder": ({ page }) => is(page.getByPlaceholder("Your name").count(), 1),
    "getByAltText": ({ page }) => is(page.getByAltText("Logo").count(), 1),
    "getByTitle": ({ page }) => is(page.getByTitle("Top").count(), 1),
    "getByTestId": ({ page }) => is(page.getByTestId("name").count(), 1),
    "filter by text": ({ at }) => is(at("#fruit li").filter({ hasText: /a/i }).filter({ hasNotText: "Apple" }).textContent(), "Banana"),
    "filter by child": ({ at }) => is(at("#fruit li").filter({ has: at("b"), hasNot: at("i"), visible: true }).count(), 1),
    "and, or": ({ page, at }) => is(page.getByRole("button").and(at("#save")).or(at("#off")).count(), 2),
    "first, last, nth": async ({ at }) => {
      const items = at("#many li");
      await is(Promise.all([items.first(), items.nth(3), items.last()].map((item) => item.textContent())), ["0", "3", "29"]);
    },
    "nested locators": ({ at }) => is(at("#fruit").locator(at("b")).describe("colour").textContent(), "red"),
    "shadow DOM": ({ at }) => is(at("#host #inner").textContent(), "Inner"),
    "normalize (since 1.59)": async ({ at }) => is(String(await at("#save").normalize()), /getByRole/),
    "an invalid selector": ({ at }) => fails(at("xpath=//[").count(), /not a valid XPath/),
    "a strict mode violation": ({ at }) => fails(at("li").textContent(), /strict mode violation/),
  }),

  of("Reading", READ, {
    "title": ({ page }) => is(page.title(), "Workbench"),
    "content": ({ page }) => is(page.content(), /^<!DOCTYPE html>.*Banana/s),
    "textContent": ({ page }) => is(page.textContent("h1"), "Workbench"),
    "innerText": ({ at }) => is(at("#hint").innerText(), "As on your card"),
    "innerText of SVG": ({ at }) => fails(at("#dot").innerText(), /not an HTMLElement/),
    "innerHTML": ({ at }) => is(at("#fruit li").last().innerHTML(), "Cherry <b>red</b>"),
    "getAttribute": ({ at }) => is(Promise.all([at("h1").getAttribute("class"), at("h1").getAttribute("lang")]), ["title main", null]),
    "inputValue": ({ at }) => is(at("#size").inputValue(), "s"),
    "allTextContents": ({ at }) => is(at("#fruit li").allTextContents(), ["Apple", "Banana", "Cherry red"]),
    "allInnerTexts": ({ at }) => is(at("h1").allInnerTexts(), ["Workbench"]),
    "all texts of nothing": async ({ at }) => is([await at("video").allInnerTexts(), await at("video").allTextContents()], [[], []]),
    "count and all": async ({ at }) => is([await at("video").count(), (await at("#many li").all()).length], [0, 30]),
    "isVisible, isHidden": ({ at }) => is(Promise.all([at("#save").isVisible(), at("#hidden").isHidden(), at("video").isVisible()]), [true, true, false]),
    "isEnabled, isDisabled": ({ at }) => is(Promise.all([at("#off").isEnabled(), at("#off").isDisabled()]), [false, true]),
    "isEditable, isChecked": ({ at }) => is(Promise.all([at("#locked").isEditable(), at("#ticked").isChecked()]), [false, true]),
    "boundingBox": async ({ at }) => is([(await at("#zone").boundingBox())?.width, await at("#hidden").boundingBox()], [92, null]),
    "ariaSnapshot": ({ at }) => is(at("#fruit").ariaSnapshot(), /listitem: Banana/),
    "ariaSnapshot of the page (since 1.59)": ({ page }) => is(page.ariaSnapshot(), /heading "Workbench"/),
    "ariaSnapshot with references (since 1.59)": async ({ page, at }) => {
      const reference = (await page.ariaSnapshot({ mode: "ai" })).match(/button "Save" \[ref=(\w+)/)?.[1];
      await is(at(`aria-ref=${reference}`).getAttribute("id"), "save");
      await is(at("#fruit").ariaSnapshot({ mode: "ai", depth: 2 }), /Banana/);
    },
    "ariaSnapshotJSON (since 1.66)": async ({ page, at }) => is(JSON.stringify([await page.ariaSnapshotJSON(), await at("h1").ariaSnapshotJSON()]), /Banana.*Workbench/),
    "a read that times out": ({ at }) => timesOut((limit) => at("video").textContent(limit), /waiting for locator/),
  }),

  of("Waiting", READ, {
    "for an element": (b) => Promise.all([b.at("#late").waitFor(), pressButton(b, "#later")]),
    "for one to go": (b) => Promise.all([b.at("#vanishing").waitFor({ state: "detached" }), pressButton(b, "#later")]),
    "for attached and hidden": ({ at }) => Promise.all([at("#hidden").waitFor({ state: "attached" }), at("#hidden").waitFor({ state: "hidden" })]),
    "waitForSelector": async ({ page }) => is((await page.waitForSelector("//li")).textContent(), "Apple"),
    "for an element's state": async (b) => {
      const button = await b.$("#off");
      await Promise.all([button.waitForElementState("enabled"), button.waitForElementState("stable"), pressButton(b, "#later")]);
    },
    "for a state that never comes": async ({ $ }) => {
      const button = await $("#hidden");
      await timesOut((limit) => button.waitForElementState("visible", limit), /waiting 20ms.*not visible/s);
    },
    "in vain": ({ at }) => timesOut((limit) => at("#hidden").waitFor(limit), /resolved to hidden/),
  }),

  of("Handles", READ, {
    "$ and $$": async ({ page }) => is([await page.$("video"), (await page.$$("#many li")).length, await page.$$("video")], [null, 30, []]),
    "elementHandle, elementHandles": async ({ at }) => is([await (await at("h1").elementHandle())?.innerText(), (await at("#fruit li").elementHandles()).length], ["Workbench", 3]),
    "queries within": async ({ $ }) => {
      const list = await $("#fruit");
      await is([await (await list.$("b"))?.innerText(), (await list.$$("li")).length], ["red", 3]);
      await is((await list.waitForSelector("b")).innerHTML(), "red");
    },
    "text and attributes": async ({ $ }) => {
      const heading = await $("h1");
      await is(Promise.all([heading.textContent(), heading.innerHTML(), heading.getAttribute("id")]), ["Workbench", "Workbench", "heading"]);
    },
    "states": async ({ $ }) => {
      const box = await $("#ticked");
      await is(Promise.all([box.isVisible(), box.isHidden(), box.isEnabled(), box.isDisabled(), box.isEditable(), box.isChecked(), box.inputValue()]), [true, false, true, false, true, true, "on"]);
    },
    "getProperty": async ({ $ }) => is((await (await $("h1")).getProperty(PROPERTY_PROBE)).jsonValue(), "h1"),
    "getProperty that is a node": async ({ $ }) => is((await (await $("b")).getProperty("parentElement")).asElement()?.innerText(), "Cherry red"),
    "getProperty that is a collection": async ({ $ }) => {
      const children = await (await $("#fruit")).getProperty("children");
      await is([await (await children.getProperty("length")).jsonValue(), (await children.getProperties()).size], [3, 3]);
      await is((await (await $("#name")).getProperty("dataset")).jsonValue(), { testid: "name" });
    },
    "jsonValue and getProperties of a node": async ({ $ }) => is([await (await $("h1")).jsonValue(), (await (await $("h1")).getProperties()).size], ["ref: <Node>", 0]),
    "ownerFrame, contentFrame": async ({ page, $ }) => is([(await (await $("h1")).ownerFrame()) === page.mainFrame(), await (await $("h1")).contentFrame()], [true, null]),
    "a detached element": async (b) => {
      const button = await b.$("#vanishing");
      await Promise.all([button.waitForElementState("hidden"), pressButton(b, "#later")]);
      await fails(button.waitForSelector("b"), /not attached/);
    },
    "console arguments": async (b) => {
      const [text, object, list, node, error] = await consoleArguments(b);
      await is(Promise.all([text.jsonValue(), object.jsonValue(), list.jsonValue()]), ["spoken", { value: 7, nested: { list: [1, 2] } }, [3, 4]]);
      await is([await node.asElement()?.innerText(), (await error.jsonValue()).message], ["Workbench", "noted"]);
    },
    "properties of console arguments": async (b) => {
      const [, object] = await consoleArguments(b);
      await is((await object.getProperty("value")).jsonValue(), 7);
      await is((await object.getProperties()).get("nested")?.jsonValue(), { list: [1, 2] });
    },
  }),

  of("Frames", READ, {
    "reading in frames": async ({ open }) => {
      const { page, at } = await open("frames.html");
      await is(Promise.all([page.frameLocator("#near").locator("h2").innerText(), at("#away").contentFrame().locator("h2").innerText()]), ["Second", "Second"]);
      await is(page.frameLocator("#away").owner().getAttribute("name"), "away");
      await fails(page.frameLocator("#host").locator("h2").innerText(), /<iframe> was expected/);
    },
    "in any frame (since 1.63)": async ({ open }) => {
      const { page, $ } = await open("frames.html");
      await is(page.frameLocator().locator("#near").contentFrame().locator("h2").innerText(), "Second");
      await is(page.frameLocator().locator("#near").isVisible(), true);
      await is((await some((await $("html")).$("internal:control=any-frame >> #near"))).getAttribute("name"), "near");
    },
    "frameElement, contentFrame": async ({ open }) => {
      const { page, $ } = await open("frames.html");
      await is((await (await some(page.frame("away"))).frameElement()).getAttribute("id"), "away");
      await is((await (await $("#near")).contentFrame())?.title(), "Second");
      await is((await (await $("html")).waitForSelector("#near >> internal:control=enter-frame >> h2")).innerText(), "Second");
      await is((await some(page.frame("away")?.$("h2"))).boundingBox().then(Boolean), true);
    },
    "normalize in a frame (since 1.59)": async ({ open }) => is(String(await (await open("frames.html")).page.frameLocator("#near").locator("h2").normalize()), /contentFrame/),
    "what Playwright MCP uses (before 1.59)": async ({ open }) => {
      const page = /** @type {any} */ ((await open("frames.html")).page);
      await is((await page._snapshotForAI()).full, /iframe.*Echo/s);
      await is((await page.frameLocator("#near").locator("h2")._resolveSelector()).resolvedSelector, /enter-frame/);
    },
    "ariaSnapshot across frames (since 1.59)": async ({ open }) => is((await open("frames.html")).page.ariaSnapshot({ mode: "ai" }), /iframe.*Echo/s),
  }),

  of("Screenshots and PDF", READ, {
    "screenshot": async ({ page }) => is((await pngSize(page.screenshot())).every(Boolean), true),
    "full page": async ({ page }) => is((await pngSize(page.screenshot({ fullPage: true })))[1] > 1500, true),
    "clip, scale, caret": ({ page }) => is(pngSize(page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 }, scale: "css", caret: "initial" })), [40, 30]),
    "JPEG": ({ page }) => is(magic(page.screenshot({ type: "jpeg", quality: 20 })), /JFIF/),
    "no background or animations": ({ page }) => is(magic(page.screenshot({ omitBackground: true, animations: "disabled" })), /PNG/),
    "a screenshot that times out": async ({ open }) => {
      // Playwright must get as far as waiting for the page's size, which its log does not show.
      // The first query, with its bootstraps, takes longer than that does.
      const { page, at } = await open("void.html");
      const started = Date.now();
      await at("body").count();
      await fails(page.screenshot({ fullPage: true, timeout: 300 + 4 * (Date.now() - started) }), /Timeout/);
      await page.title();
    },
    "pdf": ({ page }) => is(magic(page.pdf({ format: "A5", pageRanges: "1" })), /^%PDF/),
  }),
];
