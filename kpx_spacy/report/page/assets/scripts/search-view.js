const QUERY_HELP = [
  ["red tape", "a phrase, or a row of a list"],
  ["tax*", "* stands for any letters"],
  ["take * seriously", "alone, for any word"],
  ["red|green tape", "alternatives"],
];

/** Any query, answered from the store. */
class SearchView {
  constructor() {
    const controls = new Controls();
    Object.assign(this, { controls, lines: new Concordance({ offersSides: false }), collocates: new Collocates() });
    const ways = [["", "as listed"], "form", ...(DATA.server.hasLemmas ? ["lemma"] : [])];
    const query = { type: "search", placeholder: "Search the corpus, and press Enter", "aria-label": "Query" };
    const where = { placeholder: `${source.fields[0] ?? "id"}=…; …`, class: "where" };
    this.toFigure = button("Add to figure", () => addToFigure("", address.state.q), { name: "figure" });
    const form = element(
      "div",
      { class: "filters", role: "search" },
      controls.text("q", query, "change"),
      controls.choice("Show", "show", ["lines", "collocates"]),
      this.toFigure,
      element(
        "div",
        {},
        controls.choice("Match", "by", ways),
        controls.number("Words between ≤", "gap", 0, "change"),
        controls.check("Any order", "unordered"),
        element("label", {}, "Where", controls.text("where", where, "change")),
        sideChoice(controls),
      ),
    );
    const example = ([text, meaning]) => element("tr", {}, element("td", {}, element("code", {}, text)), element("td", {}, meaning));
    this.help = element("table", { class: "plain help" }, QUERY_HELP.map(example));
    const answers = element("div", { class: "scroller padded" }, this.help, this.lines.node, this.collocates.node);
    this.node = element("section", { class: "view" }, form, answers);
  }

  show(state) {
    const { q, show, by, gap, unordered, where, side } = this.controls.show(state);
    const shown = q.trim() && this[show];
    this.help.hidden = Boolean(shown);
    this.toFigure.hidden = !shown || !source.fields.length;
    for (const part of [this.lines, this.collocates]) part.node.hidden = part !== shown;
    if (!shown) return;
    const subject = {
      phrase: q,
      by: by || null,
      gap: Number(gap),
      any_order: Boolean(unordered),
      where: where.split(";").filter((condition) => condition.trim()),
      background: Boolean(side),
    };
    // Until the query is changed, it means the very row that it came from.
    const [, name, rank, phrase] = state.of?.match(/^(\w+):(\d+):(.*)/s) ?? [];
    const isRow = phrase === q && LISTS.get(name)?.phrases[rank - 1] === q && !by && !subject.gap && !unordered;
    shown.show(isRow ? { ...subject, list_name: name, rank: Number(rank) } : subject, state);
  }
}
