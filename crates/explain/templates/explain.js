// Draws the frames that were recorded. It decides nothing about the heap.

/**
 * @typedef {{ field: string, target: number, state: string }} Link
 * @typedef {{ name: string, summary: string, colour: "white" | "grey" | "black" | null, fate: string,
 *   is_young: boolean | null, is_reachable: boolean, roots: string[], links: Link[], story: string,
 *   path: number[] }} HeapObject
 * @typedef {{ start: number, end: number, kind: string, object?: number, forwarding?: number | null }} Cell
 * @typedef {{ sentence: string, collection: string | null, line: number | null, subject: number | null,
 *   is_fault: boolean, work_list: string[], remembered: string[] | null, logged: string[],
 *   objects: number[], cells: number[] }} Frame
 * @typedef {{ start: number, end: number, row: number, x: number, width: number }} Piece
 * @typedef {{ axis: { width: number, rows: number, pieces: Piece[] }, objects: HeapObject[], cells: Cell[],
 *   frames: Frame[] }} Lane
 * @typedef {{ x: number, y: number, width: number, height: number }} Box
 * @typedef {{ from: number, to: number, points: number[][], label: number[] }} Edge
 */

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {{ graph: { width: number, height: number, nodes: Box[], edges: Edge[] }, timeline: number[][], lanes: Lane[] }} */
const { graph, timeline, lanes } = JSON.parse(find("#data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (find("#slider"));
const COLOURS = { white: "○ white", grey: "◐ grey", black: "● black" };
const ROW = { height: 42, pitch: 70, top: 18 };
/** A graph that would have to shrink further scrolls instead. */
const MIN_SCALE = 0.6;
const PLAY_INTERVAL_MS = 1200;

let step = 0;
/** The object that was clicked. @type {number | undefined} */
let chosen;
/** @type {number | undefined} */
let timer;

/** @type {(parent: Element, tag: string, attributes: Record<string, string | number>, text?: string) => Element} */
function draw(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.textContent = text;
  return element;
}

/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {(address: number) => string} */
const hex = (address) => `0x${address.toString(16)}`;
/** @type {(bytes: number) => string} */
const size = (bytes) => (bytes < 1024 ? `${bytes} B` : `${Math.round(bytes / 1024)} KiB`);

/** The classes of an object's box, and the words in it. @type {(object: HeapObject) => [string, string]} */
function look({ fate, is_reachable, colour, summary }) {
  if (fate !== "kept") return is_reachable ? ["lost", "✗ lost"] : ["gone unreachable", fate];
  return [`${colour ?? ""} ${is_reachable ? "" : "unreachable"}`, colour ? COLOURS[colour] : summary];
}

/** @type {(parent: Element, box: Box, classes: string, name: string, note: string, object?: number) => Element} */
function drawBox(parent, { x, y, width, height }, classes, name, note, object) {
  const group = draw(parent, "g", { class: classes, transform: `translate(${x} ${y})` });
  draw(group, "rect", { x: -width / 2, y: -height / 2, width, height, rx: 4 });
  /** @type {(text: string, letter: number) => object} */
  const fit = (text, letter) => (text.length * letter > width - 4 ? { textLength: width - 6, lengthAdjust: "spacingAndGlyphs" } : {});
  if (name) draw(group, "text", { class: "inside name", y: -9, ...fit(name, 12) }, name);
  draw(group, "text", { class: "inside", y: name ? 11 : 0, ...fit(note, 7.2) }, note);
  if (object !== undefined) {
    group.classList.add("object");
    group.setAttribute("data-object", String(object));
  }
  return group;
}

/** @type {(group: Element, box: Box, isChosen: boolean, margin: number) => Element} */
const drawHalo = (group, { width, height }, isChosen, margin) =>
  draw(group, "rect", { class: isChosen ? "halo chosen" : "halo", rx: 6, x: -width / 2 - margin, y: -height / 2 - margin, width: width + 2 * margin, height: height + 2 * margin });

/** A line that rounds off the corners at `points`. @type {(points: number[][]) => string} */
function curve(points) {
  const corners = points.slice(1, -1).map(([x, y], index, all) => {
    const [nextX, nextY] = points[index + 2];
    return `Q${x} ${y} ${index + 1 < all.length ? [(x + nextX) / 2, (y + nextY) / 2] : [nextX, nextY]}`;
  });
  return `M${points[0]}${corners.join("") || `L${points[1]}`}`;
}

/** @type {(svg: Element, frame: Frame, objects: HeapObject[]) => void} */
function drawGraph(svg, frame, objects) {
  // A graph of one or two objects is not blown up to fill the page.
  const [width, height] = [Math.max(graph.width, Math.min(400, lanes[0].axis.width)), Math.max(graph.height, 190)];
  svg.setAttribute("viewBox", `${(graph.width - width) / 2} ${(graph.height - height) / 2} ${width} ${height}`);
  svg.setAttribute("style", `min-width: ${width * MIN_SCALE}px; min-height: ${height * MIN_SCALE}px`);
  objects.forEach((object, index) => {
    const box = graph.nodes[index];
    const [classes, note] = look(object);
    const group = drawBox(svg, box, classes, object.name, note, index);
    Object.entries({ tabindex: "0", role: "button" }).forEach(([name, value]) => group.setAttribute(name, value));
    const y = -box.height / 2 - 14;
    const tag = draw(group, "text", { class: "tag", x: -box.width / 2, y }, object.roots.length > 0 ? `▼ ${object.roots.join(", ")} ` : "");
    if (object.is_young !== null) draw(tag, "tspan", { class: "age" }, object.is_young ? "young" : "old");
    if (note !== object.summary && object.summary.includes("=")) draw(group, "text", { class: "label", y: -y - 2 }, object.summary);
    if (index === frame.subject || index === chosen) drawHalo(group, box, index === chosen, 3);
  });
  const path = objects[chosen ?? -1]?.path ?? [];
  for (const { from, to, points, label } of graph.edges) {
    const links = objects[from]?.links.filter((link) => link.target === to) ?? [];
    if (links.length === 0) continue;
    const { state } = links.find((link) => link.state !== "strong") ?? links[0];
    const isChosen = path.some((object, index) => object === from && path[index + 1] === to);
    draw(svg, "path", { class: `${state} ${isChosen ? "chosen" : ""}`, d: curve(points) });
    const fields = links.map((link) => link.field.replace(/^\./, ""));
    const text = fields.length > 2 ? `${fields[0]} +${fields.length - 1}` : fields.join(", ");
    draw(svg, "text", { class: "label", x: label[0], y: label[1] }, state === "dangling" ? `✗ ${text}` : text);
  }
}

/** The boxes of a cell, one for each row that it is in. @type {(lane: Lane, cell: Cell) => Box[]} */
function boxesOf({ axis }, { start, end }) {
  const pieces = axis.pieces.filter((piece) => start <= piece.start && piece.end <= end);
  return [...new Set(pieces.map((piece) => piece.row))].map((row) => {
    const parts = pieces.filter((piece) => piece.row === row);
    const width = parts.reduce((sum, piece) => sum + piece.width, 0);
    return { x: parts[0].x + width / 2, y: ROW.top + row * ROW.pitch + ROW.height / 2, width: width - 3, height: ROW.height };
  });
}

/** @type {(svg: Element, lane: Lane, frame: Frame, objects: HeapObject[]) => void} */
function drawMemory(svg, lane, frame, objects) {
  svg.setAttribute("viewBox", `-3 0 ${lane.axis.width + 6} ${lane.axis.rows * ROW.pitch - 6}`);
  const cells = frame.cells.map((index) => lane.cells[index]);
  for (const cell of cells) {
    const object = objects[cell.object ?? -1];
    const boxes = boxesOf(lane, cell);
    const widest = boxes.reduce((best, box) => (box.width > best.width ? box : best));
    const amount = size(cell.end - cell.start);
    const [classes, note] =
      cell.kind === "object" ? look(object)
      : cell.kind === "original" ? ["original", cell.forwarding ? `→${hex(cell.forwarding)}` : "moved"]
      : [cell.kind, widest.width >= 110 ? `${amount} ${cell.kind}` : widest.width >= 45 ? amount : ""];
    for (const box of boxes) {
      const group = drawBox(svg, box, classes, object?.name ?? "", box === widest ? note : "", cell.object);
      if (cell.kind === "object" && (cell.object === frame.subject || cell.object === chosen)) drawHalo(group, box, cell.object === chosen, 0);
    }
    const corner = { x: boxes[0].x - boxes[0].width / 2, y: boxes[0].y - ROW.height / 2 - 8 };
    if (boxes[0].width >= 55) draw(svg, "text", { class: "address", ...corner }, hex(cell.start));
  }
  // Only the forwarding pointer of the object in hand is an arrow too: all would be a tangle.
  const original = cells.find((cell) => cell.forwarding && cell.object === (chosen ?? frame.subject));
  const copy = cells.find((cell) => cell.start === original?.forwarding);
  if (original && copy) {
    const [[from], [to]] = [boxesOf(lane, original), boxesOf(lane, copy)];
    const side = (Math.sign(to.y - from.y) || 1) * (ROW.height / 2);
    const [start, end] = [[from.x, from.y + side], [to.x + to.width / 3, to.y + (to.y === from.y ? side : -side)]];
    draw(svg, "path", { d: `M${start}C${[start[0], start[1] + side * 0.7]} ${[end[0], end[1] + (end[1] - to.y) * 0.9]} ${end}` });
  }
}

/** @type {(section: Element, lane: Lane, index: number) => void} */
function drawLane(section, lane, index) {
  const frame = lane.frames[timeline[step][index]];
  const objects = frame.objects.map((number) => lane.objects[number]);
  const sentence = find(".sentence", section);
  sentence.textContent = frame.sentence;
  sentence.classList.toggle("waiting", timeline[step - 1]?.[index] === timeline[step][index]);
  sentence.classList.toggle("fault", frame.is_fault);
  find(".phase", section).textContent = frame.collection ?? "Program";
  find(".story", section).textContent = objects[chosen ?? -1]?.story ?? "";

  /** @type {[string, string[]][]} */
  const lists = [["Work list", frame.work_list]];
  if (lane.frames.some((other) => other.remembered)) lists.push(["Remembered set", frame.remembered ?? []]);
  else if (lane.frames.some((other) => other.logged.length > 0)) lists.push(["Barrier's log", frame.logged]);
  const rows = lists.flatMap(([title, items]) => [element("dt", title), element("dd", ...items.map((item) => element("span", item)))]);
  find(".lists", section).replaceChildren(...rows);

  const [graphView, memoryView] = [".graph", ".memory"].map((selector) => find(selector, section));
  [graphView, memoryView].forEach((svg) => svg.replaceChildren());
  drawGraph(graphView, frame, objects);
  drawMemory(memoryView, lane, frame, objects);
  if (chosen === undefined) section.querySelectorAll(".halo").forEach((halo) => halo.scrollIntoView({ block: "nearest", inline: "nearest" }));
}

/** @type {(at: number) => Frame[]} */
const framesAt = (at) => lanes.map((lane, index) => lane.frames[timeline[at][index]]);

/** @param {number} wanted */
function show(wanted) {
  step = Math.max(0, Math.min(timeline.length - 1, Math.trunc(wanted) || 0));
  slider.value = String(step);
  find("#position").textContent = `Step ${step} of ${timeline.length - 1}`;
  document.querySelectorAll(".lane").forEach((section, index) => drawLane(section, lanes[index], index));
  const line = Math.max(...framesAt(step).map((frame) => frame.line ?? 0));
  document.querySelector("#program [aria-current]")?.removeAttribute("aria-current");
  const current = document.querySelector(`#program li:nth-child(${line})`);
  current?.setAttribute("aria-current", "step");
  current?.scrollIntoView({ block: "nearest" });
}

/** @param {boolean} playing */
function play(playing) {
  window.clearInterval(timer);
  if (playing && step === timeline.length - 1) show(0);
  const advance = () => (show(step + 1), step === timeline.length - 1 && play(false));
  timer = playing ? window.setInterval(advance, PLAY_INTERVAL_MS) : undefined;
  find("#play").textContent = playing ? "Pause" : "Play";
}

/** @param {number} wanted */
function go(wanted) {
  play(false);
  show(wanted);
}

/** Goes to the nearest step in `direction` at which a collection begins or ends. @param {number} direction */
function skip(direction) {
  /** @type {(at: number) => string} */
  const phase = (at) => (timeline[at] ? String(framesAt(at).map((frame) => frame.collection)) : "none");
  const isEdge = (/** @type {number} */ at) =>
    framesAt(at).some((frame) => frame.collection) && (phase(at) !== phase(at - 1) || phase(at) !== phase(at + 1));
  let at = step + direction;
  while (timeline[at] && !isEdge(at)) at += direction;
  go(at);
}

/** Picks the object that an event is aimed at, or lets it go. @param {Event} event */
function choose({ target }) {
  const number = /** @type {Element} */ (target).closest(".object")?.getAttribute("data-object");
  chosen = number && Number(number) !== chosen ? Number(number) : undefined;
  show(step);
}

/** @type {Record<string, () => void>} */
const actions = {
  Home: () => go(0),
  End: () => go(Infinity),
  ArrowLeft: () => go(step - 1),
  ArrowRight: () => go(step + 1),
  ArrowUp: () => skip(-1),
  ArrowDown: () => skip(1),
  " ": () => play(timer === undefined),
};
// A presenter's remote control sends these.
Object.assign(actions, { PageUp: actions.ArrowLeft, PageDown: actions.ArrowRight });
for (const [id, key] of Object.entries({ first: "Home", back: "ArrowLeft", play: " ", next: "ArrowRight", skip: "ArrowDown" })) {
  find(`#${id}`).addEventListener("click", actions[key]);
}
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" && /** @type {Element} */ (event.target).closest(".object")) choose(event);
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
});
slider.addEventListener("input", () => go(Number(slider.value)));
document.querySelectorAll(".graph, .memory").forEach((svg) => svg.addEventListener("click", choose));
const showLinkedStep = () => go(Number(location.hash.slice(1)));
window.addEventListener("hashchange", showLinkedStep);
showLinkedStep();
