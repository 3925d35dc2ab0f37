// Operations that the pins were not recorded from. Keep them out of the catalogue: they show that it is wide enough.
import { WRITE, eventually, fails, is, magic, section } from "../pins/record/catalogue/operation.mjs";

export default [section("Further", WRITE, {
  "a hidden wait by text": async ({ page }) => page.click("#later").then(() => is(page.waitForSelector("text/Vanishing", { hidden: true }), null)),
  "a hidden wait by ARIA name": async ({ page }) => page.click("#later").then(() => is(page.waitForSelector("::-p-aria(Vanishing)", { hidden: true }), null)),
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
})];
