const FILLERS_UNFOLDED = 3;
const WORDS_EXPECTED = 6;
const SLOT_MEANINGS = {
  patterns: "Surprise is in bits a word; each bit halves the chance. The most surprising fillers come first.",
  idioms:
    "Surprise is in bits; each halves the chance. “Own word” is the chance of the idiom’s word in the filler’s place. Where both are high, the line is likely a variant.",
};

/** What a row's slots allow. The page holds that for the best rows, and a server works it out for any. */
class Slots {
  constructor() {
    this.answers = new Map();
    this.content = element("div");
    this.status = element("div", { role: "status" });
    const summary = element("summary", {}, element("h3", {}, "What the slots allow"));
    this.node = element("details", { class: "slots", open: true }, summary, this.content, this.status);
    this.whenAnswered = latestOnly(this.node);
  }

  show(list, row) {
    const key = (this.key = `${list.name}:${row}`);
    const slots = this.answers.get(key) ?? list.slots?.[row];
    this.node.hidden = !list.slots || slots?.length === 0 || !(slots || DATA.server || list.slots.length);
    if (this.node.hidden) return;
    const lacksFillers = !slots || slots.some(({ variety, fillers }) => fillers.length < variety);
    const label = slots ? "Test more fillers" : "Ask the model";
    const held = `This file holds them for the best ${counted(list.slots.length, "row")}. “kpx explore” works out any.`;
    refill(this.content, slots && [slots.map(drawSlot), note(SLOT_MEANINGS[list.name])]);
    refill(
      this.status,
      DATA.server
        ? lacksFillers && !this.answers.has(key) && button(label, () => this.ask(list, row), { name: "slots" })
        : !slots && note(held),
    );
  }

  ask(list, row) {
    const key = this.key;
    const asked = source.slots({ phrase: list.phrases[row], list_name: list.name, rank: row + 1 });
    const kept = asked.then((slots) => this.answers.set(key, slots));
    const ifShown = (action) => (result) => this.key === key && action(result);
    this.node.firstChild.focus();
    refill(this.status, note("The model is reading. The first answer takes longest, since it must be loaded."));
    this.whenAnswered(kept, ifShown(() => this.show(list, row)), ifShown((problem) => refill(this.status, problem)));
  }
}

const inBits = (value) => (value === null ? "unknown" : `${value.toFixed(1)} bits`);

function drawSlot({ frame, word, surprise, choices, expected, variety, fillers }) {
  const likeliest = expected.slice(0, WORDS_EXPECTED).map(([text, share]) => `${text} (${chance(100 * share)})`);
  const facts = [
    ` · as open as a choice of ${counted(Math.round(choices), "word")}`,
    word && [" · surprise of ", corpusText(word), `: ${inBits(surprise)}`],
    fillers.length < variety && ` · ${whole(fillers.length)} of ${counted(variety, "filler")} shown`,
  ];
  const folded = fillers.slice(FILLERS_UNFOLDED);
  const more = element("summary", {}, counted(folded.length, "more filler"));
  return element(
    "div",
    { class: "slot" },
    element("p", { class: "facts" }, element("strong", {}, corpusText(frame)), facts),
    element("p", { class: "facts" }, "Expected: ", element("span", { class: "text expected" }, alternatives(likeliest))),
    fillers.length > 0 && fillerTable(fillers.slice(0, FILLERS_UNFOLDED), word),
    folded.length > 0 && element("details", {}, more, fillerTable(folded, word)),
  );
}

function fillerTable(fillers, word) {
  const number = (text) => element("td", { class: "number" }, text);
  const row = ({ filler, frequency, surprise, usual, left, right, document }) =>
    element(
      "tr",
      { title: document },
      element("td", { class: "line text", dir: "auto", lang: DATA.lang }, left, element("mark", {}, filler), right),
      number(whole(frequency)),
      number(inBits(surprise)),
      word && number(usual === null ? "unknown" : usual < 0.001 ? "< 0.1%" : chance(100 * usual)),
    );
  const names = ["Count", "Surprise", word && "Own word"].filter(Boolean);
  const headings = names.map((name) => element("th", { scope: "col", class: "number" }, name));
  const head = element("tr", {}, element("th", { scope: "col" }, "In the corpus"), headings);
  return element("table", { class: "slot-fillers" }, head, fillers.map(row));
}
