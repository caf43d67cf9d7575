const GLOSSARY_FORMATS = { csv: "CSV", xlsx: "Excel", tbx: "TBX", jsonl: "Ruler patterns" };

/** All decisions, and the ways to take them along. */
class DecisionsView {
  constructor() {
    this.problem = element("div");
    this.content = element("div");
    const save = () => saveRecords("decisions.tsv", ["list", "phrase", ...DECIDED], decisions.all);
    const glossaries = Object.entries(GLOSSARY_FORMATS).map(([format, label]) =>
      button(label, () => this.saveGlossary(format), { name: format }),
    );
    this.node = element(
      "section",
      { class: "prose" },
      element("h2", {}, "Decisions"),
      element(
        "p",
        {},
        DATA.server
          ? "Each decision is written to decisions.tsv in the results folder at once."
          : "This browser keeps what you decide here. For a glossary, download the decisions. If the results folder " +
              "has a decisions.tsv, add the lines to its end. If not, move the file there.",
      ),
      element(
        "p",
        { class: "actions" },
        button("Download decisions.tsv", save, { name: "download" }),
        DATA.server && [element("span", { class: "note" }, "The accepted rows as"), glossaries],
      ),
      this.problem,
      this.content,
    );
    decisions.addEventListener("change", () => this.node.hidden || this.show());
  }

  async saveGlossary(format) {
    await decisions.save();
    const show = (...problem) => refill(this.problem, problem);
    const use = (blob) => {
      show();
      saveFile(`glossary.${format}`, blob);
    };
    latestOnly(this.problem)(source.glossary(format), use, show);
  }

  show() {
    const { all } = decisions;
    if (!(this.hasChanged ??= changeWatcher())(all)) return;
    const head = ["", "Phrase", "List", "Note"].map((name) => element("th", { scope: "col" }, name));
    refill(
      this.content,
      all.length
        ? element("table", { id: "decided" }, element("tr", {}, head), all.map(drawVerdict))
        : note("None yet. In a list, a accepts a row, r rejects it, u undoes that, and n adds a note."),
    );
  }
}

function drawVerdict({ list, phrase, decision, note, rank }) {
  const isOnPage = LISTS.get(list)?.phrases.includes(phrase);
  const href = `#${new URLSearchParams({ view: list, row: phrase })}`;
  return element(
    "tr",
    {},
    element("td", {}, decisionSign({ decision })),
    element("td", {}, isOnPage ? element("a", { href }, corpusText(phrase)) : corpusText(phrase)),
    element("td", {}, LISTS.get(list)?.title ?? list, !isOnPage && !rank && element("small", {}, "no row in this run")),
    element("td", { class: "written", dir: "auto" }, note),
  );
}

/** Above every view: what is not saved, and why. */
function showDecisionProblems(node) {
  const { problem, undone, unsaved } = decisions;
  const kept = unsaved.isKept ? "and kept by this browser" : "and lost if this tab closes";
  const waiting = DATA.server && unsaved.all.length && `${counted(unsaved.all.length, "change")} not saved yet, ${kept}.`;
  const phrases = undone.slice(0, 5).map(({ phrase }) => phrase);
  refill(
    node,
    problem && element("p", { class: "problem" }, problem, waiting ? ` ${waiting}` : ""),
    !DATA.server && !unsaved.isKept && unsaved.all.length > 0 &&
      element("p", { class: "problem" }, "This browser keeps nothing. Download your decisions before you leave."),
    undone.length > 0 &&
      element(
        "p",
        { class: "problem" },
        `decisions.tsv has lost ${counted(undone.length, "change")} made here: `,
        alternatives(phrases),
        ". A spreadsheet may have saved its older copy. ",
        button("Restore", () => decisions.save({ undone: "restore" }), { name: "restore" }),
        " ",
        button("Leave it so", () => decisions.save({ undone: "forget" })),
      ),
  );
}
