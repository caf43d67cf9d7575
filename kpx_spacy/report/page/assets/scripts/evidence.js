const EVIDENCE_COLUMNS = /^(first|last)_(cond|prior)$|^(contexts|evidence)$/;
const FULL_BAR_BITS = 10;

function figuresOf(list, row, columns) {
  const figure = ({ name, meaning }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", { class: "number" }, list.shown(name, row)),
      element("td", {}, (name === "score" && list.formula) || meaning),
    );
  const known = columns.filter(({ name }) => list.value(name, row) !== null);
  return element("table", { class: "figures" }, known.map(figure));
}

const factorsOf = (list) => list.columns.filter(({ scores, name }) => scores && !EVIDENCE_COLUMNS.test(name));

function chance(percent) {
  if (percent > 99.99) return "> 99.99%";
  if (percent >= 0.1) return `${Number(percent.toPrecision(percent > 99 ? 4 : 2))}%`;
  const odds = Number((100 / percent).toPrecision(2));
  return `1 in ${odds < 1e8 ? whole(odds) : odds.toExponential(1)}`;
}

/** Two bars: how likely the model finds something with the `other` part visible, and masked. */
function oddsBars(heading, other, visible, masked) {
  const bar = (logProbability, condition) => ({
    label: `${other} ${condition}`,
    share: 2 ** logProbability,
    value: chance(100 * 2 ** logProbability),
    title: `log2 p = ${logProbability}`,
  });
  return [{ ...bar(visible, "visible"), heading, span: 2 }, { ...bar(masked, "masked"), isDull: true }];
}

/** A bar for each member in a cell such as "spilled 7.2 | the 1.1 | beans 9.0". */
function memberBars(items) {
  const members = items.map((item) => item.match(/^(.*) (\S+)$/s));
  const most = Math.max(FULL_BAR_BITS, ...members.map(([, , bits]) => bits));
  const bars = members.map(([, label, bits]) => ({ label, share: bits / most, value: `${bits} bits` }));
  const meaning = "How much likelier the other members make each word, in one of its lines. A bit doubles its chance.";
  return [barTable(bars, { class: "members" }), note(meaning)];
}

/** What the model made of the row, if it was asked. */
function oddsOf(list, row) {
  if (list.value("evidence", row)) return memberBars(list.items("evidence", row));
  const unit = list.has("fillers") ? "part" : "word";
  const ends = list.has("cohesion") ? { first: "rest", last: "rest" } : { first: "last", last: "first" };
  const bars = Object.entries(ends).flatMap(([end, other]) => {
    const [visible, masked] = [list.value(`${end}_cond`, row), list.value(`${end}_prior`, row)];
    return visible === null ? [] : oddsBars(`${end} ${unit}`, other, visible, masked);
  });
  const contexts = list.value("contexts", row);
  const sample = contexts ? ` in ${counted(contexts, "context")}` : "";
  return bars.length > 0 && [barTable(bars, { class: "odds" }), note(`How likely the model finds each end${sample}.`)];
}

/** The rates on the two sides of a comparison. */
function sidesOf(list, row) {
  if (!DATA.comparison || list.value("f2", row) === null) return false;
  const rates = [1, 2].map((side) => (1e6 * list.value(`f${side}`, row)) / list.value(`N${side}`, row));
  const bars = [DATA.comparison.corpus, DATA.comparison.background].map((label, side) => ({
    label,
    share: rates[side] / Math.max(...rates),
    value: rates[side] ? decimal(rates[side]) : 0,
    isDull: side > 0,
  }));
  const figures = ["G2", "log_ratio"].filter((name) => list.has(name)).map((name) => `${name} ${list.shown(name, row)}`);
  return [barTable(bars, { class: "sides" }), note(["Per million words", ...figures].join(" · "))];
}
