/** One of the lists. A row is its number, from 0 for the best. */
class List {
  constructor(data) {
    Object.assign(this, data);
    this.byName = new Map(this.columns.map((column) => [column.name, column]));
    this.phrases = this.byName.get("phrase")?.values ?? [];
    this.rows = [...this.phrases.keys()];
  }

  has(name) {
    return this.byName.has(name);
  }

  value(name, row) {
    return this.byName.get(name)?.values[row] ?? null;
  }

  shown(name, row) {
    const value = this.value(name, row);
    if (value === null) return "";
    return { count: whole, number: decimal, text: String }[this.byName.get(name).kind](value);
  }

  /** The items of a cell such as "took place | takes place". */
  items(name, row) {
    const cell = this.value(name, row);
    return cell ? cell.split(" | ") : [];
  }

  /** A row is named by its phrase, which outlasts a run, and by its rank only if two are written alike. */
  addressOf(row) {
    const phrase = this.phrases[row];
    return { row: phrase, rank: this.phrases.indexOf(phrase) < row ? row + 1 : null };
  }

  /** The row that `addressOf` named, or -1. */
  rowAt({ row, rank }) {
    return row && this.phrases[rank - 1] === row ? rank - 1 : this.phrases.indexOf(row);
  }
}

const LISTS = new Map(DATA.lists.map((data) => [data.name, new List(data)]));
const FILLED_LISTS = [...LISTS.values()].filter((list) => list.rows.length);
