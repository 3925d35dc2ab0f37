// Ten rounds of 500 operations in one document, for either client. Those that make handles let go of them.
import { WRITE, is, section } from "../catalogue/operation.mjs";

async function round({ page }) {
  const heading = await page.$("h1");
  const withHandle = async () => (await page.$("#fruit")).dispose();
  for (let batch = 0; batch < 50; batch++) {
    await Promise.all([withHandle(), page.focus("#name"), is(heading.isVisible(), true), ...Array.from({ length: 7 }, () => page.title())]);
  }
  await heading.dispose();
  await page.click("#save");
}

export default [section("Rounds", WRITE, Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`round ${i}`, round])))];
