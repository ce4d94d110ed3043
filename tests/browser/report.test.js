// `gclab run --report`, in Chromium.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertNear, gclab, scratch, sumOfDumps, withPage } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const SHORT = "run splay --size 20 --stress 2000 --workers 2";

/**
 * The number of the collection that is picked.
 * @param {Page} page
 */
const picked = async (page) => Number((await page.innerText("#caption")).match(/^GC\((\d+)\)/)?.[1]);

/**
 * The count, the sum, the percentiles and the maximum of all pauses.
 * @param {Page} page
 */
async function allPauses(page) {
  const cells = await page.locator("#percentiles tr", { hasText: "All pauses" }).locator("td").allInnerTexts();
  return cells.map((cell) => Number(cell.replaceAll(",", "")));
}

for (const collector of ["mark-sweep", "semispace", "parallel-young", "immix"]) {
  test(`on ${collector}, the totals are the sum of the dumps and the longest pause is shown`, async () => {
    const dumps = sumOfDumps(gclab(`${SHORT} --collector ${collector} --dump-every 9 --report r.html`));
    await withPage("r.html", async (page) => {
      const [count, pausedMs, ...percentiles] = await allPauses(page);
      assert.equal(count, dumps.pauses);
      assertNear(pausedMs, dumps.pausedMs, dumps.slack);
      assert.equal(percentiles.at(-1), dumps.longestMs);
      assert.equal(await page.innerText("#resets"), ` ${dumps.dumps - 1} resets`);
      assert.ok((await page.innerText("#findings article")).includes(`GC(${await picked(page)})`));
      assert.match(await page.innerText("#lanes"), /Worker 0/);
      assert.match(await page.innerText("#census"), /Splay/);
    });
  });
}

test("on concurrent, stalls are apart from pauses, and the cycles have a table", async () => {
  const dumps = sumOfDumps(gclab("run splay --size 1000 --heap 8M --collector concurrent --workers 1 --report r.html"));
  await withPage("r.html", async (page) => {
    const [count, pausedMs] = await allPauses(page);
    assert.equal(count, dumps.pauses);
    assertNear(pausedMs, dumps.pausedMs, dumps.slack);
    assert.match(await page.innerText("#percentiles"), /Stalls/);
    assert.match(await page.innerText("#phases"), /in no pause/);
  });
});

test("a pause is picked by a click, the buttons or the keyboard, and shows the log's figures", async () => {
  const log = gclab(`${SHORT} --collector semispace -vv --report r.html`);
  await withPage("r.html", async (page) => {
    const longest = await picked(page);
    await page.locator("#pause-chart polygon").nth(12).click({ force: true });
    assert.equal(await picked(page), 12);
    await page.click("#next");
    assert.equal(await picked(page), 13);

    await page.click("summary");
    const section = log.match(/GC\(13\) {3}Evacuate Collection Set: ([\d.]+)ms/)?.[1];
    const row = page.locator("#pause-table tr", { hasText: /^Evacuate Collection Set/ });
    assertNear(Number(await row.locator("td").first().innerText()), Number(section), 0.0011);
    const workers = log.match(/GC\(13\) +GC Worker Total.*Workers: (\d)/)?.[1];
    assert.equal(await page.locator("#lanes .visit").count(), Number(workers));

    await page.press("#slider", "Home");
    await page.click("#previous");
    assert.equal(await picked(page), 0);
    await page.press("#slider", "ArrowRight");
    assert.equal(await picked(page), 1);
    await page.click("#longest");
    assert.equal(await picked(page), longest);
  });
});

test("the script shows a phase's name as text", async () => {
  gclab(`${SHORT} --collector semispace --report r.html`);
  const markup = "<img src=x onerror=alert(1)>";
  const page = readFileSync(scratch("r.html"), "utf8");
  writeFileSync(scratch("r.html"), page.replace('"Object Copy"', JSON.stringify(markup)));
  await withPage("r.html", async (page) => {
    assert.ok((await page.textContent("#pause-table"))?.includes(markup));
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("a run with no collection, and one that runs out of memory, each have a page", async () => {
  gclab("run splay --size 1 --heap 1G --report none.html");
  await withPage("none.html", async (page) => {
    assert.match(await page.innerText("#findings"), /nothing was collected/);
  });
  gclab("run splay --heap 2M --report full.html", 1);
  await withPage("full.html", async (page) => {
    assert.match(await page.innerText("#cut-short"), /out of memory/);
  });
});

test("100,000 collections make a page under 5 MB", async (t) => {
  const dumps = sumOfDumps(gclab("run binary-trees --size 11 --heap 1M --stress 1 --report long.html"));
  assert.ok(dumps.collections >= 100_000, `only ${dumps.collections} collections`);
  const { size } = statSync(scratch("long.html"));
  assert.ok(size < 5e6, `${size} bytes`);
  await withPage("long.html", async (page) => {
    const opened = await page.evaluate(() => Math.round(performance.now()));
    t.diagnostic(`${dumps.collections} collections, ${size} bytes, opened in ${opened} ms`);
    assert.equal((await allPauses(page))[0], dumps.pauses);
    assert.ok((await page.innerText("#findings article")).includes(`GC(${await picked(page)})`));
  });
});
