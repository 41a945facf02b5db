// A canvas that zooms and pans. A frame paints only what is in view, and one box for each pixel.

/**
 * @typedef {{left: number, top: number, width: number, height: number}} Box
 * @typedef {Box & {subject?: Subject, tip: () => string}} Target
 */

/** The visible part of a range of numbers. Panels that share one move together. */
class Axis {
  /** @param {number} size @param {number} leastSpan */
  constructor(size, leastSpan) {
    this.size = this.span = Math.max(size, 1);
    this.leastSpan = Math.min(leastSpan, this.size);
    this.from = 0;
  }

  /** @param {number} from @param {number} span */
  show(from, span) {
    this.span = Math.min(Math.max(span, this.leastSpan), this.size);
    this.from = Math.min(Math.max(from, 0), this.size - this.span);
  }

  /** Keeps the point at `share` of the view in place.
   * @param {number} factor @param {number} share */
  zoom(factor, share) {
    const point = this.from + share * this.span;
    this.show(0, this.span / factor);
    this.show(point - share * this.span, this.span);
  }

  /** Centres a range, unless it can be seen well already.
   * @param {number} from @param {number} to @param {number} mostSpan */
  reveal(from, to, mostSpan) {
    if (to < this.from || from > this.from + this.span || this.span > mostSpan) {
      this.show(0, Math.min(this.span, mostSpan));
      this.show((from + to - this.span) / 2, this.span);
    }
  }

