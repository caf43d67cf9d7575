const MAIN_COLUMNS = ["rank", "phrase", "score", "frequency"];
const FILLERS_IN_TABLE = 3;

/** What a table shows unless "All columns" is ticked. */
function usualColumns(list) {
  const others = list.has("f2") ? ["f2", "log_ratio"] : ["documents", "keyness"];
  return [...MAIN_COLUMNS, ...others].filter((name) => list.has(name));
}

function classOfColumn({ name, kind }) {
  const look = name === "phrase" ? "phrase" : kind === "text" ? "words" : kind;
  return MAIN_COLUMNS.includes(name) ? look : `${look} extra`;
}

/** In a comparison, the side that a column counts. */
function sideOfColumn(name) {
  if (/^(f|N|range)2$/.test(name)) return DATA.comparison?.background;
  return /^(f|N|range)1$|^frequency$/.test(name) && DATA.comparison?.corpus;
}

/** The first fillers, and how many others there are with how many occurrences. */
function fillersOf(list, row, limit = Infinity) {
  const shown = list.items("fillers", row).slice(0, limit);
  const others = list.value("variety", row) - shown.length;
  const covered = shown.reduce((sum, filler) => sum + Number(filler.match(/\((\d+)\)$/)?.[1] ?? 0), 0);
  const rest = others > 0 && ` · ${counted(others, "other")} (${whole(list.value("frequency", row) - covered)})`;
  return [alternatives(shown), rest];
}

function drawCell(list, row, column, isBrief) {
  const { name, kind } = column;
  let content = kind === "text" ? alternatives(list.items(name, row)) : list.shown(name, row);
  if (name === "phrase") {
    const fillers = isBrief && list.has("fillers") && element("small", {}, fillersOf(list, row, FILLERS_IN_TABLE));
    content = [corpusText(list.phrases[row]), fillers];
  }
  return element("td", { class: classOfColumn(column) }, content);
}

/** `order` is a column's name, after a "-" for descending. Empty cells go last, and ties keep their rank. */
function sortedRows(list, order) {
  const { kind, values } = list.byName.get(order.replace(/^-/, ""));
  const sign = order.startsWith("-") ? -1 : 1;
  const compare = kind === "text" ? collator.compare : (a, b) => a - b;
  const known = list.rows.filter((row) => values[row] !== null);
  known.sort((a, b) => sign * compare(values[a], values[b]));
  return known.concat(list.rows.filter((row) => values[row] === null));
}
