// Playwright's assertions. They all travel through a few calls in playwright-core, which
// matcherCalls makes directly: the test package, or its runner, need not be installed.
import { READ, fails, is, section, timesOut } from "./operation.mjs";

/** @import { Bench } from "./playwright.mjs" */

/** @type {typeof section<Bench>} */
const of = section;

/** @param {any} subject A locator or a frame. @param {string} matcher @param {object} options */
const holds = async (subject, matcher, options) => (await subject._expect(matcher, { isNot: false, timeout: 20_000, ...options })).matches;

export const matcherCalls = of("Assertions", READ, {
  "on a locator": ({ at }) => is(holds(at("h1"), "to.be.visible", {}), true),
  "on the page": ({ page }) => is(holds(page.mainFrame(), "to.have.title", { expectedText: [{ string: "Workbench" }] }), true),
  "that fail": async ({ at }) => {
    await is(holds(at("#hidden"), "to.be.visible", { timeout: 200 }), false);
    await is(holds(at("video"), "to.be.visible", { timeout: 200 }), false);
    await is(holds(at("video"), "to.match.aria", { expectedValue: "- list", timeout: 200 }), false);
  },
  "toMatchAriaSnapshot": ({ at }) => is(holds(at("#fruit"), "to.match.aria", { expectedValue: "- list:\n  - listitem: /Ban.*/" }), true),
  "toHaveScreenshot": async ({ page }) => {
    const options = { isNot: false, timeout: 20_000, animations: "disabled", clip: { x: 0, y: 0, width: 99, height: 30 } };
    await is((await /** @type {any} */ (page)._expectScreenshot(options)).actual.length > 0, true);
  },
});

/** @param {typeof import("@playwright/test").expect} expect */
export const realMatchers = (expect) => of("Assertions", READ, {
  "toBeAttached": ({ at }) => expect(at("#hidden")).toBeAttached().then(() => expect(at("video")).toBeAttached({ attached: false })),
  "toBeChecked": ({ at }) => expect(at("#ticked")).toBeChecked().then(() => expect(at("#agree")).toBeChecked({ checked: false })),
  "toBeDisabled, toBeEnabled": ({ at }) => expect(at("#off")).toBeDisabled().then(() => expect(at("#save")).toBeEnabled()),
  "toBeEditable": ({ at }) => expect(at("#name")).toBeEditable().then(() => expect(at("#locked")).toBeEditable({ editable: false })),
  "toBeEmpty": ({ at }) => expect(at("#empty")).toBeEmpty(),
  "toBeFocused": ({ at }) => expect(at("#name")).not.toBeFocused(),
  "toBeVisible, toBeHidden": ({ at }) => expect(at("h1")).toBeVisible().then(() => expect(at("video")).toBeHidden()),
  "toBeInViewport": ({ at }) => expect(at("h1")).toBeInViewport({ ratio: 0.5 }),
  "toContainClass": ({ at }) => expect(at("h1")).toContainClass("main").then(() => expect(at("h1")).toContainClass(["title"])),
  "toContainText": ({ at }) => expect(at("#fruit")).toContainText("nan").then(() => expect(at("#fruit li")).toContainText(["App", "Che"])),
  "toHaveAccessibleName": ({ at }) => expect(at("#name")).toHaveAccessibleName("Name"),
  "toHaveAccessibleDescription": ({ at }) => expect(at("#name")).toHaveAccessibleDescription(/card/),
  "toHaveAccessibleErrorMessage": ({ at }) => expect(at("#city")).toHaveAccessibleErrorMessage("Unknown city"),
  "toHaveAttribute": ({ at }) => expect(at("h1")).toHaveAttribute("title").then(() => expect(at("h1")).toHaveAttribute("title", "Top")),
  "toHaveClass": ({ at }) => expect(at("h1")).toHaveClass(/main/).then(() => expect(at("h1")).toHaveClass(["title main"])),
  "toHaveCount": ({ at }) => expect(at("#many li")).toHaveCount(30),
  "toHaveCSS": ({ at }) => expect(at("h1")).toHaveCSS("color", "rgb(0, 0, 128)"),
  "toHaveId": ({ at }) => expect(at("h1")).toHaveId("heading"),
  "toHaveJSProperty": ({ at }) => expect(at("#city")).toHaveJSProperty("validity.valid", true),
  "toHaveRole": ({ at }) => expect(at("#save")).toHaveRole("button"),
  "toHaveText": ({ at }) => expect(at("h1")).toHaveText("workbench", { ignoreCase: true }).then(() => expect(at("#fruit li")).toHaveText([/A/, /B/, /C/])),
  "toHaveValue, toHaveValues": ({ at }) => expect(at("#city")).toHaveValue("Oslo").then(() => expect(at("#tags")).toHaveValues(["a", "b"])),
  "toHaveTitle, toHaveURL": ({ page }) => expect(page).toHaveTitle(/Work/).then(() => expect(page).toHaveURL(/page\.html/)),
  "a mismatch": ({ at }) => timesOut((limit) => expect(at("h1")).toHaveText("Other", limit), /unexpected value "Workbench"/),
  "too many matches": ({ at }) => fails(expect(at("li")).toBeVisible(), /strict mode violation/),
});
