import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fixtureBytes, folder, onGateway, playwrightCase, puppeteerCase, settings, url } from "./suite.mjs";

const ownTarget = true;
const chosen = () => Promise.all([...document.querySelector("#file").files].map(async (file) => `${file.name}:${await file.text()}`));

function file(name, content, root) {
  const path = join(folder(root), name);
  writeFileSync(path, content);
  return path;
}

async function download(page, start = () => page.click("#download")) {
  await page.goto(url("/cases/form.html"));
  return (await Promise.all([page.waitForEvent("download"), start()]))[0];
}

const follow = (page, href, name = "") => () =>
  page.evaluate(([href, download]) => Object.assign(document.createElement("a"), { href, download }).click(), [href, name]);

for (const context of [undefined, {}]) {
  playwrightCase(`Playwright: path() and saveAs, in ${context ? "a new" : "the default"} context`, { context, ownTarget }, async ({ page }) => {
    const report = await download(page);
    const copy = join(folder(settings.outside), "copy.bin");
    await report.saveAs(copy);
    assert.equal(report.suggestedFilename(), "report.bin");
    for (const path of [await report.path(), copy]) assert.ok(readFileSync(path).equals(fixtureBytes(70000)), path);
  });
}

playwrightCase("Playwright: empty, large and oddly named downloads", { ownTarget }, async ({ page }) => {
  for (const [size, name] of [[0, "empty.txt"], [5_000_000, "résumé 1.bin"]]) {
    const got = await download(page, follow(page, `/wire/bytes/${size}?attachment=${name}`));
    assert.equal(got.suggestedFilename(), name);
    assert.ok(readFileSync(await got.path()).equals(fixtureBytes(size)), name);
  }
});

playwrightCase("Playwright: a download made by the page", { ownTarget }, async ({ page }) => {
  const got = await download(page, follow(page, "data:text/plain,made%20here", "made.txt"));
  assert.equal(readFileSync(await got.path(), "utf8"), "made here");
});

playwrightCase("Playwright: a download from a cross-site frame", { ownTarget }, async ({ page }) => {
  await page.goto(url("/cases/frames.html"));
  const [got] = await Promise.all([page.waitForEvent("download"), page.frameLocator("#cross").locator("#download").click()]);
  assert.equal(readFileSync(await got.path()).length, 70000);
});

playwrightCase("Playwright: a download that opens in a new tab", { context: {}, ownTarget }, async ({ page }) => {
  const got = await download(page, () => page.evaluate(() => void open("/wire/bytes/10?attachment=tab.bin")));
  assert.equal(readFileSync(await got.path()).length, 10);
});

playwrightCase("Playwright: a download is cancelled", { context: {}, ownTarget }, async ({ page }) => {
  const endless = await download(page, follow(page, "/wire/endless-download"));
  await endless.cancel();
  assert.equal(await endless.failure(), "canceled");
});

playwrightCase("Playwright: a context that accepts no downloads gets none", { context: { acceptDownloads: false } }, async ({ page }) => {
  await assert.rejects((await download(page)).path(), /acceptDownloads/);
});

playwrightCase("Playwright: files are uploaded from paths and from memory, then cleared", {}, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  await page.setInputFiles("#file", [file("a.txt", "alpha", settings.outside), file("ü.txt", "", settings.outside)]);
  assert.deepEqual(await page.evaluate(chosen), ["a.txt:alpha", "ü.txt:"]);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#file")]);
  await chooser.setFiles({ name: "b.txt", mimeType: "text/plain", buffer: Buffer.from("beta") });
  assert.deepEqual(await page.evaluate(chosen), ["b.txt:beta"]);
  await page.setInputFiles("#file", []);
  assert.deepEqual(await page.evaluate(chosen), []);
});

puppeteerCase("Puppeteer: uploadFile and the file chooser", { ownTarget }, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  await (await page.$("#file")).uploadFile(file("a.txt", "alpha"));
  assert.deepEqual(await page.evaluate(chosen), ["a.txt:alpha"]);
  const [chooser] = await Promise.all([page.waitForFileChooser(), page.click("#file")]);
  await chooser.accept([file("b.txt", "beta"), file("c.txt", "gamma")]);
  assert.deepEqual(await page.evaluate(chosen), ["b.txt:beta", "c.txt:gamma"]);
});

puppeteerCase("Puppeteer: an upload from outside the roots is refused", { ownTarget }, async ({ page }) => {
  await page.goto(url("/cases/form.html"));
  const upload = (await page.$("#file")).uploadFile(file("secret.txt", "secret", settings.outside));
  await (onGateway ? assert.rejects(upload, /upload_roots/) : upload);
  assert.deepEqual(await page.evaluate(chosen), onGateway ? [] : ["secret.txt:secret"]);
});

puppeteerCase("Puppeteer: a download lands in downloadPath under its own name", { context: {}, ownTarget }, async ({ browser, context, page }) => {
  const downloadPath = join(folder(), "not", "yet", "there");
  const session = await browser.target().createCDPSession();
  await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath, browserContextId: context.id, eventsEnabled: true });
  const done = new Promise((resolve) => session.on("Browser.downloadProgress", ({ state }) => state !== "inProgress" && resolve(state)));
  await page.goto(url("/cases/form.html"));
  await page.click("#download");
  assert.equal(await done, "completed");
  assert.deepEqual(readdirSync(downloadPath), ["report.bin"]);
  assert.ok(readFileSync(join(downloadPath, "report.bin")).equals(fixtureBytes(70000)));
});

puppeteerCase("Puppeteer: a downloadPath outside the roots is refused", { context: {}, ownTarget }, async ({ context }) => {
  const set = context.setDownloadBehavior({ policy: "allow", downloadPath: folder(settings.outside) });
  await (onGateway ? assert.rejects(set, /download_roots/) : assert.doesNotReject(set));
});
