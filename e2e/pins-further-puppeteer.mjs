// Operations that the pins were not recorded from. Keep them out of the catalogue: they show that it is wide enough.
import { WRITE, eventually, fails, is, magic, section } from "../pins/record/catalogue/operation.mjs";

export default [section("Further", WRITE, {
  "a hidden wait by text": async ({ page }) => page.click("#later").then(() => is(page.waitForSelector("text/Vanishing", { hidden: true }), null)),
  "a hidden wait by ARIA name": async ({ page }) => page.click("#later").then(() => page.waitForSelector("::-p-aria(Vanishing)", { hidden: true })).then(() => is(page.$("#vanishing"), null)),
  "a late XPath": async ({ page, read }) => is(read((await Promise.all([page.waitForSelector("xpath///*[@id='late']", { visible: true }), page.click("#later")]))[0]), "Late"),
  "a list of selectors": async ({ page }) => is((await page.$$("h1, #host >>> input, ::-p-text(Banana)")).length, 3),
  "ARIA within a handle, none found": async ({ $ }) => is((await $("#fruit")).$$("::-p-aria(Save)"), []),
  "a locator with no checks": ({ page, noted }) => page.locator("#save").setVisibility(null).setWaitForEnabled(false)
    .setWaitForStableBoundingBox(false).setEnsureElementIsInTheViewport(false).click({ count: 2 }).then(() => noted("dblclick:save")),
  "a locator that waits for hidden": ({ page, read }) => is(read(page.locator("#hidden").setVisibility("hidden").waitHandle(), "id"), "hidden"),
  "fill a range": ({ page, read }) => page.locator("#range").fill("7").then(() => is(read("#range", "valueAsNumber"), 7)),
  "fill in shadow DOM": ({ page, read }) => page.locator("#host >>> #deep").fill("hi").then(() => is(read("pierce/#deep", "value"), "hi")),
  "fill a heading": ({ page }) => fails(page.locator("h1").setTimeout(300).fill("x"), /Timed out|cannot be filled/),
  "scroll by nothing": ({ page, read }) => page.locator("#scroller").scroll({ scrollTop: -0 }).then(() => is(read("#scroller", "scrollTop"), 0)),
  "select nothing": ({ page }) => is(page.select("#tags"), []),
  "hover over SVG": ({ page, noted }) => page.locator("#dot").hover().then(() => noted("mouseover:dot")),
  "a shadow root's handle": async ({ $, read }) => is(read((await (await $("#host")).getProperty("shadowRoot")).$("button")), "Inner"),
  "a script element's source": async ({ open }) => is((await open("second.html")).read("script", "text"), /getElementById/),
  "a screenshot in a cross-site frame": async ({ open }) => is(magic((await (await (await open("frames.html")).frame("away")).$("h2")).screenshot()), /PNG/),
  "the element of a frame in shadow DOM": async ({ open }) => {
    const { frame, read } = await open("frames.html");
    await is(read((await frame("shaded")).frameElement(), "name"), "shaded");
  },
  "a wait across a navigation": async ({ open }) => {
    const { page, read } = await open();
    await is(read((await Promise.all([page.waitForSelector("::-p-text(Echo)"), page.click("#next")]))[0], "id"), "echo");
  },
  "a worker's console argument": async ({ open }) => {
    const { page } = await open();
    const [message] = await Promise.all([new Promise((resolve) => page.once("console", resolve)), page.click("#work")]);
    await is(message.args()[1].jsonValue(), { shift: 1 });
  },
  "queries with the page's scripts off": async ({ open, site }) => {
    const { page, read } = await open("second.html");
    await page.setJavaScriptEnabled(false);
    await page.goto(`${site}second.html?again`);
    await page.type("#word", "off");
    await eventually(() => read("#word", "value"), "off");
  },
}), section("Further still", WRITE, {
  "a race that the later locator loses": ({ page, library, noted }) => library.Locator.race([page.locator("#absent"), page.locator("::-p-text(Save)")]).click().then(() => noted("click:save")),
  "a cloned locator": ({ page, noted }) => page.locator("#save").clone().setTimeout(5000).hover().then(() => noted("mouseover:save")),
  "fill a number": ({ page, read }) => page.locator("#count").fill("42").then(() => is(read("#count", "value"), "42")),
  "fill with nothing": ({ page, read }) => page.locator("#city").fill("").then(() => is(read("#city", "value"), "")),
  "fill a text area with lines": ({ page, read }) => page.locator("#notes").fill("a\nb").then(() => is(read("#notes", "value"), "a\nb")),
  "select two": ({ page }) => is(page.select("#tags", "a", "c"), ["a", "c"]),
  "a click at an offset": async ({ $, noted }) => (await $("#zone")).click({ offset: { x: 5, y: 5 } }).then(() => noted("click:zone")),
  "a wait within a handle": async ({ $, page, read }) => is(read((await Promise.all([(await $("body")).waitForSelector("#late", { visible: true }), page.click("#later")]))[0]), "Late"),
  "a wait through shadow DOM": ({ page, read }) => is(read(page.waitForSelector("pierce/#inner", { visible: true })), "Inner"),
  "a relative XPath for many": async ({ $ }) => is((await (await $("#many")).$$("xpath/./li")).length, 30),
  "many without isolation": async ({ page }) => is((await page.$$("#many li", { isolate: false })).length, 30),
  "a role without a name": async ({ page }) => is((await page.$$("::-p-aria([role=\"checkbox\"])")).length, 2),
  "a viewport threshold": async ({ $ }) => is((await $("#distant")).isIntersectingViewport({ threshold: 0.5 }), false),
  "the box of what is hidden": async ({ $ }) => is((await $("#hidden")).boundingBox(), null),
  "a screenshot of what is hidden": async ({ $ }) => fails((await $("#hidden")).screenshot(), /not visible|not an HTMLElement/),
  "an accessibility snapshot from a root": async ({ page, $ }) => is((await page.accessibility.snapshot({ root: await $("#save") })).name, "Save"),
  "a sibling through properties": async ({ $, read }) => is(read((await $("#save")).getProperty("nextElementSibling"), "id"), "off"),
  "a locator in a tilted frame": async ({ open }) => {
    const { frame, read } = await open("frames.html");
    const tilted = await frame("tilted");
    await tilted.locator("#word").fill("x");
    await is(read(tilted.$("#word"), "value"), "x");
  },
  "the content and title of a cross-site frame": async ({ open }) => {
    const away = await (await open("frames.html")).frame("away");
    await is([await away.title(), (await away.content()).includes("<h2>")], ["Second", true]);
  },
  "a popup's text": async ({ open }) => {
    const { page, read } = await open();
    const [popup] = await Promise.all([new Promise((resolve) => page.once("popup", resolve)), page.click("#popup")]);
    await is(read(popup.waitForSelector("h2")), "Second");
  },
})];
