// Makes calls that the token may not, and prints the error that the user sees for each.
// Usage: node pins-refusals.mjs CLIENT SITE script|write
import assert from "node:assert/strict";
import { causes } from "../pins/record/catalogue/operation.mjs";
import { connectClient, openWire } from "./pins-wire.mjs";

const [name, site, kind] = process.argv.slice(2);
const { page } = await connectClient(name, (await openWire(process.env.CDP_ENDPOINT, process.env.GATEWAY_TOKEN)).url);
const errorOf = (attempt) => attempt.then(() => "it succeeded", causes);
const errors = {};

if (kind === "script") {
  await page.goto(`${site}/pins/page.html`);
  errors.evaluate = await errorOf(page.evaluate("1+1"));
} else {
  const log = async () => (await (await page.$("#log")).getProperty("textContent")).jsonValue();
  const before = await log();
  const attempts = name.startsWith("playwright") ? {
    fill: () => page.fill("#date", "2020-02-29"),
    selectOption: () => page.selectOption("#size", "l"),
    dispatchEvent: () => page.dispatchEvent("#save", "click"),
    setInputFiles: () => page.setInputFiles("#file", []),
    setItem: () => page.localStorage.setItem("a", "b"),
  } : {
    select: () => page.select("#size", "l"),
    scrollIntoView: async () => (await page.$("#distant")).scrollIntoView(),
    uploadFile: async () => (await page.$("#file")).uploadFile(),
  };
  attempts.focus = () => page.focus("#name");
  attempts.addStyleTag = () => page.addStyleTag({ content: "h1 { color: red }" });
  for (const [attempt, run] of Object.entries(attempts)) errors[attempt] = await errorOf(run());
  assert.equal(await log(), before);
  assert.ok((await page.screenshot()).length > 0);
}
console.log(JSON.stringify(errors));
process.exit(0);
