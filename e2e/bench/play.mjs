// The steps of the benchmark's short play, as a script of its own. Usage: node play.mjs TARGET_JSON APP_DIR OUT_DIR
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";

const [target, app, out] = process.argv.slice(2);
const { executable, flags } = JSON.parse(target);
const server = createServer((_, response) => createReadStream(join(app, "index.html")).pipe(response.setHeader("Content-Type", "text/html")));
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await chromium.launch({ executablePath: executable, args: flags, chromiumSandbox: !flags.includes("--no-sandbox") });
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`);
await page.click("button");
await page.screenshot({ path: join(out, "end.png") });
console.log(JSON.stringify({ frames: [{ probes: { count: await page.textContent("button") } }] }));
await browser.close();
server.close();
