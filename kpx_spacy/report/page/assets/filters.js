const SEARCHED_COLUMNS = ["phrase", "forms", "parts", "fillers"];

/** Without case, Latin accents, and the vowel points of Hebrew and Arabic. */
function folded(text) {
  return text.normalize("NFD").replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g, "").toLowerCase();
}

/** The search box and filters above a table or the plot. */
class Filters {
  constructor(list, onChange) {
    this.list = list;
    const least = (name) => element("input", { type: "number", name, min: 0, placeholder: "any" });
    this.search = element("input", { type: "search", dir: "auto", placeholder: "Search", "aria-label": "Search" });
    this.frequency = least("frequency");
    this.documents = least("documents");
    const lengths = [...new Set(list.byName.get("words")?.values)].sort((a, b) => a - b);
    this.words = element(
      "select",
      { name: "words" },
      element("option", { value: "" }, "any"),
      lengths[0] === 1 && element("option", { value: "several" }, "2+"),
      lengths.map((n) => element("option", {}, n)),
    );
    this.node = element(
      "div",
      { class: "filters", role: "search", oninput: onChange },
      this.search,
      element("label", {}, "Frequency ≥", this.frequency),
      element("label", {}, "Documents ≥", this.documents),
      lengths.length > 1 && element("label", {}, "Words", this.words),
    );
  }

  /** Those of `rows` that pass, in the same order. */
  apply(rows) {
    const { list } = this;
    const sought = folded(this.search.value.trim());
    for (const input of [this.frequency, this.documents]) {
      const least = Number(input.value);
      if (least) rows = rows.filter((row) => list.value(input.name, row) >= least);
    }
    const words = this.words.value;
    const fits = words === "several" ? (n) => n > 1 : (n) => n === Number(words);
    if (words) rows = rows.filter((row) => fits(list.value("words", row)));
    if (!sought) return rows;
    list.searchable ??= list.spread.map((_, row) =>
      folded(SEARCHED_COLUMNS.map((name) => list.value(name, row)).join("\n")),
    );
    return rows.filter((row) => list.searchable[row].includes(sought));
  }
}
