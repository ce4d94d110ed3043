// Each exported format, in a reader that was written for it elsewhere.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import * as Trace from "@paulirish/trace_engine";
import { assertNear, gclab, scratch, sum, sumOfDumps } from "./support.js";

/** @type {typeof import("./node_modules/@vscode/v8-heap-parser/pkg/nodejs/v8_heap_parser.js")} */
const heapParser = createRequire(import.meta.url)("@vscode/v8-heap-parser");

const RUN = "run splay --size 50 --stress 2000 --workers 2 --dump-every 25";

test("DevTools' trace engine finds each track, and pauses that sum to the dumps", async () => {
  const dumps = sumOfDumps(gclab(`${RUN} --collector parallel-young --threads 2 --trace t.json`));
  const model = Trace.TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(readFileSync(scratch("t.json"), "utf8")));
  const [process] = model.parsedTrace()?.data.Renderer.processes.values() ?? [];
  const tracks = new Map([...process.threads.values()].map((thread) => [thread.name, thread]));
  const names = ["Collections", "GC Worker 0", "GC Worker 1", "Mutator workload", "Mutator workload-2"];
  const isOfStalls = (/** @type {string | null} */ name) => name?.startsWith("Stalls of workload");
  assert.deepEqual([...tracks.keys()].filter((name) => !isOfStalls(name)).sort(), names);

  /** @param {string} track */
  const outermost = (track) => [...(tracks.get(track)?.tree?.roots ?? [])];
  const pauses = outermost("Collections").filter(({ entry }) => entry.cat === "pause");
  assert.equal(pauses.length, dumps.collections);
  assertNear(sum(pauses.map(({ entry }) => entry.dur ?? 0)) / 1000, dumps.pausedMs, dumps.slack);
  assert.ok(pauses.every(({ children }) => children.some(({ entry }) => entry.name.startsWith("Pre "))));

  const inVisits = outermost("GC Worker 0").flatMap(({ children }) => children);
  const copies = inVisits.filter(({ entry }) => entry.name === "Object Copy");
  assert.equal(copies.length, pauses.filter(({ entry }) => entry.name === "Pause Young").length);
});

test("HdrHistogram's reader finds the pauses of the dumps, in intervals that do not overlap", () => {
  const dumps = sumOfDumps(gclab(`${RUN} --hlog p.hlog --events e.csv`));
  const script = fileURLToPath(new URL("read_hlog.py", import.meta.url));
  /** @type {{intervals: number[][], count: number, stalls: number, total: number, max: number}} */
  const log = JSON.parse(execFileSync("python3", [script, scratch("p.hlog")], { encoding: "utf8" }));
  assert.equal(log.count, dumps.pauses);
  assert.equal(log.stalls, readFileSync(scratch("e.csv"), "utf8").split(",Stall,").length - 1);
  assertNear(log.total / 1e6, dumps.pausedMs, dumps.pausedMs / 1000 + dumps.slack);
  assertNear(log.max / 1e6, dumps.longestMs, dumps.longestMs / 1000 + dumps.slack);
  assert.ok(log.intervals.length >= dumps.dumps - 1);
  // The format rounds a start and a length to the millisecond.
  assert.ok(log.intervals.slice(1).every(([start], index) => start >= log.intervals[index][1] - 2));
});

test("VS Code's heap parser finds all that was live when memory ran out, held by the roots", () => {
  gclab("run splay --heap 2M --heap-snapshot s.heapsnapshot --json run.json", 1);
  const run = JSON.parse(readFileSync(scratch("run.json"), "utf8"));
  const graph = heapParser.decode_bytes(readFileSync(scratch("s.heapsnapshot")));
  const classes = graph.get_class_groups(0, 100, false);
  assert.equal(sum(classes.map((group) => Number(group.self_size))), run.used_bytes);
  const objects = classes.filter((group) => group.self_size > 0).map((group) => group.children_len);
  assert.equal(sum(objects), run.allocated_objects - run.freed_objects);

  const [roots] = graph.node_children(graph.root_index, 0, 1, heapParser.WasmSortBy.RetainedSize);
  assert.equal(roots.name(), "(Local Roots)");
  assert.equal(Number(roots.retained_size), run.used_bytes);
});
