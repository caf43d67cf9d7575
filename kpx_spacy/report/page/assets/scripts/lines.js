const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/gu;
const EMOJI_PIECES = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d\ufe0f]+`;
const [LEADING_EMOJI, TRAILING_EMOJI] = [`^${EMOJI_PIECES}`, `${EMOJI_PIECES}$`].map((p) => new RegExp(p, "u"));
// A context that comes this near to its full length may have been cut.
const CUT_MARGIN = 5;

/** A line's context, members and gaps. An emoji can be several tokens, and is shown whole or not at all. */
function piecesOf({ before, parts, after }) {
  const uncut = (text, emoji) => (text.length > DATA.context - CUT_MARGIN ? text.replace(emoji, "") : text);
  const pieces = [uncut(before, LEADING_EMOJI), ...parts, uncut(after, TRAILING_EMOJI)];
  const text = pieces.join("");
  const segments = graphemes.segment(text);
  let [offset, from] = [0, 0];
  return pieces.map((piece, place) => {
    offset += piece.length;
    const { index, segment } = segments.containing(offset) ?? { index: offset };
    // Odd pieces are marked, and take the whole of a character that they share.
    const to = Math.max(from, index < offset && place % 2 ? index + segment.length : index);
    return text.slice(from, (from = to));
  });
}

function drawLine(line, previous) {
  const [before, ...parts] = piecesOf(line);
  const after = parts.pop();
  const text = before + parts.join("") + after;
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  const dir = 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
  const about = [line.metadata, line.repeat && "repeated text"].filter(Boolean).map((fact) => ` · ${fact}`);
  const kinds = [line.repeat && "repeat", line.document === previous?.document && "same-source"];
  return element(
    "li",
    { class: kinds.filter(Boolean).join(" "), title: `${line.document}${about.join("")}\n${text}` },
    element("span", { class: "source" }, element("bdi", {}, line.document), element("span", { class: "metadata" }, about)),
    element(
      "span",
      { class: "line text", dir, lang: DATA.lang },
      element("span", { class: "before" }, before),
      element("span", { class: "match" }, parts.map((part, place) => (place % 2 ? part : element("mark", {}, part)))),
      element("span", { class: "after" }, after),
    ),
  );
}
