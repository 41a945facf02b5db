// Search, and the details of the picked op or buffer.

const LISTED_LIMIT = 100;
const ACCESS_NAMES = ["", "reads", "writes", "updates"];

/** @param {HTMLElement} parent @param {string} title
 * @param {{subject: Subject, note: string}[]} rows */
function list(parent, title, rows) {
  if (rows.length > 0) {
    append(parent, "h3", `${title} (${amount(rows.length)})`);
  }
  for (const {subject, note} of rows.slice(0, LISTED_LIMIT)) {
    const button = append(parent, "button");
    append(button, "span", subject.name);
    append(button, "small", note);
    button.onclick = () => {
      panels.forEach((panel) => panel.reveal(subject));
      select(subject);
    };
  }
  if (rows.length > LISTED_LIMIT) {
    append(parent, "small", `and ${amount(rows.length - LISTED_LIMIT)} more`);
  }
}

/** @param {Step} step */
function windowText(step) {
  const [open, close] = step.window || [];
  const deadline = `, deadline ${amount(close)}, slack ${amount(close - step.to)}`;
  return `may start at ${amount(open)}${close < 0 ? "" : deadline}`;
}

/** @param {{pool?: Pool, offset: number}} address */
function addressText({pool, offset}) {
  return pool ? `at ${pool.name} + ${amount(offset)}` : "in the caller's memory";
}

/** @param {Edge} edge */
function edgeText(edge) {
  return edge.kind + (edge.buffer ? ` on ${edge.buffer.name}` : "");
}

/** @param {HTMLElement} details @param {Step} step */
function describeStep(details, step) {
  const {before, after} = steps[step.node];
  const place = step.lane < 0 ? "" : ` on ${plan.lanes[step.lane]}`;
  append(details, "p", `${step.kind === "call" ? `${step.fn}()` : step.kind}${place}, depth ${step.depth}`);
  append(details, "p", `${amount(step.to - step.from, "cycle")}: ${amount(step.from)} to ${amount(step.to)}`);
  if (step.window) {
    append(details, "p", `It ${windowText(step)}`);
  }
  list(details, "Buffers", step.operands.map((operand) => ({
    subject: operand.buffer,
    note: `${ACCESS_NAMES[operand.access]} ${amount(operand.buffer.size, "byte")} ${addressText(operand)}`,
  })));
  list(details, "Waits for", before.map((edge) => ({subject: edge.from, note: edgeText(edge)})));
  list(details, "Holds up", after.map((edge) => ({subject: edge.to, note: edgeText(edge)})));
  attention.edges = before.concat(after);
  attention.lit = new Set([step, steps[step.node], ...placementsUsedBy(step),
    ...attention.edges.flatMap((edge) => [edge.from, edge.to])]);
}

/** @param {HTMLElement} details @param {PlanBuffer} buffer */
function describeBuffer(details, buffer) {
  const root = buffers[buffer.root];
  const held = placementsOf(buffer);
  append(details, "p", `${buffer.role}, ${amount(buffer.size, "byte")}`);
  for (const placement of held.slice(0, LISTED_LIMIT)) {
    append(details, "p", `${addressText(placement)} from ${amount(placement.from)} to ${amount(placement.to)}`);
  }
  list(details, "Alias of", root === buffer ? [] : [{subject: root, note: amount(root.size, "byte")}]);
  list(details, "Used by", buffer.users.map((step) => ({subject: step, note: `at ${amount(step.from)}`})));
  attention.lit = new Set([buffer, ...held, ...buffer.users]);
}

/** @param {Subject | undefined} subject */
function select(subject) {
  const details = byId("details");
  details.textContent = "";
  Object.assign(attention, {subject, lit: new Set(), edges: []});
  if (!subject) {
    append(details, "small", "Click an op or a buffer to see its edges and bytes. Scroll to zoom, " +
      "with Shift for addresses and lanes. Drag to pan. Esc clears.");
  } else {
    append(details, "h2", subject.name);
    if (subject instanceof Step) {
      describeStep(details, subject);
    } else {
      describeBuffer(details, subject);
    }
  }
  repaint();
}

/** Lights what matches, and lists it with exact matches first.
 * @param {string} query */
function search(query) {
  const wanted = query.trim().toLowerCase();
  const has = (/** @type {string} */ text) => wanted !== "" && text.toLowerCase().includes(wanted);
  const foundSteps = steps.filter((step) => step.node >= 0 && (has(step.name) || has(step.fn)));
  const foundBuffers = buffers.filter((buffer) => has(buffer.name));
  const rows = [
    ...foundSteps.map((step) => ({subject: step, note: step.fn})),
    ...foundBuffers.map((buffer) => ({subject: buffer, note: amount(buffer.size, "byte")})),
  ];
  rows.sort((a, b) => Number(b.subject.name.toLowerCase() === wanted) -
                      Number(a.subject.name.toLowerCase() === wanted));
  byId("matches").textContent = wanted && rows.length === 0 ? "Nothing matches." : "";
  list(byId("matches"), "Matches", rows);
  select(undefined);
  attention.lit = new Set([...foundSteps, ...placements.filter(({buffer}) => has(buffer.name))]);
}
