const LINE_ORDERS = [["", "corpus order"], ["left", "left context"], ["match", "match"], ["right", "right context"]];
const LINES_AT_ONCE = 100;
const LINES_SAVED_AT_ONCE = 1000;
// A longer name stands above its lines, not beside them.
const SHORT_NAME = 18;

/** The choice between the corpus and its background, if that has texts. */
function sideChoice(controls) {
  const { corpus, background, hasTexts } = DATA.comparison ?? {};
  return hasTexts && controls.choice("In", "side", [["", corpus], ["background", background]]);
}

/** The lines of a row or a query. */
class Concordance {
  constructor({ offersSides }) {
    const controls = new Controls();
    Object.assign(this, { controls, hasChanged: changeWatcher(), lines: [] });
    this.status = element("div", { class: "line-count", role: "status" });
    this.list = element("ol", { class: "lines" });
    this.more = button("More lines", () => this.load(this.lines), { name: "more", hidden: true });
    const options = element(
      "div",
      { class: "options" },
      offersSides && sideChoice(controls),
      controls.choice("Sort by", "order", LINE_ORDERS),
      DATA.server && controls.number("Sample", "sample", "all", "change"),
      controls.check("Wrap", "wrap"),
      button("Save lines", () => this.save(), { name: "save-lines", class: "link" }),
    );
    const heading = element("div", { class: "heading" }, element("h3", {}, "Concordance"), options);
    this.node = element("section", { class: "concordance" }, heading, this.status, this.list, this.more);
    this.whenAnswered = latestOnly(this.node);
  }

  show(subject, state) {
    const { side, order, sample, wrap } = this.controls.show(state);
    this.list.classList.toggle("wrapped", Boolean(wrap));
    this.request = { background: Boolean(side), ...subject, sort: order || null, sample: Number(sample) || null };
    if (this.hasChanged(this.request)) this.load([]);
  }

  load(earlier) {
    const asked = source.lines({ ...this.request, offset: earlier.length, limit: LINES_AT_ONCE });
    this.whenAnswered(asked, (answer) => this.draw(earlier, answer), (problem) => this.fail(problem));
  }

  fail(problem) {
    this.draw([], { lines: [], total: 0, matches: 0 });
    refill(this.status, problem);
  }

  draw(earlier, { lines, total, matches, documents }) {
    Object.assign(this, { total, lines: [...earlier, ...lines] });
    if (!earlier.length) this.list.replaceChildren();
    this.list.append(...lines.map((line, place) => drawLine(line, this.lines[earlier.length + place - 1])));
    this.list.classList.toggle("long-names", this.lines.some((line) => line.document.length > SHORT_NAME));
    this.more.hidden = this.lines.length >= total;
    const all = counted(matches, "line") + (documents ? ` in ${counted(documents, "document")}` : "");
    const sample = DATA.server
      ? `A random ${whole(total)} of ${all} (seed 0).`
      : [`${whole(total)} of ${all}, taken at even steps. `, element("code", {}, "kpx explore"), " shows them all."];
    refill(
      this.status,
      note(
        total < matches ? sample : `${all}.`,
        !this.more.hidden && ` The first ${whole(this.lines.length)} are shown.`,
        this.lines.some((line) => line.repeat) && " Lines in italics are repeated text.",
      ),
    );
  }

  async allLines() {
    const [lines, request, total] = [[...this.lines], this.request, this.total];
    while (lines.length < total) {
      lines.push(...(await source.lines({ ...request, offset: lines.length, limit: LINES_SAVED_AT_ONCE })).lines);
    }
    return lines;
  }

  save() {
    const cells = ({ document, before, parts, after }) => [document, before.trim(), parts.join(""), after.trim()];
    const use = (lines) => saveTable("lines.tsv", ["document", "left", "match", "right"], lines.map(cells));
    latestOnly(this.status)(this.allLines(), use, (problem) => refill(this.status, problem));
  }
}
