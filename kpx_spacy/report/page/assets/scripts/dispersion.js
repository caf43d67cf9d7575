const MOST_BARS_WITH_NAMES = 10;

/** Where a row occurs: its rate in each section of the corpus. */
function dispersionOf(list, row) {
  const { unit, labels, ends, words } = DATA.sections;
  const given = list.spread[row].split(",");
  const counts = labels.map((_, section) => Number(given[section] ?? 0));
  const rates = counts.map((count, section) => (1e6 * count) / (words[section] || 1));
  const highest = Math.max(...rates);
  const bars = labels.map((label, section) => ({
    label,
    share: rates[section] / highest,
    value: whole(counts[section]),
    title: `${label}: ${whole(counts[section])} in ${counted(words[section], "word")}`,
  }));
  const column = ({ share, title }) =>
    element("div", { title }, share > 0 && element("span", { style: { height: `${Math.max(2, 100 * share)}%` } }));
  const table = barTable(bars, { class: "dispersion" });
  const top = `${whole(Math.round(highest))} per million words`;
  const overview = [
    element("p", { class: "note scale" }, top),
    element("div", { class: "columns", "aria-hidden": true }, bars.map(column)),
    element("p", { class: "note ends" }, ends.map((name) => element("bdi", {}, name))),
    element("details", {}, element("summary", {}, "Each bar with its name and count"), table),
  ];
  const dp = list.value("dp", row);
  return element(
    "section",
    {},
    element("h3", {}, "Dispersion"),
    labels.length > MOST_BARS_WITH_NAMES ? overview : table,
    note(
      `Occurrences by ${unit}. Bars are rates, up to ${top}.`,
      dp !== null && ` DP is ${dp.toFixed(2)} (0 is even, 1 is clumped).`,
    ),
  );
}
