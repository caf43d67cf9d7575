const POINT_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const USUAL_AXES = { x: ["keyness", "log_ratio", "score"], y: ["phraseness", "frequency"] };
const AXIS_TITLES = { shape: "shape (a heuristic for how term-like it is)", log_ratio: "log ratio" };

/** Two of a list's columns against each other. */
class PlotView {
  constructor(list) {
    const controls = new Controls();
    Object.assign(this, { list, controls, filters: new Filters(list), hasChanged: changeWatcher(), current: null });
    const numbers = list.columns.filter(({ kind }) => kind !== "text").map(({ name }) => name);
    const axis = (text, name) => controls.choice(text, name, numbers, USUAL_AXES[name].find((own) => list.has(own)));
    this.status = element("span", { role: "status" });
    this.tip = element("div", { class: "tip", role: "status", hidden: true });
    this.ring = element("div", { class: "ring", hidden: true });
    this.drawing = element("div");
    this.frame = element(
      "div",
      {
        class: "plot",
        tabindex: 0,
        role: "application",
        "aria-label": "The plot. The arrow keys go through the points by rank, and Enter opens one.",
        onpointermove: (event) => this.point(this.scatter.rowAt(event)),
        onpointerleave: () => this.point(null),
        onclick: (event) => this.open(this.scatter.rowAt(event)),
      },
      this.drawing,
      this.ring,
      this.tip,
    );
    const options = element("span", { class: "options" }, axis("Across", "x"), axis("Up", "y"), figureButtons(this.frame, "plot"));
    const status = element("p", { class: "note status" }, this.status, options);
    this.node = element("section", { class: "view" }, this.filters.node, status, this.frame);
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  show(state) {
    const { list } = this;
    const { x, y } = this.controls.show(state);
    if (this.hasChanged(x, y, this.filters.show(state))) {
      this.names = [x, y];
      const isFinite = (row) => this.names.every((name) => Math.abs(list.value(name, row) ?? Infinity) < 1e308);
      this.all = list.rows.filter(isFinite);
      this.rows = this.filters.apply(this.all);
      const lacking = list.rows.length - this.all.length;
      this.status.textContent =
        `${list.title}: ${counted(this.rows.length, "point")}; the best are named.` +
        (lacking ? ` ${counted(lacking, "row")} without both values cannot be drawn.` : "");
      this.draw();
    }
    const row = list.rowAt(state);
    const isOpen = this.rows.includes(row);
    this.mark(isOpen ? row : this.rows.includes(this.current) ? this.current : null);
    return isOpen && { list, row };
  }

  draw() {
    const { clientWidth, clientHeight } = this.frame;
    if (!clientWidth || matchMedia("print").matches) return;
    this.scatter = new Scatter(this.list, this.names, this.all, this.rows, clientWidth, clientHeight);
    refill(this.drawing, this.scatter.node);
    this.mark(this.current);
    this.point(null);
  }

  mark(row) {
    this.current = row;
    this.ring.hidden = row === null || !this.scatter;
    if (this.ring.hidden) return;
    const [x, y] = this.scatter.position(row);
    Object.assign(this.ring.style, { left: `${x}px`, top: `${y}px` });
  }

  point(row) {
    const { list, tip, scatter } = this;
    tip.hidden = row === null;
    this.frame.style.cursor = tip.hidden ? "" : "pointer";
    if (tip.hidden) return;
    const figures = ["rank", ...this.names].map((name) => `${name} ${list.shown(name, row)}`);
    refill(tip, corpusText(list.phrases[row]), element("div", { class: "note" }, figures.join(" · ")));
    const [x, y] = scatter.position(row);
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(x + 12, scatter.width - tip.offsetWidth - 1))}px`;
    tip.style.top = `${y > scatter.height / 2 ? y - tip.offsetHeight - 12 : y + 12}px`;
  }

  open(row, series = null) {
    if (row !== null) address.change(this.list.addressOf(row), series);
  }

  focus() {
    this.frame.focus();
  }

  /** Whether the key was used. */
  onKey({ key, target }) {
    if (target !== this.frame || !this.rows.length) return false;
    if (key === "Enter") this.open(this.current);
    if (!(key in POINT_STEPS)) return key === "Enter";
    const place = this.rows.indexOf(this.current) + POINT_STEPS[key];
    this.mark(this.rows[Math.min(Math.max(place, 0), this.rows.length - 1)]);
    if (detail.isOpen) this.open(this.current, "rows");
    this.point(this.current);
    return true;
  }
}
