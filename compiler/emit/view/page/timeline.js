// Steps by unit against time, with their windows and the syncs between epochs.

const time = new Axis(plan.end, 2);
const WINDOW_COLOUR = "#b0245c";
const SYNC_COLOUR = "#17703b";

/** A panel whose x axis is the plan's time. */
class TimePanel extends Panel {
  /** @param {string} title @param {number} height @param {Axis} y @param {string[][]} legend */
  constructor(title, height, y, legend) {
    super({title, height, x: time, y, legend, gutter: 92, footer: 20});
  }

  drawScales() {
    const ticks = time.ticks(this.width / 110, [2, 2.5, 2]);
    const rule = (/** @type {number} */ at) => [this.across(at), 0, this.across(at), this.height + 4];
    this.lines(ticks.map(rule), "#e6eaef", 1);
    for (const tick of ticks.filter((at) => this.across(at) < this.gutter + this.width - 20)) {
      this.label(amount(tick), this.across(tick), this.height + 11, 110, "#586575");
    }
    const syncs = plan.epochs.slice(1).filter((at) => at >= time.from && at <= time.from + time.span);
    this.lines(syncs.map(rule), SYNC_COLOUR, 1.5);
  }

  /** @param {string} text @param {number} y */
  gutterLabel(text, y) {
    if (y >= 0 && y <= this.height) {
      this.label(text, this.gutter - 6, Math.max(y, 6), this.gutter - 10, "#586575", "right");
    }
  }
}

/** @param {Step} step */
function stepTip(step) {
  return `${step.name}: ${amount(step.from)} to ${amount(step.to)}`;
}

class TimelinePanel extends TimePanel {
  constructor() {
    const shown = steps.filter((step) => step.lane >= 0);
    const lanes = [...new Set(shown.map((step) => step.lane))].sort((a, b) => a - b);
    const windowed = shown.filter((step) => step.window);
    const legend = [
      ...shown.some((step) => step.isMove) ? [["spill or reload", SPILL_FILL]] : [],
      ...windowed.length > 0 ? [["window, up to its deadline", WINDOW_COLOUR]] : [],
      ...plan.epochs.length > 1 ? [["sync", SYNC_COLOUR]] : [],
    ];
    const height = Math.min(Math.max(lanes.length, 1) * (windowed.length > 0 ? 48 : 30), 400);
    super("Timeline, in cycles", height, new Axis(lanes.length, 2), legend);
    this.shown = shown;
    this.lanes = lanes;
    this.rows = new Map(lanes.map((lane, row) => [lane, row]));
    this.windowed = windowed;
    this.inset = windowed.length > 0 ? 0.45 : 0.1;
  }

  /** @param {Step} step */
  rowOf(step) {
    return this.rows.get(step.lane) || 0;
  }

  drawScales() {
    super.drawScales();
    const stride = Math.ceil(12 * this.y.span / this.height);
    for (let row = 0; row < this.lanes.length; row += stride) {
      this.gutterLabel(plan.lanes[this.lanes[row]], this.down(row + (this.inset + 0.9) / 2));
    }
  }

  /** Windows overlap, so they take turns on four tracks above the lane. */
  drawWindows() {
    this.windowed.forEach((step, index) => {
      const [open, close] = step.window || [];
      const y = this.rowOf(step) + 0.08 + 0.09 * (index % 4);
      const box = this.boxOf(open, close < 0 ? plan.end : close, y, y);
      if (box && !isFaded(step) && this.claim(box)) {
        this.setFill(WINDOW_COLOUR);
        this.pen.fillRect(box.left, box.top, box.width, 1);
        this.pen.fillRect(this.across(close) - 1, box.top - 2, close < 0 ? 0 : 2, 6);
        this.targets.push({...box, subject: step, tip: () => `${step.name}: ${windowText(step)}`});
      }
    });
  }

  draw() {
    for (const step of litLast(this.shown)) {
      const row = this.rowOf(step);
      const box = this.boxOf(step.from, step.to, row + this.inset, row + 0.9);
      if (box && (this.claim(box) || attention.lit.has(step))) {
        this.block({...box, subject: step, tip: () => stepTip(step)}, step.fill, step.name, isFaded(step));
      }
    }
    this.drawWindows();
    const middle = (/** @type {Step} */ step) => this.down(this.rowOf(step) + (this.inset + 0.9) / 2);
    this.edgeLines(attention.edges.filter(({from, to}) => from.lane >= 0 && to.lane >= 0),
      ({from, to}) => [this.across(from.to) - 3, middle(from), this.across(to.from) + 3, middle(to)], 1.5);
  }

  /** @param {Subject} subject */
  reveal(subject) {
    const step = subject instanceof Step ? subject : subject.users[0];
    if (step) {
      time.reveal(step.from, step.to, 100 * Math.max(step.to - step.from, 1));
      this.y.reveal(this.rowOf(step), this.rowOf(step) + 1, 40);
    }
  }
}
