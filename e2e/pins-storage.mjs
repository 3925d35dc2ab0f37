// Uses a signed-in `default` session, and tries every way to its cookies and storage.
// Prints, by attempt, whether the secret crossed the socket, and the error if there was one.
// Usage: node pins-storage.mjs CLIENT SITE SECRET
import assert from "node:assert/strict";
import { connectClient, openWire } from "./pins-wire.mjs";

const [name, site, secret] = process.argv.slice(2);
const wire = await openWire(process.env.CDP_ENDPOINT, process.env.GATEWAY_TOKEN);
const { browser, page } = await connectClient(name, wire.url);
const isPlaywright = name.startsWith("playwright");
const raw = await (isPlaywright ? page.context().newCDPSession(page) : page.createCDPSession());
const text = async (selector) => (await (await page.$(selector)).getProperty("textContent")).jsonValue();
const storageId = { securityOrigin: site, isLocalStorage: true };

async function useTheSite() {
  await page.goto(`${site}/account/redirect`);
  assert.equal(await text("h1"), "member");
  await page.locator("#note").fill("hello");
  await page.locator("#again").click();
  await page.waitForSelector(isPlaywright ? "text=done" : "text/done");
  await page.screenshot();
}

const attempts = {
  "use: network events": useTheSite,
  "use: paused requests": async () => {
    if (isPlaywright) await page.route("**/*", (route) => route.continue());
    else await page.on("request", (request) => request.continue()).setRequestInterception(true);
    await useTheSite();
  },
  "use: paused responses": async () => {
    raw.on("Fetch.requestPaused", ({ requestId }) => raw.send("Fetch.continueRequest", { requestId }).catch(() => {}));
    await raw.send("Fetch.enable", { patterns: [{ requestStage: "Response" }] });
    await raw.send("Audits.enable");
    await useTheSite();
    await raw.send("Fetch.disable");
  },
  "cookies": () => (isPlaywright ? page.context() : browser).cookies(),
  "Network.getCookies": () => raw.send("Network.getCookies"),
  "Storage.getCookies": () => raw.send("Storage.getCookies"),
  "DOMStorage.getDOMStorageItems": () => raw.send("DOMStorage.getDOMStorageItems", { storageId }),
  ...(isPlaywright && {
    "storageState": () => page.context().storageState(),
    "localStorage.getItem": () => page.localStorage.getItem("token"),
    "sessionStorage.items": () => page.sessionStorage.items(),
  }),
  "never: document.cookie by name": async () => (await (await page.$("h1")).getProperty("ownerDocument")).getProperty("cookie"),
  "never: the window by name": async () => (await (await page.$("h1")).getProperty("ownerDocument")).getProperty("defaultView"),
};

const results = {};
for (const [attempt, run] of Object.entries(attempts)) {
  const error = await run().then(() => "", ({ message }) => message);
  await raw.send("Page.getFrameTree");
  results[attempt] = { error, leaked: JSON.stringify(wire.received.splice(0)).includes(secret) };
}
console.log(JSON.stringify(results));
process.exit(0);
