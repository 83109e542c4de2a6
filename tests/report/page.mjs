// node page.mjs REPORT: uses the report by keyboard alone, and then by mouse, in a wide window and in one of 400 pixels.
import assert from "node:assert/strict";
import { withDemo } from "../demos/browser.mjs";

await withDemo(async (page) => {
  page.setDefaultTimeout(30_000);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.innerText);
  const target = () => page.locator(".target").evaluate((line) => line.lastChild.data);
  /** Nothing hides or clips it. */
  const isInView = (selector) =>
    page.locator(selector).evaluate((element) => {
      const { left, top, height } = element.getBoundingClientRect();
      return [top + 3, top + height - 3].every((y) => element.contains(document.elementFromPoint(left + 20, y)));
    });

  for (const width of [1200, 400]) {
    await page.setViewportSize({ width, height: 700 });
    await page.reload();
    await press("Tab", "Tab", "Tab");
    assert.equal(await focused(), "source");
    await press("Escape", "ArrowRight");

    const ranking = await page.locator("#list .bytes").allInnerTexts();
    assert.deepEqual(ranking, ranking.toSorted((one, other) => other - one));
    assert.match(await page.innerText("#list"), /main\.js:\d+[^]*lines\.js:\d+|lines\.js:\d+[^]*main\.js:\d+/);
    assert.match(await target(), /function dear/);
    await press("Enter");
    assert.equal(await focused(), "source");
    await press("Escape");
    assert.match(await focused(), /^dear/);

    // Every row of every list can be reached, and is then in view together with its line.
    const seen = {};
    for (let list = 0; list < 5; list++) {
      const title = await page.innerText("[aria-selected=true]");
      seen[title] = await page.innerText("#list");
      const count = await page.locator("#list .row").count();
      await press("Home");
      for (let row = 0; row < Math.min(count, 4); row++) await press("ArrowDown");
      await press("End");
      assert.ok(await page.locator("#list .row").last().evaluate((row) => row === document.activeElement), title);
      assert.ok(await isInView("#list [aria-current]"), `${title}, at ${width}`);
      if (await page.locator(".target").count()) assert.ok(await isInView(".target"), `${title}, at ${width}`);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${title} is too wide`);
      await press("ArrowRight");
    }
    assert.deepEqual(Object.keys(seen), ["Functions", "Savings", "Changes", "Kept", "Files"]);
    assert.match(seen.Changes, /^removed\s+farewell\s+−\d+/i);
    assert.match(seen.Savings, /main\.js:\d+ · This line keeps/);

    await page.reload();
    await page.evaluate(() => scrollTo(0, 0));
    await page.locator(".tile[title^='dear:']").click();
    assert.match(await target(), /function dear/);
    assert.ok(await isInView(".target"), `a tile does not bring its source into view, at ${width}`);

    await page.getByRole("tab", { name: "Kept" }).click();
    await page.locator("#list .row").nth(25).click();
    assert.match(await target(), /JSON\.stringify/);
    assert.ok((await isInView("#list [aria-current]")) && (await isInView(".target")), `a property, at ${width}`);
  }
});
