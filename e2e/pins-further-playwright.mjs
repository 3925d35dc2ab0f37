// Operations that the pins were not recorded from. Keep them out of the catalogue: they show that it is wide enough.
import { WRITE, eventually, fails, is, magic, pngSize, section, timesOut } from "../pins/record/catalogue/operation.mjs";

export default [section("Further", WRITE, {
  "a focus event with a related element": async ({ $, noted }) => (await $("#name")).dispatchEvent("focusout", { relatedTarget: await $("#dot") }).then(() => noted("focusout:name")),
  "a wheel event with fractions": ({ page, noted }) => page.dispatchEvent("#zone", "wheel", { deltaY: -0.5, deltaX: 2 ** 40 }).then(() => noted("wheel:zone")),
  "fill with text that looks like code": async ({ at }) => {
    const text = '"], handles); (() => {\n//# sourceURL=x\n\\u2028 </script> __proto__';
    await at("#notes").fill(text);
    await is(at("#notes").inputValue(), text);
  },
  "a selector with a lone surrogate": ({ page }) => is(page.getByText("\ud83d").count(), 0),
  "filters five deep": ({ at }) => is([1, 2, 3, 4, 5].reduce((inner) => at(":scope").filter({ has: inner }), at("b")).count(), 1),
  "near and below": ({ at }) => is(at("span:near(#name, 20):below(h1)").first().getAttribute("id"), "hint"),
  "a checked role": ({ page }) => page.getByRole("switch", { checked: false }).check().then(() => is(page.getByRole("switch").getAttribute("aria-checked"), "true")),
  "a middle click in steps": ({ at, noted }) => at("#save").click({ button: "middle", steps: 3 }).then(() => noted("focusin:save")),
  "a drag that is forced": ({ at, noted }) => at("#source").dragTo(at("#zone"), { force: true, sourcePosition: { x: 4, y: 4 } }).then(() => noted("dragenter:zone")),
  "select text that stays hidden": ({ at }) => timesOut((limit) => at("#hidden").selectText(limit), /not visible/),
  "scroll to what never comes": ({ at }) => timesOut((limit) => at("#hidden").scrollIntoViewIfNeeded(limit), /not visible/),
  "inputValue of a heading": async ({ $ }) => fails((await $("h1")).inputValue(), /not an <input>/),
  "a wait within a handle for one to go": async ({ $, at }) => is((await Promise.all([(await $("p")).waitForSelector("#vanishing", { state: "detached" }), at("#later").click()]))[0], null),
  "options through their collection": async ({ $, at }) => {
    const options = await (await (await $("#size")).getProperty("options")).getProperties();
    await is(at("#size").selectOption(options.get("2").asElement()), ["l"]);
  },
  "a screenshot of SVG with every option": async ({ at }) => is(magic(at("#drawing").screenshot({ style: ".md\\:x, circle { fill: red }", mask: [at("#dot")], caret: "hide", scale: "css", omitBackground: true })), /PNG/),
  "a clip of the full page": ({ page }) => is(pngSize(page.screenshot({ fullPage: true, clip: { x: 0, y: 1200, width: 50, height: 60 } })), [50, 60]),
  "another test id attribute": async ({ library, open }) => {
    library.selectors.setTestIdAttribute("id");
    await open("second.html").then(({ page }) => is(page.getByTestId("echo").innerText(), "Echo")).finally(() => library.selectors.setTestIdAttribute("data-testid"));
  },
  "a cross-site frame that navigates": async ({ open, site }) => {
    const { page } = await open("frames.html");
    await page.frame("away").goto(`${site}page.html`);
    await page.frameLocator("#away").locator("#distant").click();
    await eventually(() => page.frame("away").textContent("#log"), /click:distant/);
  },
  "a context with scripts off": async ({ open }) => {
    const { page } = await open("second.html", { javaScriptEnabled: false });
    await page.fill("#word", "off");
    await is([await page.inputValue("#word"), await page.innerText("#kept")], ["off", ""]);
  },
  "storage restored with awkward text": async ({ open, site }) => {
    const value = '"}); \u2028 __proto__ 🙂';
    const { page } = await open("second.html", { storageState: { cookies: [], origins: [{ origin: new URL(site).origin, localStorage: [{ name: "theme", value }] }] } });
    await is((await page.textContent("#kept")).startsWith(value), true);
  },
})];
