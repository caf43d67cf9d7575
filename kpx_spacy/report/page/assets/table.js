const ROWS_AT_ONCE = 100;
const MAIN_COLUMNS = ["rank", "phrase", "score", "frequency"];
const EXTRA_COLUMNS = { keyphrases: ["keyness", "phraseness"], patterns: ["documents", "variety"] };
const ROW_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

/** A list as a table. Only the rows that the reader has scrolled to are in the document. */
class TableView {
  constructor(list, detail) {
    Object.assign(this, { list, detail, sortedBy: "rank", ascending: true });
    this.sorted = [...list.spread.keys()];
    this.filters = new Filters(list, () => this.refresh());
    this.status = element("span", { role: "status" });
    this.allColumns = element("input", { type: "checkbox", name: "all", onchange: () => this.drawHead() });
    this.head = element("tr");
    this.body = element("tbody", {
      onclick: (event) => this.open(event.target.closest("tr"), true),
      onkeydown: (event) => this.onKey(event),
    });
    this.table = element("table", { "aria-label": list.title }, element("thead", {}, this.head), this.body);
    this.more = element("button", { class: "button more", onclick: () => this.drawMore() }, "More rows");
    this.scroller = element("div", { class: "scroller" }, this.table, this.more);
    this.node = element(
      "section",
      { id: list.name, class: "view" },
      this.filters.node,
      element("p", { class: "note status" }, this.status, element("label", {}, this.allColumns, "All columns")),
      this.scroller,
    );
    const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && this.drawMore(), {
      root: this.scroller,
      rootMargin: "400px",
    });
    watcher.observe(this.more);
    this.drawHead();
  }

  /** Where there is room, a row is open beside the table from the start. */
  show() {
    const row = this.body.querySelector("[aria-current]") ?? this.body.firstChild;
    if (this.detail.fitsBeside) this.open(row, false);
  }

  drawHead() {
    const { list } = this;
    const usual = [...MAIN_COLUMNS, ...(EXTRA_COLUMNS[list.name] ?? ["documents"])];
    const names = this.allColumns.checked ? [...list.byName.keys()] : usual.filter((name) => list.has(name));
    this.columns = names.map((name) => list.byName.get(name));
    this.table.className = this.allColumns.checked ? "rows all" : "rows";
    this.head.replaceChildren(
      ...this.columns.map((column) =>
        element(
          "th",
          { scope: "col", class: this.classOf(column), title: column.meaning },
          element("button", { name: column.name, onclick: () => this.sortBy(column) }, column.name),
        ),
      ),
    );
    this.refresh();
  }

  classOf({ name, kind }) {
    const look = name === "phrase" ? "phrase" : kind === "text" ? "words" : kind;
    return MAIN_COLUMNS.includes(name) ? look : `${look} extra`;
  }

  sortBy({ name, kind, values }) {
    this.ascending = name === this.sortedBy ? !this.ascending : kind === "text" || name === "rank";
    this.sortedBy = name;
    const sign = this.ascending ? 1 : -1;
    const compare = kind === "text" ? collator.compare : (a, b) => a - b;
    // Empty cells go last in either direction, and ties keep their rank.
    const rows = [...values.keys()];
    const filled = rows.filter((row) => values[row] !== null);
    filled.sort((a, b) => sign * compare(values[a], values[b]));
    this.sorted = filled.concat(rows.filter((row) => values[row] === null));
    this.refresh();
  }

  refresh() {
    const { length, total, name, measure } = this.list;
    this.rows = this.filters.apply(this.sorted);
    const passing = this.rows.length < length ? `${whole(this.rows.length)} of ` : "";
    const rest = total > length ? ` ${name}.tsv has all ${whole(total)}.` : "";
    this.status.textContent = `${passing}${counted(length, "row")}, ranked by “${measure}”.${rest}`;
    this.columns.forEach((column, place) => {
      const order = this.ascending ? "ascending" : "descending";
      this.head.children[place].ariaSort = column.name === this.sortedBy ? order : null;
    });
    this.body.replaceChildren();
    this.scroller.scrollTop = 0;
    this.drawMore();
    if (this.body.firstChild) this.body.firstChild.tabIndex = 0;
  }

  drawMore() {
    const drawn = this.body.children.length;
    this.body.append(...this.rows.slice(drawn, drawn + ROWS_AT_ONCE).map((row) => this.drawRow(row)));
    this.more.hidden = this.body.children.length >= this.rows.length;
  }

  drawRow(row) {
    const { list } = this;
    const fillers = !this.allColumns.checked && list.value("fillers", row);
    const cell = (column) => {
      const text = list.shown(column.name, row);
      const content =
        column.name === "phrase"
          ? [corpusText(text), fillers && element("small", {}, alternatives(fillers, 3))]
          : column.kind === "text" ? alternatives(text) : text;
      return element("td", { class: this.classOf(column) }, content);
    };
    const current = row === this.current && "true";
    return element("tr", { "data-row": row, tabindex: -1, "aria-current": current }, this.columns.map(cell));
  }

  open(tr, takesFocus) {
    if (!tr) return;
    this.current = Number(tr.dataset.row);
    this.body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    tr.setAttribute("aria-current", "true");
    this.makeTabStop(tr);
    this.detail.open(this.list, this.current, tr, takesFocus);
  }

  /** The table is one stop for the Tab key, and the arrows move within it. */
  makeTabStop(tr) {
    this.body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    tr.tabIndex = 0;
  }

  onKey(event) {
    const tr = event.target.closest("tr");
    if (event.key === "Enter" || event.key === " ") {
      this.open(tr, true);
    } else if (event.key in ROW_STEPS || event.key === "Home") {
      const place = event.key === "Home" ? 0 : Math.max(0, tr.sectionRowIndex + ROW_STEPS[event.key]);
      if (place >= this.body.children.length) this.drawMore();
      const next = this.body.children[place] ?? this.body.lastChild;
      this.makeTabStop(next);
      next.focus();
      if (this.detail.isOpen) this.open(next, false);
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** The items of "a (5) | b (3)", each isolated so that right-to-left ones keep their counts. */
function alternatives(text, limit = Infinity) {
  const items = text.split(" | ").slice(0, limit);
  return items.flatMap((item, place) => [place > 0 && " · ", element("bdi", {}, item)]);
}
