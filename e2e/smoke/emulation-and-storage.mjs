import assert from "node:assert/strict";
import { devices } from "playwright-core";
import { playwrightCase as it, pngSize, puppeteerCase, url } from "./suite.mjs";

const metrics = () => [innerWidth, innerHeight, devicePixelRatio, navigator.maxTouchPoints > 0, screen.orientation.type.split("-")[0]];

for (const [name, context, want] of [
  ["a plain viewport", { viewport: { width: 640, height: 480 } }, [640, 480, 1, false, "landscape"]],
  ["a scale factor", { viewport: { width: 400, height: 300 }, deviceScaleFactor: 2.5 }, [400, 300, 2.5, false, "landscape"]],
  ["a touch screen", { viewport: { width: 400, height: 300 }, hasTouch: true }, [400, 300, 1, true, "landscape"]],
  ["an upright phone", { viewport: { width: 360, height: 640 }, deviceScaleFactor: 3, isMobile: true, hasTouch: true }, [360, 640, 3, true, "portrait"]],
  ["a phone on its side", { viewport: { width: 640, height: 360 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true }, [640, 360, 2, true, "landscape"]],
  ["a 4K screen", { viewport: { width: 3840, height: 2160 } }, [3840, 2160, 1, false, "landscape"]],
]) {
  it(`${name} is what the page and its screenshot show`, { context }, async ({ page }) => {
    await page.goto(url("/cases/mobile.html"));
    assert.deepEqual(await page.evaluate(metrics), want);
    assert.deepEqual(pngSize(await page.screenshot()), [want[0] * want[2], want[1] * want[2]]);
  });
}

puppeteerCase("Puppeteer sets every viewport option, and clears them", {}, async ({ page }) => {
  await page.setViewport({ width: 500, height: 300, deviceScaleFactor: 2, isMobile: true, hasTouch: true, isLandscape: true });
  await page.goto(url("/cases/mobile.html"));
  assert.deepEqual(await page.evaluate(metrics), [500, 300, 2, true, "landscape"]);
  assert.deepEqual(pngSize(await page.screenshot()), [1000, 600]);
  await page.setViewport(null);
  assert.deepEqual((await page.evaluate(metrics)).slice(2, 4), [1, false]);
});

it("a device profile taps, and names itself to the server", { context: devices["Pixel 7"] }, async ({ page }) => {
  assert.match((await (await page.goto(url("/wire/echo"))).json()).headers["user-agent"], /Pixel 7/);
  await page.goto(url("/cases/mobile.html"));
  await page.tap("#tap");
  assert.equal(await page.textContent("#tap"), "tapped");
});

it("a page of the default context is resized", {}, async ({ page }) => {
  for (const [width, height] of [[900, 700], [320, 240]]) {
    await page.setViewportSize({ width, height });
    assert.deepEqual(await page.evaluate(() => [innerWidth, innerHeight]), [width, height]);
  }
});

it("the screen can differ from the viewport", { context: { viewport: { width: 400, height: 300 }, screen: { width: 1000, height: 900 } } }, async ({ page }) => {
  assert.deepEqual(await page.evaluate(() => [innerWidth, screen.width, screen.height]), [400, 1000, 900]);
});

it("locale and time zone apply", { context: { locale: "de-DE", timezoneId: "Asia/Tokyo" } }, async ({ page }) => {
  assert.match((await (await page.goto(url("/wire/echo"))).json()).headers["accept-language"], /^de-DE/);
  assert.deepEqual(await page.evaluate(() => [(1234.5).toLocaleString(), new Date(0).getHours()]), ["1.234,5", 9]);
});

it("media features apply and change", { context: { colorScheme: "dark", reducedMotion: "reduce", forcedColors: "active" } }, async ({ page }) => {
  const matches = () => ["(prefers-color-scheme: dark)", "(prefers-reduced-motion)", "(forced-colors)", "print"].map((query) => matchMedia(query).matches);
  assert.deepEqual(await page.evaluate(matches), [true, true, true, false]);
  await page.emulateMedia({ media: "print", colorScheme: "light" });
  assert.deepEqual(await page.evaluate(matches), [false, true, true, true]);
});

it("geolocation is given with its permission", { context: { geolocation: { latitude: 48.5, longitude: -2.25 }, permissions: ["geolocation"] } }, async ({ context, page }) => {
  await page.goto(url("/cases/one.html"));
  const position = () => new Promise((resolve, reject) => navigator.geolocation.getCurrentPosition(({ coords }) => resolve([coords.latitude, coords.longitude]), reject));
  assert.deepEqual(await page.evaluate(position), [48.5, -2.25]);
  await context.clearPermissions();
  assert.notEqual(await page.evaluate(async () => (await navigator.permissions.query({ name: "geolocation" })).state), "granted");
});

it("a page's own script can be turned off", { context: { javaScriptEnabled: false } }, async ({ page }) => {
  await page.goto(url("/cases/result.html?name=x"));
  assert.equal(await page.textContent("h1"), "");
});

it("a content security policy can be bypassed", { context: { bypassCSP: true } }, async ({ page }) => {
  await page.setContent(`<meta http-equiv="Content-Security-Policy" content="script-src 'none'"><script>document.title = "ran"</script>`);
  assert.equal(await page.title(), "ran");
});

for (const context of [undefined, {}]) {
  it(`cookies are added, read and cleared, in ${context ? "a new" : "the default"} context`, { context, ownTarget: !context }, async ({ context, page }) => {
    await context.addCookies([{ name: "added", value: "1", url: url("/"), sameSite: "Strict", expires: Date.now() / 1000 + 3600 }]);
    await page.goto(url("/wire/set-cookie?name=served&value=2"));
    assert.equal((await (await page.goto(url("/wire/echo"))).json()).headers.cookie, "added=1; served=2");
    await context.clearCookies({ name: "added" });
    assert.deepEqual((await context.cookies()).map(({ name, httpOnly }) => [name, httpOnly]), [["served", true]]);
    await context.clearCookies();
    assert.deepEqual(await context.cookies(), []);
  });
}

it("storage state moves to another context", { context: {} }, async ({ browser, context, page }) => {
  await page.goto(url("/cases/one.html"));
  await page.evaluate(() => {
    localStorage.setItem("kept", "é");
    document.cookie = "kept=1";
  });
  await page.goto("about:blank");
  const restored = await browser.newPage({ storageState: await context.storageState({ indexedDB: true }) });
  await restored.goto(url("/cases/two.html"));
  assert.deepEqual(await restored.evaluate(() => [localStorage.getItem("kept"), document.cookie]), ["é", "kept=1"]);
});
