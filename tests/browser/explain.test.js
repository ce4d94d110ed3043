// `gclab explain`, in Chromium.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { gclab, scratch, withPage } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

/** @type {(page: Page) => Promise<number>} */
const step = async (page) => Number(await page.inputValue("#slider"));

/** All that the lanes show. @type {(page: Page) => Promise<string>} */
const picture = (page) => page.locator("main").innerHTML();

/** @type {(page: Page, name: string, lane?: number) => import("playwright-core").Locator} */
const object = (page, name, lane = 0) =>
  page.locator(".graph").nth(lane).locator(".object", { has: page.getByText(name, { exact: true }) });

for (const scenario of ["dead-cycle", "fragmentation", "old-to-young", "promotion", "weak-reference", "lost-object"]) {
  test(`${scenario} steps to its end, and rewinds through the same pictures`, async () => {
    gclab(`explain ${scenario} -o e.html`);
    await withPage("e.html", async (page) => {
      const last = Number(await page.getAttribute("#slider", "max"));
      const pictures = [];
      for (let at = 0; at < last; at += 1) {
        pictures.push(await picture(page));
        await page.keyboard.press("ArrowRight");
      }
      assert.equal(await step(page), last);
      assert.equal(new Set(pictures).size, last);
      for (const earlier of pictures.reverse()) {
        await page.keyboard.press("ArrowLeft");
        assert.equal(await picture(page), earlier);
      }
    });
  });
}

test("an object says why it is alive or when it died, for a click and for Enter", async () => {
  gclab("explain dead-cycle -o e.html");
  await withPage("e.html", async (page) => {
    await page.keyboard.press("End");
    await object(page, "s").click();
    assert.deepEqual(await page.locator(".story").allInnerTexts(), Array(2).fill("s is alive: root → p.left → q.left → s."));
    assert.equal(await page.locator("path.chosen").count(), 4);
    await object(page, "x").press("Enter");
    assert.equal(await page.innerText(".story"), "x died at line 11, and GC(0) freed it.");
  });
});

test("it skips, slides, plays and pauses", async () => {
  gclab("explain dead-cycle -o e.html");
  await withPage("e.html", async (page) => {
    await page.clock.install();
    await page.click("#skip");
    assert.match(await page.innerText(".sentence"), /^A collection begins/);
    assert.match(await page.innerText("#program [aria-current]"), /collect/);
    await page.fill("#slider", "3");
    await page.keyboard.press(" ");
    await page.clock.runFor(2500);
    await page.click("#play");
    const paused = await step(page);
    await page.clock.runFor(5000);
    assert.ok(paused >= 5);
    assert.equal(await step(page), paused);
  });
});

test("with the barrier off, the page says what was lost", async () => {
  gclab("explain lost-object -o e.html");
  await withPage("e.html", async (page) => {
    await page.keyboard.press("End");
    assert.match((await object(page, "z", 0).textContent()) ?? "", /black/);
    assert.match((await object(page, "z", 1).textContent()) ?? "", /lost/);
    await object(page, "z", 1).click();
    assert.match(await page.locator(".story").nth(1).innerText(), /^z is lost/);
  });
});

test("a user's text stays text", async () => {
  const line = "new a # </script><img src=x onerror=console.error(1)>";
  writeFileSync(scratch("a&b.txt"), `${line}\nlink a.left a\ncollect`);
  gclab("explain a&b.txt -o e.html");
  await withPage("e.html", async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual([await page.innerText("h1"), await page.innerText("#program li")], ["a&b.txt", line]);
  });
});

test("a Scheme program is drawn without the language's own objects", async () => {
  writeFileSync(scratch("p.scm"), "(define p (list 'a (vector 1))) (collect) (display p)");
  gclab("explain p.scm -o e.html");
  await withPage("e.html", async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await page.locator(".graph .name").allTextContents(), ["vector1", "pair2", "pair3"]);
    await object(page, "vector1").click();
    assert.equal(await page.innerText(".story"), "vector1 is alive: global → pair3.cdr → pair2.car → vector1.");
  });
});
