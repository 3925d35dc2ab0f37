// Playwright under the fleet test's control: one JSON request a line in, one answer a line out.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const clients = new Map();

const actions = {
  async connect({ name, url, token }) {
    const browser = await chromium.connectOverCDP(url, { headers: { Authorization: `Bearer ${token}` } });
    const gone = new Promise((resolve) => browser.on("disconnected", () => resolve("")));
    clients.set(name, { browser, gone, page: browser.contexts()[0].pages()[0] });
  },
  evaluate: ({ name, script }) => clients.get(name).page.evaluate(script),
  close: ({ name }) => clients.get(name).browser.close(),
  gone: ({ name }) => clients.get(name).gone,

  // Sends commands without a pause until `finish`, which reports how many were sent and how many ran.
  async count({ name }) {
    const client = clients.get(name);
    await client.page.evaluate("window.ran = 0");
    client.counting = (async () => {
      let sent = 0;
      for (; !client.finished || sent < 200; sent++) await client.page.evaluate("++window.ran");
      return `${sent} ${await client.page.evaluate("window.ran")}`;
    })().catch((error) => error.message);
  },
  finish: ({ name }) => Object.assign(clients.get(name), { finished: true }).counting,
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = await actions[request.action](request).then(
    (value) => ({ value: String(value ?? "") }),
    (error) => ({ error: error.message }),
  );
  console.log(JSON.stringify(answer));
}
process.exit(0);