  /** At most about `count` round numbers in view.
   * @param {number} count @param {number[]} bases */
  ticks(count, bases) {
    let step = 1;
    for (let i = 0; step * count < this.span; i++) {
      step *= bases[i % bases.length];
    }
    const first = Math.ceil(this.from / step);
    const length = Math.floor((this.from + this.span) / step) - first + 1;
    return Array.from({length}, (_, i) => (first + i) * step);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {string} [text] @param {string} [className]
 */
function append(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

/** @type {Panel[]} */
const panels = [];
let frameIsDue = false;

function repaint() {
  if (!frameIsDue) {
    frameIsDue = true;
    requestAnimationFrame(() => {
      frameIsDue = false;
      panels.forEach((panel) => panel.paint());
    });
  }
}

class Panel {
  /**
   * @param {{title: string, height: number, x: Axis, y: Axis, legend: string[][],
   *          zoomsBoth?: boolean, gutter?: number, footer?: number}} shape
   */
  constructor({title, height, x, y, legend, zoomsBoth = false, gutter = 0, footer = 0}) {
    this.x = x;
    this.y = y;
    this.zoomsBoth = zoomsBoth;
    this.gutter = gutter;
    this.width = 1;
    this.height = height;
    this.footer = footer;
    /** @type {Target[]} */
    this.targets = [];
    this.painted = new Uint8Array(0);
    this.fill = "";

    const section = append(byId("panels"), "section");
    this.addBar(append(section, "div", "", "bar"), title, legend);
    this.canvas = append(section, "canvas");
    this.canvas.style.height = `${height + footer}px`;
    this.canvas.setAttribute("aria-label", title);
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.listen();
    panels.push(this);
  }

  /** @param {HTMLElement} bar @param {string} title @param {string[][]} legend */
  addBar(bar, title, legend) {
    append(bar, "h2", title);
    const keys = append(bar, "span", "", "legend");
    for (const [label, colour] of legend) {
      append(keys, "i").style.background = colour;
      append(keys, "span", label);
    }
    append(bar, "button", "+").onclick = () => this.zoom(2, 0.5, 0.5, true, this.zoomsBoth);
    append(bar, "button", "−").onclick = () => this.zoom(0.5, 0.5, 0.5, true, true);
    append(bar, "button", "Fit").onclick = () => this.zoom(0, 0, 0, true, true);
  }

  /** @param {number} factor @param {number} across @param {number} down
   * @param {boolean} inX @param {boolean} inY */
  zoom(factor, across, down, inX, inY) {
    this.x.zoom(inX ? factor : 1, across);
    this.y.zoom(inY ? factor : 1, down);
    repaint();
  }

  listen() {
    let travel = 0;
    this.canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const factor = 1.25 ** -Math.sign(event.deltaY || event.deltaX);
      this.zoom(factor, (event.offsetX - this.gutter) / this.width, event.offsetY / this.height,
        !event.shiftKey, event.shiftKey || this.zoomsBoth);
    }, {passive: false});
    this.canvas.onpointerdown = (event) => {
      travel = 0;
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (event.buttons) {
        travel += Math.abs(event.movementX) + Math.abs(event.movementY);
        this.x.show(this.x.from - event.movementX * this.x.span / this.width, this.x.span);
        this.y.show(this.y.from - event.movementY * this.y.span / this.height, this.y.span);
        repaint();
      }
      showTip(event, event.buttons ? undefined : this.targetAt(event));
    };
    this.canvas.onpointerleave = (event) => showTip(event, undefined);
    this.canvas.onclick = (event) => {
      if (travel < 4) {
        const {subject} = this.targetAt(event) || {subject: undefined};
        panels.filter((panel) => panel.x !== this.x).forEach((panel) => subject && panel.reveal(subject));
        select(subject);
      }
    };
  }

  /** The topmost box under the pointer, else one that is close.
   * @param {MouseEvent} event */
  targetAt({offsetX, offsetY}) {
    /** @param {number} margin */
    const within = (margin) => this.targets.filter(({left, top, width, height}) =>
      offsetX >= left - margin && offsetX <= left + width + margin &&
      offsetY >= top - margin && offsetY <= top + height + margin).pop();
    return within(0) || within(3);
  }

  /** @param {number} value */
  across(value) {
    return this.gutter + (value - this.x.from) * this.width / this.x.span;
  }

  /** @param {number} value */
  down(value) {
    return (value - this.y.from) * this.height / this.y.span;
  }

  /** The pixels of a rectangle, if any are in view. It has at least one.
   * @param {number} x0 @param {number} x1 @param {number} y0 @param {number} y1
   * @returns {Box | undefined} */
  boxOf(x0, x1, y0, y1) {
    const left = Math.round(Math.max(this.across(x0), this.gutter));
    const right = Math.round(Math.min(this.across(x1), this.gutter + this.width));
    const top = Math.round(Math.max(this.down(y0), 0));
    const bottom = Math.round(Math.min(this.down(y1), this.height));
    if (right < left || bottom < top) {
      return undefined;
    }
    return {left, top, width: Math.max(right - left, 1), height: Math.max(bottom - top, 1)};
  }

  /** False for a sliver on a pixel that another has taken.
   * @param {Box} box */
  claim(box) {
    const pixel = box.top * (this.width + 1) + box.left - this.gutter;
    if (box.width > 1 || !this.painted[pixel]) {
      this.painted[pixel] = 1;
      return true;
    }
    return false;
  }

  /** Setting a style costs more than filling a box.
   * @param {string} fill */
  setFill(fill) {
    if (fill !== this.fill) {
      this.pen.fillStyle = this.fill = fill;
    }
  }

  /** @param {Target} box @param {string} fill @param {string} label @param {boolean} faded */
  block(box, fill, label, faded) {
    const {left, top, width, height} = box;
    const isMarked = attention.lit.size > 0 && !faded;
    this.targets.push(box);
    this.setFill(faded ? "#e1e6ec" : fill);
    this.pen.fillRect(left, top, width - Number(width > 3), height - Number(height > 3));
    if (isMarked) {
      this.pen.strokeStyle = INK;
      this.pen.lineWidth = box.subject && box.subject === attention.subject ? 2.5 : 0.5;
      this.pen.strokeRect(left, top, width - Number(width > 3), height - Number(height > 3));
    }
    if (width > 24 && height > 11) {
      this.label(label, left + width / 2, top + height / 2, width - 6, faded ? "#7b8794" : INK);
    }
  }

  /** Keeps the end of a long name, which is where names differ.
   * @param {string} text @param {number} x @param {number} y @param {number} room
   * @param {string} colour @param {CanvasTextAlign} [align] */
  label(text, x, y, room, colour, align = "center") {
    const length = Math.floor(room / 6.2);
    this.setFill(colour);
    this.pen.textAlign = align;
    this.pen.fillText(text.length > length ? `…${text.slice(1 - length)}` : text, x, y, room);
  }

  /** @param {number[][]} segments in pixels @param {string} colour @param {number} thickness */
  lines(segments, colour, thickness) {
    this.pen.strokeStyle = colour;
    this.pen.lineWidth = thickness;
    this.pen.beginPath();
    for (const [x0, y0, x1, y1, bend] of segments) {
      this.pen.moveTo(x0, y0);
      if (bend) {
        this.pen.quadraticCurveTo((x0 + x1) / 2, (y0 + y1) / 2 - bend, x1, y1);
      } else {
        this.pen.lineTo(x1, y1);
      }
    }
    this.pen.stroke();
  }

  /** @param {Edge[]} list @param {(edge: Edge) => number[]} place @param {number} thickness */
  edgeLines(list, place, thickness) {
    for (const kind of plan.edgeKinds) {
      this.pen.setLineDash(kind === "RAW" || list.length > 500 ? [] : [5, 3]);
      this.lines(list.filter((edge) => edge.kind === kind).map(place), EDGE_COLOURS[kind], thickness);
    }
    this.pen.setLineDash([]);
  }

  paint() {
    const {top, bottom, width} = this.canvas.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight) {
      return;
    }
    this.width = Math.max(Math.floor(width) - this.gutter - 10, 1);
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round((this.height + this.footer) * devicePixelRatio);
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "11px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    this.fill = "";
    this.targets = [];
    this.painted = new Uint8Array((this.width + 1) * (this.height + 1));
    this.drawScales();
    this.pen.beginPath();
    this.pen.rect(this.gutter, 0, this.width + 1, this.height);
    this.pen.clip();
    this.draw();
  }

  drawScales() {}

  draw() {}

  /** Brings the picked op or buffer into view.
   * @param {Subject} _subject */
  reveal(_subject) {}
}

/** @param {MouseEvent} event @param {Target | undefined} target */
function showTip(event, target) {
  const tip = byId("tip");
  tip.hidden = !target;
  if (target) {
    tip.textContent = target.tip();
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  }
}

/** What is lit comes last, to be drawn on top.
 * @template {Subject | Placement} Item
 * @param {Item[]} items */
function litLast(items) {
  return attention.lit.size ? items.filter(isFaded).concat(items.filter((item) => !isFaded(item))) : items;
}
