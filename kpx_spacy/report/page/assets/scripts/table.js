const ROWS_AT_ONCE = 100;
const ROWS_PRINTED = 1000;
// A link to a row far down opens it, but does not draw all that come before it.
const ROWS_DRAWN_FOR_A_LINK = 2000;
const ROW_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity };

/** A list as a table. Only the rows that the reader has scrolled to are in the document. */
class TableView {
  constructor(list) {
    Object.assign(this, { list, filters: new Filters(list), controls: new Controls() });
    this.changed = { order: changeWatcher(), head: changeWatcher(), rows: changeWatcher() };
    this.status = element("span", { role: "status" });
    this.head = element("tr");
    this.body = element("tbody", { onclick: (event) => this.open(event.target.closest("tr")) });
    this.table = element("table", { "aria-label": list.title }, element("thead", {}, this.head), this.body);
    this.more = button("More rows", () => this.drawMore(), { class: "button more" });
    this.unprinted = element("p", { class: "note printed" });
    this.scroller = element("div", { class: "scroller" }, this.table, this.more, this.unprinted);
    const save = button("Save rows", () => this.save(), { name: "save", class: "link" });
    const options = element("span", { class: "options" }, this.controls.check("All columns", "all"), save);
    const status = element("p", { class: "note status" }, this.status, options);
    this.node = element("section", { class: "view" }, this.filters.node, status, this.scroller);
    const onSeen = (seen) => seen.at(-1).isIntersecting && this.drawMore();
    new IntersectionObserver(onSeen, { root: this.scroller, rootMargin: "400px" }).observe(this.more);
    decisions?.addEventListener("change", () => this.showDecisions());
  }

  show(state) {
    const { list, changed } = this;
    const { all } = this.controls.show(state);
    this.order = list.has(state.sort?.replace(/^-/, "")) ? state.sort : "rank";
    if (changed.order(this.order)) this.sorted = sortedRows(list, this.order);
    if (changed.head(all)) this.drawHead(all);
    if (changed.rows(this.order, all, this.filters.show(state))) this.refresh();
    // A row that the filters have removed is no longer open. Where there is room, the first one is.
    let place = this.rows.indexOf(list.rowAt(state));
    if (place < 0 && detail.fitsBeside && !state.closed && this.rows.length) place = 0;
    if (place < ROWS_DRAWN_FOR_A_LINK) this.drawUpTo(place + 1);
    const [old, tr] = [this.body.querySelector("[aria-current]"), this.body.children[place]];
    old?.removeAttribute("aria-current");
    tr?.setAttribute("aria-current", "true");
    if (tr && tr !== old) {
      this.makeTabStop(tr);
      // Once the opened row's pane has taken its room.
      queueMicrotask(() => tr.scrollIntoView({ block: "nearest" }));
    }
    return place >= 0 && { list, row: this.rows[place] };
  }

  drawHead(all) {
    const { list } = this;
    this.isBrief = !all;
    this.columns = all ? list.columns : usualColumns(list).map((name) => list.byName.get(name));
    this.table.className = all ? "rows all" : "rows";
    const heading = (column) => {
      const { name, meaning } = column;
      const side = sideOfColumn(name);
      return element(
        "th",
        { scope: "col", class: classOfColumn(column), title: meaning },
        element("button", { name, onclick: () => this.sortBy(column) }, name),
        side && element("small", {}, side),
      );
    };
    const decided = element("th", { scope: "col" }, element("span", { class: "spoken" }, "decision"));
    refill(this.head, this.columns.map(heading), decisions && decided);
  }

  sortBy({ name, kind }) {
    const [first, second] = kind === "text" || name === "rank" ? [name, `-${name}`] : [`-${name}`, name];
    address.change({ sort: this.order === first ? second : first });
  }

