// Playwright operations that give input.
import { STYLE_PROBE, UPLOAD, WRITE, eventually, fails, is, magic, pngSize, section, timesOut } from "./operation.mjs";

/** @import { Bench } from "./playwright.mjs" */

/** @type {typeof section<Bench>} */
const of = section;

/** @param {string} word @param {(bench: Bench) => Promise<unknown>} action @returns {(bench: Bench) => Promise<void>} */
const causing = (word, action) => (bench) => action(bench).then(() => bench.noted(word));

/** @param {string} selector @param {string} value @returns {(bench: Bench) => Promise<void>} */
const filling = (selector, value) => ({ at }) => at(selector).fill(value).then(() => is(at(selector).inputValue(), value));

const bytes = (name = "a.txt") => ({ name, mimeType: "text/plain", buffer: Buffer.from("text") });

export default [
  of("Pointer", WRITE, {
    "click": causing("click:save", ({ at }) => at("#save").click()),
    "click with options": causing("click:save", ({ at }) => at("#save").click({ position: { x: 3, y: 3 }, modifiers: ["Shift"], delay: 1 })),
    "right click": causing("contextmenu:save", ({ page }) => page.click("#save", { button: "right" })),
    "forced click": causing("click:cover", ({ at }) => at("#covered").click({ force: true })),
    "trial click": ({ at }) => at("#save").click({ trial: true }).then(() => is(at("#log").textContent(), /^(?!.*click:save)/)),
    "dblclick": causing("dblclick:save", ({ at }) => at("#save").dblclick()),
    "hover": causing("mouseover:save", ({ at }) => at("#save").hover()),
    "tap": async ({ open }) => causing("touchstart:save", ({ at }) => at("#save").tap())(await open("page.html", { hasTouch: true })),
    "click in SVG": causing("click:dot", ({ at }) => at("#dot").click()),
    "click in shadow DOM": causing("click:inner", ({ at }) => at("#inner").click()),
    "click out of view": causing("click:distant", ({ at }) => at("#distant").click()),
    "scrollIntoViewIfNeeded": async ({ at }) => {
      await at("#distant").scrollIntoViewIfNeeded();
      await is(Number((await at("h1").boundingBox())?.y) < 0, true);
    },
    "mouse": causing("wheel:heading", ({ page }) => page.mouse.move(20, 20).then(() => page.mouse.wheel(0, 5))),
    "dragTo": causing("drop:zone", ({ at }) => at("#source").dragTo(at("#zone"))),
    "dragAndDrop": causing("drop:zone", ({ page }) => page.dragAndDrop("#source", "#zone", { targetPosition: { x: 5, y: 5 } })),
    "a drag of nothing": causing("click:heading", async ({ page }) => {
      await page.mouse.move(20, 20);
      await page.mouse.down();
      await page.mouse.move(60, 20, { steps: 2 });
      await page.mouse.up();
    }),
    "dispatchEvent": causing("ping:save", ({ at }) => at("#save").dispatchEvent("ping", { detail: { list: [1, null, NaN, new Date(0), /x/] } })),
    "dispatchEvent with elements": causing("touchstart:save", async ({ at, $ }) => {
      const other = await $("#off");
      await at("#save").dispatchEvent("mouseover", { relatedTarget: other });
      await (await $("#save")).dispatchEvent("mouseover", { relatedTarget: other });
      const touches = [{ identifier: 0, clientX: 1 }];
      await at("#save").dispatchEvent("touchstart", { touches, targetTouches: touches, changedTouches: [{ identifier: 0, target: other }] });
    }),
    "in frames": async ({ open }) => {
      const { page } = await open("frames.html");
      for (const name of ["near", "away", "tilted"]) {
        const frame = page.frameLocator(`#${name}`);
        await frame.getByLabel("Word").fill(name);
        await frame.getByRole("button").click();
        await eventually(() => frame.locator("#said").innerText(), `said ${name}`);
      }
    },
  }),

  of("Forms", WRITE, {
    "fill": filling("#name", 'Åse "O\'Neil" \u2028 🙂'),
    "fill a text area": filling("#notes", "one\ntwo"),
    "fill a date": filling("#date", "2020-02-29"),
    "fill a range": filling("#range", "7"),
    "fill editable content": ({ at }) => at("#editor").fill("final").then(() => is(at("#editor").innerText(), "final")),
    "clear": ({ at }) => at("#city").clear().then(() => is(at("#city").inputValue(), "")),
    "press": ({ at }) => at("#city").press("Delete").then(() => is(at("#city").inputValue(), "slo")),
    "pressSequentially": ({ at }) => at("#name").pressSequentially("abc").then(() => is(at("#name").inputValue(), "abc")),
    "focus, blur": causing("focusout:name", ({ at }) => at("#name").focus().then(() => at("#name").blur())),
    "selectText and keyboard": async ({ page, at }) => {
      await at("#city").selectText();
      await page.keyboard.insertText("Rome");
      await is(at("#city").inputValue(), "Rome");
    },
    "check, uncheck": async ({ page, at }) => {
      await page.getByText("Agree").check();
      await at("#ticked").uncheck();
      await is(Promise.all([at("#agree").isChecked(), at("#ticked").isChecked()]), [true, false]);
    },
    "setChecked": causing("change:red", ({ at }) => at("#red").setChecked(true)),
    "selectOption": async ({ at }) => is([await at("#size").selectOption("m"), await at("#size").selectOption({ label: "Large" })], [["m"], ["l"]]),
    "selectOption, several or none": async ({ at }) => is([await at("#tags").selectOption([{ index: 0 }, { index: 2 }]), await at("#tags").selectOption([])], [["a", "c"], []]),
    "selectOption by handle": async ({ page, at }) => is(at("#tags").selectOption(await page.$$("#tags option")), ["a", "b", "c"]),
  }),

  of("Handles", WRITE, {
    "pointer actions": causing("dblclick:save", async ({ $ }) => {
      const button = await $("#save");
      await button.scrollIntoViewIfNeeded();
      await button.hover();
      await button.click();
      await button.dblclick();
    }),
    "typing": async ({ $ }) => {
      const input = await $("#name");
      await input.fill("a");
      await input.selectText();
      await input.type("bc");
      await input.press("Backspace");
      await input.focus();
      await is(input.inputValue(), "b");
    },
    "check and selectOption": causing("change:agree", async ({ $ }) => {
      await (await $("#agree")).check();
      await is((await $("#size")).selectOption("l"), ["l"]);
    }),
    "an action on a detached element": async ({ at, $ }) => {
      const button = await $("#vanishing");
      await at("#later").click();
      await at("#late").waitFor();
      await fails(button.click(), /not attached/);
    },
  }),

  of("Retries and failures", WRITE, {
    "click what comes late": causing("click:late", ({ at }) => Promise.all([at("#late").click(), at("#later").dispatchEvent("click")])),
    "click what is uncovered late": causing("click:covered", ({ at }) => Promise.all([at("#covered").click(), at("#later").dispatchEvent("click")])),
    "click what stays covered": ({ at }) => timesOut((limit) => at("#covered").click(limit), /waiting 20ms.*intercepts pointer.*waiting 100ms/s),
    "click what is disabled": ({ at }) => timesOut((limit) => at("#off").click(limit), /not enabled/),
    "click what is hidden": ({ at }) => timesOut((limit) => at("#hidden").click(limit), /not visible/),
    "click what keeps moving": ({ at }) => at("#shake").click().then(() => timesOut((limit) => at("#restless").click(limit), /not stable/)),
    "fill what is read-only": ({ at }) => timesOut((limit) => at("#locked").fill("x", limit), /not editable/),
    "fill a button": ({ at }) => fails(at("#save").fill("x"), /not an <input>/),
    "fill a number with text": ({ at }) => fails(at("#count").fill("x"), /Cannot type text/),
    "check a button": ({ at }) => fails(at("#save").check(), /Not a checkbox/),
    "select a missing option": ({ at }) => timesOut((limit) => at("#size").selectOption("xl", limit), /did not find some options/),
    "addLocatorHandler": async ({ open }) => {
      const { page, at, noted } = await open();
      await page.addLocatorHandler(at("#cover"), () => at("#later").dispatchEvent("click"), { times: 1 });
      await at("#covered").click();
      await noted("click:covered");
    },
  }),

  of("Uploads", UPLOAD, {
    "setInputFiles with bytes": causing("file:b.txt", ({ at }) => at("#files").setInputFiles([bytes(), bytes("b.txt")])),
    "setInputFiles with a path": causing("file:one.txt", ({ at, path }) => at("#file").setInputFiles(path("folder/one.txt"))),
    "setInputFiles with a file or folder on the gateway's disk": async ({ openLocal, path }) => {
      const { at, noted } = await openLocal();
      await at("#file").setInputFiles(path("folder/one.txt"));
      await noted("file:one.txt");
      await at("#folder").setInputFiles(path("folder"));
      await noted("file:two.txt");
    },
    "setInputFiles with nothing": causing("change:file", async ({ $ }) => (await $("#file")).setInputFiles([])),
    "setInputFiles with too many": ({ at }) => fails(at("#file").setInputFiles([bytes(), bytes()]), /single file/),
    "file chooser": causing("file:a.txt", async ({ page }) => {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#files")]);
      await is(chooser.isMultiple(), true);
      await chooser.setFiles(bytes());
    }),
    "drop (since 1.60)": causing("drop:zone", ({ at }) => at("#zone").drop({ files: bytes(), data: { "text/plain": "dropped" } })),
  }),

  of("Screenshots and PDF", WRITE, {
    "of an element": async ({ at }) => is((await pngSize(at("#zone").screenshot()))[0] < 95, true),
    "of a handle out of view": async ({ $ }) => is(magic((await $("#distant")).screenshot({ type: "jpeg" })), /JFIF/),
    "with masks": async ({ page, at }) => is((await page.screenshot({ mask: [at("h1"), at("video")], maskColor: "#0f0" })).equals(await page.screenshot()), false),
    "with a style": async ({ page }) => is((await page.screenshot({ style: STYLE_PROBE })).equals(await page.screenshot()), false),
  }),
];
