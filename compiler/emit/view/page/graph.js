// The graph, a column for each depth.

/** More edges than this in view would hide the ops and slow the frame, so only some are drawn. */
const DRAWN_EDGE_LIMIT = 2500;

/** Puts each node near the mean row of its predecessors. Returns the count of rows.
 * @param {Step[]} nodes */
function layOut(nodes) {
  /** @type {Step[][]} */
  const columns = [];
  for (const node of nodes) {
    const column = 2 * node.depth + Number(node.kind === "join");
    (columns[column] = columns[column] || []).push(node);
  }
  const rows = columns.reduce((most, column) => Math.max(most, column.length), 1);
  columns.forEach((column, index) => {
    for (const node of column) {
      node.x = index / 2 - 0.5;
      node.y = node.before.reduce((sum, edge) => sum + edge.from.y, 0) / (node.before.length || 1);
    }
    column.sort((upper, lower) => upper.y - lower.y);
    column.forEach((node, row) => {
      node.y = (rows - column.length) / 2 + row + 0.5;
    });
  });
  return rows;
}

class GraphPanel extends Panel {
  constructor() {
    const nodes = steps.filter((step, id) => step.node === id);
    const rows = layOut(nodes);
    const depth = nodes.reduce((most, node) => Math.max(most, node.depth), 1);
    const kinds = new Set(edges.map((edge) => edge.kind));
    const height = Math.min(Math.max(44 * rows, 90), 280);
    super({
      title: "Graph, by depth", height, gutter: 10, footer: 6, zoomsBoth: true,
      x: new Axis(depth, 5), y: new Axis(rows, height / 44),
      legend: plan.edgeKinds.filter((kind) => kinds.has(kind)).map((kind) => [kind, EDGE_COLOURS[kind]]),
    });
    this.nodes = nodes;
  }

  /** Half a node's width.
   * @param {Step} node */
  static reach(node) {
    return node.kind === "join" ? 0.03 : 0.36;
  }

  /** @param {Edge[]} list @param {number} thickness */
  drawEdges(list, thickness) {
    const inView = list.filter(({from, to}) =>
      from.x < this.x.from + this.x.span && to.x > this.x.from &&
      Math.min(from.y, to.y) < this.y.from + this.y.span && Math.max(from.y, to.y) > this.y.from);
    const stride = Math.ceil(inView.length / DRAWN_EDGE_LIMIT);
    this.edgeLines(inView.filter((_, index) => index % stride === 0), ({from, to}) => [
      this.across(from.x + GraphPanel.reach(from)), this.down(from.y),
      this.across(to.x - GraphPanel.reach(to)), this.down(to.y),
      // A straight edge would seem to end at each node that it passes behind.
      to.x - from.x > 1 && inView.length < 500 ? 0.9 * this.height / this.y.span : 0,
    ], thickness);
    return stride;
  }

  draw() {
    this.pen.globalAlpha = attention.lit.size > 0 ? 0.15 : 0.7;
    const stride = this.drawEdges(edges, 1);
    this.pen.globalAlpha = 1;
    this.drawEdges(attention.edges, 2);
    for (const node of litLast(this.nodes)) {
      const reach = GraphPanel.reach(node);
      const box = this.boxOf(node.x - reach, node.x + reach, node.y - 0.27, node.y + 0.27);
      if (box && (this.claim(box) || attention.lit.has(node))) {
        this.block({...box, subject: node, tip: () => stepTip(node)}, node.fill, node.name, isFaded(node));
      }
    }
    if (stride > 1) {
      this.label(`One edge in ${stride} is drawn; zoom in for all`, this.gutter, 8, 400, INK, "left");
    }
  }

  /** @param {Subject} subject */
  reveal(subject) {
    if (subject instanceof Step) {
      const node = steps[subject.node];
      this.x.reveal(node.x, node.x, 16);
      this.y.reveal(node.y, node.y, 14);
    }
  }
}