  refresh() {
    const { rows, total, name, rankedBy } = this.list;
    this.rows = this.filters.apply(this.sorted);
    const passing = this.rows.length < rows.length ? `${whole(this.rows.length)} of ` : "";
    const rest = total > rows.length ? ` ${name}.tsv has all ${whole(total)}.` : "";
    this.status.textContent = `${passing}${counted(rows.length, "row")}, ranked by ${rankedBy}.${rest}`;
    this.columns.forEach(({ name }, place) => {
      this.head.children[place].ariaSort = { [name]: "ascending", [`-${name}`]: "descending" }[this.order] ?? null;
    });
    this.body.replaceChildren();
    this.scroller.scrollTop = 0;
    this.drawMore();
    if (this.body.firstChild) this.makeTabStop(this.body.firstChild);
  }

  drawMore() {
    this.drawUpTo(this.body.children.length + ROWS_AT_ONCE);
  }

  drawUpTo(end) {
    this.body.append(...this.rows.slice(this.body.children.length, end).map((row) => this.drawRow(row)));
    const left = this.rows.length - this.body.children.length;
    this.more.hidden = this.unprinted.hidden = !left;
    this.unprinted.textContent = `${counted(left, "further row")} not printed. “Save rows” gives them all.`;
  }

  drawRow(row) {
    const cells = this.columns.map((column) => drawCell(this.list, row, column, this.isBrief));
    const tr = element("tr", { "data-row": row, tabindex: -1 }, cells, decisions && element("td", { class: "signs" }));
    if (decisions) this.showDecision(tr);
    return tr;
  }

  showDecisions() {
    const { decided } = this.filters.values;
    // Rows join a filtered list as they are decided. They leave it later, so that none moves under the reader.
    const shown = new Set(this.rows);
    if (decided && this.filters.apply(this.sorted).some((row) => !shown.has(row))) {
      this.refresh();
      address.show(address.state);
    }
    for (const tr of this.body.children) this.showDecision(tr);
  }

  showDecision(tr) {
    const verdict = decisions.of(targetOf(this.list, tr.dataset.row));
    if (tr.dataset.decision === verdict.decision && tr.dataset.note === verdict.note) return;
    Object.assign(tr.dataset, { decision: verdict.decision, note: verdict.note });
    refill(tr.lastChild, decisionSign(verdict));
  }

  beforePrint() {
    this.drawUpTo(ROWS_PRINTED);
  }

  save() {
    const { list } = this;
    const added = decisions ? DECIDED : [];
    const cells = (row) => [
      ...list.columns.map(({ values }) => values[row]),
      ...added.map((name) => decisions.of(targetOf(list, row))[name]),
    ];
    saveTable(`${list.name}-filtered.tsv`, [...list.byName.keys(), ...added], this.filters.apply(this.sorted).map(cells));
  }

  open(tr, series = null) {
    if (tr) address.change({ ...this.list.addressOf(Number(tr.dataset.row)), closed: null }, series);
  }

  /** The table is one stop for the Tab key, and the arrows move within it. */
  get tabStop() {
    return this.body.querySelector('[tabindex="0"]');
  }

  makeTabStop(tr) {
    this.tabStop?.setAttribute("tabindex", -1);
    tr.tabIndex = 0;
  }

  focus() {
    this.tabStop?.focus();
  }

  /** The row that keys act on while none is open. */
  get focusedRow() {
    return this.body.contains(document.activeElement) && { list: this.list, row: Number(this.tabStop.dataset.row) };
  }

  step(distance) {
    const open = detail.isOpen ? this.rows.indexOf(detail.row) : this.tabStop.sectionRowIndex;
    const place = Math.min(Math.max(open + distance, 0), this.rows.length - 1);
    if (place >= this.body.children.length) this.drawUpTo(place + ROWS_AT_ONCE);
    const next = this.body.children[place];
    this.makeTabStop(next);
    next.focus();
    if (detail.isOpen) this.open(next, "rows");
  }

  /** Whether the key was used. */
  onKey({ key, target }) {
    if (!this.rows.length || !(this.body.contains(target) || target === document.body)) return false;
    if (key === "Enter" || key === " ") this.open(this.tabStop);
    else if (key in ROW_STEPS) this.step(ROW_STEPS[key]);
    else return false;
    return true;
  }
}
