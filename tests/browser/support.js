// Runs gclab, and opens the pages that it writes.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = process.env.GCLAB ?? fileURLToPath(new URL("../../target/debug/gclab", import.meta.url));
const directory = mkdtempSync(join(tmpdir(), "gclab-"));
/** @type {import("playwright-core").Browser | undefined} */
let browser;

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

/**
 * The path of a file in the directory that gclab runs in.
 * @param {string} name
 */
export const scratch = (name) => join(directory, name);

/**
 * Runs gclab, and gives its standard error.
 * @param {string} args
 */
export function gclab(args, expectedStatus = 0) {
  const { status, stderr, error } = spawnSync(program, args.split(" "), { cwd: directory, encoding: "utf8" });
  assert.equal(status, expectedStatus, error?.message ?? stderr);
  return stderr;
}

/**
 * What the dumps in a run's standard error add up to. `slack` is their rounding, in milliseconds.
 * @param {string} stderr
 */
export function sumOfDumps(stderr) {
  /** @param {RegExp} line */
  const figures = (line) => [...stderr.matchAll(line)].map((match) => Number(match[1]));
  const counts = figures(/^Total GC count: (\d+)/gm);
  return {
    dumps: counts.length,
    collections: sum(counts),
    pauses: sum(figures(/^ {2}Pauses: +(\d+)/gm)),
    pausedMs: sum(figures(/^Total mutator paused time: +([\d.]+) ms/gm)),
    longestMs: Math.max(...figures(/^ {2}Pause percentiles \(ms\):.* max ([\d.]+)/gm)),
    slack: 0.0005 * (counts.length + 1),
  };
}

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * @param {number} actual
 * @param {number} expected
 * @param {number} slack
 */
export function assertNear(actual, expected, slack) {
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not within ${slack} of ${expected}`);
}

/**
 * Opens a page in Chromium for `test`, and fails if it logs an error or loads anything else.
 * @param {string} name
 * @param {(page: import("playwright-core").Page) => Promise<void>} test
 */
export async function withPage(name, test) {
  browser ??= await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 1000 }, offline: true });
  const url = pathToFileURL(scratch(name)).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url() !== url && problems.push(`loaded ${request.url()}`));
  await page.goto(url);
  await test(page);
  await page.close();
  assert.deepEqual(problems, []);
}
