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
    await page.frame("away").goto(`${site.replace("127.0.0.1", "localhost")}page.html`);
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
}), section("Further still", WRITE, {
  "a described locator": ({ at, noted }) => at("#save").describe("the save button").click().then(() => noted("click:save")),
  "a visible filter": ({ at }) => is(at("#hidden, #save").filter({ visible: true }).getAttribute("id"), "save"),
  "a radio that cannot be unchecked": ({ at }) => fails(at("#blue").uncheck({ timeout: 2000 }), /radio|did not change/i),
  "fill through a label": ({ page, at }) => page.getByText("Name", { exact: true }).fill("Ada").then(() => is(at("#name").inputValue(), "Ada")),
  "a date that is cleared": ({ at }) => at("#date").fill("2027-02-03").then(() => at("#date").clear()).then(() => is(at("#date").inputValue(), "")),
  "an option by index and label": ({ at }) => is(at("#tags").selectOption([{ index: 2 }, { label: "a" }]), ["a", "c"]),
  "Enter in a field of shadow DOM": ({ at, noted }) => at("#deep").press("Enter").then(() => noted("keydown:deep")),
  "hover over what stays covered": ({ at }) => timesOut((limit) => at("#covered").hover(limit), /intercepts pointer/),
  "a double click with modifiers, out of view": ({ at, noted }) => at("#distant").dblclick({ modifiers: ["Shift"], position: { x: 3, y: 3 } }).then(() => noted("dblclick:distant")),
  "isChecked of a heading": ({ at }) => fails(at("h1").isChecked(), /Not a checkbox/),
  "the box of what is hidden": async ({ $ }) => is((await $("#hidden")).boundingBox(), null),
  "a screenshot of what stays hidden": ({ at }) => timesOut((limit) => at("#hidden").screenshot(limit), /not visible/),
  "a role by pattern with flags": ({ page }) => is(page.getByRole("button", { name: /^sa.e$/is, includeHidden: true }).count(), 1),
  "a parent by XPath": ({ at }) => is(at("#dot").locator("..").getAttribute("id"), "drawing"),
  "a click in a tilted frame": async ({ open }) => {
    const frame = (await open("frames.html")).page.frameLocator("#tilted");
    await frame.getByRole("button").click();
    await is(frame.locator("#said").textContent(), /said/);
  },
  "the content and title of a cross-site frame": async ({ open }) => {
    const away = (await open("frames.html")).page.frame("away");
    await is([await away.title(), (await away.content()).includes("<h2>")], ["Second", true]);
  },
  "a mask inside a frame": async ({ open }) => {
    const { page } = await open("frames.html");
    await is(magic(page.screenshot({ mask: [page.frameLocator("#near").locator("h2")], maskColor: "#00ff00" })), /PNG/);
  },
  "a popup's text": async ({ open }) => {
    const { page } = await open();
    const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("#popup")]);
    await is(popup.getByRole("heading").innerText(), "Second");
  },
  "an aria snapshot of a form with its values": async ({ at }) => at("#name").fill("Ada").then(() => is(at("#form").ariaSnapshot(), /textbox "Name"[^]*Ada/)),
  "a touch event with a list of points": ({ at, noted }) => at("#zone").dispatchEvent("touchstart", { touches: [{ identifier: 0, clientX: 1, clientY: 1 }] }).then(() => noted("touchstart:zone")),
})];
