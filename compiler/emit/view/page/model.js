// The plan as html.c writes it, and the same as linked objects. An absent id or limit is -1.

/**
 * @typedef {{name: string, size: number, bound: number, capacity: number}} Pool
 * @typedef {{name: string, kind: number, group: number, level: number, row: number,
 *            column: number, slots: number}} Module
 * @typedef {[buffer: number, access: number, pool: number, offset: number]} OperandRow
 * @typedef {[name: string, fn: string, kind: number, lane: number, start: number, cycles: number,
 *            depth: number, node: number, operands: OperandRow[], window?: number[]]} StepRow
 *
 * @typedef {object} PlanData
 * @property {string} name
 * @property {string} mode
 * @property {string} objective
 * @property {number} opCount
 * @property {number} workers
 * @property {number} end
 * @property {number} makespan
 * @property {number} makespanBound
 * @property {number} traffic
 * @property {number} trafficBound
 * @property {string[]} lanes
 * @property {string[]} stepKinds
 * @property {string[]} edgeKinds
 * @property {number[]} epochs
 * @property {Pool[]} pools
 * @property {[name: string, size: number, role: string, root: number][]} buffers
 * @property {StepRow[]} steps
 * @property {[from: number, to: number, kind: number, buffer: number][]} edges
 * @property {[buffer: number, pool: number, offset: number, size: number, from: number,
 *             to: number][]} placements
 * @property {Module[]} modules
 * @property {[from: number, to: number, group: number][]} streams
 * @property {string[]} groups
 *
 * @typedef {{from: Step, to: Step, kind: string, buffer?: PlanBuffer}} Edge
 * @typedef {{buffer: PlanBuffer, access: number, pool?: Pool, offset: number}} Operand
 * @typedef {{buffer: PlanBuffer, pool: Pool, offset: number, size: number, from: number,
 *            to: number}} Placement
 * @typedef {Step | PlanBuffer} Subject
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PlanData} */
const plan = JSON.parse(byId("plan").textContent || "");

const FILLS = ["#8fb8ea", "#93d1a8", "#c5aee6", "#7fcfd4", "#e9b3cb", "#b9cc84", "#aab6e8", "#d6c29a"];
const SPILL_FILL = "#f59a3c";
const INK = "#1d2733";

/** @type {Record<string, string>} */
const EDGE_COLOURS = {RAW: "#55626f", WAR: "#d3302f", WAW: "#d97a00", unit: "#2a66d1", after: "#8c4fc4"};

/** The same text always gets the same fill.
 * @param {string} text */
function fillFor(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = (hash * 31 + text.charCodeAt(i)) % 65521;
  }
  return FILLS[hash % FILLS.length];
}

const NUMBER_FORMAT = new Intl.NumberFormat("en-US");

/** @param {number} count @param {string} [noun] */
function amount(count, noun) {
  return NUMBER_FORMAT.format(count) + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");
}

class PlanBuffer {
  /** @param {PlanData["buffers"][0]} row */
  constructor([name, size, role, root]) {
    this.name = name;
    this.size = size;
    this.role = role;
    this.root = root;
    /** @type {Step[]} */
    this.users = [];
    /** @type {Placement[]} */
    this.placements = [];
    this.fill = fillFor(this.name);
  }
}

const buffers = plan.buffers.map((row) => new PlanBuffer(row));

class Step {
  /** @param {StepRow} row */
  constructor([name, fn, kind, lane, start, cycles, depth, node, operands, window]) {
    this.name = name;
    this.fn = fn;
    this.kind = plan.stepKinds[kind];
    this.lane = lane;
    this.from = start;
    this.to = start + cycles;
    this.depth = depth;
    /** The step that carries this one's edges. */
    this.node = node;
    this.window = window;
    /** @type {Operand[]} */
    this.operands = operands.map(([buffer, access, pool, offset]) =>
      ({buffer: buffers[buffer], access, pool: plan.pools[pool], offset}));
    /** @type {Edge[]} */
    this.before = [];
    /** @type {Edge[]} */
    this.after = [];
    this.isMove = this.kind !== "call" && this.kind !== "join";
    this.fill = this.isMove ? SPILL_FILL : fillFor(fn);
    /** Where the graph panel draws it. */
    this.x = this.y = 0;
  }
}

const steps = plan.steps.map((row) => new Step(row));
steps.forEach((step) => step.operands.forEach((operand) => operand.buffer.users.push(step)));

/** @type {Edge[]} */
const edges = plan.edges.map(([from, to, kind, buffer]) =>
  ({from: steps[from], to: steps[to], kind: plan.edgeKinds[kind], buffer: buffers[buffer]}));
for (const edge of edges) {
  edge.from.after.push(edge);
  edge.to.before.push(edge);
}

/** @type {Placement[]} */
const placements = plan.placements.map(([buffer, pool, offset, size, from, to]) =>
  ({buffer: buffers[buffer], pool: plan.pools[pool], offset, size, from, to}));
placements.forEach((placement) => buffers[placement.buffer.root].placements.push(placement));

/** What the user has picked or searched for. While `lit` has members, everything else is faded. */
const attention = {
  /** @type {Subject | undefined} */
  subject: undefined,
  /** @type {Set<Subject | Placement>} */
  lit: new Set(),
  /** @type {Edge[]} */
  edges: [],
};

/** @param {Subject | Placement} item */
function isFaded(item) {
  return attention.lit.size > 0 && !attention.lit.has(item);
}

/** The placements that hold a buffer's bytes, under whatever name.
 * @param {PlanBuffer} buffer */
function placementsOf(buffer) {
  const family = buffers[buffer.root].placements;
  const own = family.filter((placement) => placement.buffer === buffer);
  return own.length > 0 ? own : family;
}

/** @param {Step} step */
function placementsUsedBy(step) {
  return step.operands.flatMap(({buffer, pool, offset}) =>
    buffers[buffer.root].placements.filter((held) =>
      held.pool === pool && held.from <= step.to && step.from <= held.to &&
      held.offset < offset + buffer.size && offset < held.offset + held.size));
}
