const SORT_KEYS = {
  left: ({ before }) => wordsOf(before).reverse().join(" "),
  match: ({ parts }) => parts.join(""),
  right: ({ after }) => wordsOf(after).join(" "),
};
const wordSegments = new Intl.Segmenter(DATA.lang, { granularity: "word" });
const wordsOf = (text) => [...wordSegments.segment(text)].filter((s) => s.isWordLike).map((s) => s.segment);

/** Answers from what the file holds. `ServerSource` gives the same answers from the store. */
class FileSource {
  fields = DATA.groups.map(({ field }) => field);

  async lines({ list_name, rank, background, sort }) {
    const list = LISTS.get(list_name);
    const side = background ? "background" : "corpus";
    const held = list.lines[side];
    if (!held) throw new Error("This file holds no lines of that side. “kpx explore” shows them.");
    const numbers = held.rows[rank - 1];
    let lines = [];
    for (let place = 0; place < numbers.length; place += 3) {
      const line = numbers.slice(place, place + 3);
      lines.push(this.#line(DATA.excerpts[side], line, held.gaps[[rank, ...line]] ?? []));
    }
    if (sort) {
      const keyed = lines.map((line) => [SORT_KEYS[sort](line), line]);
      lines = keyed.sort(([a], [b]) => collator.compare(a, b)).map(([, line]) => line);
    }
    return { matches: list.value(background ? "f2" : "frequency", rank - 1), total: lines.length, lines };
  }

  #line({ passages, sources, documents, metadata }, [passage, start, signedLength], gaps) {
    const text = passages[passage];
    const end = start + Math.abs(signedLength);
    const [from, to] = [Math.max(0, start - DATA.context), end + DATA.context];
    const [before, after] = [text.slice(from, start), text.slice(end, to)];
    const cuts = [start, ...gaps.map((offset) => start + offset), end];
    // Where the context is cut, half a word or half a surrogate pair goes too.
    return {
      before: from > 0 ? before.replace(/^\S{0,20}\s|^[\udc00-\udfff]/, "") : before,
      parts: cuts.slice(1).map((cut, place) => text.slice(cuts[place], cut)),
      after: to < text.length ? after.replace(/\s\S{0,20}$|[\ud800-\udbff]$/, "") : after,
      document: documents[sources[passage]],
      metadata: metadata[sources[passage]],
      repeat: signedLength < 0,
    };
  }

  async table({ field, list_name, rank, phrase }) {
    const { names, words, counts } = DATA.groups.find((groups) => groups.field === field);
    if (!rank) throw new Error(`“${phrase}” is no row of this page. “kpx explore” draws any phrase.`);
    const given = counts[list_name][rank - 1]?.split(",");
    if (!given) {
      const held = counted(counts[list_name].length, "row");
      throw new Error(`This file holds groups for the best ${held}, not “${phrase}”. “kpx explore” draws any.`);
    }
    return names.map((group, place) => {
      const frequency = Number(given[place] ?? 0);
      const rate = (count) => (words[place] ? (1e6 * count) / words[place] : null);
      const [per_million, per_million_low, per_million_high] = [frequency, ...DATA.intervals[frequency]].map(rate);
      return { group, frequency, words: words[place], per_million, per_million_low, per_million_high };
    });
  }
}
