const PROBABILITY_COLUMNS = /^(first|last)_(cond|prior)$/;
const TEXT_FACTS = { forms: "Forms", parts: "Includes", fillers: "Fillers" };

/** The pane that shows one row: beside the table where there is room, else over it. */
class Detail {
  constructor() {
    this.node = document.getElementById("detail");
    this.narrow = matchMedia("(max-width: 1099px)");
    this.narrow.addEventListener("change", () => this.setOpen(this.isOpen && this.fitsBeside));
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.isOpen && event.target.type !== "search") this.close();
    });
  }

  get fitsBeside() {
    return !this.narrow.matches;
  }

  get isOpen() {
    return !this.node.hidden;
  }

  setOpen(isOpen) {
    this.node.hidden = !isOpen;
    for (const id of ["top", "views"]) document.getElementById(id).inert = isOpen && !this.fitsBeside;
  }

  close() {
    this.setOpen(false);
    this.opener.focus();
  }

  open(list, row, opener, takesFocus) {
    this.opener = opener;
    const close = element("button", { class: "button", onclick: () => this.close() }, "Close");
    const phrase = element("h2", { dir: "auto", lang: DATA.lang }, list.value("phrase", row));
    const described = list.columns.filter(({ scores, name }) => !scores && !(name in TEXT_FACTS) && name !== "phrase");
    this.node.replaceChildren(
      element("header", {}, phrase, close),
      ...factsOf(list, row),
      scoreAndDispersionOf(list, row),
      element("details", {}, element("summary", {}, "All counts and measures"), figuresOf(list, row, described)),
      DATA.passages ? concordanceOf(list, row) : "",
    );
    this.node.ariaLabel = `Details of ${list.value("phrase", row)}`;
    this.setOpen(true);
    this.node.scrollTop = 0;
    if (takesFocus && !this.fitsBeside) this.node.focus();
  }
}

function factsOf(list, row) {
  const [frequency, distinct] = [list.value("frequency", row), list.value("distinct", row)];
  const repeats = distinct !== null && distinct < frequency ? ` (${whole(distinct)} outside repeated text)` : "";
  const counts =
    `Rank ${whole(row + 1)} · ${counted(frequency, "occurrence")}${repeats} in ` +
    counted(list.value("documents", row), "document");
  const texts = Object.entries(TEXT_FACTS)
    .filter(([name]) => list.value(name, row))
    .map(([name, label]) => [`${label}: `, element("span", { class: "text" }, alternatives(list.value(name, row)))]);
  return [counts, ...texts].map((fact) => element("p", { class: "facts" }, fact));
}

function figuresOf(list, row, columns) {
  const figure = ({ name, meaning }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", { class: "number" }, list.shown(name, row)),
      element("td", {}, (name === "score" && list.formula) || meaning),
    );
  return element("table", { class: "figures" }, columns.filter(({ name }) => list.value(name, row) !== null).map(figure));
}

function scoreAndDispersionOf(list, row) {
  const factors = list.columns.filter(({ scores, name }) => scores && !PROBABILITY_COLUMNS.test(name) && name !== "contexts");
  const unit = list.name === "patterns" ? "part" : "word";
  const odds = (list.sees_rest ? [["first", "rest"], ["last", "rest"]] : [["first", "last"], ["last", "first"]])
    .filter(([end]) => list.value(`${end}_cond`, row) !== null)
    .flatMap(([end, other]) => [
      oddsRow(list.value(`${end}_cond`, row), element("th", { rowspan: 2 }, `${end} ${unit}`), `${other} visible`),
      oddsRow(list.value(`${end}_prior`, row), null, `${other} masked`),
    ]);
  const contexts = list.value("contexts", row);
  const sample = contexts ? ` in ${counted(contexts, "context")}` : "";
  const heading = element("h3", {}, "How the score came about");
  const figures = figuresOf(list, row, factors);
  const pair = (...score) => element("div", { class: "pair" }, element("section", {}, heading, score), dispersionOf(list, row));
  if (!odds.length) return pair(figures);
  const note = element("p", { class: "note" }, `How likely the model finds each end${sample}.`);
  const both = pair(element("table", { class: "odds" }, odds), note);
  both.append(figures);
  return both;
}

function chance(percent) {
  if (percent > 99.99) return "> 99.99%";
  if (percent >= 0.1) return `${Number(percent.toPrecision(percent > 99 ? 4 : 2))}%`;
  const odds = Number((100 / percent).toPrecision(2));
  return `1 in ${odds < 1e8 ? whole(odds) : odds.toExponential(1)}`;
}

function oddsRow(logProbability, heading, condition) {
  const percent = 100 * 2 ** logProbability;
  return element(
    "tr",
    { class: !heading && "masked", title: `log2 p = ${logProbability}` },
    heading,
    element("td", {}, condition),
    element("td", { class: "track" }, element("span", { style: { width: `${percent}%` } })),
    element("td", { class: "number" }, chance(percent)),
  );
}

function dispersionOf(list, row) {
  const { unit, labels, ends, words } = DATA.sections;
  const given = list.spread[row].split(",");
  const counts = labels.map((_, section) => Number(given[section] ?? 0));
  const rates = counts.map((count, section) => (1e6 * count) / (words[section] || 1));
  const highest = Math.max(...rates);
  const bar = (label, section) =>
    element(
      "div",
      { "data-count": counts[section], title: `${label}: ${whole(counts[section])} in ${counted(words[section], "word")}` },
      counts[section] > 0 && element("span", { style: { height: `${Math.max(2, (100 * rates[section]) / highest)}%` } }),
    );
  const spoken = labels.flatMap((label, section) => (counts[section] ? `${label}: ${counts[section]}` : []));
  const dp = list.value("dp", row);
  return element(
    "section",
    {},
    element("h3", {}, "Dispersion"),
    element("div", { class: "bars", role: "img", "aria-label": spoken.join("; ") }, labels.map(bar)),
    element("p", { class: "note ends" }, ends.map((name) => element("bdi", {}, name))),
    element(
      "p",
      { class: "note" },
      `Relative frequency by ${unit}; the highest bar is ${whole(Math.round(highest))} per million words.`,
      dp !== null && ` DP is ${dp.toFixed(2)} (0 is even, 1 is clumped).`,
    ),
  );
}
