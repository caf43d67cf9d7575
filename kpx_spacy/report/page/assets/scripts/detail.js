const TEXT_FACTS = { forms: "Forms", parts: "Includes", fillers: "Fillers" };

/** The pane that shows one row: beside the table where there is room, else over it. */
class Detail {
  constructor() {
    this.node = document.getElementById("detail");
    this.narrow = matchMedia("screen and (max-width: 1099px)");
    this.hasChanged = changeWatcher();
    this.title = element("h2", { dir: "auto", lang: DATA.lang });
    this.facts = element("div");
    this.figures = element("div");
    this.slots = new Slots();
    this.decision = decisions && new DecisionControls(() => this.returnFocus());
    this.concordance = DATA.hasText && new Concordance({ offersSides: true });
    const actions = element(
      "div",
      { class: "actions" },
      source.fields.length > 0 && button("Add to figure", () => this.addToFigure(), { name: "figure", title: "Key: f" }),
      DATA.server && button("Collocates", () => this.showCollocates(), { name: "collocates" }),
      button("Close", () => this.close(), { name: "close" }),
    );
    const header = element("header", {}, this.title, actions);
    refill(this.node, header, this.facts, this.decision?.node, this.figures, this.slots.node, this.concordance.node);
  }

  get fitsBeside() {
    return !this.narrow.matches;
  }

  get isOpen() {
    return !this.node.hidden;
  }

  /** `opened` is the list and row that the `view` wants shown, if any. */
  show(opened, view, state) {
    const [wasOpen, hadFocus] = [this.isOpen, this.node.contains(document.activeElement)];
    this.view = view;
    this.node.hidden = !opened;
    for (const id of ["top", "views"]) document.getElementById(id).inert = this.isOpen && !this.fitsBeside;
    if (!opened) {
      if (hadFocus) view.focus?.();
      return;
    }
    const { list, row } = Object.assign(this, opened);
    if (this.hasChanged(list.name, row)) this.draw(list, row);
    if (this.concordance) this.concordance.show({ phrase: list.phrases[row], list_name: list.name, rank: row + 1 }, state);
    if (!wasOpen && !this.fitsBeside) this.node.focus();
  }

  draw(list, row) {
    this.title.textContent = list.phrases[row];
    this.node.ariaLabel = `Details of ${list.phrases[row]}`;
    this.decision?.show(targetOf(list, row));
    refill(this.facts, factsOf(list, row));
    const [odds, sides] = [oddsOf(list, row), sidesOf(list, row)];
    const factors = figuresOf(list, row, factorsOf(list));
    const section = (title, content) => content && element("section", {}, element("h3", {}, title), content);
    const isFolded = odds || sides;
    const sections = [
      odds ? section("What the model sees", odds) : !isFolded && section("How the score came about", factors),
      section("Comparison", sides),
      dispersionOf(list, row),
    ];
    const counts = list.columns.filter(({ scores, name }) => !scores && !(name in TEXT_FACTS) && name !== "phrase");
    const summary = element("summary", {}, "All counts and measures");
    const all = element("details", {}, summary, isFolded && factors, figuresOf(list, row, counts));
    refill(this.figures, element("div", { class: "pair" }, sections), all);
    this.slots.show(list, row);
    this.node.scrollTop = 0;
  }

  close() {
    address.change({ row: null, rank: null, closed: this.fitsBeside });
    this.view.focus();
  }

  returnFocus() {
    (this.fitsBeside ? this.view : this.node).focus();
  }

  addToFigure() {
    addToFigure(this.list.name, this.list.phrases[this.row]);
  }

  showCollocates() {
    const { list, row } = this;
    address.go({ view: "search", q: list.phrases[row], of: `${list.name}:${row + 1}:${list.phrases[row]}`, show: "collocates" });
  }
}

function factsOf(list, row) {
  const [frequency, distinct] = [list.value("frequency", row), list.value("distinct", row)];
  const repeats = distinct !== null && distinct < frequency ? ` (${whole(distinct)} outside repeated text)` : "";
  const [other, gapped, literal] = ["f2", "gapped", "literal"].map((name) => list.value(name, row));
  const counts = [
    `Rank ${whole(row + 1)} · ${counted(frequency, "occurrence")}${repeats} in `,
    counted(list.value("documents", row), "document"),
    DATA.comparison && other !== null && `, against ${whole(other)} in ${DATA.comparison.background}`,
    gapped > 0 && ` · ${Math.max(1, Math.round(100 * gapped))}% with a gap`,
    literal > 0 && ` · ${counted(literal, "literal use")} not counted`,
  ];
  const texts = Object.entries(TEXT_FACTS)
    .filter(([name]) => list.value(name, row) && list.value(name, row) !== list.phrases[row])
    .map(([name, label]) => {
      const items = name === "fillers" ? fillersOf(list, row) : alternatives(list.items(name, row));
      return [`${label}: `, element("span", { class: `text ${name}` }, items)];
    });
  return [counts, ...texts].map((fact) => element("p", { class: "facts" }, fact));
}

const detail = new Detail();
