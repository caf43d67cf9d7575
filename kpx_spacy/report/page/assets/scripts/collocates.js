const COLLOCATES_SHOWN = 200;
const COLLOCATE_MEASURES = ["log-dice", "pmi", "t-score", "llr", "log-ratio", "frequency"];
const COLLOCATE_COUNTS = ["frequency", "left", "right", "corpus_frequency"];
const COLLOCATE_SCORES = ["log_dice", "pmi", "t_score", "G2", "log_ratio"];
const USUAL_WINDOW = 5;

/** The words around a query's matches. */
class Collocates {
  constructor() {
    const controls = new Controls();
    Object.assign(this, { controls, hasChanged: changeWatcher(), records: [] });
    const save = () => saveRecords("collocates.tsv", Object.keys(this.records[0] ?? {}), this.records);
    const options = element(
      "div",
      { class: "options" },
      controls.number("Window", "window", USUAL_WINDOW, "change"),
      controls.choice("Side", "around", ["both", "left", "right"]),
      controls.number("Frequency ≥", "frequency", "auto", "change"),
      controls.choice("Rank by", "measure", COLLOCATE_MEASURES),
      DATA.server.hasLemmas && controls.check("Lemmas", "lemmas"),
      button("Save rows", save, { class: "link" }),
    );
    this.content = element("div", { class: "wide" });
    const heading = element("div", { class: "heading" }, element("h3", {}, "Collocates"), options);
    this.node = element("section", { id: "collocates" }, heading, this.content);
    this.whenAnswered = latestOnly(this.node);
  }

  show(subject, state) {
    const { window, around, frequency, measure, lemmas } = this.controls.show(state);
    const request = {
      ...subject,
      window: Number(window) || USUAL_WINDOW,
      side: around,
      min_count: Number(frequency) || null,
      measure,
      lemmas: Boolean(lemmas),
      top: COLLOCATES_SHOWN,
    };
    if (!this.hasChanged(request)) return;
    const draw = (records) => this.draw(records, request);
    this.whenAnswered(source.collocates(request), draw, (problem) => refill(this.content, problem));
  }

  draw(records, request) {
    this.records = records;
    const numbers = [...COLLOCATE_COUNTS, ...COLLOCATE_SCORES];
    const shown = (name, value) => (value === null ? "" : (COLLOCATE_COUNTS.includes(name) ? whole : decimal)(value));
    const row = (record) =>
      element(
        "tr",
        {},
        element("td", {}, element("a", { href: this.linesOf(record.collocate, request) }, corpusText(record.collocate))),
        numbers.map((name) => element("td", { class: "number" }, shown(name, record[name]))),
      );
    const head = [element("th", {}, "collocate"), numbers.map((name) => element("th", { class: "number" }, name))];
    const table = element("table", { class: "plain" }, element("tr", {}, head), records.map(row));
    const some = records.length < COLLOCATES_SHOWN ? counted(records.length, "collocate") : `The best ${records.length}`;
    refill(this.content, note(`${some}.`), records.length > 0 && table);
  }

  /** The search for a collocate near the query. */
  linesOf(collocate, { phrase, window, side, lemmas }) {
    const { where = "", side: corpus = "" } = address.state;
    const q = side === "left" ? `${collocate} ${phrase}` : `${phrase} ${collocate}`;
    const by = lemmas ? "lemma" : "form";
    const search = { view: "search", q, by, gap: window - 1, unordered: side === "both" ? 1 : "", where, side: corpus };
    return `#${new URLSearchParams(Object.entries(search).filter(([, value]) => value))}`;
  }
}
