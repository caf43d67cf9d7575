const PLOT_MARGIN = { left: 76, right: 18, top: 14, bottom: 48 };
const LABELS_TRIED = 150;
const REACH_PIXELS = 14;
// Points in one path do not darken each other, and a path for each would be slow.
const MOST_PATHS = 300;

/** From values to 0..1. Where a few outliers would squeeze the rest, it turns logarithmic. */
function axisOf(values, mostTicks) {
  const sorted = Float64Array.from(values).sort();
  const at = (share) => sorted[Math.floor(share * (sorted.length - 1))] ?? 0;
  const [low, high, bulk] = [at(0), at(1), at(0.9) - at(0.1)];
  const isLog = bulk > 0 && high - low > 15 * bulk;
  const bend = isLog ? (value) => Math.asinh((10 * value) / bulk) : (value) => value;
  const span = bend(high) - bend(low);
  const place = (value) => (span ? 0.03 + (0.94 * (bend(value) - bend(low))) / span : 0.5);
  let ticks = span ? roundTicks(low, high, mostTicks) : [low];
  if (isLog) {
    ticks = [0];
    const largest = Math.max(high, -low);
    for (let size = 10 ** Math.ceil(Math.log10(bulk / 10)); size <= largest; size *= 10) ticks.push(size, -size);
  }
  return { place, isLog, ticks: ticks.filter((tick) => place(tick) >= 0 && place(tick) <= 1) };
}

/** One column of a list against another, with a point for each of `rows`. The axes fit `all`. */
class Scatter {
  constructor(list, names, all, rows, width, height) {
    const { left, right, top, bottom } = PLOT_MARGIN;
    const axis = (name, mostTicks) => ({ name, ...axisOf(all.map((row) => list.value(name, row)), mostTicks) });
    const [x, y] = [axis(names[0], Math.min(8, width / 90)), axis(names[1], 8)];
    x.pixel = (value) => left + x.place(value) * (width - left - right);
    y.pixel = (value) => top + (1 - y.place(value)) * (height - top - bottom);
    Object.assign(this, { list, rows, width, height, x, y });
    this.labels = this.placeLabels();
    const title = `${list.title}: ${y.name} against ${x.name}`;
    this.node = sheet(width, height, title, this.drawAxes(), this.drawPoints(), this.drawLabels());
  }

  position(row) {
    return [this.x, this.y].map(({ name, pixel }) => rounded(pixel(this.list.value(name, row))));
  }

  drawAxes() {
    const { x, y, width, height } = this;
    const { left, right, top, bottom } = PLOT_MARGIN;
    const floor = height - bottom;
    const colour = (tick) => (tick ? INK.grid : INK.axis);
    const title = ({ name, isLog }) => `${AXIS_TITLES[name] ?? name}${isLog ? " (log scale)" : ""}`;
    return [
      x.ticks.map((tick) => [
        stroke([[x.pixel(tick), top], [x.pixel(tick), floor]], colour(tick)),
        label(tickText(tick), x.pixel(tick), floor + 12, { "text-anchor": "middle", fill: INK.faint }),
      ]),
      y.ticks.map((tick) => [
        stroke([[left, y.pixel(tick)], [width - right, y.pixel(tick)]], colour(tick)),
        label(tickText(tick), left - 8, y.pixel(tick), { "text-anchor": "end", fill: INK.faint }),
      ]),
      label(title(x), (left + width) / 2, floor + 33, { "text-anchor": "middle" }),
      upright([title(y)], 14, floor / 2),
    ];
  }

  dots(rows, size, colour, opacity) {
    const d = rows.map((row) => `M${this.position(row)}h0`).join("");
    return shape("path", { d, stroke: colour, "stroke-width": size, "stroke-linecap": "round", "stroke-opacity": opacity });
  }

  drawPoints() {
    const { rows } = this;
    const opacity = Math.min(0.7, Math.max(0.25, 20 / Math.sqrt(rows.length)));
    const paths = Map.groupBy(rows, (_, place) => place % MOST_PATHS).values();
    return Array.from(paths, (some) => this.dots(some, rows.length > 5000 ? 3 : 5.5, SERIES_COLOURS[0], opacity));
  }

  drawLabels() {
    const halo = { stroke: INK.paper, "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
    return [
      this.dots(this.labels.map(({ row }) => row), 6, SERIES_COLOURS[1], 1),
      this.labels.map(({ row, text, left, y }) => label(text, left, y, { ...halo, "data-row": row })),
    ];
  }

  /** The best rows' names, as far as they fit without touching. */
  placeLabels() {
    const labels = [];
    for (const row of this.rows.slice(0, LABELS_TRIED)) {
      const [x, y] = this.position(row);
      const text = this.list.phrases[row];
      const width = widthOf(text);
      const left = x + width + 8 < this.width ? x + 7 : x - 7 - width;
      const [from, to] = [Math.min(left, x) - 8, Math.max(left + width, x) + 8];
      const touches = labels.some((other) => Math.abs(other.y - y) < 17 && other.from < to && from < other.to);
      if (!touches && left > 0) labels.push({ row, text, left, y, from: from + 5, to: to - 5 });
    }
    return labels;
  }

  /** The row that a pointer means: that of a name or its point, else of the nearest point, else null. */
  rowAt({ clientX, clientY }) {
    const box = this.node.getBoundingClientRect();
    const [pointerX, pointerY] = [clientX - box.left, clientY - box.top];
    const named = this.labels.find(({ from, to, y }) => from <= pointerX && pointerX <= to && Math.abs(y - pointerY) <= 8);
    if (named) return named.row;
    let [best, least] = [null, REACH_PIXELS];
    for (const row of this.rows) {
      const [x, y] = this.position(row);
      const distance = Math.hypot(x - pointerX, y - pointerY);
      if (distance < least) [best, least] = [row, distance];
    }
    return best;
  }
}
