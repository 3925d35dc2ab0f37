import assert from "node:assert/strict";
import http from "node:http";
import https from "node:https";
import CDP from "chrome-remote-interface";
import { assertAttached, bearer, check, pngSize, settings, url } from "./suite.mjs";

// chrome-remote-interface has no option for headers. Its socket is opened through these two
// functions, so the bearer is added there.
for (const module of [http, https]) {
  const get = module.get;
  module.get = (options, ...rest) => get({ ...options, headers: { ...options.headers, ...bearer() } }, ...rest);
}

/** Declares a case that gets the client and a flat CDP session on a new page. */
function it(name, body) {
  check(name, {}, async () => {
    // `local` takes the protocol description from the package: the gateway serves no /json/protocol.
    const client = await CDP({ target: settings.socket, local: true });
    try {
      assertAttached((await client.Target.getTargets()).targetInfos.map((target) => target.url));
      const { targetId } = await client.Target.createTarget({ url: "about:blank" });
      const { sessionId: session } = await client.Target.attachToTarget({ targetId, flatten: true });
      await client.Page.enable(session);
      const load = (path) => Promise.all([client.Page.loadEventFired(session), client.Page.navigate({ url: url(path) }, session)]);
      await body({ client, session, load, targetId });
      await client.Target.closeTarget({ targetId });
    } finally {
      await client.close();
    }
  });
}

it("a page loads and is evaluated in", async ({ client, session, load }) => {
  await load("/cases/two.html");
  assert.equal((await client.Runtime.evaluate({ expression: "document.title" }, session)).result.value, "Page two");
});

it("network events name their CDP session", async ({ client, session, load }) => {
  const seen = [];
  client.on("Network.responseReceived", ({ response }, from) => seen.push([new URL(response.url).pathname, from]));
  await client.Network.enable({}, session);
  await load("/cases/script.html");
  assert.deepEqual(seen.slice(0, 2), [["/cases/script.html", session], ["/cases/sum.js", session]]);
});

it("the DOM is read and a screenshot taken", async ({ client, session, load }) => {
  await client.Emulation.setDeviceMetricsOverride({ width: 300, height: 200, deviceScaleFactor: 1, mobile: false }, session);
  await load("/cases/one.html");
  const { root } = await client.DOM.getDocument({}, session);
  const { nodeId } = await client.DOM.querySelector({ nodeId: root.nodeId, selector: "h1" }, session);
  assert.equal((await client.DOM.getOuterHTML({ nodeId }, session)).outerHTML, "<h1>Page one</h1>");
  assert.deepEqual(pngSize(Buffer.from((await client.Page.captureScreenshot({}, session)).data, "base64")), [300, 200]);
});

it("an error carries Chromium's code", async ({ client, session }) => {
  await assert.rejects(client.DOM.getOuterHTML({ nodeId: 999 }, session), (error) => error.response.code === -32000);
  await assert.rejects(client.send("Nothing.here", {}, session), (error) => error.response.code === -32601);
});

it("a second socket drives the same page", async ({ client, session, targetId }) => {
  const second = await CDP({ target: settings.socket, local: true });
  const { sessionId } = await second.Target.attachToTarget({ targetId, flatten: true });
  await second.Runtime.evaluate({ expression: "window.left = 'a note'" }, sessionId);
  await second.close();
  assert.equal((await client.Runtime.evaluate({ expression: "left" }, session)).result.value, "a note");
});
