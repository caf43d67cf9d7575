const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/gu;
const LINE_ORDERS = {
  "corpus order": () => 0,
  "left context": (a, b) => collator.compare(backwards(a.before), backwards(b.before)),
  match: (a, b) => collator.compare(a.match, b.match),
  "right context": (a, b) => collator.compare(a.after.trim(), b.after.trim()),
};
// The reader's choices hold from one row to the next.
const lineLook = { order: "corpus order", wrapped: innerWidth < 700 };

function backwards(text) {
  return (/\s/.test(text) ? text.trim().split(/\s+/) : [...text]).reverse().join(" ");
}

function linesOf(list, row) {
  const numbers = list.lines[row];
  const lines = [];
  for (let place = 0; place < numbers.length; place += 3) {
    const [passage, start, signedLength] = numbers.slice(place, place + 3);
    const text = DATA.passages[passage];
    const end = start + Math.abs(signedLength);
    const [from, to] = [Math.max(0, start - DATA.context), end + DATA.context];
    const [before, after] = [text.slice(from, start), text.slice(end, to)];
    // Where the context is cut, half a word or half a surrogate pair goes too.
    lines.push({
      before: from > 0 ? before.replace(/^\S{0,20}\s|^[\udc00-\udfff]/, "") : before,
      match: text.slice(start, end),
      after: to < text.length ? after.replace(/\s\S{0,20}$|[\ud800-\udbff]$/, "") : after,
      source: DATA.sources[passage],
      isRepeat: signedLength < 0,
    });
  }
  return lines;
}

function drawLine({ before, match, after, source, isRepeat }) {
  const text = before + match + after;
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  const dir = 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
  const about = [DATA.metadata[source], isRepeat && "repeated text"].filter(Boolean).map((s) => ` · ${s}`);
  const name = DATA.documents[source];
  return element(
    "li",
    { class: isRepeat && "repeat", title: `${name}${about.join("")}\n${text}` },
    element("span", { class: "source" }, element("bdi", {}, name), element("span", { class: "metadata" }, about)),
    element(
      "span",
      { class: "line text", dir, lang: DATA.lang },
      element("span", { class: "before" }, before),
      element("mark", {}, match),
      element("span", { class: "after" }, after),
    ),
  );
}

function concordanceOf(list, row) {
  const lines = linesOf(list, row);
  const total = list.value("frequency", row);
  const node = element("ol");
  const draw = () => {
    node.className = lineLook.wrapped ? "lines wrapped" : "lines";
    node.replaceChildren(...[...lines].sort(LINE_ORDERS[lineLook.order]).map(drawLine));
  };
  const choose = (key, property) => (event) => {
    lineLook[key] = event.target[property];
    draw();
  };
  const orders = Object.keys(LINE_ORDERS).map((name) => element("option", { selected: name === lineLook.order }, name));
  const wrap = element("input", { type: "checkbox", checked: lineLook.wrapped, onchange: choose("wrapped", "checked") });
  draw();
  return element(
    "section",
    {},
    element(
      "div",
      { class: "heading" },
      element("h3", {}, "Concordance"),
      element(
        "div",
        {},
        element("label", {}, "Sort by ", element("select", { onchange: choose("order", "value") }, orders)),
        element("label", {}, wrap, "Wrap"),
      ),
    ),
    element(
      "p",
      { class: "note", id: "line-count" },
      lines.length < total
        ? [`${whole(lines.length)} of ${counted(total, "line")}, taken at even steps. `, element("code", {}, "kpx kwic"), " prints them all."]
        : `${counted(total, "line")}.`,
      total === 0 && " It occurs only in the background.",
      lines.some((line) => line.isRepeat) && " Lines in italics are repeated text.",
    ),
    node,
  );
}
