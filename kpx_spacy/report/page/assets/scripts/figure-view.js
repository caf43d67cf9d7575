const FIGURE_WIDTH = 860;
const USUAL_SERIES = 3;
const BEST_ROWS = 20;
const SUGGESTIONS = 30;
const MOST_GROUPS_DRAWN = 1000;
const GROUP_COLUMNS = ["phrase", "group", "frequency", "words", "per_million", "per_million_low", "per_million_high"];
const FIGURE_VALUES = [["interval", "per million, with interval"], ["rate", "per million"], ["count", "occurrences"]];
const PERIODS = [["", "as given"], "decade", "year", "month", "day"];

// In the address a series is "list:phrase", or ":phrase" for a query, and each has a line.
const seriesOf = (state) => state.series?.split("\n").filter((series) => series.includes(":")) ?? [];

/** The commonest of the best rows, since a rare one shows no trend. */
function usualSeries(list) {
  const frequency = (row) => list.value("frequency", row);
  const rows = list.rows.slice(0, BEST_ROWS).sort((a, b) => frequency(b) - frequency(a));
  return rows.slice(0, USUAL_SERIES).map((row) => `${list.name}:${list.phrases[row]}`);
}

function addToFigure(listName, phrase) {
  const state = lastStateOf("figure");
  const series = [...new Set([...seriesOf(state), `${listName}:${phrase}`])].slice(-SERIES_COLOURS.length);
  address.go({ ...state, series: series.join("\n") });
}

/** Chosen rows by group or year. */
class FigureView {
  constructor() {
    const controls = new Controls();
    Object.assign(this, { controls, hasChanged: changeWatcher(), tables: [] });
    this.suggestions = element("datalist", { id: "suggestions" });
    this.adder = element("input", {
      type: "search",
      list: "suggestions",
      dir: "auto",
      placeholder: `Add ${DATA.server ? "any phrase" : "a row"}, and press Enter`,
      "aria-label": "Add a phrase",
      oninput: () => this.suggest(),
      onchange: () => this.add(),
    });
    this.chips = element("ul", { class: "chips" });
    this.frame = element("div", { class: "figure" });
    this.below = element("div");
    const save = () => saveRecords("figure.tsv", GROUP_COLUMNS, this.tables.flat());
    const buttons = [figureButtons(this.frame, "figure"), button("Save numbers", save, { name: "tsv", class: "link" })];
    const form = element(
      "div",
      { class: "filters" },
      this.adder,
      this.suggestions,
      controls.choice("By", "field", source.fields),
      DATA.server && controls.choice("Dates", "period", PERIODS),
      controls.choice("Show", "values", FIGURE_VALUES),
    );
    const status = element("div", { class: "note status" }, this.chips, element("span", { class: "options" }, buttons));
    this.scroller = element("div", { class: "scroller padded" }, this.frame, this.below);
    this.node = element("section", { class: "view" }, form, status, this.scroller);
    this.whenAnswered = latestOnly(this.frame);
    addEventListener("resize", () => this.node.hidden || this.draw());
  }

  suggest() {
    const sought = folded(this.adder.value.trim());
    const found = FILLED_LISTS.flatMap((list) => list.phrases.filter((phrase) => folded(phrase).includes(sought)));
    refill(this.suggestions, [...new Set(found)].slice(0, SUGGESTIONS).map((value) => element("option", { value })));
  }

  add() {
    const typed = this.adder.value.trim();
    this.adder.value = "";
    if (!typed) return;
    for (const isSame of [(phrase) => phrase === typed, (phrase) => folded(phrase) === folded(typed)]) {
      const list = FILLED_LISTS.find(({ phrases }) => phrases.some(isSame));
      if (list) return addToFigure(list.name, list.phrases.find(isSame));
    }
    addToFigure("", typed);
  }

  show(state) {
    const { field, period, values } = this.controls.show(state);
    const chosen = seriesOf(state).slice(0, SERIES_COLOURS.length);
    const series = chosen.length ? chosen : usualSeries(FILLED_LISTS[0]);
    if (!this.hasChanged(series, field, period, values)) return this.draw();
    const requests = series.map((text) => {
      const [, name, phrase] = text.match(/^(.*?):(.*)/s);
      const rank = LISTS.get(name)?.phrases.indexOf(phrase) + 1 || null;
      return { field, period: period || null, phrase, list_name: rank && name, rank };
    });
    const chip = ({ phrase }, place) => {
      const remove = () => address.change({ series: series.toSpliced(place, 1).join("\n") });
      return element("li", {}, corpusText(phrase), button("✕", remove, { class: null, "aria-label": `Remove ${phrase}` }));
    };
    refill(this.chips, requests.map(chip));
    const tableOf = async (request) => (await source.table(request)).map((row) => ({ ...row, phrase: request.phrase }));
    const use = (tables) => {
      Object.assign(this, { tables, values, groupTitle: period || field });
      this.draw();
    };
    this.whenAnswered(Promise.all(requests.map(tableOf)), use, (problem) => {
      this.tables = [];
      refill(this.frame, problem);
      refill(this.below);
    });
  }

  draw() {
    if (!this.tables.length) return;
    const { values, groupTitle } = this;
    const all = this.tables[0].map(({ group }) => group);
    // Documents without a date have no place on an axis of time.
    const timed = all.filter((group) => Number.isFinite(timeOf(group)));
    const groups = (timed.length > 2 && timed.length === all.length - 1 && all.at(-1) === "(none)" ? timed : all)
      .slice(0, MOST_GROUPS_DRAWN);
    const point = ({ frequency, per_million, per_million_low: low, per_million_high: high }) =>
      ({ count: { value: frequency }, rate: { value: per_million }, interval: { value: per_million, low, high } })[values];
    const series = this.tables.map((rows) => ({ name: rows[0].phrase, points: rows.slice(0, groups.length).map(point) }));
    const isCount = values === "count";
    const valueTitle = `Occurrences${isCount ? "" : " per million words"}${values === "interval" ? " (95% interval)" : ""}`;
    const width = Math.min(FIGURE_WIDTH, this.frame.clientWidth || FIGURE_WIDTH);
    refill(this.frame, drawChart({ groups, series, groupTitle, valueTitle, isCount }, width));
    const left = all.length - groups.length;
    refill(
      this.below,
      DATA.comparison && note(`It covers ${DATA.comparison.corpus}, without ${DATA.comparison.background}.`),
      left > 0 && note(`${counted(left, "group")}, from “${all[groups.length]}” on, not drawn. “Save numbers” has all.`),
      values === "interval" && note("Intervals assume independent occurrences. A clumped phrase varies more."),
      element("details", {}, element("summary", {}, "The numbers"), this.numbers(groups)),
    );
  }

  numbers(groups) {
    const cell = ({ frequency, per_million }) =>
      element("td", { class: "number" }, `${whole(frequency)} (${per_million === null ? "–" : decimal(per_million)})`);
    const row = (group, place) =>
      element(
        "tr",
        {},
        element("td", {}, element("bdi", {}, group)),
        element("td", { class: "number" }, whole(this.tables[0][place].words)),
        this.tables.map((rows) => cell(rows[place])),
      );
    const names = ["words", ...this.tables.map(([{ phrase }]) => phrase)];
    const head = [element("th", {}, this.groupTitle), names.map((name) => element("th", { class: "number" }, name))];
    const table = element("table", { class: "plain" }, element("tr", {}, head), groups.map(row));
    return element("div", { class: "wide" }, note("Occurrences, and in brackets per million words."), table);
  }
}
