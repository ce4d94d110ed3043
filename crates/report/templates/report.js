// Lets the reader pick a pause, and draws its lanes. `page/data.rs` writes these shapes.

/** @typedef {[worker: number, start: number, length: number]} Bar */
/** @typedef {[name: number, depth: number, bars: Bar[], counters: [number, number][]]} Row */
/** @typedef {{id: number, caption: string, length: number, mark: [number, number], rows: Row[]}} Table */
/** @typedef {{names: string[], waiting: string, workers: number, longest: number, pauses: Table[]}} Data */

/** The `worker` of a serial phase. */
const SERIAL = -1;
const COLOURS = ["#9fd0ee", "#f5c977", "#92d7c2", "#e6bcd3", "#f3b189", "#c6bff0", "#d9d98f", "#d8c3a5", "#a9e3ea", "#f6a9ad"];

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @type {Data} */
const data = JSON.parse(find("#data", HTMLScriptElement).text);
const slider = find("#slider", HTMLInputElement);
const chart = find("#pause-chart svg", SVGSVGElement);
const ring = chart.appendChild(document.createElementNS(chart.namespaceURI, "circle"));

/** Each phase's colour. The longest phases come first, so that no two of them look alike. */
const colours = (() => {
  const totals = data.names.map((_, name) => ({ name, length: 0 }));
  for (const [name, , bars] of data.pauses.flatMap(({ rows }) => rows)) totals[name].length += bars[0][2];
  const ranked = totals.filter(({ name }) => data.names[name] !== data.waiting).sort((a, b) => b.length - a.length);
  return new Map(ranked.map(({ name }, rank) => [name, COLOURS[rank % COLOURS.length]]));
})();

/** @param {number} nanoseconds */
const millis = (nanoseconds) => (nanoseconds / 1e6).toFixed(3);
/** @param {number} worker */
const laneName = (worker) => (worker === SERIAL ? "Pause" : `Worker ${worker}`);

/**
 * The pause's own lane, and each worker that took part.
 * @param {Table} table
 */
function lanesOf(table) {
  const workers = table.rows.flatMap(([, , bars]) => bars.map(([worker]) => worker));
  return [...new Set([SERIAL, ...workers])].sort((a, b) => a - b);
}

/**
 * A serial phase is drawn under its parent, and a worker's phases over its visit. Tiny parts of
 * the former, and all parts of the latter, are left to the table.
 * @param {Table} table
 * @param {number} worker
 */
function lane(table, worker) {
  const drawn = element("div", "lane");
  let [levels, visitDepth] = [1, 0];
  for (const [name, depth, bars] of table.rows) {
    const bar = bars.find(([owner]) => owner === worker);
    if (!bar) continue;
    const [, start, length] = bar;
    const isVisit = worker !== SERIAL && bars[0][0] === SERIAL;
    if (isVisit) visitDepth = depth;
    if (worker === SERIAL ? depth > 0 && length < table.length / 100 : depth > visitDepth + 1) continue;

    const label = `${data.names[name]} ${millis(length)} ms`;
    const look = isVisit ? "visit" : data.names[name] === data.waiting ? "waiting" : "";
    const box = element("div", look, isVisit || length < table.length / 40 ? "" : label);
    const level = worker === SERIAL ? depth : 0;
    levels = Math.max(levels, level + 1);
    box.title = label;
    box.style.setProperty("--level", String(level));
    box.style.left = `${(100 * start) / table.length}%`;
    box.style.width = `${(100 * length) / table.length}%`;
    if (!look) box.style.background = colours.get(name) ?? "";
    drawn.append(box);
  }
  drawn.style.setProperty("--levels", String(levels));
  return drawn;
}

/** @param {Table} table */
function drawLanes(table) {
  const lanes = lanesOf(table);
  const parts = lanes.flatMap((it) => [element("div", "label", laneName(it)), lane(table, it)]);
  const ticks = [0, 1, 2, 3, 4].map((it) => element("span", "", `${millis((it * table.length) / 4)} ms`));
  parts.push(element("div", "ruler", ...ticks));
  const absent = data.workers - Math.max(lanes.length - 1, 1);
  if (absent > 0) {
    parts.push(element("div", "lane absent", `${absent} of ${data.workers} workers took no part.`));
  }
  find("#lanes", HTMLElement).replaceChildren(...parts);
}

/** @param {Table} table */
function fillTable(table) {
  const lanes = lanesOf(table);
  const headings = ["ms", ...lanes.map(laneName), "Counters"].map((it) => element("th", "", it));
  const rows = table.rows.map(([name, depth, bars, counters]) => {
    const heading = element("th", "", data.names[name]);
    heading.style.setProperty("--depth", String(depth));
    const lengths = new Map(bars.map(([worker, , length]) => [worker, millis(length)]));
    const counts = counters.map(([it, count]) => `${data.names[it]}: ${count.toLocaleString("en")}`);
    const cells = [...lanes.map((it) => lengths.get(it) ?? "-"), counts.join("; ")];
    return element("tr", "", heading, ...cells.map((it) => element("td", "", it)));
  });
  find("#pause-table", HTMLElement).replaceChildren(element("tr", "", ...headings), ...rows);
}

/** @param {number} index */
function pick(index) {
  // The slider keeps the index in range.
  slider.valueAsNumber = index;
  const table = data.pauses[slider.valueAsNumber];
  slider.ariaValueText = `GC(${table.id})`;
  find("#caption", HTMLElement).textContent = table.caption;
  ring.setAttribute("cx", String(table.mark[0]));
  ring.setAttribute("cy", String(table.mark[1]));
  drawLanes(table);
  fillTable(table);
}

/** @param {MouseEvent} click */
function pickNearest(click) {
  const toChart = chart.getScreenCTM()?.inverse();
  const { x, y } = new DOMPoint(click.clientX, click.clientY).matrixTransform(toChart);
  const distances = data.pauses.map(({ mark }) => Math.hypot(mark[0] - x, mark[1] - y));
  pick(distances.indexOf(Math.min(...distances)));
}

const pickLongest = () => pick(data.pauses.findIndex(({ id }) => id === data.longest));

ring.id = "ring";
ring.setAttribute("r", "10");
slider.max = String(data.pauses.length - 1);
slider.addEventListener("input", () => pick(slider.valueAsNumber));
chart.addEventListener("click", pickNearest);
find("#previous", HTMLElement).addEventListener("click", () => pick(slider.valueAsNumber - 1));
find("#next", HTMLElement).addEventListener("click", () => pick(slider.valueAsNumber + 1));
find("#longest", HTMLElement).addEventListener("click", pickLongest);
pickLongest();
