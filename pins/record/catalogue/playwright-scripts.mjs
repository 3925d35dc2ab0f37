// Playwright operations that carry the caller's script or markup, or reach for what pins keep out.
import { MARKER, SCRIPT, section } from "./operation.mjs";

/** @type {typeof section<import("./playwright.mjs").Bench>} */
const of = section;

const marker = /** @type {() => any} */ (new Function(`return ${MARKER}`));
const markup = `<script>${MARKER}</script>`;

export default of("Caller script", SCRIPT, {
  "evaluate": async ({ page }) => void (await page.evaluate(MARKER)),
  "evaluateHandle": async ({ page }) => void (await page.evaluateHandle(marker)),
  "$eval": async ({ page }) => void (await page.$eval("h1", marker)),
  "evaluateAll": async ({ at }) => void (await at("h1").evaluateAll(marker)),
  "waitForFunction": async ({ page }) => void (await page.waitForFunction(marker)),
  "locator.waitForFunction (since 1.62)": async ({ at }) => void (await at("h1").waitForFunction(marker)),
  "setContent": ({ page }) => page.setContent(markup),
  "addScriptTag": async ({ page }) => void (await page.addScriptTag({ content: MARKER })),
  "addStyleTag with a URL": ({ page }) => page.addStyleTag({ url: "sheet.css" }),
  "a style that makes scripts editable": ({ page }) => page.addStyleTag({ content: "script { -webkit-user-\\6d odify: read-write }" }),
  "addInitScript": async ({ page }) => {
    await page.addInitScript(`addEventListener("load", () => { ${MARKER} })`);
    await page.reload();
  },
  "exposeFunction": ({ page }) => page.exposeFunction("exposed", () => {}).then(() => true),
  "a data: URL": async ({ page }) => void (await page.goto(`data:text/html,${markup}`)),
  "an overlay (since 1.59)": ({ page }) => page.screencast.showOverlay("<b>markup</b>").then(() => page.locator("x-pw-glass").count()).then(Boolean),
  "a property off the list": async ({ $ }) => (await (await $("h1")).getProperty("ownerDocument")).getProperty("cookie"),
  "a property off the list, in an assertion": async ({ at }) => {
    const options = { expressionArg: "ownerDocument.cookie", expectedValue: "", isNot: false, timeout: 2000 };
    const { matches, errorMessage, log } = await /** @type {any} */ (at("h1"))._expect("to.have.property", options);
    if (!matches) throw new Error(`${errorMessage} ${log}`);
    return true;
  },
  // Last, because its refusal leaves the page on its way to an error.
  "route.fulfill": async ({ page }) => {
    await page.route("**/*", (route) => route.fulfill({ contentType: "text/html", body: markup }));
    await page.reload();
  },
});
