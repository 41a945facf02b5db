// The headline figures, and the panels that this plan calls for.

/** @param {string} title @param {number} value @param {string} noun @param {number} bound */
function addFigure(title, value, noun, bound) {
  const figure = append(byId("figures"), "div", "", value <= bound ? "figure least" : "figure");
  const excess = bound > 0 ? `${(100 * (value / bound - 1)).toFixed(1)}% over the ` : "";
  append(figure, "small", title);
  append(figure, "b", amount(value, noun));
  append(figure, "small", value <= bound ? "meets its lower bound" : `${excess}bound of ${amount(bound)}`);
}

function showFigures() {
  document.title = `${plan.name}: schedc plan`;
  byId("name").textContent = plan.name;
  byId("summary").textContent = [amount(plan.opCount, "op"), amount(edges.length, "edge"),
    amount(plan.workers, "worker"), `${plan.mode} mode`, `objective ${plan.objective}`].join(" · ");
  addFigure("Makespan", plan.makespan, "cycle", plan.makespanBound);
  if (plan.traffic > 0) {
    addFigure("Spill traffic", plan.traffic, "byte", plan.trafficBound);
  }
  for (const {name, size, bound, capacity} of plan.pools.filter((pool) => pool.size > 0)) {
    addFigure(capacity < 0 ? name : `${name}, of ${amount(capacity)}`, size, "byte", bound);
  }
}

function showPanels() {
  const used = plan.pools.filter((pool) => pool.size > 0);
  if (plan.modules.length > 0) {
    new ArrayPanel();
  }
  new TimelinePanel();
  used.forEach((pool) => new MemoryPanel(pool, used.length > 1 ? 120 : 250));
  new GraphPanel();
  addEventListener("resize", repaint);
  addEventListener("scroll", repaint);
}

function listenToKeys() {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  box.oninput = () => search(box.value);
  addEventListener("keydown", (event) => {
    const first = byId("matches").querySelector("button");
    if (event.key === "Escape") {
      box.value = "";
      search("");
    } else if (event.key === "Enter" && event.target === box && first) {
      first.click();
    } else if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
    }
  });
}

showFigures();
showPanels();
listenToKeys();
select(undefined);
