// The portal job, on a page that was opened over HTTP. Prints the receipt.
import { readFile } from "node:fs/promises";
import { chromium } from "playwright-core";

const [invoice, screenshot] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${process.env.GATEWAY_TOKEN}` };
const browser = await chromium.connectOverCDP(process.env.CDP_ENDPOINT, { headers });
const [page] = browser.contexts()[0].pages();

await page.getByLabel("User").fill("ada");
await page.getByLabel("Password").fill("lovelace");
await page.getByRole("button", { name: "Sign in" }).click();
await page.getByLabel("Reason").fill("Café");
await page.getByLabel("Currency").selectOption("eur");
await page.getByLabel("Urgent").check();
await page.getByLabel("Invoice").setInputFiles(invoice);
await page.getByRole("button", { name: "Send" }).click();
const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
process.stdout.write(await readFile(await download.path()));
await page.screenshot({ path: screenshot });
await browser.close();
