// A loop nest's processing elements, with the modules that feed and drain them.

const MODULE_KINDS = ["feeder", "PE", "drain"];
const GROUP_COLOURS = ["#2a66d1", "#17703b", "#d3302f", "#8c4fc4", "#d97a00", "#0b7f88"];

/** @param {number} group */
function groupColour(group) {
  return GROUP_COLOURS[group % GROUP_COLOURS.length];
}

/**
 * A level of a group's modules is a row above the PEs or a column beside them. Where it has a module
 * for each PE, those sit on the PEs' corners.
 * @returns {{x: number, y: number, reach: number}[]}
 */
function placeModules() {
  /** @type {Map<string, Module[]>} */
  const levels = new Map();
  const keyOf = (/** @type {Module} */ module) => `${module.level} ${module.kind} ${module.group}`;
  for (const module of plan.modules) {
    levels.set(keyOf(module), levels.get(keyOf(module)) || []);
    (levels.get(keyOf(module)) || []).push(module);
  }
  const places = new Map();
  const taken = {rows: 0, columns: 0, corners: 0};
  for (const [, members] of [...levels].sort()) {
    const spansRows = members.some((module) => module.row > 0);
    const spansColumns = members.some((module) => module.column > 0);
    const isPe = members[0].level === 0;
    const side = spansRows && spansColumns ? "corners" : spansRows ? "columns" : "rows";
    const rank = isPe ? 0 : ++taken[side];
    for (const module of members) {
      const {column: x, row: y} = module;
      places.set(module, isPe ? {x, y, reach: 0.27} : {
        corners: {x: x + 0.6 - 0.22 * rank, y: y + 0.42, reach: 0.09},
        columns: {x: -0.3 - 0.6 * rank, y, reach: 0.2},
        rows: {x: spansColumns ? x : -0.9, y: -0.3 - 0.6 * rank, reach: 0.2},
      }[side]);
    }
  }
  const [left, top] = [1.3 + 0.6 * taken.columns, 0.7 + 0.6 * taken.rows];
  return plan.modules.map((module) => places.get(module))
    .map(({x, y, reach}) => ({x: x + left, y: y + top, reach}));
}

class ArrayPanel extends Panel {
  constructor() {
    const places = placeModules();
    const extent = (/** @type {"x" | "y"} */ axis) =>
      places.reduce((most, place) => Math.max(most, place[axis]), 0) + 0.7;
    const height = Math.round(Math.min(64 * extent("y"), 420));
    const count = plan.modules.filter((module) => module.level === 0).length;
    super({
      title: `Systolic array: ${amount(count, "PE")}`, height, gutter: 10, footer: 6, zoomsBoth: true,
      x: new Axis(Math.max(extent("x"), 10), 6), y: new Axis(extent("y"), 3),
      legend: plan.groups.map((name, group) => [name, groupColour(group)]),
    });
    this.places = places;
  }

  draw() {
    plan.groups.forEach((_, group) => {
      const shift = 3 * (group - (plan.groups.length - 1) / 2);
      const point = (/** @type {number} */ module) =>
        [this.across(this.places[module].x) + shift, this.down(this.places[module].y) + shift];
      const streams = plan.streams.filter((stream) => stream[2] === group);
      this.lines(streams.map(([from, to]) => [...point(from), ...point(to)]), groupColour(group), 1);
    });
    plan.modules.forEach((module, index) => {
      const {x, y, reach} = this.places[index];
      const box = this.boxOf(x - reach, x + reach, y - reach, y + reach);
      const tip = () => `${module.name}: ${MODULE_KINDS[module.kind]}, ${amount(module.slots, "slot")}`;
      if (box) {
        const isPe = module.level === 0;
        this.block({...box, tip}, isPe ? "#ccd5e0" : groupColour(module.group), isPe ? "PE" : "", false);
        if (!isPe && box.width > 20 && box.height > 11) {
          this.label(`L${module.level}`, this.across(x), this.down(y), 20, "white");
        }
      }
    });
  }
}
