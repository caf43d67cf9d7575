/** A table of labelled bars. Each has a `label`, a `share` of the full width and a `value`, and may have a
 * `heading` that spans the next `span` bars. */
function barTable(bars, attributes = {}) {
  const bar = ({ heading, span, label, share, value, isDull, title }) =>
    element(
      "tr",
      { class: isDull && "dull", title },
      heading && element("th", { scope: "rowgroup", rowspan: span }, heading),
      element("td", { class: "label" }, element("bdi", {}, label)),
      element("td", { class: "track" }, share > 0 && element("span", { style: { width: `${100 * share}%` } })),
      element("td", { class: "number" }, value),
    );
  return element("table", { ...attributes, class: `bar-table ${attributes.class}` }, bars.map(bar));
}
