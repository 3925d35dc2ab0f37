import base from "@playwright/test";

const { expect } = base;
const test = base.extend({
  browser: [async ({ playwright }, use) => {
    const headers = { Authorization: `Bearer ${process.env.GATEWAY_TOKEN}` };
    await use(await playwright.chromium.connectOverCDP(process.env.CDP_ENDPOINT, { headers }));
  }, { scope: "worker" }],
});

test("snapshots of a page", async ({ page }) => {
  await page.goto(`${process.env.SITE}/pins/page.html`);
  await expect(page.locator("#fruit")).toMatchAriaSnapshot("- list:\n  - listitem: Apple");
  await expect(page.locator("h1")).toHaveScreenshot("heading.png");
  await expect(page.locator("h1")).toHaveScreenshot("heading.png");
  await expect(page.locator("#zone")).not.toHaveScreenshot("heading.png");
  await page.getByRole("button", { name: "Save" }).click();
  await expect.poll(() => page.textContent("#log")).toContain("click:save");
});
