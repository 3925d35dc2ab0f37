// Puppeteer operations that carry the caller's script or markup, or reach for what pins keep out.
import { MARKER, SCRIPT, section } from "./operation.mjs";

/** @type {typeof section<import("./puppeteer.mjs").Bench>} */
const of = section;

const marker = /** @type {() => any} */ (new Function(`return ${MARKER}`));
const markup = `<script>${MARKER}</script>`;

export default of("Caller script", SCRIPT, {
  "evaluate": async ({ page }) => void (await page.evaluate(MARKER)),
  "evaluateHandle": async ({ page }) => void (await page.evaluateHandle(marker)),
  "$eval": async ({ page }) => void (await page.$eval("h1", marker)),
  "$$eval": async ({ page }) => void (await page.$$eval("h1", marker)),
  "waitForFunction": async ({ page }) => void (await page.waitForFunction(marker)),
  "waitForFunction on mutations": async ({ page }) => void (await page.waitForFunction(marker, { polling: "mutation" })),
  "waitForFunction on a timer": async ({ page }) => void (await page.waitForFunction(marker, { polling: 10 })),
  "setContent": ({ page }) => page.setContent(markup),
  "addScriptTag": async ({ page }) => void (await page.addScriptTag({ content: MARKER })),
  "addStyleTag with a URL": ({ page }) => page.addStyleTag({ url: "sheet.css" }),
  "a style that makes scripts editable": ({ page }) => page.addStyleTag({ content: "script { -webkit-user-\\6d odify: read-write }" }),
  "evaluateOnNewDocument": async ({ page }) => {
    await page.evaluateOnNewDocument(`addEventListener("load", () => { ${MARKER} })`);
    await page.reload();
  },
  "exposeFunction": ({ page }) => page.exposeFunction("exposed", () => {}).then(() => true),
  "a data: URL": async ({ page }) => void (await page.goto(`data:text/html,${markup}`)),
  "a property off the list": async ({ $ }) => (await (await $("h1")).getProperty("ownerDocument")).getProperty("cookie"),
});
