// A chart has `groups` (names), `series` (each a `name`, and for each group a point with a `value` and perhaps a
// `low` and `high`), and the titles of its axes, `groupTitle` and `valueTitle`.
const CHART_MARGIN = 16;
const LINE_CHART_HEIGHT = 320;
const BAR_HEIGHT = 16;
const MOST_WHISKERS = 30;

/** Time runs from left to right, and anything else gets a bar for each group. */
function drawChart(chart, width) {
  const legend = drawLegend(chart.series, width);
  const times = chart.groups.map(timeOf);
  const isTime = times.length > 2 && times.every(Number.isFinite);
  const points = chart.series.flatMap((series) => series.points);
  const highest = points.reduce((most, { value, high }) => Math.max(most, high ?? value ?? 0), 0);
  const ticks = roundTicks(0, highest, width < 500 ? 4 : 6, chart.isCount ? 1 : 0);
  const { height, shapes } = (isTime ? lineChart : barChart)({ ...chart, times, ticks }, width, legend.bottom);
  return sheet(width, Math.ceil(height), `${chart.valueTitle} by ${chart.groupTitle}`, legend.shapes, shapes);
}

/** A number, a decade, a month or a day as a place on an axis. Else NaN. */
function timeOf(group) {
  if (/^\d{4}-\d\d(-\d\d)?$/.test(group)) return Date.parse(group);
  return /^-?\d+(\.\d+)?s?$/.test(group) ? parseFloat(group) : NaN;
}

function drawLegend(series, width) {
  let [x, y, bottom] = [CHART_MARGIN, CHART_MARGIN + 4, 0];
  const shapes = series.map(({ name }, number) => {
    const lines = wrapped(name, width - 2 * CHART_MARGIN - 18);
    const size = 18 + Math.max(...lines.map(widthOf));
    if (number && x + size > width - CHART_MARGIN) [x, y] = [CHART_MARGIN, bottom + 4];
    const swatch = shape("rect", { x: rounded(x), y: y - 6, width: 12, height: 12, fill: SERIES_COLOURS[number] });
    const entry = [swatch, paragraph(lines, x + 18, y)];
    [x, bottom] = [x + size + 20, Math.max(bottom, y + lines.length * FONT.line)];
    return entry;
  });
  return { shapes, bottom: bottom + 6 };
}

function lineChart({ groups, series, times, ticks, groupTitle, valueTitle }, width, top) {
  const title = wrapped(valueTitle, LINE_CHART_HEIGHT);
  const left = CHART_MARGIN + title.length * FONT.line + 10 + widthOf(tickText(ticks.at(-1)));
  const [right, floor] = [width - CHART_MARGIN, top + LINE_CHART_HEIGHT];
  const inset = Math.max(...groups.map(widthOf)) / 2 + 8;
  const xOf = (time) => left + inset + ((time - times[0]) / (times.at(-1) - times[0])) * (right - left - 2 * inset);
  const yOf = (value) => floor - (value / ticks.at(-1)) * LINE_CHART_HEIGHT;
  const shapes = ticks.map((tick) => [
    stroke([[left, yOf(tick)], [right, yOf(tick)]], tick ? INK.grid : INK.axis),
    label(tickText(tick), left - 6, yOf(tick), { "text-anchor": "end", fill: INK.faint }),
  ]);
  let free = 0;
  groups.forEach((group, place) => {
    const x = xOf(times[place]);
    if (x - inset < free) return;
    free = x + inset;
    shapes.push(stroke([[x, floor], [x, floor + 4]], INK.axis));
    shapes.push(label(group, x, floor + 15, { "text-anchor": "middle", fill: INK.faint }));
  });
  const isSparse = groups.length <= MOST_WHISKERS;
  series.forEach(({ points }, number) => {
    const colour = SERIES_COLOURS[number];
    // Side by side, so that no interval hides another.
    const shift = isSparse ? 4 * (number - (series.length - 1) / 2) : 0;
    const known = points.map((point, n) => ({ ...point, x: xOf(times[n]) + shift })).filter((p) => p.value !== null);
    const along = (name) => known.map((point) => [point.x, yOf(point[name])]);
    const whisker = ({ x, low, high }) => stroke([[x, yOf(low)], [x, yOf(high)]], colour, { opacity: 0.55 });
    const band = () => stroke([...along("low"), ...along("high").reverse()], "none", { fill: colour, opacity: 0.15 });
    const dot = ([x, y]) => shape("circle", { cx: rounded(x), cy: rounded(y), r: isSparse ? 3.5 : 1.5, fill: colour });
    if (known[0]?.high !== undefined) shapes.push(isSparse ? known.map(whisker) : band());
    shapes.push(stroke(along("value"), colour, { "stroke-width": 2 }), along("value").map(dot));
  });
  shapes.push(upright(title, CHART_MARGIN + 4, top + LINE_CHART_HEIGHT / 2));
  shapes.push(label(groupTitle, (left + right) / 2, floor + 38, { "text-anchor": "middle" }));
  return { shapes, height: floor + 44 + CHART_MARGIN };
}

function barChart({ groups, series, ticks, groupTitle, valueTitle, isCount }, width, top) {
  const names = groups.map((group) => wrapped(group, 0.3 * width));
  const left = CHART_MARGIN + 28 + names.flat().reduce((most, line) => Math.max(most, widthOf(line)), 0);
  const right = width - CHART_MARGIN - widthOf(tickText(ticks.at(-1))) - 12;
  const xOf = (value) => left + (value / ticks.at(-1)) * (right - left);
  const bar = ({ value, low, high }, colour, y) => [
    shape("rect", { x: rounded(left), y: y - 7, width: rounded(xOf(value) - left), height: 14, fill: colour }),
    high !== undefined && stroke([[xOf(low), y], [xOf(high), y]], INK.text),
    label(tickText(isCount ? value : Number(value.toPrecision(3))), xOf(high ?? value) + 5, y, { fill: INK.faint }),
  ];
  // Tall enough for the upright title.
  const least = (widthOf(groupTitle) + 20) / groups.length;
  let floor = top;
  const rows = names.map((lines, place) => {
    const height = Math.max(least, 14 + Math.max(series.length * BAR_HEIGHT, lines.length * FONT.line));
    const middle = floor + height / 2;
    const yOf = (number) => middle + (number - (series.length - 1) / 2) * BAR_HEIGHT;
    floor += height;
    return [
      paragraph(lines, left - 8, middle - ((lines.length - 1) * FONT.line) / 2, { "text-anchor": "end" }),
      series.map(({ points }, n) => points[place].value !== null && bar(points[place], SERIES_COLOURS[n], yOf(n))),
    ];
  });
  const grid = ticks.map((tick) => [
    stroke([[xOf(tick), top], [xOf(tick), floor]], tick ? INK.grid : INK.axis),
    label(tickText(tick), xOf(tick), floor + 12, { "text-anchor": "middle", fill: INK.faint }),
  ]);
  const title = wrapped(valueTitle, right - left + 2 * CHART_MARGIN);
  const titles = [
    upright([groupTitle], CHART_MARGIN + 4, (top + floor) / 2),
    paragraph(title, (left + right) / 2, floor + 35, { "text-anchor": "middle" }),
  ];
  return { shapes: [grid, rows, titles], height: floor + 26 + title.length * FONT.line + CHART_MARGIN };
}
