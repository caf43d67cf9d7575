/** Keys that act on the open row, or else on the row that has the focus. Returns whether one was used. */
function onRowKey(key, view) {
  const { list, row } = detail.isOpen ? detail : view.focusedRow || {};
  if (!list) return false;
  const verdict = Object.keys(VERDICTS).find((name) => VERDICTS[name].key === key);
  if (key === "f" && source.fields.length) {
    addToFigure(list.name, list.phrases[row]);
  } else if (decisions && (verdict || key === "u")) {
    decide(targetOf(list, row), verdict ?? "");
    if (verdict) view.step?.(1);
  } else if (decisions && key === "n") {
    address.change(list.addressOf(row));
    detail.decision.note.focus();
  } else {
    return false;
  }
  return true;
}

function onKey(event) {
  const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
  if (ctrlKey || metaKey || altKey || target.matches("input:not([type=checkbox]), select, textarea")) return;
  const { view } = currentTab();
  const search = view.node.querySelector("[type=search]");
  if (key === "Escape" && detail.isOpen) detail.close();
  else if (key === "/" && search) search.focus();
  // A key that is held down must not decide row after row.
  else if (!view.onKey?.(event) && (repeat || !onRowKey(key.toLowerCase(), view))) return;
  event.preventDefault();
}
