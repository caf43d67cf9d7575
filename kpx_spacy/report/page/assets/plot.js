const PLOT_MARGIN = { left: 62, right: 18, top: 14, bottom: 44 };
const LABELS_TRIED = 150;
const REACH_PIXELS = 14;
const POINT_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** From values to 0..1. Where a few outliers would squeeze the rest, it turns logarithmic. */
function axisOf(values) {
  const sorted = Float64Array.from(values).sort();
  const at = (share) => sorted[Math.floor(share * (sorted.length - 1))];
  const [low, high, bulk] = [at(0), at(1), at(0.9) - at(0.1)];
  const isLog = bulk > 0 && high - low > 15 * bulk;
  const bend = isLog ? (value) => Math.asinh((10 * value) / bulk) : (value) => value;
  const span = bend(high) - bend(low);
  const place = (value) => (span ? 0.03 + (0.94 * (bend(value) - bend(low))) / span : 0.5);
  const ticks = [];
  if (isLog) {
    ticks.push(0);
    for (let size = 10 ** Math.ceil(Math.log10(bulk / 10)); size <= Math.max(high, -low); size *= 10) ticks.push(size, -size);
  } else if (span) {
    const power = 10 ** Math.floor(Math.log10(span / 6));
    const step = power * [1, 2, 5, 10].find((factor) => span / (power * factor) <= 8);
    for (let n = Math.floor(low / step); n * step <= high + step; n++) ticks.push(n * step);
  } else {
    ticks.push(low);
  }
  return { place, isLog, ticks: ticks.filter((tick) => place(tick) >= 0 && place(tick) <= 1) };
}

/** Keyness against phraseness, with a point for each row that has both. */
class PlotView {
  constructor(list, detail) {
    Object.assign(this, { list, detail, current: null });
    const isFinite = (name, row) => Math.abs(list.value(name, row) ?? Infinity) < 1e308;
    this.all = [...list.spread.keys()].filter((row) => isFinite("keyness", row) && isFinite("phraseness", row));
    [this.x, this.y] = ["keyness", "phraseness"].map((name) => axisOf(this.all.map((row) => list.value(name, row))));
    this.filters = new Filters(list, () => this.refresh());
    this.status = element("span", { role: "status" });
    this.tip = element("div", { class: "tip", role: "status", hidden: true });
    this.canvas = element("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "Keyness against phraseness. The arrow keys go through the points by rank, and Enter opens one.",
      onpointermove: (event) => this.point(this.nearest(event)),
      onpointerleave: () => this.point(null),
      onclick: (event) => this.open(this.nearest(event)),
      onkeydown: (event) => this.onKey(event),
    });
    const frame = element("div", { class: "plot" }, this.canvas, this.tip);
    const status = element("p", { class: "note status" }, this.status);
    this.node = element("section", { id: "plot", class: "view" }, this.filters.node, status, frame);
    this.refresh();
    new ResizeObserver(() => this.draw()).observe(frame);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  refresh() {
    this.rows = this.filters.apply(this.all);
    if (!this.rows.includes(this.current)) this.current = null;
    const lacking = this.list.length - this.all.length;
    this.status.textContent =
      `${counted(this.rows.length, "key phrase")}; the best are named. Point at one, or use the arrow keys.` +
      (lacking ? ` ${counted(lacking, "row")} without both values cannot be drawn.` : "");
    this.draw();
  }

  pixelX(keyness) {
    return PLOT_MARGIN.left + this.x.place(keyness) * (this.width - PLOT_MARGIN.left - PLOT_MARGIN.right);
  }

  pixelY(phraseness) {
    return PLOT_MARGIN.top + (1 - this.y.place(phraseness)) * (this.height - PLOT_MARGIN.top - PLOT_MARGIN.bottom);
  }

  position(row) {
    return [this.pixelX(this.list.value("keyness", row)), this.pixelY(this.list.value("phraseness", row))];
  }

