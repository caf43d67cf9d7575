const SEARCHED_COLUMNS = ["phrase", "forms", "parts", "fillers"];

/** The search box and filters above a table or the plot. */
class Filters {
  constructor(list) {
    const controls = new Controls();
    Object.assign(this, { list, controls });
    const verdicts = Object.entries(VERDICTS).map(([name, { done }]) => [name, done]);
    const most = controls.text("most", { type: "number", min: 0, placeholder: "any", "aria-label": "Most words" });
    this.node = element(
      "div",
      { class: "filters", role: "search" },
      controls.text("q", { type: "search", placeholder: "Filter the rows", "aria-label": "Filter the rows" }),
      decisions && controls.choice("Show", "decided", [["", "all"], ["open", "undecided"], ...verdicts]),
      element(
        "div",
        {},
        controls.number("Frequency ≥", "frequency"),
        controls.number("Documents ≥", "documents"),
        element("span", { class: "range" }, controls.number("Words", "least"), "to", most),
      ),
    );
  }

  show(state) {
    return (this.values = this.controls.show(state));
  }

  /** Those of `rows` that pass, in the same order. */
  apply(rows) {
    const { list } = this;
    const { q, frequency, documents, least, most, decided } = this.values;
    const words = (row) => list.value("words", row) ?? list.phrases[row].split(" ").filter((w) => w !== "_").length;
    const sought = folded(q.trim());
    const tests = [
      frequency && ((row) => list.value("frequency", row) >= frequency),
      documents && ((row) => list.value("documents", row) >= documents),
      least && ((row) => words(row) >= least),
      most && ((row) => words(row) <= most),
      sought && ((row) => this.searchable[row].includes(sought)),
      decided && ((row) => (decisions.of(targetOf(list, row)).decision || "open") === decided),
    ];
    return tests.filter(Boolean).reduce((passing, test) => passing.filter(test), rows);
  }

  get searchable() {
    const { list } = this;
    const textOf = (row) => SEARCHED_COLUMNS.map((name) => list.value(name, row)).join("\n");
    return (list.searchable ??= list.rows.map((row) => folded(textOf(row))));
  }
}
