// The headline figures, and the panels that this plan calls for.

/** @param {string} title @param {number} value @param {string} noun @param {number} bound */
function addFigure(title, value, noun, bound) {
  const figure = append(byId("figures"), "div", "", value <= bound ? "figure least" : "figure");
  const excess = value < 2 * bound ? `${(100 * (value / bound - 1)).toFixed(1)}% over the ` : "";
  append(figure, "small", title);
  append(figure, "b", amount(value, noun));
  append(figure, "small", value <= bound ? "meets its lower bound" : `${excess}lower bound of ${amount(bound)}`);
}

function showFigures() {
  document.title = `${plan.name}: schedc plan`;
  byId("name").textContent = plan.name;
  const usesWorkers = steps.some((step) => step.lane >= 0 && step.lane < plan.workers);
  byId("summary").textContent = [
    amount(plan.opCount, "op"), amount(edges.length, "edge"),
    ...usesWorkers ? [amount(plan.workers, "worker"), `${plan.mode} mode`] : [],
    `objective ${plan.objective}`,
  ].join(" · ");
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

/** Timed boards idle for most of a run, and at full width their instructions would be too thin to
 * see. So the view opens on the work before the first long silence, if there is one. */
function skipSilence() {
  let end = 0;
  for (const step of [...steps].sort((a, b) => a.from - b.from)) {
    if (end > 0 && step.from > 20 * end) {
      time.show(0, 1.05 * end);
      return;
    }
    end = Math.max(end, step.to);
  }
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
skipSilence();
listenToKeys();
select(undefined);