  draw() {
    const { canvas } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    if (!this.width) return;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const dot = (row, radius) => {
      pen.beginPath();
      pen.arc(...this.position(row), radius, 0, 2 * Math.PI);
      pen.fill();
    };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    this.drawAxes(pen, colour);
    pen.fillStyle = colour("accent");
    pen.globalAlpha = Math.min(0.7, Math.max(0.3, 25 / Math.sqrt(this.rows.length)));
    // Squares are several times quicker, and look alike when they are this small.
    if (this.rows.length > 5000) for (const [x, y] of this.rows.map((row) => this.position(row))) pen.fillRect(x - 1.25, y - 1.25, 2.5, 2.5);
    else for (const row of this.rows) dot(row, 2.75);
    pen.globalAlpha = 1;
    pen.fillStyle = colour("warm");
    const labels = this.placeLabels(pen);
    for (const { row } of labels) dot(row, 3);
    if (this.current !== null) dot(this.current, 6.5);
    Object.assign(pen, { textAlign: "left", fillStyle: colour("ink"), strokeStyle: colour("paper"), lineWidth: 3, lineJoin: "round" });
    for (const { text, left, y } of labels) {
      pen.strokeText(text, left, y);
      pen.fillText(text, left, y);
    }
    this.point(null);
  }

  drawAxes(pen, colour) {
    const { left, right, top, bottom } = PLOT_MARGIN;
    const floor = this.height - bottom;
    const mark = (tick, box, align, x, y) => {
      pen.fillStyle = colour(tick ? "rule" : "dull");
      pen.fillRect(...box);
      Object.assign(pen, { fillStyle: colour("faint"), textAlign: align });
      pen.fillText(Number(tick.toPrecision(3)), x, y);
    };
    for (const tick of this.x.ticks) {
      const x = Math.round(this.pixelX(tick));
      mark(tick, [x, top, 1, floor - top], "center", x, floor + 12);
    }
    for (const tick of this.y.ticks) {
      const y = Math.round(this.pixelY(tick));
      mark(tick, [left, y, this.width - left - right, 1], "right", left - 8, y);
    }
    const title = (name, axis) => `${name}${axis.isLog ? " (log scale)" : ""}`;
    Object.assign(pen, { fillStyle: colour("ink"), textAlign: "center" });
    pen.fillText(title("Keyness", this.x), (left + this.width) / 2, floor + 33);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText(title("Phraseness", this.y), -floor / 2, 10);
    pen.restore();
  }

  /** The best rows' names, as far as they fit without touching. */
  placeLabels(pen) {
    const labels = [];
    for (const row of this.rows.slice(0, LABELS_TRIED)) {
      const [x, y] = this.position(row);
      const text = this.list.value("phrase", row);
      const width = pen.measureText(text).width;
      const left = x + width + 8 < this.width ? x + 7 : x - 7 - width;
      const [from, to] = [Math.min(left, x) - 8, Math.max(left + width, x) + 8];
      const touches = labels.some((other) => Math.abs(other.y - y) < 17 && other.from < to && from < other.to);
      if (!touches) labels.push({ row, text, left, y, from, to });
    }
    return labels;
  }

  nearest({ offsetX, offsetY }) {
    let [best, least] = [null, REACH_PIXELS];
    for (const row of this.rows) {
      const [x, y] = this.position(row);
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [best, least] = [row, distance];
    }
    return best;
  }

  point(row) {
    const { list, tip } = this;
    tip.hidden = row === null;
    this.canvas.style.cursor = tip.hidden ? "" : "pointer";
    if (tip.hidden) return;
    const figures = ["rank", "keyness", "phraseness"].map((name) => `${name} ${list.shown(name, row)}`);
    tip.replaceChildren(corpusText(list.value("phrase", row)), element("div", { class: "note" }, figures.join(" · ")));
    const [x, y] = this.position(row);
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(x + 12, this.width - tip.offsetWidth - 1))}px`;
    tip.style.top = `${y > this.height / 2 ? y - tip.offsetHeight - 12 : y + 12}px`;
  }

  open(row) {
    if (row === null) return;
    this.current = row;
    this.detail.open(this.list, row, this.canvas, true);
    this.draw();
  }

  onKey(event) {
    if (event.key === "Enter") this.open(this.current);
    if (!(event.key in POINT_STEPS) || !this.rows.length) return;
    event.preventDefault();
    const place = this.rows.indexOf(this.current) + POINT_STEPS[event.key];
    this.current = this.rows[Math.min(Math.max(place, 0), this.rows.length - 1)];
    if (this.detail.isOpen) this.open(this.current);
    else this.draw();
    this.point(this.current);
  }
}
